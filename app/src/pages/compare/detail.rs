//! Where two runs differ: in which samples, slices and fields.

use cascadeboard_board::{
    Scope, Status,
    questions::{Bin, ComparisonDetail, Driver, Mover, SliceBy, SliceDifference},
};
use cascadeboard_model::{Metric, Page, count, with_commas};
use cascadeboard_present::{
    chart::{Axis, Mark, Plot, Series, Size, Style},
    table::{Cell, Look, Table},
    words,
};

use crate::{
    context::PageContext,
    pages::{diff_query::DiffQuery, verdict},
};

const FEWEST_SLICES: usize = 5;
const MOST_SLICES: usize = 12;

pub fn histogram(cx: &PageContext, detail: &ComparisonDetail) -> Plot {
    let side = detail.histogram.len() as i32 / 2;
    let filled = (-side..).zip(&detail.histogram).filter(|(_, bin)| bin.samples > 0);
    let marks: Vec<_> = filled.map(|(place, bin)| bar(cx, place, bin)).collect();
    let ticks = [-1.0, -0.5, 0.0, 0.5, 1.0]
        .map(|at| (at * f64::from(side), if at == 0.0 { "0".into() } else { format!("{at:+}") }));
    let reach = f64::from(side) + 0.6;
    let label = format!("Candidate minus base, in {}", detail.metric.per_sample().label());
    Plot {
        size: Size::Small,
        style: Style::Bars(1.0),
        x: Axis { label, range: -reach..reach, ticks: ticks.into() },
        y: Axis::up_to("Samples", marks.iter().map(|mark| mark.y).fold(5.0, f64::max)),
        series: vec![Series { run: None, marks }],
    }
}

fn bar(cx: &PageContext, place: i32, bin: &Bin) -> Mark {
    let [from, to] = [bin.from, bin.to].map(|end| words::signed(Some(end)));
    let range = if from == to { "no difference".into() } else { format!("{from} to {to}") };
    Mark {
        x: place.into(),
        y: bin.samples as f64,
        interval: None,
        tip: format!("{range}: {}", count(bin.samples, "sample")),
        href: Some(cx.samples_url(&bin.sample_set)),
    }
}

/// `pair` has the ids of the base and the candidate.
pub fn movers(cx: &PageContext, name: &'static str, title: &str, pair: [&str; 2], movers: &[Mover]) -> Table {
    Table::new(name, title)
        .in_fixed_order()
        .columns(["Sample", "Base", "Candidate", "Difference"])
        .rows(movers.iter().map(|mover| mover_row(cx, pair, mover)))
}

fn mover_row(cx: &PageContext, pair: [&str; 2], mover: &Mover) -> [Cell; 4] {
    let score = |score, status| {
        Cell::number(Some(score), words::score).note((status == Status::Failed).then(|| "failed".into()))
    };
    let mut diff = DiffQuery::of_sample(cx.view.clone(), &mover.id).showing(&pair);
    diff.list.samples = mover.sample_set.within(&cx.view).samples;
    [
        Cell::code(&mover.id).link(cx.page_url(Page::Diff, &diff)).note(mover.tool.clone()),
        score(mover.base, mover.statuses[0]),
        score(mover.candidate, mover.statuses[1]),
        Cell::number(Some(mover.difference), words::signed).look(look_of(mover.difference)),
    ]
}

fn look_of(difference: f64) -> Look {
    if difference < 0.0 { Look::Bad } else { Look::Good }
}

pub fn slices(cx: &PageContext, scope: &Scope, slices: &[SliceDifference], show_all: bool) -> Table {
    let moved = slices.iter().filter(|slice| slice.moved).count();
    let tested = slices.iter().filter(|slice| slice.q.is_some()).count();
    let shown = if show_all { slices.len() } else { moved.clamp(FEWEST_SLICES, MOST_SLICES) };
    Table::new("slices", "Slices that moved")
        .captioned(format!(
            "{} of the {} tested moved, after correcting for their number. A slice of one sample cannot be tested.",
            with_commas(moved),
            count(tested, "slice")
        ))
        .in_fixed_order()
        .columns(["By", "Slice", "n", "Difference", "p"])
        .explained("q", "p after Benjamini and Hochberg's correction. A slice moved if q is at most 0.05.")
        .columns(["Moved"])
        .rows(slices.iter().take(shown).map(|slice| slice_row(cx, scope, slice)))
}

fn slice_row(cx: &PageContext, scope: &Scope, slice: &SliceDifference) -> [Cell; 7] {
    let SliceDifference { by, key, difference, q, moved, sample_set } = slice;
    let is_inferred = scope.tiers_inferred() && *by == SliceBy::Tier.to_string();
    let gap = Cell::difference(difference.estimate);
    [
        Cell::text(if is_inferred { "tier (inferred)" } else { by }),
        Cell::code(key).link(cx.samples_url(sample_set)),
        Cell::count(difference.estimate.n).note(verdict::thin(&difference.estimate)),
        if *moved { gap } else { gap.look(Look::Plain) },
        Cell::number(difference.p, words::p_value),
        Cell::number(*q, words::p_value),
        if *moved { Cell::text("moved") } else { Cell::text("no").look(Look::Faint) },
    ]
}

pub fn drivers(cx: &PageContext, metric: Metric, drivers: &[Driver]) -> Table {
    let right = if metric.compares_values() { "exact" } else { "named" };
    Table::new("fields", "Fields that drive the gap")
        .captioned("Those that moved most. Counts are of samples, by each run's first trial.")
        .columns(["Field".into(), "Changed in".into(), format!("Base {right}"), format!("Candidate {right}")])
        .columns(["Base invented", "Candidate invented"])
        .explained("Effect on IoU", "The field's share of the difference in IoU (table + field).")
        .rows(drivers.iter().map(|driver| driver_row(cx, driver)))
}

fn driver_row(cx: &PageContext, driver: &Driver) -> Vec<Cell> {
    let Driver { table, field, samples, right, invented, effect, sample_set } = driver;
    let name = Cell::code(format!("{table}.{field}")).link((*samples > 0).then(|| cx.samples_url(sample_set)));
    let counts = [*samples].into_iter().chain(*right).chain(*invented).map(Cell::count);
    let effect = Cell::number(Some(*effect), |_| format!("{effect:+.4}")).look(look_of(*effect));
    [name].into_iter().chain(counts).chain([effect]).collect()
}
