//! How two runs differ over all the samples that both scored. The text formats show this too.

use cascadeboard_board::{
    Scope,
    questions::{Comparison, Side},
};
use cascadeboard_model::{Metric, count, with_commas};
use cascadeboard_present::{
    table::{Cell, Table},
    words,
};

use crate::{
    components::{Caveat, Stat},
    context::PageContext,
    pages::verdict,
};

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

pub fn stats(comparison: &Comparison, metric: Metric) -> Vec<Stat> {
    let difference = &comparison.metrics[&metric];
    let estimate = &difference.estimate;
    let tally = |label: &str, number| {
        let share = words::percent(words::share(number, estimate.n));
        Stat::new(label, with_commas(number), format!("{share} of {}", with_commas(estimate.n)))
    };
    vec![
        Stat::new("Difference", words::signed(estimate.mean), words::signed_interval(estimate))
            .explained("Candidate minus base, over the samples scored in both."),
        Stat::new("p", words::p_value(difference.p), format!("over {}", verdict::clusters(estimate)))
            .explained("How often equal predictors would differ this much, either way."),
        tally("Better", difference.better),
        tally("Worse", difference.worse),
        tally("Same", difference.same),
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
