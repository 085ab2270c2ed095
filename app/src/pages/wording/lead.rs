//! Who is ahead, in words.

use cascadeboard_board::findings::{Certainty, Lead, PairFinding, RunScore};
use cascadeboard_model::{Metric, RunRef, count};
use cascadeboard_present::{sentence, words};
use cascadeboard_score::stats::{Difference, Estimate};

use super::Finding;

/// As many as [`sentence::names`] spells out.
const NAMED_RIVALS: usize = 4;

impl Finding {
    pub fn with_unranked(mut self, run: Option<(&RunRef, &Estimate)>) -> Self {
        if let Some((run, score)) = run {
            let (name, mean, samples) = (self.name(run), words::score(score.mean), count(score.n, "sample"));
            self.say(&format!("{name} is not ranked, and has {mean} on its own {samples}."));
        }
        self
    }
}

/// `runs` is how many the view has.
pub fn of_lead(lead: &Lead, metric: Metric, runs: usize) -> Finding {
    let mut finding = Finding::default();
    let figure = |run: &RunScore| {
        format!("{} {} ({})", metric.label(), words::score(run.score.mean), words::interval(&run.score))
    };
    match lead {
        Lead::NoScores if runs == 0 => finding.say("There are no runs in this view."),
        Lead::NoScores => finding.say("No run has a scored sample in this view."),
        Lead::Unranked { highest } => {
            let why = if highest.run.archived {
                "archived runs never are"
            } else if highest.run.is_baseline() {
                "reference lines never are"
            } else {
                "with failed calls left out, each is scored on different samples"
            };
            let name = finding.name(&highest.run);
            finding.say(&format!(
                "No run is ranked: {why}. On its own samples {name} is {}, with {}.",
                words::best_end(highest.score.range),
                figure(highest)
            ));
        }
        Lead::Alone { leader } => {
            let name = finding.name(&leader.run);
            let others = if runs > 1 { " No other run can be ranked with it." } else { "" };
            finding.say(&format!("{name} has {}.{others}", figure(leader)));
        }
        Lead::Clear { leader, over_second } => {
            let (name, second) = (finding.name(&leader.run), finding.name(&over_second.base));
            let gap = &over_second.difference.estimate;
            finding.say(&format!(
                "{name} is best, with {}. Its lead over {second}, {} ({}), is statistically significant.",
                figure(leader),
                words::signed(gap.mean),
                words::signed_interval(gap)
            ));
            finding.explain(over_second.failed_calls.as_ref(), "");
        }
        Lead::Shared { leader, rivals, certainty } => {
            let (name, others) = (finding.name(&leader.run), sentence::names(rivals.iter().map(|rival| &rival.run)));
            finding.named.extend(rivals.iter().take(NAMED_RIVALS).map(|rival| rival.run.clone()));
            let lowest = words::score(rivals.last().and_then(|rival| rival.score.mean));
            let way = if leader.score.range.lower_is_better { "up" } else { "down" };
            let but = match (certainty, rivals.len()) {
                (Certainty::TooLittleData, 1) => format!("too little data to tell it from {others}, at {lowest}"),
                (Certainty::TooLittleData, _) => format!("too little data to tell it from {others}, {way} to {lowest}"),
                (Certainty::NoClearDifference | Certainty::Clear, _) => format!("no clear difference from {others}"),
            };
            let corrected = if runs > 2 { ", after correcting for multiple comparisons" } else { "" };
            let top = if rivals[0].score.mean == leader.score.mean { "ties for" } else { "is" };
            let best = words::best_end(leader.score.range);
            finding.say(&format!("{name} {top} {best}, with {}, but there is {but}{corrected}.", figure(leader)));
        }
    }
    finding
}

pub fn of_pair(pair: &PairFinding, metric: Metric) -> Finding {
    let mut finding = Finding::default();
    let (candidate, base) = (finding.name(&pair.candidate), finding.name(&pair.base));
    finding.say(&of_difference([&base, &candidate], &pair.difference, pair.certainty, metric));
    finding.explain(pair.failed_calls.as_ref(), "");
    finding
}

/// The names are those of the base and the candidate, set apart for a sentence.
pub fn of_difference(
    [base, candidate]: [&str; 2],
    difference: &Difference,
    certainty: Certainty,
    metric: Metric,
) -> String {
    let (estimate, metric) = (&difference.estimate, metric.label());
    let figures = match difference.p {
        Some(_) => format!("{}, {}", words::signed_interval(estimate), words::p_clause(difference.p)),
        None => count(estimate.n, "sample"),
    };
    let figures = format!("{} ({figures})", words::signed(estimate.mean));
    match certainty {
        _ if estimate.n == 0 => format!("{candidate} and {base} have no scored sample in common."),
        Certainty::Clear if estimate.merit() > Some(0.0) => {
            format!("{candidate} is better than {base} on {metric}: {figures}.")
        }
        Certainty::Clear => format!("{candidate} is worse than {base} on {metric}: {figures}."),
        Certainty::NoClearDifference => {
            format!("There is no clear difference in {metric} between {candidate} and {base}: {figures}.")
        }
        Certainty::TooLittleData => {
            format!("There is too little data to tell {candidate} from {base} on {metric}: {figures}.")
        }
    }
}

/// The base of `pair` is the free run, and the candidate the teacher-forced one.
pub fn of_compounding(pair: &PairFinding, metric: Metric) -> Finding {
    let mut finding = Finding::default();
    let (free, forced) = (finding.name(&pair.base), finding.name(&pair.candidate));
    let (gap, metric) = (&pair.difference.estimate, metric.label());
    let opening = match pair.certainty {
        Certainty::Clear if gap.merit() > Some(0.0) => format!("Errors compound for {free}"),
        Certainty::Clear => format!("Starting from the true state does not help {free}"),
        Certainty::NoClearDifference => format!("Compounding has no clear cost for {free}"),
        Certainty::TooLittleData => format!("There is too little data to tell what compounding costs {free}"),
    };
    finding.say(&format!(
        "{opening}: over all steps, {forced} differs from it by {} in {metric} ({}).",
        words::signed(gap.mean),
        words::signed_interval(gap)
    ));
    finding.explain(pair.failed_calls.as_ref(), "");
    finding
}
