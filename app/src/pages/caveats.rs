//! What a reader must know before trusting a page's figures.

use cascadeboard_board::{
    Result, Scope,
    questions::{Coverage, Leaderboard, Standing},
};
use cascadeboard_model::{
    Baseline, Exclusion, Keyword, OnFailure, Page, RunRef, Trials, ViewQuery, count, quoted, with_commas,
};
use cascadeboard_present::{
    sentence,
    words::{self, listed},
};
use cascadeboard_score::stats::{Cluster, Estimate, FEW};

use super::compare_query::CompareQuery;
use crate::{components::Caveat, context::PageContext};

/// A run that failed on this share of its samples is called out.
const MANY_FAILURES: f64 = 0.1;

/// What the address asks for in vain, and what it leaves out.
pub fn of_the_address(cx: &PageContext) -> Vec<Caveat> {
    let ignored: Vec<_> = cx.ignored.iter().map(String::as_str).collect();
    let ignored = (!ignored.is_empty()).then(|| {
        let names = listed(ignored.iter().map(|key| quoted(key)));
        let (parameter, them) = if ignored.len() == 1 { ("parameter", "it") } else { ("parameters", "them") };
        let text = format!("This page has no {parameter} {names}, and ignores {them}.");
        Caveat::plain(text).linked("Remove from the address", cx.here_without(&ignored))
    });
    let unused = cx.benchmark.unused_labels(&cx.view).into_iter();
    let unused =
        unused.map(|label| Caveat::plain(format!("Nothing has the label {}, so it matches nothing.", quoted(label))));
    ignored.into_iter().chain(unused).chain(of_exclusions(cx)).chain(of_a_withheld_version(cx)).collect()
}

pub fn of_a_withheld_version(cx: &PageContext) -> Option<Caveat> {
    cx.benchmark.has_withheld_version().then(|| Caveat::plain("This benchmark has a later version."))
}

pub fn of_exclusions(cx: &PageContext) -> Option<Caveat> {
    // These pages do not follow the view's filters.
    if cx.view.exclusions.is_empty()
        || [Page::Health, Page::Versions, Page::Notes].iter().any(|page| page.key() == cx.below)
    {
        return None;
    }
    let (left_out, all) = cx.benchmark.excluded(&cx.view).ok()?;
    let which = cx.view.exclusions.iter().map(|(not, value)| format!("{} {}", not.opposite().key(), quoted(value)));
    let text = format!(
        "Left out: {} of {}, for having {}.",
        with_commas(left_out),
        count(all, "sample"),
        words::alternatives(which)
    );
    let keys: Vec<_> = Exclusion::ALL.iter().map(|not| not.key()).collect();
    Some(Caveat::plain(text).linked("Put them back", cx.here_without(&keys)))
}

/// For a page that sets the runs of `scope` side by side.
pub fn of_runs(cx: &PageContext, scope: &Scope) -> impl Iterator<Item = Caveat> + use<> {
    [failures(cx, scope, scope.coverages()), of_the_metric(scope)].into_iter().flatten()
}

pub fn of_leaderboard(cx: &PageContext, scope: &Scope, leaderboard: &Leaderboard) -> Result<Vec<Caveat>> {
    let leader = leaderboard.ranked().next();
    let caveats = [
        failures(cx, scope, leaderboard.runs.iter().map(|run| (&run.run, run.coverage))),
        leader.map(|leader| lookup(cx, scope, leader)).transpose()?.flatten(),
        unranked(cx, leaderboard),
        leaderboard.runs.first().and_then(|leader| few_clusters(&leader.metrics[&leaderboard.metric])),
        of_the_metric(scope),
        inferred_actions(cx, scope),
    ];
    Ok(caveats.into_iter().flatten().collect())
}

