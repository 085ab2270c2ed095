//! Who survives a changed configuration?

use cascadeboard_board::{
    Result, Scope,
    questions::{RunShift, Shift, SplitScore},
};
use cascadeboard_model::{Filter, Metric};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Series, Size, Style},
    table::{Cell, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData,
    figures::{chart_caption, charted, dodge, highest, run_cell},
    verdict,
};
use crate::{
    components::{Card, Caveat, Caveats, ChartCard, Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const MOST_PAIRS: usize = 6;
const TITLE: &str = "Shift";
const ADVICE: &str =
    "Give each sample a \"split\" key, such as in_distribution or shift, or import the parts with --split NAME=PATH.";

struct ShiftData {
    caveats: Vec<Caveat>,
    chart: Chart,
    table: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let scope = cx.scope()?.in_its_metric().best_first();
    let (shift, metric) = (scope.shift()?, scope.metric);
    let splits = cx.benchmark.choices(usize::MAX)?.remove(&Filter::Split).unwrap_or_default();
    let controls = Control::with_baselines(cx, reference_control(&splits, &shift));
    let Some(plot) = plot(cx, &scope, &shift, Size::Full) else {
        return Ok(nothing_to_compare(splits.len(), controls));
    };
    let title = format!("{} in and out of distribution", metric.label());
    let data = ShiftData {
        caveats: few_clusters(&shift, metric).into_iter().collect(),
        chart: Chart::plot("shift", title, plot).captioned(caption(cx, &shift)),
        table: table(cx, &shift, metric),
    };
    Ok(PageData::new(TITLE, finding(&shift, metric), controls, data))
}

impl PageBody for ShiftData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().chart(&self.chart).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ShiftPage data=*self /> }.prerender()
    }
}

#[component]
fn ShiftPage(data: ShiftData) -> impl IntoView {
    let ShiftData { caveats, chart, table } = data;
    view! {
        <Caveats caveats />
        <ChartCard chart />
        <DataTable table />
    }
}

/// Stands in for the small chart on a benchmark with no splits.
#[component]
pub fn NoSplitsCard() -> impl IntoView {
    view! {
        <Card id="shift-chart" title="Under shift">
            <p class="p-4 text-muted">"There are no splits to compare here. "{ADVICE}</p>
        </Card>
    }
}

fn reference_control(splits: &[String], shift: &Shift) -> Option<Control> {
    (splits.len() > 1).then(|| Control::Select {
        name: "reference",
        label: "Reference",
        help: "The split that the others are compared with.",
        options: splits.iter().map(|split| (split.clone(), split.clone())).collect(),
        chosen: shift.reference.clone().unwrap_or_default(),
    })
}

fn nothing_to_compare(splits: usize, controls: Vec<Control>) -> PageData {
    if splits < 2 {
        let finding = "This benchmark has no splits to compare: its samples need a \"split\".";
        return PageData::unsupported(TITLE, finding, ADVICE, Vec::new());
    }
    let finding = "This view has no split to compare with the reference.";
    PageData::unsupported(TITLE, finding, "Take away a filter, or pick another reference.", controls)
}

/// Judged by the top run's split with the fewest clusters.
fn few_clusters(shift: &Shift, metric: Metric) -> Option<Caveat> {
    let scored = shift.runs[0].splits.iter().map(|split| &split.metrics[&metric]).filter(|estimate| estimate.n > 0);
    verdict::few_clusters(scored.min_by_key(|estimate| estimate.clusters)?)
}

fn caption(cx: &PageContext, shift: &Shift) -> String {
    let caption = "Each line runs from the reference to one split. Whiskers are 95% intervals.";
    let caption = chart_caption(cx, caption, shift.runs.len());
    match shift.runs[0].splits.len().saturating_sub(1) {
        ..=MOST_PAIRS => caption,
        others => format!("{caption} It shows {MOST_PAIRS} of the {others} other splits, and the table has all."),
    }
}

