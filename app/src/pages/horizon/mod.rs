//! How do errors compound?

mod breaks;
mod compounding;

use std::collections::BTreeSet;

use cascadeboard_board::{
    Result, Scope,
    questions::{Horizon, Point, RunHorizon, SliceBy},
};
use cascadeboard_model::{Filter, HorizonMode, Metric, MetricRange, Page, Rollout, count, with_commas};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    table::{Cell, Table},
};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    figures::{Drawn, run_cell},
    wording::{self, Finding, Parts},
};
use crate::{
    components::{ChartCard, Control, DataTable, Link, Notice},
    context::{PageContext, SHOWN_RUNS},
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Horizon";
/// Hundreds of runs over dozens of steps would make a page too heavy to open.
const MOST_CELLS: usize = 2000;
/// Of more steps, the chart and the finding take this many, and so does the table on the page.
pub const MOST_STEPS: usize = 100;

struct HorizonData {
    /// A slope may come from the mix of tools by step, and not from compounding errors.
    is_unsure: bool,
    tool_mix: Option<String>,
    chart: Chart,
    /// If some predictor was run both free and teacher-forced.
    compounding: Option<(Chart, Table)>,
    /// In the mode `unbroken`.
    breaks: Option<Table>,
    table: Table,
}

/// The wording that depends on the mode.
struct ModeWords {
    title: &'static str,
    /// Goes before "step 3".
    preposition: &'static str,
    axis: &'static str,
    /// What n counts.
    unit: &'static str,
    units: &'static str,
}

fn mode_words(mode: HorizonMode) -> ModeWords {
    match mode {
        HorizonMode::At => {
            ModeWords { title: "at each step", preposition: "at", axis: "Step k", unit: "sample", units: "samples" }
        }
        HorizonMode::Upto => ModeWords {
            title: "up to each step",
            preposition: "up to",
            axis: "Steps 1 to k",
            unit: "trajectory",
            units: "trajectories, which are the intervals' units",
        },
        HorizonMode::Unbroken => ModeWords {
            title: "unbroken through each step",
            preposition: "through",
            axis: "Steps 1 to k",
            unit: "trajectory",
            units: "the trajectories that reach step k with every step scored",
        },
    }
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let scope = cx.focused_scope()?;
    let (whole, metric) = (scope.horizon()?, scope.metric);
    let horizon = whole.thinned(MOST_STEPS);
    let thinning = match whole.steps().len() {
        ..=MOST_STEPS => String::new(),
        steps => format!(" {MOST_STEPS} of {} are shown, evenly spaced.", count(steps, "step")),
    };
    let help = "At: the samples of step k. Up to: each trajectory's mean over its steps 1 to k. Unbroken: the share of trajectories whose steps 1 to k all score 1.";
    let mode = Control::select(
        cx,
        "mode",
        "Mode",
        help,
        [("at", "at step k"), ("upto", "up to step k"), ("unbroken", "unbroken through step k")],
    );
    let controls = Control::with_baselines(cx, [mode]);
    if horizon.mode == HorizonMode::Unbroken && scope.range() != MetricRange::default() {
        let finding = "A trajectory is unbroken while its steps score 1, which is not the best score in this metric.";
        return Ok(PageData::unsupported(TITLE, finding, "Choose another mode, or another metric.", controls));
    }
    let finding = finding(cx, &scope, &horizon)?;
    let drawn = Drawn::of(&scope, &finding.named);
    let Some(plot) = plot(cx, &scope, &horizon, &drawn, Size::Full) else {
        let finding = "No scored sample of this view is a step of a trajectory.";
        let advice = "Give each sample a \"trajectory\" key and its \"step\" in it, from 1.";
        return Ok(PageData::unsupported(TITLE, finding, advice, controls));
    };
    let is_paired = |run| horizon.compounding.iter().any(|pair| &pair.teacher_forced == run);
    let is_unsure = cx.task().scores_changes()
        && horizon.runs.iter().any(|run| run.rollout != Some(Rollout::Free) && !is_paired(&run.run));
    let ModeWords { title, units, .. } = mode_words(horizon.mode);
    let title = match horizon.mode {
        HorizonMode::At | HorizonMode::Upto => format!("{} {title}", metric.label()),
        HorizonMode::Unbroken => format!("Trajectories {title}, with {} 1 so far", metric.label()),
    };
    let bands = about_bands(cx, &plot);
    let caption = drawn.caption(cx, &format!("{bands} n counts {units}.{thinning}"));
    let (listed, remark) = match cx.wanted {
        Some(_) => (&whole, String::new()),
        None if thinning.is_empty() => (&horizon, thinning),
        None => (&horizon, format!("{thinning} The CSV file has all.")),
    };
    let data = HorizonData {
        is_unsure,
        tool_mix: cx.offered_url(Page::Health, &cx.view).map(|url| url + "#tools"),
        chart: Chart::plot("horizon", title, plot).captioned(caption),
        compounding: compounding::chart(cx, &horizon, metric, &finding.named)
            .map(|chart| (chart, compounding::table(cx, listed, metric, &remark))),
        breaks: (horizon.mode == HorizonMode::Unbroken).then(|| breaks::table(cx, listed, metric, &remark)),
        table: table(cx, listed, metric, &remark),
    };
    Ok(PageData::new(TITLE, finding, controls, data).about(scope.runs()))
}

impl PageBody for HorizonData {
    fn downloads(&self) -> Downloads<'_> {
        let (chart, table) = self.compounding.as_ref().map(|(chart, table)| (chart, table)).unzip();
        Downloads::default().chart(&self.chart).tables(&self.breaks).charts(chart).tables(table).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <HorizonPage data=*self /> }.prerender()
    }
}