pub fn inferred_actions(cx: &PageContext, scope: &Scope) -> Option<Caveat> {
    let text = "Each action was inferred from its sample's first write and holds that write's values, so a run scores well just by repeating them. That helps least in tier 2.";
    (scope.has_inferred_actions() && cx.benchmark.offers(Page::Tiers))
        .then(|| Caveat::plain(text).linked("See the tiers", cx.page_url(Page::Tiers, &cx.view)))
}

pub fn of_the_metric(scope: &Scope) -> Option<Caveat> {
    let texts = [of_its_source(scope), of_the_trials(scope)].into_iter().flatten();
    texts.reduce(|all, more| format!("{all} {more}")).map(Caveat::plain)
}

fn of_the_trials(scope: &Scope) -> Option<String> {
    let which = match scope.view.trials {
        Trials::Mean => return None,
        Trials::Any => "best trial (pass@k)",
        Trials::All => "worst trial (pass^k)",
    };
    let (fewest, most) = scope.trials_per_sample()?;
    let [fewest, most] = [fewest, most].map(|trials| (trials * 10.0).round() / 10.0);
    Some(if fewest < most {
        format!(
            "A sample scores its {which}. The runs have from {fewest} to {most} trials a sample, which favours some of them."
        )
    } else {
        format!("A sample scores its {which}, with k = {most}.")
    })
}

fn of_its_source(scope: &Scope) -> Option<String> {
    if scope.metric.is_reported() {
        let direction = if scope.range().lower_is_better { " Lower is better." } else { "" };
        return Some(format!(
            "These scores are reported by the runs. They were judged elsewhere, and are not checked here.{direction}"
        ));
    }
    let (class, samples) = scope.metric.is_pooled().then(|| scope.rarest_class())??;
    (samples < FEW).then(|| {
        let samples = count(samples, "sample");
        let class = if scope.benchmark.is_scores_only() { "One class".into() } else { format!("The class {class}") };
        format!("{class} has only {samples} and weighs as much as any, which makes the intervals wide.")
    })
}

pub fn failures<'a>(
    cx: &PageContext,
    scope: &Scope,
    runs: impl IntoIterator<Item = (&'a RunRef, Coverage)>,
) -> Option<Caveat> {
    if !scope.can_score_failures() {
        return unscored_failures(cx, runs);
    }
    let tried = |coverage: &Coverage| coverage.answered + coverage.failed;
    let fails_often =
        |(_, coverage): &(_, Coverage)| words::share(coverage.failed, tried(coverage)) >= Some(MANY_FAILURES);
    let failing: Vec<_> = runs.into_iter().filter(fails_often).collect();
    let who = match &failing[..] {
        [] => return None,
        [(run, coverage)] => {
            format!(
                "{} failed on {} of its {}.",
                sentence::name(run),
                with_commas(coverage.failed),
                count(tried(coverage), "sample")
            )
        }
        _ => format!(
            "{} each failed on a tenth of their samples or more.",
            sentence::names(failing.iter().map(|(run, _)| *run))
        ),
    };
    // Only a ranking needs the samples narrowed: a comparison is over those scored in both anyway.
    let is_ranking = cx.below == Page::Leaderboard.key();
    let rescored = |failed, common| cx.here_with(&ViewQuery { failed, common, ..cx.view.clone() });
    let answered_only = ("See answered samples only", rescored(OnFailure::Skip, is_ranking));
    let (effect, (label, href)) = match cx.view.failed {
        OnFailure::Empty if cx.metric().is_custom() => ("Each failure scores 0.", answered_only),
        OnFailure::Zero => ("Each failure scores 0.", answered_only),
        OnFailure::Empty => ("Each failure counts as an empty answer.", answered_only),
        OnFailure::Skip => {
            ("Failures are left out, which can flatter a run.", ("Score them 0", rescored(OnFailure::Zero, false)))
        }
    };
    Some(Caveat::plain(format!("{who} {effect}")).linked(label, href))
}

