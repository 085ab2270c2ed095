//! Who is best, and is the gap real?

mod small_charts;
mod table;

use std::collections::{BTreeSet, HashMap};

use cascadeboard_board::{
    Result, Scope,
    questions::{Detail, Focus, Leaderboard, NO_KEY, Standing},
};
use cascadeboard_model::{GroupBy, query};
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
    components::{Control, Cursor, DataTable, Pager, PagerFooter, RunWindow},
    context::PageContext,
    downloads::Downloads,
    environment::Medium,
    prerender::Prerender,
};

query! {
    pub struct LeaderboardQuery {
        /// `method`, `model` or `tag:NAME`.
        group: Option<GroupBy>,
        cursor: Cursor,
    }
}

struct LeaderboardData {
    guide: Option<Guide>,
    table: Table,
    pager: Option<Pager>,
    /// `None` in a report, which has the charts at full size.
    charts: Option<SmallCharts>,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (query, scope) =
        (cx.query::<LeaderboardQuery>()?, cx.scope()?.in_metrics(|metric| table::has_room(cx, metric)));
    let window = RunWindow::of(cx, "leaderboard", scope.runs().len())?;
    let detail = if query.group.is_some() { Detail::ALL } else { Detail::Places(window.needed()) };
    let mut leaderboard = scope.leaderboard_with(detail)?.without_meaningless_rank();
    let finding = finding(cx, &scope, &leaderboard)?;
    let mut controls = Control::with_baselines(cx, []);
    controls.push(group_control(cx, &leaderboard.runs, &query));

    let best_first = scope.with_runs(leaderboard.runs.iter().map(|run| run.run.id.as_str()));
    let drawn = Drawn::of(&best_first, &finding.named);
    let groups = query.group.map(|by| sort_into_groups(cx, &mut leaderboard, &by)).unwrap_or_default();
    let (table, pager) = window.cut(cx, table(cx, &leaderboard, window.needed(), &groups));
    let data = LeaderboardData {
        guide: Guide::of(cx.board, &cx.benchmark, cx.own_url()),
        table,
        pager,
        charts: (cx.medium == Medium::Site)
            .then(|| small_charts(cx, &best_first, &drawn, Focus::default()))
            .transpose()?,
    };
    Ok(PageData::new("Leaderboard", finding, controls, data))
}

pub fn finding(cx: &PageContext, scope: &Scope, leaderboard: &Leaderboard) -> Result<Finding> {
    let ahead = unranked_ahead(leaderboard).map(|run| (&run.run, &run.metrics[&scope.metric]));
    Ok(wording::of_lead(&scope.lead(leaderboard)?, scope.metric, leaderboard.runs.len())
        .with_unranked(ahead)
        .with_caveats(caveats::of_leaderboard(cx, scope, leaderboard)?)
        .with_noise_check(cx, &scope.noise_check(None, cx.patience())?, None))
}

/// The best unranked run, if its mean beats the leader's, which a reader would otherwise take for the best of all.
fn unranked_ahead(leaderboard: &Leaderboard) -> Option<&Standing> {
    let merit = |run: &Standing| run.metrics[&leaderboard.metric].merit();
    let leader = leaderboard.ranked().next().filter(|_| leaderboard.ranked().count() > 1)?;
    let best = leaderboard.runs.iter().find(|run| run.rank.is_none() && run.run.is_contender())?;
    (merit(best) > merit(leader)).then_some(best)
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
    let LeaderboardData { guide, table, pager, charts } = data;
    view! {
        {guide.map(|guide| view! { <GuideCard guide /> })}
        <DataTable table>{pager.map(|pager| view! { <PagerFooter pager /> })}</DataTable>
        {charts.map(|charts| view! { <SmallChartsRow charts /> })}
    }
}

/// Puts the runs of each group next to each other, and returns each run's group.
fn sort_into_groups(cx: &PageContext, leaderboard: &mut Leaderboard, by: &GroupBy) -> Vec<String> {
    let key = |run: &Standing| cx.benchmark.row_of(&run.run).and_then(|row| by.value_of(&row.about));
    let mut places = HashMap::new();
    leaderboard.runs.iter().enumerate().for_each(|(place, run)| _ = places.entry(key(run)).or_insert(place));
    leaderboard.runs.sort_by_key(|run| places[&key(run)]);
    leaderboard.runs.iter().map(|run| key(run).unwrap_or(NO_KEY).into()).collect()
}

/// Offers the method and the model only where two runs share one, and every tag.
fn group_control(cx: &PageContext, runs: &[Standing], query: &LeaderboardQuery) -> Control {
    let offer = |by: &str, values: Vec<&String>| {
        let is_shared = values.iter().collect::<BTreeSet<_>>().len() < values.len();
        (is_shared || query.group.as_ref().is_some_and(|group| group.to_string() == by)).then(|| by.to_owned())
    };
    let method = offer("method", runs.iter().flat_map(|run| &run.method).collect());
    let model = offer("model", runs.iter().flat_map(|run| &run.model).collect());
    let tags: BTreeSet<_> = runs.iter().flat_map(|run| run.tags.keys()).map(|name| format!("tag:{name}")).collect();
    let options = ["nothing".to_owned()].into_iter().chain(method).chain(model).chain(tags);
    Control::select(cx, "group", "Group by", "", options.map(|by| (by.clone(), by)))
}
