//! The forms that try a profile and save it.

use cascadeboard_board::TrialProfileQuery;
use cascadeboard_model::{Keyword, Page, Params, Query, ViewQuery, query, query::ProfileName};
use cascadeboard_score::{BaseProfile, Profile};
use leptos::prelude::*;

use crate::{
    components::{Card, HiddenFields, TextArea, TextField},
    context::PageContext,
    islands::LoadFile,
};

pub struct PatternsForm {
    action: String,
    view: Params,
    profile: Profile,
}

impl PatternsForm {
    pub fn new(cx: &PageContext, trial: &Profile) -> Self {
        Self {
            action: cx.page_url(Page::Profile, &ViewQuery::default()),
            view: cx.view.params(),
            profile: trial.clone(),
        }
    }
}

#[component]
pub fn PatternsCard(form: PatternsForm) -> impl IntoView {
    let PatternsForm { action, view: params, profile } = form;
    let option = |base: &BaseProfile| {
        let is_chosen = *base == profile.base;
        view! {
            <option value=base.key() selected=is_chosen>
                {base.key()}
            </option>
        }
    };
    let (options, patterns) = (BaseProfile::ALL.iter().map(option).collect_view(), profile.ignore.join("\n"));
    let caption = "One a line: TABLE or TABLE.FIELD, where * is any text, as in wf_* or *.sys_*.";
    view! {
        <Card id="patterns" title="Patterns" caption>
            <form class="grid gap-3 p-4 font-mono" method="get" action=action aria-label="Patterns">
                <HiddenFields params />
                <TextArea label="Ignore" name="ignore" value=patterns rows=7 />
                <div class="flex flex-wrap items-end gap-3 font-sans">
                    <label class="field">
                        <span>"On top of"</span>
                        <select name="base">{options}</select>
                    </label>
                    <LoadFile field="ignore" />
                    <button class="button primary">"Try it"</button>
                </div>
            </form>
        </Card>
    }
}

query! {
    struct SaveFields {
        profile: TrialProfileQuery,
        back: String,
    }
}

pub struct SaveForm {
    action: String,
    fields: SaveFields,
}

impl SaveForm {
    pub fn new(cx: &PageContext, trial: &Profile) -> Self {
        let fields = SaveFields {
            profile: TrialProfileQuery { base: Some(trial.base), ignore: trial.ignore.clone() },
            back: cx.page_url(Page::Leaderboard, &ViewQuery { profile: ProfileName::default(), ..cx.view.clone() }),
        };
        Self { action: cx.at("profiles", &Params::default()), fields }
    }
}

#[component]
pub fn SaveCard(form: SaveForm) -> impl IntoView {
    let SaveForm { action, fields } = form;
    let caption = "Its name then works wherever a profile does, on every benchmark. A saved profile never changes.";
    view! {
        <Card id="save" title="Save it" caption>
            <form class="flex flex-wrap items-end gap-3 p-4" method="post" action=action aria-label="Save the profile">
                <HiddenFields params=fields.params() />
                <TextField label="Name" name="name" placeholder="no-noise" required=true />
                <button class="button primary">"Save profile"</button>
            </form>
        </Card>
    }
}
