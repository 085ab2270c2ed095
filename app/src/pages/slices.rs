//! On which worlds, tools, sizes or tags does each run do well?

use cascadeboard_board::{
    Result, Scope,
    questions::{RunSlices, Slice, SliceBy, Slices},
};
use cascadeboard_model::{Filter, Metric, count, query, quoted, with_commas};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    sentence,
    table::{Cell, Look, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    figures::{Drawn, highest},
    wording::{self, Finding, Parts},
};
use crate::{
    components::{Caveat, ChartCard, Control, DataTable},
    context::PageContext,
    downloads::{Downloads, FileFormat},
    prerender::Prerender,
};

const TITLE: &str = "Slices";
const NAME: &str = "slices";
/// With more bars or more slices than these, the page has only the table.
const MOST_BARS: usize = 72;
const MOST_CHARTED_SLICES: usize = 12;
/// Further tags can be named in the address.
const MOST_OFFERED: usize = 500;

query! {
    pub struct SlicesQuery {
        /// A filter's key, or `tag:NAME`. The default is the first that the page offers.
        by: Option<String>,
    }
}

struct SlicesData {
    chart: Option<Chart>,
    table: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let scope = cx.scope()?.in_its_metric().best_first();
    let (offered, asked) = (offered_slicings(&scope), cx.query::<SlicesQuery>()?.by);
    let Some(by) = asked.map(|by| scope.slicing(&by)).transpose()?.or(offered.first().cloned()) else {
        let finding = "This benchmark's samples have no keys to slice by.";
        let advice = "Give the samples \"tags\", a \"world\" or an \"action\" with a tool.";
        return Ok(PageData::unsupported(TITLE, finding, advice, Vec::new()));
    };
    let listed = offered
        .iter()
        .enumerate()
        .filter(|(place, one)| *place < MOST_OFFERED || **one == by || !matches!(one, SliceBy::Tag(_)));
    let options = listed.map(|(_, by)| by).map(|by| (by.to_string(), by.to_string().replace("tag:", "tag: ")));
    let controls = Control::with_baselines(cx, [Control::select(cx, "by", "Slice by", "", options)]);
    let (slices, noun) = (scope.slices(&by)?, by.to_string().replace("tag:", ""));
    let parts = Parts { plural: &format!("slices by {noun}"), place: &|key| format!("on {}", by.slice_name(key)) };
    let finding = match by {
        SliceBy::Filter(Filter::Label) => of_labels(cx, &scope, &slices),
        _ => finding(cx, &scope, &by, &slices, &parts)?,
    };
    let drawn = Drawn::of(&scope, &finding.named);
    let shown = drawn.pick(&slices.runs, &slices.baselines, |run| &run.run);
    let chart = chart(cx, &scope, &by, &shown, &noun)
        .map(|chart| chart.captioned(drawn.caption(cx, "Whiskers are 95% intervals.")));
    // A CSV file has room for a column for every run.
    let is_csv = cx.wanted == Some(FileFormat::Csv.file_name(NAME));
    let columns = if is_csv { slices.runs.iter().chain(&slices.baselines).collect() } else { shown };
    let caption = format!("n counts samples.{}", cx.hint(" A stronger colour is a higher score."));
    let table = table(cx, &by, &columns, scope.metric, &noun).captioned(drawn.caption(cx, &caption));
    Ok(PageData::new(TITLE, finding, controls, SlicesData { chart, table }))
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

pub fn finding(cx: &PageContext, scope: &Scope, by: &SliceBy, slices: &Slices, parts: &Parts) -> Result<Finding> {
    Ok(wording::of_trend(scope, &scope.slices_trend(by, slices), parts)
        .with_caveats(caveats::of_runs(cx, scope))
        .with_noise_check(cx, &scope.noise_check(Some(by), cx.patience())?, Some(parts)))
}

/// Labels overlap, and are given after the scores are seen, so no test between them would be fair.
fn of_labels(cx: &PageContext, scope: &Scope, slices: &Slices) -> Finding {
    let top = &slices.runs[0];
    let lowest = highest(&top.slices, |slice| slice.metrics[&scope.metric].merit().map(|merit| -merit));
    let Some((lowest, _)) = lowest else { return "No scored sample of this view has a label.".into() };
    let estimate = &lowest.metrics[&scope.metric];
    let text = format!(
        "Of {}, {} does worst on {}: {} {} on {}.",
        count(top.slices.len(), "label"),
        sentence::name(&top.run),
        quoted(&lowest.key),
        scope.metric.label(),
        words::score(estimate.mean),
        count(estimate.n, "sample")
    );
    let picked = Caveat::plain(
        "Labelled samples were picked for what went wrong in them, and one can have several labels. They are no fair sample of the benchmark.",
    );
    Finding::from(text).with_caveats([picked].into_iter().chain(caveats::of_runs(cx, scope)))
}

fn chart(cx: &PageContext, scope: &Scope, by: &SliceBy, runs: &[&RunSlices], noun: &str) -> Option<Chart> {
    let groups = runs[0].slices.len();
    if groups * runs.len() > MOST_BARS || groups > MOST_CHARTED_SLICES {
        return None;
    }
    let plot = bars(cx, scope, by, runs, Size::Full, noun, &|slice| words::sanitize(&slice.key))?;
    Some(Chart::plot(NAME, format!("{} by {noun}", scope.metric.label()), plot))
}

/// Grouped bars. `None` if there are no slices.
pub fn bars(
    cx: &PageContext,
    scope: &Scope,
    by: &SliceBy,
    runs: &[&RunSlices],
    size: Size,
    axis: &str,
    tick: &dyn Fn(&Slice) -> String,
) -> Option<Plot> {
    let inferred = if *by == SliceBy::Tier && scope.tiers_inferred() { " (inferred)" } else { "" };
    let places = Some(&runs.first()?.slices).filter(|places| !places.is_empty())?;
    let mut series = Vec::new();
    for run in runs {
        let mark = |slice: &Slice| {
            let x = places.iter().position(|place| place.key == slice.key)? as f64;
            let name = by.slice_name(&slice.key);
            let place = format!(", {name}{inferred}");
            Mark::of(x, &slice.metrics[&scope.metric], place, cx.samples_url(&by.sample_set(&run.run, &slice.key)))
        };
        series.push(Series { run: Some(run.run.clone()), marks: run.slices.iter().filter_map(mark).collect() });
    }
    let (x, y) = (Axis::of_names(axis, places.iter().map(tick)), Scale::of_scores(cx.metric_label(scope.metric)));
    Some(Plot { size, style: Style::Bars(0.8), x, y, series })
}

fn table(cx: &PageContext, by: &SliceBy, runs: &[&RunSlices], metric: Metric, noun: &str) -> Table {
    let row = |(place, header): (usize, &Slice)| {
        let n = header.metrics[&metric].n;
        let score = |run: &&RunSlices| match find_slice(run, &header.key, place) {
            Some(slice) => score_cell(slice, metric, n).link(cx.samples_url(&by.sample_set(&run.run, &slice.key))),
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
fn score_cell(slice: &Slice, metric: Metric, n_of_row: usize) -> Cell {
    let estimate = slice.metrics[&metric];
    Cell::score(estimate)
        .note((estimate.n != n_of_row).then(|| format!("n = {}", with_commas(estimate.n))))
        .look(Look::Heat(estimate.mean.map_or(0.0, |mean| estimate.range.place_of(mean))))
}
