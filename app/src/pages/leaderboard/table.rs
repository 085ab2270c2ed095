//! The leaderboard's table, for its page and its text formats.

use std::ops::Range;

use cascadeboard_board::{
    Status,
    questions::{CostAxis, Coverage, Leaderboard, Standing},
};
use cascadeboard_model::{Metric, Task, ViewQuery, count, with_commas};
use cascadeboard_present::{
    chart::Axis,
    table::{Cell, Look, Table},
};

use crate::{
    context::PageContext,
    pages::{
        caveats,
        figures::{metrics_in_order, run_cell},
    },
};

/// With more metrics, a bar would push the counts of failures out of sight.
const MOST_BESIDE_A_BAR: usize = 4;

/// What the rows of one table have in common.
struct Layout {
    /// The ranking metric, and then the others.
    metrics: Vec<Metric>,
    /// The top of the scale of the ranking metric's bars.
    scale: f64,
    has_trials: bool,
}

/// It has the runs at `places`, and the reference lines. `groups` has each run's group, or is empty.
pub fn table(cx: &PageContext, leaderboard: &Leaderboard, places: Range<usize>, groups: &[String]) -> Table {
    let groups = groups.get(places.clone()).unwrap_or_default();
    let standings: Vec<_> = leaderboard.runs[places].iter().chain(&leaderboard.baselines).collect();
    let layout = Layout::new(cx, leaderboard.metric, &standings);
    let mut table = Table::new("leaderboard", "Runs")
        .captioned(caption(cx, leaderboard))
        .columns(["Group", "Rank"])
        .explained(
            "Rank range",
            "The ranks that paired tests leave open, corrected at 0.05 for the run's own comparisons.",
        )
        .columns(["Run"]);
    for &metric in &layout.metrics {
        table = table.explained(cx.metric_label(metric), cx.task().explain(metric));
    }
    let first_metric = table.columns.len() - layout.metrics.len();
    table = table
        .explained("Answered", "Samples with a readable prediction.")
        .explained("Failed", "Samples whose every trial gave an error or no readable answer.")
        .explained("Absent", "Samples that the run does not mention. They are never scored.")
        .columns(["Trials", "Failed trials"])
        .explained("Latency (ms)", "The mean for one prediction.")
        .explained("Tokens", "Input and output: the mean for one prediction.")
        .explained("Cost (USD)", "The mean for one prediction.")
        .rows(standings.iter().enumerate().map(|(index, run)| layout.row(cx, run, groups.get(index))));
    if cx.is_csv {
        let main =
            layout.metrics.iter().skip(1).take_while(|metric| cx.task().main_metrics().contains(metric)).count() + 1;
        table = table.with_appended(first_metric + main..first_metric + layout.metrics.len());
    }
    table.without_empty_columns_but(&["Rank", "Rank range"])
}

impl Layout {
    fn new(cx: &PageContext, ranking: Metric, standings: &[&Standing]) -> Self {
        let estimates = standings.iter().map(|run| run.metrics[&ranking]);
        let highest = estimates.filter_map(|estimate| estimate.high.or(estimate.mean)).fold(0.1, f64::max);
        let all = standings.first().map(|run| metrics_in_order(cx, &run.metrics)).unwrap_or_default();
        let others = all.into_iter().filter(|other| *other != ranking && has_room(cx, *other));
        let range = standings.first().map(|run| run.metrics[&ranking].range).unwrap_or_default();
        Self {
            metrics: [ranking].into_iter().chain(others).collect(),
            scale: Axis::up_to("", highest.min(range.high)).range.end,
            has_trials: standings.iter().any(|run| run.coverage.trials > run.coverage.answered + run.coverage.failed),
        }
    }

