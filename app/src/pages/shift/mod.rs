//! Who survives a changed configuration?

mod scatter;

use cascadeboard_board::{
    Result, Scope,
    questions::{Focus, RunShift, Shift, SliceBy, SplitScore},
};
use cascadeboard_model::{Filter, Metric, query};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    table::{Cell, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    figures::{Drawn, run_cell},
    wording::{self, Parts},
};
use crate::{
    components::{Card, Caveat, ChartCard, Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const MOST_PAIRS: usize = 6;
const TITLE: &str = "Shift";
const ADVICE: &str =
    "Give each sample a \"split\" key, such as in_distribution or shift, or import the parts with --split NAME=PATH.";

query! {
    pub struct ShiftQuery {
        focus: Focus,
        /// The split that the scatter sets against the reference. The default is the one that the finding names.
        shifted: Option<String>,
    }
}

struct ShiftData {
    chart: Chart,
    scatter: Option<Chart>,
    table: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let scope = cx.focused_scope()?;
    let (shift, metric) = (scope.shift()?, scope.metric);
    let splits = cx.benchmark.choices(|filter| if filter == Filter::Split { usize::MAX } else { 0 })?;
    let splits = &splits[&Filter::Split].listed;
    let (trend, parts) = (scope.shift_trend(&shift), Parts { plural: "splits", place: &|key| format!("on {key}") });
    let finding = wording::of_trend(&scope, &trend, &parts)
        .with_caveats(caveats::of_runs(cx, &scope).chain(few_clusters(&shift, metric)))
        .with_noise_check(cx, &scope.noise_check(Some(&SliceBy::Filter(Filter::Split)), cx.patience())?, Some(&parts));
    let drawn = Drawn::of(&scope, &finding.named);
    let named_splits: Vec<_> = trend.effects().into_iter().map(|effect| effect.to.key.as_str()).collect();
    let shifted = scatter::choose_split(&shift, cx.query::<ShiftQuery>()?.shifted.as_deref(), &named_splits);
    let own_controls = [reference_control(splits, &shift), shifted.map(|shifted| scatter::control(&shift, shifted))];
    let controls = Control::with_baselines(cx, own_controls.into_iter().flatten());
    let Some(plot) = plot(cx, &scope, &shift, &drawn, &named_splits, Size::Full) else {
        return Ok(nothing_to_compare(splits.len(), controls));
    };
    let title = format!("{} in and out of distribution", metric.label());
    let caption = format!(
        "Each line runs from the reference to one split. Whiskers are 95% intervals. {}",
        splits_left_out(&shift)
    );
    let data = ShiftData {
        chart: Chart::plot("shift", title, plot).captioned(drawn.caption(cx, caption.trim_end())),
        scatter: shifted.and_then(|shifted| scatter::chart(cx, &shift, metric, shifted, &finding.named)),
        table: table(cx, &shift, metric),
    };
    Ok(PageData::new(TITLE, finding, controls, data).about(scope.runs()))
}

impl PageBody for ShiftData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().chart(&self.chart).charts(&self.scatter).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ShiftPage data=*self /> }.prerender()
    }
}

#[component]
fn ShiftPage(data: ShiftData) -> impl IntoView {
    let ShiftData { chart, scatter, table } = data;
    view! {
        <ChartCard chart />
        {scatter.map(|chart| view! { <ChartCard chart /> })}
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
    let scored = shift.runs.first()?.splits.iter().filter(|split| split.metrics[&metric].n > 0);
    let thinnest = scored.min_by_key(|split| split.metrics[&metric].clusters)?;
    let thin = caveats::thin(&thinnest.metrics[&metric])?;
    Some(Caveat::plain(format!("The intervals on {} rest on {thin}, so read them as rough.", thinnest.key)))
}

/// Empty if the chart has room for every split.
pub fn splits_left_out(shift: &Shift) -> String {
    match shift.runs.first().map_or(0, |run| run.splits.len().saturating_sub(1)) {
        ..=MOST_PAIRS => String::new(),
        others => format!("It has {MOST_PAIRS} of the {others} other splits, and the table by split has all."),
    }
}

/// One pair of columns for each split but the reference, with room kept for the `named`. `None` if there is no such split.
pub fn plot(cx: &PageContext, scope: &Scope, shift: &Shift, drawn: &Drawn, named: &[&str], size: Size) -> Option<Plot> {
    let runs = drawn.pick(&shift.runs, &shift.baselines, |run| &run.run);
    let (reference, others) =
        runs.first()?.splits.split_first().filter(|(first, others)| first.gap.is_none() && !others.is_empty())?;
    let mut others: Vec<_> = others.iter().collect();
    if others.len() > MOST_PAIRS {
        others.sort_by_key(|split| !named.contains(&split.key.as_str()));
        others.truncate(MOST_PAIRS);
    }
    let mut series = Vec::new();
    for run in &runs {
        let mark = |x: usize, key: &str| {
            let split = run.splits.iter().find(|split| split.key == key)?;
            Mark::of(x as f64, &split.metrics[&scope.metric], format!(" on {key}"), cx.samples_url(&split.sample_set))
        };
        for (pair, other) in others.iter().enumerate() {
            let marks = mark(2 * pair, &reference.key).into_iter().chain(mark(2 * pair + 1, &other.key)).collect();
            series.push(Series { run: Some(run.run.clone()), marks });
        }
    }
    let names = others.iter().flat_map(|other| [&reference.key, &other.key]).map(|key| words::sanitize(key));
    let y = Scale::of_scores(cx.metric_label(scope.metric));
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
            cells.push(gap.map_or_else(Cell::missing, |gap| Cell::difference(gap[&metric].estimate)));
            cells.push(Cell::number(split.and_then(|split| split.retention[&metric]), words::percent));
        }
    }
    cells
}
