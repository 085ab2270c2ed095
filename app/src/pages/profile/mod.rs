//! What do the scores and ranks become without some tables and fields?

mod effect;
mod forms;
mod suggestions;

use cascadeboard_board::{NamedProfile, Result, TrialProfileQuery, questions::Detail};
use cascadeboard_model::{Keyword, Page, ViewQuery, query};
use cascadeboard_present::{
    table::{Cell, Table},
    words,
};
use cascadeboard_score::{BaseProfile, Profile};
use leptos::prelude::*;

pub use self::suggestions::why_noise;
use self::{
    forms::{PatternsCard, PatternsForm},
    suggestions::{Suggestions, SuggestionsCard},
};
use super::{PageBody, PageData, wording::Finding};
use crate::{
    components::{Caveat, Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

query! {
    pub struct ProfileQuery {
        view: ViewQuery,
        trial: TrialProfileQuery,
        /// What is typed as the name to save it under.
        name: Option<String>,
    }
}

struct ProfileData {
    patterns: PatternsForm,
    suggestions: Option<Suggestions>,
    effect: Table,
    profiles: Table,
}

/// The profile in the address, or the view's if that one cannot be used. The form then says why.
pub fn trial(cx: &PageContext) -> Result<Profile> {
    let asked = Some(cx.query::<TrialProfileQuery>()?).filter(|asked| asked.fault().is_none());
    cx.board.trial_profile(&asked.unwrap_or_default(), &cx.view)
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let query = cx.query::<ProfileQuery>()?;
    let trial = trial(cx)?;
    if let Some(fault) = query.trial.fault().filter(|_| cx.wanted.is_some()) {
        return Err(fault);
    }
    let before = cx.scope()?.leaderboard_with(Detail::LEADER)?.without_meaningless_rank();
    let after = cx
        .board
        .trial_scope(&cx.benchmark, &cx.view, &trial)?
        .leaderboard_with(Detail::LEADER)?
        .without_meaningless_rank();
    let is_changed = trial != cx.board.profile(cx.view.profile_name())?;
    let data = ProfileData {
        patterns: PatternsForm::new(cx, &query.trial, &trial, query.name),
        suggestions: Suggestions::load(cx, &trial)?,
        effect: effect::table(cx, &before, &after),
        profiles: profiles(cx),
    };
    let finding = if is_changed {
        effect::finding(&before, &after)
    } else {
        "Ignore tables and fields by pattern, and see what that does to the scores and ranks.".into()
    };
    let finding = Finding::from(finding).with_caveats(idle_patterns(cx, &trial.ignore)?);
    Ok(PageData::new("Ignore fields", finding, Control::of_runs(cx, []), data))
}

impl PageBody for ProfileData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().table(&self.effect).table(&self.profiles)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ProfilePage data=*self /> }.prerender()
    }
}

#[component]
fn ProfilePage(data: ProfileData) -> impl IntoView {
    let ProfileData { patterns, suggestions, effect, profiles } = data;
    view! {
        <div class="grid items-start gap-4 lg:grid-cols-[2fr_3fr]">
            <div class="stack">
                <PatternsCard form=patterns />
                {suggestions.map(|suggestions| view! { <SuggestionsCard suggestions /> })}
            </div>
            <div class="stack">
                <DataTable table=effect />
                <DataTable table=profiles />
            </div>
        </div>
    }
}

fn idle_patterns(cx: &PageContext, patterns: &[String]) -> Result<Option<Caveat>> {
    let idle = cx.benchmark.idle_patterns(patterns)?;
    Ok((!idle.is_empty())
        .then(|| Caveat::plain(format!("No field of this benchmark matches {}.", words::listed(idle)))))
}

fn profiles(cx: &PageContext) -> Table {
    Table::new("profiles", "Profiles")
        .in_fixed_order()
        .columns(["Name", "On top of", "Ignores"])
        .rows(cx.board.profiles().into_iter().map(|named| profile_row(cx, named)))
}

fn profile_row(cx: &PageContext, NamedProfile { name, profile }: NamedProfile) -> [Cell; 3] {
    let ignores = match profile.base {
        _ if !profile.ignore.is_empty() => profile.ignore.join(", "),
        BaseProfile::Raw => "nothing".into(),
        BaseProfile::Content => "spelling, *.sys_*, wf_* and clock fields".into(),
    };
    let others = ViewQuery { profile: Default::default(), ..cx.view.clone() };
    let href = cx.page_url(Page::Leaderboard, &UnderProfile { others, profile: name.clone() });
    [Cell::code(name).link(href), Cell::text(profile.base.key()), Cell::text(ignores)]
}

query! {
    /// A view that names its profile even if that is the default.
    struct UnderProfile {
        others: ViewQuery,
        profile: String,
    }
}
