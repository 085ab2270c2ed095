//! Where two runs differ: in which samples, slices and fields.

use cascadeboard_board::{
    Scope, Status,
    questions::{Bin, ComparisonDetail, Driver, Mover, SliceBy, SliceDifference},
};
use cascadeboard_model::{Keyword, Metric, Page, RunRef, count, with_commas};
use cascadeboard_present::{
    chart::{Axis, Mark, Plot, Scale, Series, Size, Style},
    table::{Cell, Look, Table},
    words,
};

use crate::{
    context::PageContext,
    pages::{caveats, diff_query::DiffQuery},
};

const FEWEST_SLICES: usize = 5;
const MOST_SLICES: usize = 12;

pub fn histogram(cx: &PageContext, detail: &ComparisonDetail) -> Plot {
    let side = detail.histogram.len() as i32 / 2;
    let filled = (-side..).zip(&detail.histogram).filter(|(_, bin)| bin.samples > 0);
    let marks: Vec<_> = filled.map(|(place, bin)| bar(cx, place, bin)).collect();
    let widest = detail.histogram.last().map_or(1.0, |bin| bin.to);
    let ticks = [-1.0, -0.5, 0.0, 0.5, 1.0]
        .map(|at| (at * f64::from(side), if at == 0.0 { "0".into() } else { format!("{:+}", at * widest) }));
    let reach = f64::from(side) + 0.6;
    let label = format!("Candidate minus base, in {}", detail.metric.per_sample().label());
    Plot {
        size: Size::Small,
        style: Style::Bars(1.0),
        x: Axis { label, range: -reach..reach, ticks: ticks.into() },
        y: Scale::Fixed(Axis::up_to("Samples", marks.iter().map(|mark| mark.y).fold(5.0, f64::max))),
        series: vec![Series { run: None, marks }],
    }
}

fn bar(cx: &PageContext, place: i32, bin: &Bin) -> Mark {
    let [from, to] = [bin.from, bin.to].map(|end| words::signed(Some(end)));
    let range = if from == to { "no difference".into() } else { format!("{from} to {to}") };
    Mark {
        x: place.into(),
        y: bin.samples as f64,
        place: range,
        figure: count(bin.samples, "sample"),
        href: cx.samples_url(&bin.sample_set),
        ..Mark::default()
    }
}

/// `pair` has the ids of the base and the candidate.
pub fn movers(
    cx: &PageContext,
    scope: &Scope,
    name: &'static str,
    title: &str,
    pair: [&str; 2],
    movers: &[Mover],
) -> Table {
    Table::new(name, title)
        .in_fixed_order()
        .columns(["Sample", "Base", "Candidate", "Difference"])
        .rows(movers.iter().map(|mover| mover_row(cx, scope, pair, mover)))
}

fn mover_row(cx: &PageContext, scope: &Scope, pair: [&str; 2], mover: &Mover) -> [Cell; 4] {
    let score = |score, status: Status| {
        let note = (status == Status::Failed).then(|| status.key().into());
        Cell::number(Some(score), words::score).note(note).status(Some(status.key()))
    };
    let diff = DiffQuery::stepping_through(mover.sample_set.within(&cx.view)).at(&mover.id).showing(&pair);
    [
        Cell::code(&mover.id).link(cx.page_url(Page::Diff, &diff)).note(mover.tool.clone()),
        score(mover.base, mover.statuses[0]),
        score(mover.candidate, mover.statuses[1]),
        Cell::change(mover.difference, scope.range()),
    ]
}

pub fn slices_worth_showing(slices: &[SliceDifference]) -> usize {
    slices.iter().filter(|slice| slice.moved).count().clamp(FEWEST_SLICES, MOST_SLICES)
}

pub fn slices(
    cx: &PageContext,
    scope: &Scope,
    pair: [&RunRef; 2],
    slices: &[SliceDifference],
    listed: &[SliceDifference],
) -> Table {
    let moved = slices.iter().filter(|slice| slice.moved).count();
    let tested = slices.iter().filter(|slice| slice.q.is_some()).count();
    Table::new("slices", "Slices that moved")
        .captioned(format!(
            "{} of the {} tested moved, after correcting for their number. n counts samples. A slice that differs in fewer than six clusters cannot be shown to move.",
            with_commas(moved),
            count(tested, "slice")
        ))
        .in_fixed_order()
        .columns(["By", "Slice", "n", "Difference", "p"])
        .explained("q", "p after Benjamini and Hochberg's correction. A slice moved if q is at most 0.05.")
        .columns(["Moved"])
        .rows(listed.iter().map(|slice| slice_row(cx, scope, pair, slice)))
}

fn slice_row(cx: &PageContext, scope: &Scope, pair: [&RunRef; 2], slice: &SliceDifference) -> [Cell; 7] {
    let SliceDifference { by, key, difference, q, moved, .. } = slice;
    let sample_set = &slice.sample_set(pair);
    let is_inferred = scope.tiers_inferred() && *by == SliceBy::Tier.to_string();
    let gap = Cell::difference(difference.estimate);
    [
        Cell::text(if is_inferred { "tier (inferred)" } else { by }),
        Cell::code(key).link(cx.samples_url(sample_set)),
        Cell::count(difference.estimate.n).note(caveats::thin(&difference.estimate)).link(cx.samples_url(sample_set)),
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
    let href = cx.samples_url(sample_set).filter(|_| *samples > 0);
    let lead = [Cell::code(format!("{table}.{field}")).link(href.clone()), Cell::count(*samples).link(href)];
    let effect =
        Cell::signed(*effect, |_| if effect.abs() < 0.00005 { "0.0000".into() } else { format!("{effect:+.4}") });
    lead.into_iter().chain(right.iter().chain(invented).copied().map(Cell::count)).chain([effect]).collect()
}
