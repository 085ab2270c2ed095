//! What did my change fix, and break?

use cascadeboard_board::{
    Page, Result, RunRef, Scope, Status,
    questions::{Bin, Comparison, ComparisonDetail, Driver, Mover, Side, SliceDifference},
};
use cascadeboard_model::{Metric, count, with_commas};
use leptos::prelude::*;

use super::{Content, samples::per_sample, verdict};
use crate::{
    charts::{Axis, Mark, Plot, Series, Size, Style},
    components::{Caveat, Control, stats, term},
    context::PageContext,
    legacy::{ShowChart, ShowTable},
    table::{Cell, Look, Table},
    words,
};

const TITLE: &str = "Compare";
const SLICES_SHOWN: usize = 12;

pub fn page(cx: &PageContext) -> Result<Content> {
    let [base, candidate] = ["base", "candidate"].map(|key| cx.params.get(key));
    let scope = cx
        .board
        .scope_with(&cx.benchmark, &cx.view, &[base, candidate].into_iter().flatten().collect::<Vec<_>>())?
        .best_first();
    let [base, candidate] = [base, candidate].map(|key| cx.benchmark.find_run(key?).map(RunRef::from));
    let candidate = candidate.or_else(|| scope.runs().find(|run| Some(*run) != base.as_ref()).cloned());
    let default_base = |candidate: &RunRef| {
        scope.predecessor(&candidate.id).or_else(|| scope.runs().find(|run| *run != candidate).cloned())
    };
    let Some((base, candidate)) =
        candidate.and_then(|candidate| Some((base.or_else(|| default_base(&candidate))?, candidate)))
    else {
        return Ok(Content::unsupported(
            TITLE,
            "A comparison needs two runs, and this view has one.",
            "Import another run, or choose more.",
            vec![Control::Runs],
        ));
    };
    cx.settle("base", &base.id);
    cx.settle("candidate", &candidate.id);
    let pickers = [
        Control::run("base", "Base", scope.runs(), &base.id),
        Control::run("candidate", "Candidate", scope.runs(), &candidate.id),
    ];
    let controls = pickers.into_iter().chain(Control::scoring(cx)).chain([Control::Filters]).collect();

    let comparison = scope.compare(&base.id, &candidate.id)?;
    let detail = scope.compare_in_detail(&base.id, &candidate.id)?;
    let pair = Pair { cx, scope: &scope, base: &base, candidate: &candidate };
    let body = view! {
        {caveats(cx, &scope, &comparison).into_iter().map(|caveat| caveat.show(cx)).collect::<Vec<_>>()}
        <div class="grid gap-4 lg:grid-cols-[7fr_4fr]">
            <div class="stack grid-rows-[auto_1fr] content-stretch">
                {headline(&comparison, scope.metric)}
                {summary(cx, &comparison).show(cx)}
            </div>
            {pair.histogram(&detail).show(cx, "differences", "Differences by sample", "", None)}
        </div>
        <div class="grid gap-4 lg:grid-cols-2">
            {pair.movers("regressions", "Largest regressions", &detail.regressions).show(cx)}
            {pair.movers("gains", "Largest gains", &detail.gains).show(cx)}
        </div>
        {pair.slices(&detail.slices)}
        {(!detail.fields.is_empty()).then(|| pair.drivers(&detail.fields).show(cx))}
    };
    let title = format!("{} against {}", candidate.name, base.name);
    Ok(Content::new(title, finding(&comparison, scope.metric), controls, body))
}

pub fn finding(comparison: &Comparison, metric: Metric) -> String {
    let (difference, base, candidate) =
        (&comparison.metrics[&metric], &comparison.base.run.name, &comparison.candidate.run.name);
    let (estimate, metric) = (&difference.estimate, metric.label());
    let figures = format!(
        "{} ({}, {})",
        words::signed(estimate.mean),
        words::signed_interval(estimate),
        words::p_clause(difference.p)
    );
    match estimate.interval() {
        None if estimate.n == 0 => format!("{candidate} and {base} have no scored sample in common."),
        None => format!(
            "{candidate} differs from {base} by {} in {metric}, on too few samples to tell.",
            words::signed(estimate.mean)
        ),
        Some((low, _)) if low > 0.0 => format!("{candidate} is better than {base} on {metric}: {figures}."),
        Some((_, high)) if high < 0.0 => format!("{candidate} is worse than {base} on {metric}: {figures}."),
        Some(_) => format!("{candidate} cannot be told apart from {base} on {metric}: {figures}."),
    }
}

