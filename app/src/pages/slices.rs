//! On which worlds, tools, sizes or tags does each run do well?

use cascadeboard_board::{
    Result, Scope,
    questions::{Slice, SliceBy, Slices},
};
use cascadeboard_model::{Metric, with_commas};
use leptos::prelude::*;

use super::{Content, ENOUGH, chart_caption, charted, dodge, foremost, highest};
use crate::{
    charts::{Axis, Mark, Plot, Series, Size, Style},
    components::Control,
    context::PageContext,
    legacy::{ShowChart, ShowTable},
    table::{Cell, Look, Table},
    words,
};

const MOST_BARS: usize = 72;

pub fn page(cx: &PageContext) -> Result<Content> {
    let all = cx.scope()?.in_its_metric().best_first();
    // A file has room for a column for every run.
    let scope = if cx.wanted.as_deref() == Some("slices.csv") { all.clone() } else { foremost(&all) };
    let mut offered: Vec<_> = scope.slicings().into_iter().filter(|by| *by != SliceBy::Tier).collect();
    offered.sort_by_key(|by| !matches!(by, SliceBy::Tag(_)) as u8 + u8::from(by.to_string() != "tool"));
    let Some(by) = cx.params.get("by").map(|by| scope.slicing(by)).transpose()?.or(offered.first().cloned()) else {
        let advice = "Give the samples \"tags\", a \"world\" or an \"action\" with a tool.";
        return Ok(Content::unsupported(
            "Slices",
            "This benchmark's samples have no keys to slice by.",
            advice,
            Vec::new(),
        ));
    };
    let options = offered.iter().map(|by| (by.to_string(), by.to_string().replace("tag:", "tag: ")));
    let controls = Control::with_baselines(cx, [Control::select(cx, "by", "Slice by", "", options)]);
    let slices = scope.slices(&by)?;
    let noun = by.to_string().replace("tag:", "");
    let bar_count = slices.runs[0].slices.len() * charted(&slices.runs, &slices.baselines).len();
    let plot = bars(cx, &scope, &by, &slices, Size::Full, &noun, |slice| words::sanitize(&slice.key));
    let plot = plot.filter(|_| bar_count <= MOST_BARS && slices.runs[0].slices.len() <= 12);
    let title = format!("{} by {noun}", scope.metric.label());
    let body = view! {
        {plot.map(|plot| plot.show(cx, "slices", &title, "Whiskers are 95% intervals.", None))}
        {table(cx, &by, &slices, scope.metric, &noun).captioned(chart_caption(cx, "A stronger colour is a higher score.", all.runs().len())).show(cx)}
    };
    Ok(Content::new("Slices", finding(&slices, scope.metric, &noun), controls, body))
}

fn finding(slices: &Slices, metric: Metric, noun: &str) -> String {
    let leader = &slices.runs[0];
    let score = |slice: &&Slice| slice.metrics[&metric].mean.filter(|_| slice.metrics[&metric].n >= ENOUGH);
    match highest(&leader.slices, score).zip(highest(&leader.slices, |slice| score(slice).map(|score| -score))) {
        Some(((best, high), (worst, low))) if best.key != worst.key => {
            let (name, low, high) = (&leader.run.name, words::score(Some(-low)), words::score(Some(high)));
            let (metric, worst, best) = (metric.label(), &worst.key, &best.key);
            format!(
                "Among slices by {noun} with {ENOUGH} samples or more, {name}'s {metric} runs from {low} on {worst} to {high} on {best}."
            )
        }
        Some(((_, same), _)) if leader.slices.iter().filter_map(|slice| score(&slice)).count() > 1 => {
            let (name, metric, same) = (&leader.run.name, metric.label(), words::score(Some(same)));
            format!("{name}'s {metric} is {same} on every slice by {noun} with {ENOUGH} samples or more.")
        }
        _ => format!("By {noun}, too few slices have {ENOUGH} scored samples to compare."),
    }
}

/// Grouped bars. `None` if there are no slices.
pub fn bars(
    cx: &PageContext,
    scope: &Scope,
    by: &SliceBy,
    slices: &Slices,
    size: Size,
    axis: &str,
    name: impl Fn(&Slice) -> String,
) -> Option<Plot> {
    let runs = charted(&slices.runs, &slices.baselines);
    let places = Some(&runs.first()?.slices).filter(|places| !places.is_empty())?;
    let group_width = (0.2 * runs.len() as f64 + 0.2).min(0.8);
    let mut series = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let mark = |slice: &Slice| {
            let x =
                places.iter().position(|place| place.key == slice.key)? as f64 + dodge(index, runs.len(), group_width);
            let (key, value) = by.param(&slice.key);
            let subject =
                format!("{}, {key} {value}{}", run.run.name, if slices.inferred { " (inferred)" } else { "" });
            Mark::of(x, &slice.metrics[&scope.metric], subject, cx.samples_of(&run.run, &[(key, &value)]))
        };
        series.push(Series { run: Some(run.run.clone()), marks: run.slices.iter().filter_map(mark).collect() });
    }
    let (x, y) =
        (Axis::of_names(axis, places.iter().map(name)), Axis::of_scores(cx.metric_label(scope.metric), &series));
    Some(Plot { size, style: Style::Bars(group_width / runs.len() as f64), x, y, series })
}

fn table(cx: &PageContext, by: &SliceBy, slices: &Slices, metric: Metric, noun: &str) -> Table {
    let runs: Vec<_> = slices.runs.iter().chain(&slices.baselines).collect();
    let row = |(place, header): (usize, &Slice)| {
        let (key, value) = by.param(&header.key);
        let scores = runs.iter().map(|run| {
            let is_it = |slice: &&Slice| slice.key == header.key;
            match run
                .slices
                .get(place)
                .filter(is_it)
                .or_else(|| run.slices.iter().find(is_it))
                .map(|slice| slice.metrics[&metric])
            {
                Some(estimate) => Cell::score(estimate)
                    .note((estimate.n != header.metrics[&metric].n).then(|| format!("n = {}", with_commas(estimate.n))))
                    .look(Look::Heat(estimate.mean.unwrap_or_default()))
                    .link(cx.samples_of(&run.run, &[(key, &value)])),
                None => Cell::number(None, words::score),
            }
        });
        [Cell::code(&header.key), Cell::count(header.metrics[&metric].n)].into_iter().chain(scores).collect::<Vec<_>>()
    };
    Table::new("slices", format!("By {noun}"))
        .columns([noun, "n"])
        .run_columns(runs.iter().map(|run| &run.run))
        .rows(runs[0].slices.iter().enumerate().map(row))
}
