//! Who is best, and is the gap real?

mod small_charts;
mod table;

use std::collections::BTreeSet;

use cascadeboard_board::{
    Result, Scope,
    questions::{Focus, Leaderboard, Standing},
};
use cascadeboard_model::query;
use cascadeboard_present::table::Table;
use leptos::prelude::*;

pub use self::{
    small_charts::{SmallCharts, SmallChartsRow, small_charts},
    table::table,
};
use super::{
    PageBody, PageData, caveats,
    figures::Drawn,
    guide::{Guide, GuideCard},
    wording::{self, Finding},
};
use crate::{
    components::{Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    environment::Medium,
    prerender::Prerender,
};

query! {
    pub struct LeaderboardQuery {
        /// `method`, `model` or `tag:NAME`.
        group: Option<String>,
    }
}

struct LeaderboardData {
    guide: Option<Guide>,
    table: Table,
    /// `None` in a report, which has the charts at full size.
    charts: Option<SmallCharts>,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (query, scope) = (cx.query::<LeaderboardQuery>()?, cx.scope()?);
    let mut leaderboard = scope.leaderboard()?.without_meaningless_rank();
    let finding = finding(cx, &scope, &leaderboard)?;
    let mut controls = Control::with_baselines(cx, []);
    controls.push(group_control(cx, &leaderboard.runs, &query));

    let best_first = scope.with_runs(leaderboard.runs.iter().map(|run| run.run.id.as_str()));
    let drawn = Drawn::of(&best_first, &finding.named);
    let groups = query.group.map(|by| sort_into_groups(&mut leaderboard, &by)).transpose()?.unwrap_or_default();
    let data = LeaderboardData {
        guide: Guide::of(cx.board, &cx.benchmark, cx.own_url()),
        table: table(cx, &leaderboard, &groups),
        charts: (cx.medium == Medium::Site)
            .then(|| small_charts(cx, &best_first, &drawn, Focus::default()))
            .transpose()?,
    };
    Ok(PageData::new("Leaderboard", finding, controls, data))
}

pub fn finding(cx: &PageContext, scope: &Scope, leaderboard: &Leaderboard) -> Result<Finding> {
    Ok(wording::of_lead(&scope.lead(leaderboard)?, scope.metric, leaderboard.runs.len())
        .with_caveats(caveats::of_leaderboard(cx, scope, leaderboard)?)
        .with_noise_check(cx, &scope.noise_check(None, cx.patience())?, None))
}

impl PageBody for LeaderboardData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().charts(self.charts.iter().flat_map(|small| &small.charts)).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <LeaderboardPage data=*self /> }.prerender()
    }
}

#[component]
fn LeaderboardPage(data: LeaderboardData) -> impl IntoView {
    let LeaderboardData { guide, table, charts } = data;
    view! {
        {guide.map(|guide| view! { <GuideCard guide /> })}
        <DataTable table />
        {charts.map(|charts| view! { <SmallChartsRow charts /> })}
    }
}

/// Puts the runs of each group next to each other, and returns each run's group.
fn sort_into_groups(leaderboard: &mut Leaderboard, by: &str) -> Result<Vec<String>> {
    let groups = leaderboard.grouped(by)?.into_iter();
    let members = groups.flat_map(|group| {
        let key = group.key.unwrap_or("none".into());
        group.runs.into_iter().map(move |run| (key.clone(), run))
    });
    let (keys, runs) = members.unzip();
    leaderboard.runs = runs;
    Ok(keys)
}

/// Offers the method and the model only where two runs share one, and every tag.
fn group_control(cx: &PageContext, runs: &[Standing], query: &LeaderboardQuery) -> Control {
    let offer = |by: &str, values: Vec<&String>| {
        let is_shared = values.iter().collect::<BTreeSet<_>>().len() < values.len();
        (is_shared || query.group.as_deref() == Some(by)).then(|| by.to_owned())
    };
    let method = offer("method", runs.iter().flat_map(|run| &run.method).collect());
    let model = offer("model", runs.iter().flat_map(|run| &run.model).collect());
    let tags: BTreeSet<_> = runs.iter().flat_map(|run| run.tags.keys()).map(|name| format!("tag:{name}")).collect();
    let options = ["nothing".to_owned()].into_iter().chain(method).chain(model).chain(tags);
    Control::select(cx, "group", "Group by", "", options.map(|by| (by.clone(), by)))
}