fn finding(shift: &Shift, metric: Metric) -> String {
    let gap = |split: &SplitScore| split.gap.as_ref()?[&metric].mean;
    // Only runs that were scored on as much as the top one can be set against it.
    let sizes = |run: &RunShift| run.splits.iter().map(|split| split.metrics[&metric].n).collect::<Vec<_>>();
    let alike: Vec<_> = shift.runs.iter().filter(|run| sizes(run) == sizes(&shift.runs[0])).collect();
    let cases = alike.iter().flat_map(|run| run.splits.iter().map(move |split| (run, split)));
    let Some(((faller, split), _)) = highest(cases, |(_, split)| gap(split).map(|gap| -gap)) else {
        return "No run was scored on both the reference and another split.".into();
    };
    let there = |run: &RunShift| run.splits.iter().find(|other| other.key == split.key)?.metrics[&metric].mean;
    let best = highest(&alike, |run| there(run)).filter(|_| alike.len() > 1);
    let best = best
        .map(|(run, score)| format!("; {} scores highest there, {}", run.run.name, words::score(Some(score))))
        .unwrap_or_default();
    let [from, to] = [&faller.splits[0], split].map(|split| words::score(split.metrics[&metric].mean));
    let (name, key, metric_name) = (&faller.run.name, &split.key, metric.label());
    let among = if alike.len() < shift.runs.len() {
        " That is among the runs scored on as many samples as the top one."
    } else {
        ""
    };
    if split.gap.as_ref().and_then(|gap| gap[&metric].high).is_some_and(|high| high < 0.0) {
        let kept = words::percent(split.retention[&metric]);
        format!("On {key}, {name} falls furthest, from {metric_name} {from} to {to}, keeping {kept}{best}.{among}")
    } else {
        format!("The lowest gap, {name}'s from {metric_name} {from} to {to} on {key}, is no clear fall{best}.{among}")
    }
}

/// One pair of columns for each split but the reference. `None` if there is no such split.
pub fn plot(cx: &PageContext, scope: &Scope, shift: &Shift, size: Size) -> Option<Plot> {
    let runs = charted(&shift.runs, &shift.baselines);
    let (reference, others) =
        runs.first()?.splits.split_first().filter(|(first, others)| first.gap.is_none() && !others.is_empty())?;
    let others = &others[..others.len().min(MOST_PAIRS)];
    let mut series = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let mark = |x: usize, key: &str| {
            let split = run.splits.iter().find(|split| split.key == key)?;
            let x = x as f64 + dodge(index, runs.len(), 0.035 * (runs.len() * others.len()).min(10) as f64);
            let subject = format!("{} on {key}", run.run.name);
            Mark::of(x, &split.metrics[&scope.metric], subject, cx.samples_url(&split.sample_set))
        };
        for (pair, other) in others.iter().enumerate() {
            let marks = mark(2 * pair, &reference.key).into_iter().chain(mark(2 * pair + 1, &other.key)).collect();
            series.push(Series { run: Some(run.run.clone()), marks });
        }
    }
    let names = others.iter().flat_map(|other| [&reference.key, &other.key]).map(|key| words::sanitize(key));
    let names = names.map(|key| if size == Size::Small { key.replacen('_', "\n", 1) } else { key });
    let y = Axis::of_scores(cx.metric_label(scope.metric), &series);
    Some(Plot { size, style: Style::Lines, x: Axis::of_names("Split", names), y, series })
}

fn table(cx: &PageContext, shift: &Shift, metric: Metric) -> Table {
    let splits = &shift.runs[0].splits;
    let mut table = Table::new("shift", "By split")
        .captioned("The gap is the split minus the reference, with their samples clustered together. Retention is the split over the reference.")
        .columns(["Run"]);
    for split in splits {
        table = table.columns([&split.key]);
        if split.gap.is_some() {
            let of = if splits.len() > 2 { format!(", {}", split.key) } else { String::new() };
            table = table.columns([format!("Gap{of}"), format!("Retention{of}")]);
        }
    }
    table.rows(shift.runs.iter().chain(&shift.baselines).map(|run| row(cx, run, splits, metric)))
}

fn row(cx: &PageContext, run: &RunShift, headers: &[SplitScore], metric: Metric) -> Vec<Cell> {
    let score = |split: &SplitScore| Cell::score_with_n(split.metrics[&metric]).link(cx.samples_url(&split.sample_set));
    let mut cells = vec![run_cell(cx, &run.run)];
    for header in headers {
        let split = run.splits.iter().find(|split| split.key == header.key);
        cells.push(split.map_or_else(Cell::missing, score));
        if header.gap.is_some() {
            let gap = split.and_then(|split| split.gap.as_ref());
            cells.push(gap.map_or_else(Cell::missing, |gap| Cell::difference(gap[&metric])));
            cells.push(Cell::number(split.and_then(|split| split.retention[&metric]), words::percent));
        }
    }
    cells
}
