//! What a leaderboard says in words, and what a reader must know before trusting it.

use cascadeboard_board::{
    Result, Scope,
    questions::{Coverage, Leaderboard, Standing},
};
use cascadeboard_model::{Keyword, OnFailure, Page, RunRef, ViewQuery, count, with_commas};
use cascadeboard_present::words::{self, listed, sanitize};
use cascadeboard_score::stats::{Cluster, Estimate};

use super::figures::highest;
use crate::{
    components::Caveat,
    context::{PageContext, SHOWN_RUNS},
    environment::Medium,
};

/// A run that failed on this share of its samples is called out.
const MANY_FAILURES: f64 = 0.1;
const FEW_CLUSTERS: usize = 10;

pub fn finding(leaderboard: &Leaderboard) -> String {
    let ranked: Vec<_> = leaderboard.runs.iter().filter(|run| run.rank.is_some()).collect();
    let Some(leader) = ranked.first() else {
        return if leaderboard.runs.is_empty() {
            "There are no runs in this view."
        } else {
            "No run has a scored sample in this view."
        }
        .into();
    };
    let (name, metric, estimate) =
        (sanitize(&leader.run.name), leaderboard.metric.label(), leader.metrics[&leaderboard.metric]);
    let score = words::score(estimate.mean);
    let unbeaten: Vec<_> = ranked.iter().filter(|run| run.rank_range.is_some_and(|[best, _]| best == 1)).collect();
    let mean = |run: &&Standing| run.metrics[&leaderboard.metric].mean;
    // With many runs the correction is strong, and a pair that Compare tells apart may not be told apart here.
    let allowing = match ranked.len() {
        ..=SHOWN_RUNS => String::new(),
        runs => format!(", once all {} of runs are allowed for", count(runs * (runs - 1) / 2, "pair")),
    };
    match (ranked.len(), unbeaten.len()) {
        _ if leaderboard.is_ranked_by_luck
            && let Some((top, score)) = highest(&leaderboard.runs, mean) =>
        {
            format!(
                "With failed calls left out the runs are scored on different samples, so the rank says nothing. On its own samples {} is highest, with {metric} {}.",
                sanitize(&top.run.name),
                words::score(Some(score))
            )
        }
        (1, _) if leaderboard.runs.len() > 1 => format!(
            "{name} has {metric} {score} ({}). No other run was scored on the same samples, so none is ranked with it.",
            words::interval(&estimate)
        ),
        (1, _) => format!("{name} has {metric} {score} ({}).", words::interval(&estimate)),
        _ if estimate.se.is_none() => {
            format!("{name} has the highest {metric}, {score}, on too few samples to tell runs apart.")
        }
        _ if leader.rank_range == Some([1, 1]) => {
            format!("{name} is best, with {metric} {score}, and its lead over every other ranked run is real.")
        }
        (_, 1) => format!("{name} leads with {metric} {score}, though not every gap below it is real."),
        // The unbeaten runs are not the highest-scoring ones, so naming them would mislead.
        _ if unbeaten.iter().zip(&ranked).any(|(unbeaten, ranked)| unbeaten.run != ranked.run) => {
            format!("{name} is highest, with {metric} {score}, though not every gap below it is real.")
        }
        _ => {
            let names = listed(unbeaten.iter().map(|run| &run.run.name));
            format!("{names} cannot be told apart on {metric}{allowing}; {name} is highest, at {score}.")
        }
    }
}

pub fn caveats(cx: &PageContext, scope: &Scope, leaderboard: &Leaderboard) -> Result<Vec<Caveat>> {
    let leader = leaderboard.runs.first().filter(|run| run.rank.is_some());
    let caveats = [
        failures(cx, leaderboard.runs.iter().map(|run| (&run.run, run.coverage))),
        leader.map(|leader| lookup(cx, scope, leader)).transpose()?.flatten(),
        unranked(cx, leaderboard),
        leader.and_then(|leader| few_clusters(&leader.metrics[&leaderboard.metric])),
        of_the_metric(scope),
    ];
    Ok(caveats.into_iter().flatten().collect())
}