    fn row(&self, cx: &PageContext, run: &Standing, group: Option<&String>) -> Vec<Cell> {
        let mut cells = vec![Cell::optional(group), Cell::whole(run.rank), rank_range(run), name(cx, run)];
        cells.extend(self.metrics.iter().enumerate().map(|(index, metric)| {
            Cell::score(run.metrics[metric]).look(if index == 0 && self.metrics.len() <= MOST_BESIDE_A_BAR {
                Look::Bar(self.scale)
            } else {
                Look::Plain
            })
        }));
        cells.extend(coverage(cx, run));
        cells.extend(
            [run.coverage.trials, run.coverage.failed_trials].map(|n| Cell::whole(self.has_trials.then_some(n))),
        );
        cells.extend([run.usage.latency_ms, run.usage.along(CostAxis::Tokens), run.usage.cost_usd].map(Cell::amount));
        cells
    }
}

/// With every metric, the counts of failures would be pushed out of sight.
pub fn has_room(cx: &PageContext, metric: Metric) -> bool {
    cx.is_csv || metric.is_custom() || cx.task().main_metrics().contains(&metric)
}

fn rank_range(run: &Standing) -> Cell {
    let range =
        run.rank_range.map(|[best, worst]| if best == worst { best.to_string() } else { format!("{best} to {worst}") });
    Cell::optional(range).look(Look::Faint)
}

/// Below the name stands why the run is unranked, or else its model and method.
fn name(cx: &PageContext, run: &Standing) -> Cell {
    let about = [&run.model, &run.method].into_iter().flatten().filter(|text| **text != run.run.name).cloned();
    let why_unranked = run.unranked.clone().filter(|_| run.run.is_contender());
    let note = why_unranked.or(about.reduce(|model, method| format!("{model} · {method}")));
    run_cell(cx, &run.run).note(note).status(run.unranked.as_ref())
}

fn coverage(cx: &PageContext, run: &Standing) -> [Cell; 3] {
    let Coverage { answered, failed, absent, .. } = run.coverage;
    let tally = |number, status| {
        let samples = || cx.samples_url(&run.sample_set.clone().with_status(status));
        Cell::count(number).link((number > 0).then(samples).flatten())
    };
    let (failures, fails_often) = (tally(failed, Status::Failed), failed * 10 >= answered.max(1) + failed);
    let failures = if fails_often { failures.look(Look::Warning) } else { failures };
    [tally(answered, Status::Answered), failures, tally(absent, Status::Absent)]
}

fn caption(cx: &PageContext, leaderboard: &Leaderboard) -> String {
    let about_intervals = |run: &Standing| caveats::about_intervals(&run.metrics[&leaderboard.metric]);
    let intervals = leaderboard.runs.first().map(|top| match about_intervals(top) {
        text if leaderboard.runs.iter().all(|run| about_intervals(run) == text) => text,
        text if top.rank.is_some() => format!("For the ranked runs, {text}"),
        text => format!("For {}, {text}", top.run.label()),
    });
    let empty = (cx.task().scores_changes() && !leaderboard.metric.is_custom())
        .then(|| about_empty_samples(&cx.view, leaderboard.empty_samples))
        .flatten();
    let scored = leaderboard
        .ranked()
        .next()
        .map(|run| run.metrics[&leaderboard.metric].n)
        .filter(|&n| n > 0 && n < leaderboard.samples);
    let scored = scored.map(|n| format!(" The ranked runs are scored on {}.", with_commas(n)));
    let [empty, scored, intervals] = [empty, scored, intervals].map(Option::unwrap_or_default);
    let in_the_study =
        if cx.task() == Task::Cascade { cx.hint(" The CascadeBench study calls IoU “IoU(T+F)”.") } else { "" };
    format!("{}.{empty}{scored} {intervals}{in_the_study}", count(leaderboard.samples, "sample"))
}

fn about_empty_samples(view: &ViewQuery, empty: usize) -> Option<String> {
    let number = with_commas(empty);
    if view.profile == Default::default() {
        return (empty > 0).then(|| format!(" {number} changed nothing; such a sample scores 0 or 1."));
    }
    Some(format!(" The {} profile leaves {number} with no changes; such a sample scores 0 or 1.", view.profile_name()))
}
