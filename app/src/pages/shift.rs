//! Who survives a changed configuration?

use cascadeboard_board::{
    Result, Scope,
    questions::{RunShift, Shift, SplitScore},
};
use cascadeboard_model::{Filter, Metric};
use leptos::prelude::*;

use super::{Content, chart_caption, charted, dodge, highest, run_cell, verdict};
use crate::{
    charts::{Axis, Chart, Mark, Plot, Series, Size, Style},
    components::{Card, Control},
    context::PageContext,
    table::{Cell, Table},
    words,
};

const MOST_PAIRS: usize = 6;
const TITLE: &str = "Shift";
const ADVICE: &str =
    "Give each sample a \"split\" key, such as in_distribution or shift, or import the parts with --split NAME=PATH.";

pub fn page(cx: &PageContext) -> Result<Content> {
    let scope = cx.scope()?.in_its_metric().best_first();
    let shift = scope.shift()?;
    let splits = cx.benchmark.choices(usize::MAX)?.remove(&Filter::Split).unwrap_or_default();
    let options = splits.iter().map(|split| (split.clone(), split.clone())).collect();
    let chosen = shift.reference.clone().unwrap_or_default();
    let help = "The split that the others are compared with.";
    let reference =
        (splits.len() > 1).then_some(Control::Select { name: "reference", label: "Reference", help, options, chosen });
    let controls = Control::with_baselines(cx, reference);
    let Some(plot) = plot(cx, &scope, &shift, Size::Full) else {
        return Ok(match splits.len() {
            0 | 1 => Content::unsupported(
                TITLE,
                "This benchmark has no splits to compare: its samples need a \"split\".",
                ADVICE,
                Vec::new(),
            ),
            _ => Content::unsupported(
                TITLE,
                "This view has no split to compare with the reference.",
                "Take away a filter, or pick another reference.",
                controls,
            ),
        });
    };
    let caption = chart_caption(
        cx,
        "Each line runs from the reference to one split. Whiskers are 95% intervals.",
        shift.runs.len(),
    );
    let caption = match shift.runs[0].splits.len().saturating_sub(1) {
        ..=MOST_PAIRS => caption,
        others => format!("{caption} It shows {MOST_PAIRS} of the {others} other splits, and the table has all."),
    };
    let thinnest = shift.runs[0]
        .splits
        .iter()
        .map(|split| &split.metrics[&scope.metric])
        .filter(|one| one.n > 0)
        .min_by_key(|one| one.clusters);
    let body = view! {
        {thinnest.and_then(verdict::few_clusters).map(|caveat| caveat.show(cx))}
        {plot.show(cx, "shift", &format!("{} in and out of distribution", scope.metric.label()), &caption, None)}
        {table(cx, &shift, scope.metric).show(cx)}
    };
    Ok(Content::new(TITLE, finding(&shift, scope.metric), controls, body))
}

pub fn missing_card() -> AnyView {
    view! { <Card id="shift-chart" title="Under shift"><p class="p-4 text-muted">"There are no splits to compare here. "{ADVICE}</p></Card> }.into_any()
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
            let estimate = &run.splits.iter().find(|split| split.key == key)?.metrics[&scope.metric];
            let x = x as f64 + dodge(index, runs.len(), 0.035 * (runs.len() * others.len()).min(10) as f64);
            Mark::of(x, estimate, format!("{} on {key}", run.run.name), cx.samples_of(&run.run, &[("split", key)]))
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
    let row = |run: &RunShift| {
        let mut cells = vec![run_cell(cx, &run.run)];
        for header in splits {
            let split = run.splits.iter().find(|split| split.key == header.key);
            let nothing = || Cell::number(None, words::score);
            let link = cx.samples_of(&run.run, &[("split", &header.key)]);
            cells.push(split.map_or_else(nothing, |split| Cell::score_with_n(split.metrics[&metric]).link(link)));
            if header.gap.is_some() {
                cells.push(
                    split
                        .and_then(|split| split.gap.as_ref())
                        .map_or_else(nothing, |gap| Cell::difference(gap[&metric])),
                );
                cells.push(Cell::number(split.and_then(|split| split.retention[&metric]), words::percent));
            }
        }
        cells
    };
    table.rows(shift.runs.iter().chain(&shift.baselines).map(row))
}