pub fn caveats(cx: &PageContext, scope: &Scope, comparison: &Comparison) -> Vec<Caveat> {
    let Comparison { base, candidate, metrics } = comparison;
    let alone =
        |side: &Side| format!("{} scored only in {}", count(side.unmatched, "sample"), words::sanitize(&side.run.name));
    let unmatched: Vec<_> = [base, candidate].into_iter().filter(|side| side.unmatched > 0).map(alone).collect();
    let text = format!("Left out of the comparison: {}.", unmatched.join(", and "));
    let failures = verdict::failures(cx, [base, candidate].map(|side| (&side.run, side.coverage)));
    let unmatched = (!unmatched.is_empty()).then(|| Caveat::plain(text));
    [failures, unmatched, verdict::few_clusters(&metrics[&scope.metric].estimate), verdict::of_the_metric(scope)]
        .into_iter()
        .flatten()
        .collect()
}

fn headline(comparison: &Comparison, metric: Metric) -> AnyView {
    let difference = &comparison.metrics[&metric];
    let estimate = &difference.estimate;
    let tally = |label: &'static str, number| {
        (
            label.into_any(),
            with_commas(number),
            format!("{} of {}", words::percent(words::share(number, estimate.n)), with_commas(estimate.n)),
        )
    };
    stats([
        (
            term("Difference", "Candidate minus base, over the samples scored in both."),
            words::signed(estimate.mean),
            words::signed_interval(estimate),
        ),
        (
            term("p", "How often equal predictors would differ this much, either way."),
            words::p_value(difference.p),
            format!("over {}", verdict::clusters(estimate)),
        ),
        tally("Better", difference.better),
        tally("Worse", difference.worse),
        tally("Same", difference.same),
    ])
}

pub fn summary(cx: &PageContext, Comparison { base, candidate, metrics }: &Comparison) -> Table {
    let row = |metric: &Metric| {
        let [of_base, of_candidate] = [base, candidate].map(|side| Cell::score(side.metrics[metric]));
        let difference = &metrics[metric];
        [
            Cell::text(cx.metric_label(*metric)),
            of_base,
            of_candidate,
            Cell::difference(difference.estimate),
            Cell::number(difference.p, words::p_value),
        ]
    };
    let coverage = |side: &Side| {
        let [answered, failed, absent] =
            [side.coverage.answered, side.coverage.failed, side.coverage.absent].map(with_commas);
        format!("{}: {answered} answered, {failed} failed, {absent} absent.", side.run.name)
    };
    Table::new("comparison", "On the samples scored in both")
        .captioned(format!("{} {}", coverage(base), coverage(candidate)))
        .in_fixed_order()
        .columns(["Metric"])
        .run_columns([&base.run, &candidate.run])
        .columns(["Difference", "p"])
        .rows(cx.task().metrics().iter().map(row))
}

struct Pair<'a> {
    cx: &'a PageContext<'a>,
    scope: &'a Scope,
    base: &'a RunRef,
    candidate: &'a RunRef,
}