pub fn of_the_metric(scope: &Scope) -> Option<Caveat> {
    if scope.metric.is_reported() {
        return Some(Caveat::plain(
            "These scores are reported by the runs. They were judged elsewhere, and are not checked here.",
        ));
    }
    let (class, samples) = scope.metric.is_pooled().then(|| scope.rarest_class())??;
    (samples < FEW_CLUSTERS).then(|| {
        let samples = count(samples, "sample");
        Caveat::plain(format!("The class {class} has only {samples} and weighs as much as any, so intervals and p can be far too confident."))
    })
}

pub fn failures<'a>(cx: &PageContext, runs: impl IntoIterator<Item = (&'a RunRef, Coverage)>) -> Option<Caveat> {
    let tried = |coverage: &Coverage| coverage.answered + coverage.failed;
    let fails_often =
        |(_, coverage): &(_, Coverage)| words::share(coverage.failed, tried(coverage)) >= Some(MANY_FAILURES);
    let failing: Vec<_> = runs.into_iter().filter(fails_often).collect();
    let who = match &failing[..] {
        [] => return None,
        [(run, coverage)] => {
            format!(
                "{} failed on {} of its {}.",
                run.name,
                with_commas(coverage.failed),
                count(tried(coverage), "sample")
            )
        }
        _ => format!(
            "{} each failed on a tenth of their samples or more.",
            listed(failing.iter().map(|(run, _)| &run.name))
        ),
    };
    // Only a ranking needs the samples narrowed: a comparison is over those scored in both anyway.
    let is_ranking = cx.below == Page::Leaderboard.key();
    let rescored = |failed, common| cx.here_with(&ViewQuery { failed, common, ..cx.view.clone() });
    let answered_only = ("See answered samples only", rescored(OnFailure::Skip, is_ranking));
    let (effect, (label, href)) = match cx.view.failed {
        OnFailure::Zero => ("Each failure scores 0.", answered_only),
        OnFailure::Empty => ("Each failure counts as an empty answer.", answered_only),
        OnFailure::Skip => {
            ("Failures are left out, which can flatter a run.", ("Score them 0", rescored(OnFailure::Zero, false)))
        }
    };
    Some(Caveat::plain(format!("{who} {effect}")).linked(label, href))
}

fn lookup(cx: &PageContext, scope: &Scope, leader: &Standing) -> Result<Option<Caveat>> {
    if cx.medium == Medium::Site && cx.wanted.is_none() && !cx.view.baselines && !scope.lookup_is_at_hand()? {
        let text = "Whether the best run beats a plain lookup is still being worked out.";
        return Ok(Some(Caveat { is_provisional: true, ..Caveat::plain(text) }));
    }
    let Some((lookup, lead)) = scope.against_lookup(&leader.run.id)? else { return Ok(None) };
    let standing = match (lead.estimate.mean, lead.estimate.low) {
        (Some(..=0.0), _) => ": at least as much as every ranked run".into(),
        (_, Some(..=0.0)) => format!(", and these samples cannot show that {} is better", leader.run.name),
        _ => return Ok(None),
    };
    let text = format!(
        "Looking up what the same tool usually did, with no model at all, scores {}{standing}.",
        words::score(lookup.mean)
    );
    Ok(Some(Caveat {
        link: (!cx.view.baselines)
            .then(|| ("Show the reference lines", cx.here_with(&ViewQuery { baselines: true, ..cx.view.clone() }))),
        ..Caveat::plain(text)
    }))
}

fn unranked(cx: &PageContext, leaderboard: &Leaderboard) -> Option<Caveat> {
    let names: Vec<_> = leaderboard.runs.iter().filter(|run| run.rank.is_none()).map(|run| &run.run.name).collect();
    if names.is_empty() || names.len() == leaderboard.runs.len() {
        return None;
    }
    let text =
        format!("Only runs scored on the very same samples are ranked together, which leaves out {}.", listed(names));
    Some(
        Caveat::plain(text)
            .linked("Rank all on their common samples", cx.here_with(&ViewQuery { common: true, ..cx.view.clone() })),
    )
}

pub fn few_clusters(estimate: &Estimate) -> Option<Caveat> {
    let thin = thin(estimate).filter(|_| estimate.clusters > 0)?;
    Some(Caveat::plain(format!("The intervals rest on {thin}, so read them as rough.")))
}

/// `only 3 worlds`, if the estimate rests on few clusters.
pub fn thin(estimate: &Estimate) -> Option<String> {
    (estimate.clusters < FEW_CLUSTERS).then(|| format!("only {}", clusters(estimate)))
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