#[component]
fn HorizonPage(data: HorizonData) -> impl IntoView {
    let HorizonData { is_unsure, tool_mix, chart, compounding, breaks, table } = data;
    view! {
        {is_unsure.then(|| view! { <RolloutNotice tool_mix /> })}
        <ChartCard chart />
        {breaks.map(|table| view! { <DataTable table /> })}
        {compounding
            .map(|(chart, table)| {
                view! {
                    <ChartCard chart />
                    <DataTable table />
                }
            })}
        <DataTable table />
    }
}

#[component]
fn RolloutNotice(tool_mix: Option<String>) -> impl IntoView {
    view! {
        <Notice>
            "Errors compound only where a predictor carries on from its own predictions (a free rollout), and not every run here says that it does. A slope can also come from "
            <Link href=tool_mix>"the mix of tools by step"</Link>"."
        </Notice>
    }
}

fn finding(cx: &PageContext, scope: &Scope, horizon: &Horizon) -> Result<Finding> {
    let preposition = mode_words(horizon.mode).preposition;
    let parts = Parts { plural: "steps", place: &|k| format!("{preposition} step {k}") };
    // The check is of each step's own samples, whichever the mode.
    let alone = if horizon.mode == HorizonMode::At { "" } else { " alone" };
    let check = scope.noise_check(Some(&SliceBy::Filter(Filter::Step)), cx.patience())?;
    let figure = if horizon.mode == HorizonMode::Unbroken { "unbroken share" } else { scope.metric.label() };
    let mut finding = wording::of_trend_in(figure, scope, &scope.horizon_trend(horizon), &parts);
    if let Some(pair) = scope.compounding_finding(&horizon.compounding)? {
        finding = finding.and(wording::of_compounding(&pair, scope.metric));
    }
    Ok(finding.with_caveats(caveats::of_runs(cx, scope)).with_noise_check(
        cx,
        &check,
        Some(&Parts { place: &|k| format!("at step {k}{alone}"), ..parts }),
    ))
}

fn steps<'a>(runs: impl IntoIterator<Item = &'a RunHorizon>) -> BTreeSet<u32> {
    runs.into_iter().flat_map(|run| &run.points).map(|point| point.k).collect()
}

/// `None` if no run has a point.
pub fn plot(cx: &PageContext, scope: &Scope, horizon: &Horizon, drawn: &Drawn, size: Size) -> Option<Plot> {
    let runs = drawn.pick(&horizon.runs, &horizon.baselines, |run| &run.run);
    let (steps, metric) = (steps(runs.iter().copied()), scope.metric);
    let series: Vec<_> = runs.iter().map(|run| curve(cx, horizon, run, metric)).collect();
    let n = |k| size_at(&runs, k, metric).filter(|_| size == Size::Full).unwrap_or_default();
    let label = mode_words(horizon.mode).axis;
    let x = match Vec::from_iter(steps.iter().map(|&k| n(k)).collect::<BTreeSet<_>>()).as_slice() {
        [same] if !same.is_empty() => step_axis(&format!("{label} ({})", same.trim()), &steps, |_| String::new())?,
        _ => step_axis(label, &steps, n)?,
    };
    let y = Scale::of_scores(if horizon.mode == HorizonMode::Unbroken {
        "Unbroken share".into()
    } else {
        cx.metric_label(metric)
    });
    Some(Plot { size, style: Style::Bands, x, y, series })
}

