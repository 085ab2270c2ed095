//! Who is best, and is the gap real?

mod small_charts;
mod table;

use std::collections::BTreeSet;

use cascadeboard_board::{
    Result, Scope,
    questions::{Leaderboard, Standing},
};
use cascadeboard_model::query;
use cascadeboard_present::table::Table;
use leptos::prelude::*;

pub use self::{
    small_charts::{SmallCharts, SmallChartsRow, small_charts},
    table::table,
};
use super::{PageBody, PageData, figures::foremost, verdict};
use crate::{
    components::{Caveat, Caveats, Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    environment::Medium,
    prerender::Prerender,
};

query! {
    struct LeaderboardQuery {
        /// `method`, `model` or `tag:NAME`.
        group: Option<String>,
    }
}

struct LeaderboardData {
    caveats: Vec<Caveat>,
    table: Table,
    /// `None` in a report, which has the charts at full size.
    charts: Option<SmallCharts>,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (query, scope) = (cx.query::<LeaderboardQuery>()?, cx.scope()?);
    let mut leaderboard = scope.leaderboard()?;
    let (finding, caveats) = (verdict::finding(&leaderboard), verdict::caveats(cx, &scope, &leaderboard)?);
    let is_unfinished = caveats.iter().any(|caveat| caveat.is_provisional);
    let mut controls = Control::with_baselines(cx, []);
    controls.push(group_control(cx, &leaderboard.runs, &query));

    let top_runs = foremost(&best_first(&scope, &leaderboard));
    let groups = query.group.map(|by| sort_into_groups(&mut leaderboard, &by)).transpose()?.unwrap_or_default();
    let data = LeaderboardData {
        caveats,
        table: table(cx, &leaderboard, &groups),
        charts: (cx.medium == Medium::Site).then(|| small_charts(cx, &top_runs)).transpose()?,
    };
    Ok(PageData { is_unfinished, ..PageData::new("Leaderboard", finding, controls, data) })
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
    let LeaderboardData { caveats, table, charts } = data;
    view! {
        <Caveats caveats />
        <DataTable table />
        {charts.map(|charts| view! { <SmallChartsRow charts /> })}
    }
}

/// The runs in the leaderboard's order, or by their means where that order says nothing.
fn best_first(scope: &Scope, leaderboard: &Leaderboard) -> Scope {
    if leaderboard.is_ranked_by_luck {
        return scope.best_first();
    }
    scope.with_runs(leaderboard.runs.iter().map(|run| run.run.id.as_str()))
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
