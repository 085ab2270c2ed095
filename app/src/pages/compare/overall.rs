//! How two runs differ over all the samples that both scored. The text formats show this too.

use cascadeboard_board::{
    Result, Scope,
    questions::{Comparison, DifferenceRange, SampleSet, Side},
};
use cascadeboard_model::{Metric, count, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Cell, Table},
    words,
};

use crate::{
    components::{Caveat, Stat},
    context::PageContext,
    pages::{
        caveats,
        figures::metrics_in_order,
        wording::{self, Finding},
    },
};

pub fn finding(cx: &PageContext, scope: &Scope, comparison: &Comparison) -> Result<Finding> {
    let (base, candidate) = (&comparison.base.run.id, &comparison.candidate.run.id);
    Ok(wording::of_pair(&scope.pair_finding(base, candidate)?, scope.metric)
        .with_caveats(own_caveats(cx, scope, comparison))
        .with_noise_check(cx, &scope.pair_noise_check(base, candidate, cx.patience())?, None))
}

fn own_caveats(cx: &PageContext, scope: &Scope, comparison: &Comparison) -> Vec<Caveat> {
    let Comparison { base, candidate, metrics } = comparison;
    let alone =
        |side: &Side| format!("{} scored only in {}", count(side.unmatched, "sample"), sentence::name(&side.run));
    let unmatched: Vec<_> = [base, candidate].into_iter().filter(|side| side.unmatched > 0).map(alone).collect();
    let text = format!("Left out of the comparison: {}.", unmatched.join(", and "));
    let failures = caveats::failures(cx, scope, [base, candidate].map(|side| (&side.run, side.coverage)));
    let unmatched = (!unmatched.is_empty()).then(|| Caveat::plain(text));
    [
        failures,
        unmatched,
        caveats::few_clusters(&metrics[&scope.metric].estimate),
        caveats::of_the_metric(scope),
        caveats::inferred_actions(cx, scope),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub fn stats(cx: &PageContext, comparison: &Comparison, metric: Metric) -> Vec<Stat> {
    let difference = &comparison.metrics[&metric];
    let estimate = &difference.estimate;
    let pair = SampleSet::of_pair(&comparison.base.run, &comparison.candidate.run);
    let tally = |label: &str, number, range| {
        let href = cx.samples_url(&pair.clone().with_difference(range)).filter(|_| number > 0);
        let share = words::percent(words::share(number, estimate.n));
        Stat::new(label, with_commas(number), format!("{share} of {}", count(estimate.n, "sample"))).link(href)
    };
    vec![
        Stat::new("Difference", words::signed(estimate.mean), words::signed_interval(estimate))
            .explained("Candidate minus base, over the samples scored in both."),
        Stat::new("p", words::p_value(difference.p), format!("over {}", caveats::clusters(estimate)))
            .explained("How often equal predictors would differ this much, either way."),
        tally("Better", difference.better, DifferenceRange::gains(estimate.range)),
        tally("Worse", difference.worse, DifferenceRange::regressions(estimate.range)),
        tally("Same", difference.same, DifferenceRange::NONE),
    ]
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
        format!("{}: {answered} answered, {failed} failed, {absent} absent.", side.run.label())
    };
    Table::new("comparison", "On the samples scored in both")
        .captioned(format!("{} {}", coverage(base), coverage(candidate)))
        .in_fixed_order()
        .columns(["Metric"])
        .run_columns([&base.run, &candidate.run])
        .columns(["Difference", "p"])
        .rows(metrics_in_order(cx, metrics).iter().map(row))
}