/// Even one matters, since it keeps its run from being ranked beside the others.
fn unscored_failures<'a>(cx: &PageContext, runs: impl IntoIterator<Item = (&'a RunRef, Coverage)>) -> Option<Caveat> {
    let failing: Vec<_> = runs.into_iter().filter(|(_, coverage)| coverage.failed_trials > 0).collect();
    let calls = Some(failing.iter().map(|(_, coverage)| coverage.failed_trials).sum()).filter(|calls| *calls > 0)?;
    let text = format!(
        "{} failed on {}. This metric has no value to give a failure, so such samples are left out, which can flatter a run.",
        sentence::names(failing.iter().map(|(run, _)| *run)),
        count(calls, "call")
    );
    let scored = cx.here_with(&ViewQuery { metric: None, ..cx.view.clone() });
    Some(Caveat::plain(text).linked("See a metric that scores them", scored))
}

fn lookup(cx: &PageContext, scope: &Scope, leader: &Standing) -> Result<Option<Caveat>> {
    if !scope.metric.is_custom() && cx.patience().is_some() && !cx.view.baselines && !scope.lookup_is_at_hand()? {
        let text = "Whether the best run beats a plain lookup is still being worked out.";
        return Ok(Some(Caveat::provisional(text)));
    }
    let Some((lookup, lead)) = scope.against_lookup(&leader.run.id)? else { return Ok(None) };
    let standing = match (lead.estimate.mean, lead.estimate.low) {
        (Some(..=0.0), _) => ": at least as much as every ranked run".into(),
        (_, Some(..=0.0)) => format!(", and these samples cannot show that {} is better", sentence::name(&leader.run)),
        _ => return Ok(None),
    };
    let text = format!(
        "Looking up what the same tool usually did, with no model at all, scores {}{standing}.",
        words::score(lookup.mean)
    );
    let line = Baseline::Lookup.into();
    let link = if cx.view.baselines {
        let comparison = CompareQuery::of_pair(cx.view.clone(), &line, &leader.run);
        cx.benchmark.can_name(&line).then(|| ("Compare them", cx.page_url(Page::Compare, &comparison)))
    } else {
        Some(("Show the reference lines", cx.here_with(&ViewQuery { baselines: true, ..cx.view.clone() })))
    };
    Ok(Some(Caveat { link, ..Caveat::plain(text) }))
}

fn unranked(cx: &PageContext, leaderboard: &Leaderboard) -> Option<Caveat> {
    let unranked = leaderboard.runs.iter().filter(|run| run.rank.is_none() && run.run.is_contender());
    let names: Vec<_> = unranked.map(|run| &run.run).collect();
    let which = match leaderboard.ranked().next() {
        None if leaderboard.is_ranked_by_luck => "and no two of these are".into(),
        Some(_) if !names.is_empty() => format!("which leaves out {}", sentence::names(names)),
        _ => return None,
    };
    let text = format!("Only runs scored on the very same samples are ranked together, {which}.");
    let common = cx.here_with(&ViewQuery { common: true, ..cx.view.clone() });
    Some(Caveat::plain(text).linked("Rank all on their common samples", common))
}

pub fn few_clusters(estimate: &Estimate) -> Option<Caveat> {
    let thin = thin(estimate).filter(|_| estimate.clusters > 0)?;
    Some(Caveat::plain(format!("The intervals rest on {thin}, so read them as rough.")))
}

/// `only 3 worlds`, if the estimate rests on few clusters.
pub fn thin(estimate: &Estimate) -> Option<String> {
    (estimate.clusters < FEW).then(|| format!("only {}", clusters(estimate)))
}

/// `37 trajectories`
pub fn clusters(estimate: &Estimate) -> String {
    count(estimate.clusters, estimate.cluster.key())
}

pub fn about_intervals(estimate: &Estimate) -> String {
    match estimate.cluster {
        Cluster::Sample => "95% intervals treat the samples as independent.".into(),
        _ => format!("95% intervals are clustered over {}.", clusters(estimate)),
    }
}