impl Pair<'_> {
    fn samples(&self, changes: &[(&str, &str)]) -> String {
        self.cx.samples_behind(&[&self.base.id, &self.candidate.id], changes)
    }

    fn histogram(&self, detail: &ComparisonDetail) -> Plot {
        let mark = |(place, bin): (i32, &Bin)| {
            let [from, to] = [bin.from, bin.to].map(|end| words::signed(Some(end)));
            let range = if from == to { "no difference".into() } else { format!("{from} to {to}") };
            let href = self.samples(&[("sort", "disagreement"), ("difference", &format!("{}..{}", bin.from, bin.to))]);
            Mark {
                x: place.into(),
                y: bin.samples as f64,
                interval: None,
                tip: format!("{range}: {}", count(bin.samples, "sample")),
                href: Some(href),
            }
        };
        let side = detail.histogram.len() as i32 / 2;
        let marks: Vec<_> = (-side..).zip(&detail.histogram).filter(|(_, bin)| bin.samples > 0).map(mark).collect();
        let ticks = [-1.0, -0.5, 0.0, 0.5, 1.0]
            .map(|at| (at * f64::from(side), if at == 0.0 { "0".into() } else { format!("{at:+}") }));
        let (reach, label) =
            (f64::from(side) + 0.6, format!("Candidate minus base, in {}", per_sample(detail.metric).label()));
        Plot {
            size: Size::Small,
            style: Style::Bars(1.0),
            x: Axis { label, range: -reach..reach, ticks: ticks.into() },
            y: Axis::up_to("Samples", marks.iter().map(|mark| mark.y).fold(5.0, f64::max)),
            series: vec![Series { run: None, marks }],
        }
    }

    fn movers(&self, name: &'static str, title: &str, movers: &[Mover]) -> Table {
        let score = |score, status| {
            Cell::number(Some(score), words::score).note((status == Status::Failed).then(|| "failed".into()))
        };
        let row = |mover: &Mover| {
            let side = if mover.difference < 0.0 { "-1..0" } else { "0..1" };
            let href = self.cx.to(
                Page::Diff,
                &[
                    ("run", &self.base.id),
                    ("run", &self.candidate.id),
                    ("sample", &mover.id),
                    ("sort", "disagreement"),
                    ("difference", side),
                ],
            );
            [
                Cell::code(&mover.id).link(href).note(mover.tool.clone()),
                score(mover.base, mover.statuses[0]),
                score(mover.candidate, mover.statuses[1]),
                Cell::number(Some(mover.difference), words::signed).look(if mover.difference < 0.0 {
                    Look::Bad
                } else {
                    Look::Good
                }),
            ]
        };
        Table::new(name, title)
            .in_fixed_order()
            .columns(["Sample", "Base", "Candidate", "Difference"])
            .rows(movers.iter().map(row))
    }

    fn slices(&self, slices: &[SliceDifference]) -> AnyView {
        let cx = self.cx;
        let moved = slices.iter().filter(|slice| slice.moved).count();
        let all = cx.wanted.is_some() || cx.params.get("slices") == Some("all");
        let row = |SliceDifference { by, key, difference, q, moved, .. }: &SliceDifference| {
            let param = self.scope.slicing(by).map(|by| by.param(key)).ok();
            let href = param.map(|(name, value)| self.samples(&[(name, &value), ("sort", "disagreement")]));
            let gap = Cell::difference(difference.estimate);
            [
                Cell::text(if by == "tier" && self.scope.tiers_inferred() { "tier (inferred)" } else { by }),
                Cell::code(key).link(href),
                Cell::count(difference.estimate.n).note(verdict::thin(&difference.estimate)),
                if *moved { gap } else { gap.look(Look::Plain) },
                Cell::number(difference.p, words::p_value),
                Cell::number(*q, words::p_value),
                Cell::text(if *moved { "moved" } else { "no" }).look(if *moved { Look::Plain } else { Look::Faint }),
            ]
        };
        let tested = slices.iter().filter(|slice| slice.q.is_some()).count();
        let table = Table::new("slices", "Slices that moved")
            .captioned(format!(
                "{} of the {} tested moved, after correcting for their number. A slice of one sample cannot be tested.",
                with_commas(moved),
                count(tested, "slice")
            ))
            .in_fixed_order()
            .columns(["By", "Slice", "n", "Difference", "p"])
            .explained("q", "p after Benjamini and Hochberg's correction. A slice moved if q is at most 0.05.")
            .columns(["Moved"])
            .rows(slices.iter().take(if all { usize::MAX } else { SLICES_SHOWN.min(moved.max(5)) }).map(row));
        let more = (slices.len() > table.rows.len()).then(|| {
            cx.on_site(|| view! { <footer><a href=cx.here(&[("slices", "all")]) + "#slices">{format!("Show all {}", slices.len())}</a></footer> }.into_any())
        });
        table.show_with(cx, more)
    }

    fn drivers(&self, drivers: &[Driver]) -> Table {
        let right = if self.scope.metric == Metric::Strict { "exact" } else { "named" };
        let row = |Driver { table, field, samples, right, invented, effect, .. }: &Driver| {
            let narrowed = [("table", table.as_str()), ("field", field), ("sort", "disagreement")];
            let link = (*samples > 0).then(|| self.samples(&narrowed));
            let counts = [*samples].into_iter().chain(*right).chain(*invented).map(Cell::count);
            let effect = Cell::number(Some(*effect), |_| format!("{effect:+.4}")).look(if *effect < 0.0 {
                Look::Bad
            } else {
                Look::Good
            });
            [Cell::code(format!("{table}.{field}")).link(link)]
                .into_iter()
                .chain(counts)
                .chain([effect])
                .collect::<Vec<_>>()
        };
        Table::new("fields", "Fields that drive the gap")
            .captioned("Those that moved most. Counts are of samples, by each run's first trial.")
            .columns(["Field".into(), "Changed in".into(), format!("Base {right}"), format!("Candidate {right}")])
            .columns(["Base invented", "Candidate invented"])
            .explained("Effect on IoU", "The field's share of the difference in IoU (table + field).")
            .rows(drivers.iter().map(row))
    }
}
