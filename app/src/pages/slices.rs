//! On which worlds, tools, sizes or tags does each run do well?

use cascadeboard_board::{
    Result, Scope,
    questions::{RunSlices, Slice, SliceBy, Slices},
};
use cascadeboard_model::{Filter, Metric, query, with_commas};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Series, Size, Style},
    table::{Cell, Look, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData,
    figures::{ENOUGH, chart_caption, charted, dodge, foremost, highest},
};
use crate::{
    components::{ChartCard, Control, DataTable},
    context::PageContext,
    downloads::{Downloads, FileFormat},
    prerender::Prerender,
};

const TITLE: &str = "Slices";
const NAME: &str = "slices";
/// With more bars or more slices than these, the page has only the table.
const MOST_BARS: usize = 72;
const MOST_CHARTED_SLICES: usize = 12;

query! {
    struct SlicesQuery {
        /// A filter's key, or `tag:NAME`. The default is the first that the page offers.
        by: Option<String>,
    }
}

struct SlicesData {
    chart: Option<Chart>,
    table: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let all = cx.scope()?.in_its_metric().best_first();
    // A CSV file has room for a column for every run.
    let scope = if cx.wanted == Some(FileFormat::Csv.file_name(NAME)) { all.clone() } else { foremost(&all) };
    let (offered, asked) = (offered_slicings(&scope), cx.query::<SlicesQuery>()?.by);
    let Some(by) = asked.map(|by| scope.slicing(&by)).transpose()?.or(offered.first().cloned()) else {
        let finding = "This benchmark's samples have no keys to slice by.";
        let advice = "Give the samples \"tags\", a \"world\" or an \"action\" with a tool.";
        return Ok(PageData::unsupported(TITLE, finding, advice, Vec::new()));
    };
    let options = offered.iter().map(|by| (by.to_string(), by.to_string().replace("tag:", "tag: ")));
    let controls = Control::with_baselines(cx, [Control::select(cx, "by", "Slice by", "", options)]);
    let (slices, noun) = (scope.slices(&by)?, by.to_string().replace("tag:", ""));
    let caption = chart_caption(cx, "A stronger colour is a higher score.", all.runs().len());
    let data = SlicesData {
        chart: chart(cx, &scope, &by, &slices, &noun),
        table: table(cx, &slices, scope.metric, &noun).captioned(caption),
    };
    Ok(PageData::new(TITLE, finding(&slices, scope.metric, &noun), controls, data))
}

impl PageBody for SlicesData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().charts(&self.chart).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <SlicesPage data=*self /> }.prerender()
    }
}

#[component]
fn SlicesPage(data: SlicesData) -> impl IntoView {
    let SlicesData { chart, table } = data;
    view! {
        {chart.map(|chart| view! { <ChartCard chart /> })}
        <DataTable table />
    }
}

/// The tool and the tags come first. Tiers have a page of their own.
fn offered_slicings(scope: &Scope) -> Vec<SliceBy> {
    let mut offered: Vec<_> = scope.slicings().into_iter().filter(|by| *by != SliceBy::Tier).collect();
    offered.sort_by_key(|by| !matches!(by, SliceBy::Filter(Filter::Tool) | SliceBy::Tag(_)));
    offered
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

fn chart(cx: &PageContext, scope: &Scope, by: &SliceBy, slices: &Slices, noun: &str) -> Option<Chart> {
    let (groups, runs) = (slices.runs[0].slices.len(), charted(&slices.runs, &slices.baselines).len());
    if groups * runs > MOST_BARS || groups > MOST_CHARTED_SLICES {
        return None;
    }
    let plot = bars(cx, scope, by, slices, Size::Full, noun, &|slice| words::sanitize(&slice.key))?;
    Some(
        Chart::plot(NAME, format!("{} by {noun}", scope.metric.label()), plot).captioned("Whiskers are 95% intervals."),
    )
}

/// Grouped bars. `None` if there are no slices.
pub fn bars(
    cx: &PageContext,
    scope: &Scope,
    by: &SliceBy,
    slices: &Slices,
    size: Size,
    axis: &str,
    tick: &dyn Fn(&Slice) -> String,
) -> Option<Plot> {
    let runs = charted(&slices.runs, &slices.baselines);
    let places = Some(&runs.first()?.slices).filter(|places| !places.is_empty())?;
    let group_width = (0.2 * runs.len() as f64 + 0.2).min(0.8);
    let mut series = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let mark = |slice: &Slice| {
            let x =
                places.iter().position(|place| place.key == slice.key)? as f64 + dodge(index, runs.len(), group_width);
            let name = by.slice_name(&slice.key);
            let subject = format!("{}, {name}{}", run.run.name, if slices.inferred { " (inferred)" } else { "" });
            Mark::of(x, &slice.metrics[&scope.metric], subject, cx.samples_url(&slice.sample_set))
        };
        series.push(Series { run: Some(run.run.clone()), marks: run.slices.iter().filter_map(mark).collect() });
    }
    let (x, y) =
        (Axis::of_names(axis, places.iter().map(tick)), Axis::of_scores(cx.metric_label(scope.metric), &series));
    Some(Plot { size, style: Style::Bars(group_width / runs.len() as f64), x, y, series })
}

fn table(cx: &PageContext, slices: &Slices, metric: Metric, noun: &str) -> Table {
    let runs: Vec<_> = slices.runs.iter().chain(&slices.baselines).collect();
    let row = |(place, header): (usize, &Slice)| {
        let n = header.metrics[&metric].n;
        let score = |run: &&RunSlices| match find_slice(run, &header.key, place) {
            Some(slice) => score_cell(cx, slice, metric, n),
            None => Cell::missing(),
        };
        [Cell::code(&header.key), Cell::count(n)].into_iter().chain(runs.iter().map(score)).collect::<Vec<_>>()
    };
    Table::new(NAME, format!("By {noun}"))
        .columns([noun, "n"])
        .run_columns(runs.iter().map(|run| &run.run))
        .rows(runs[0].slices.iter().enumerate().map(row))
}

/// Tries `place` before it searches, since only a reference line can have other slices than the top run.
fn find_slice<'a>(run: &'a RunSlices, key: &str, place: usize) -> Option<&'a Slice> {
    run.slices.get(place).into_iter().chain(&run.slices).find(|slice| slice.key == key)
}

/// The cell gives its own n only if that differs from the row's.
fn score_cell(cx: &PageContext, slice: &Slice, metric: Metric, n_of_row: usize) -> Cell {
    let estimate = slice.metrics[&metric];
    Cell::score(estimate)
        .note((estimate.n != n_of_row).then(|| format!("n = {}", with_commas(estimate.n))))
        .look(Look::Heat(estimate.mean.unwrap_or_default()))
        .link(cx.samples_url(&slice.sample_set))
}