/// It must stay true when the reader hides runs.
fn about_bands(cx: &PageContext, plot: &Plot) -> String {
    if plot.shows_intervals() {
        return "Bands are 95% intervals.".into();
    }
    format!("Bands are 95% intervals, drawn for up to three runs{}.", cx.hint(", or the one that you point at"))
}

/// `below` gives a tick's second line.
fn step_axis(label: &str, steps: &BTreeSet<u32>, below: impl Fn(u32) -> String) -> Option<Axis> {
    let (first, last) = (f64::from(*steps.first()?), f64::from(*steps.last()?));
    let margin = ((last - first) * 0.03).max(0.3);
    let ticks = steps.iter().map(|&k| (f64::from(k), format!("{k}{}", below(k)))).collect();
    Some(Axis { label: label.into(), range: first - margin..last + margin, ticks })
}

/// How many rows a table with a column for each of `steps` may have.
fn most_rows(cx: &PageContext, table: &str, steps: usize) -> usize {
    cx.limit(table, (MOST_CELLS / steps.max(1)).max(SHOWN_RUNS))
}

fn curve(cx: &PageContext, horizon: &Horizon, run: &RunHorizon, metric: Metric) -> Series {
    let mark = |Point { k, metrics, .. }: &Point| {
        let ModeWords { preposition, unit, .. } = mode_words(horizon.mode);
        let place = format!(" {preposition} step {k}");
        Mark::counting(unit, f64::from(*k), &metrics[&metric], place, cx.samples_url(&horizon.sample_set(run, *k)))
    };
    Series { run: Some(run.run.clone()), marks: run.points.iter().filter_map(mark).collect() }
}

/// A tick's second line: the runs' n at step `k`, or the largest if they differ.
fn size_at(runs: &[&RunHorizon], k: u32, metric: Metric) -> Option<String> {
    let points = runs.iter().flat_map(|run| &run.points).filter(|point| point.k == k);
    let sizes: BTreeSet<_> = points.map(|point| point.metrics[&metric].n).collect();
    Some(format!("\nn {} {}", if sizes.len() > 1 { "≤" } else { "=" }, with_commas(*sizes.last()?)))
}

fn table(cx: &PageContext, horizon: &Horizon, metric: Metric, remark: &str) -> Table {
    let steps = horizon.steps();
    let listed = most_rows(cx, "horizon", steps.len());
    let caption = format!("n counts {}.{remark}", mode_words(horizon.mode).units);
    let rollouts = "Free: each step follows the predictor's own last state. Teacher-forced: it follows the true one.";
    let runs = horizon.runs.iter().take(listed).chain(&horizon.baselines);
    Table::new("horizon", "By step")
        .captioned(caption)
        .columns(["Run"])
        .explained("Rollout", rollouts)
        .columns(steps.iter().map(|k| format!("k = {k}")))
        .rows(runs.map(|run| row(cx, horizon, run, &steps, metric)))
        .out_of(horizon.runs.len() + horizon.baselines.len(), "row")
}

fn row(cx: &PageContext, horizon: &Horizon, run: &RunHorizon, steps: &BTreeSet<u32>, metric: Metric) -> Vec<Cell> {
    let score =
        |&k: &u32| match run.points.binary_search_by_key(&k, |point| point.k).ok().map(|place| &run.points[place]) {
            Some(point) => {
                let (estimate, href) = (point.metrics[&metric], cx.samples_url(&horizon.sample_set(run, k)));
                match horizon.mode {
                    HorizonMode::At => Cell::score_with_n(estimate).link(href),
                    HorizonMode::Upto | HorizonMode::Unbroken => {
                        Cell::score(estimate).note(count(estimate.n, "trajectory")).link(href)
                    }
                }
            }
            None => Cell::missing(),
        };
    let rollout = Cell::optional((!run.run.is_baseline()).then(|| rollout_name(run.rollout)));
    [run_cell(cx, &run.run), rollout].into_iter().chain(steps.iter().map(score)).collect()
}

pub fn rollout_name(rollout: Option<Rollout>) -> &'static str {
    rollout.map_or("unknown", Rollout::label)
}
