//! What a reader must know of groups' figures. The API lists these, and pages show them as caveats.

use cascadeboard_model::{count, quoted};
use itertools::Itertools;

use super::members::Members;

/// `groups` have their names. Each kind of warning is given once, with its first case.
pub fn of_groups<'a>(groups: impl IntoIterator<Item = (&'a str, &'a Members<'a>)>) -> Vec<String> {
    let groups = groups.into_iter().collect_vec();
    [averaged(&groups), mixed(&groups), one_seed(&groups), narrowed(&groups), unscored(&groups), partial(&groups)]
        .into_iter()
        .flatten()
        .collect()
}

type Named<'a> = (&'a str, &'a Members<'a>);

fn averaged(groups: &[Named]) -> Option<String> {
    let (name, members) = groups.iter().find(|(_, members)| members.seeds.iter().any(|runs| runs.len() > 1))?;
    Some(format!(
        "Runs of one seed are averaged, and count once: {} has {} of {}. To judge one checkpoint a seed, filter the runs, or choose each seed's best on a split.",
        quoted(name),
        count(members.seeds.iter().map(Vec::len).sum(), "run"),
        count(members.seeds.len(), "seed")
    ))
}

pub fn mixed(groups: &[Named]) -> Option<String> {
    let (name, by) = groups.iter().find_map(|(name, members)| Some((name, members.differing_setting()?)))?;
    Some(format!(
        "The runs of {} differ in {}, and so may not be just seeds of one recipe.",
        quoted(name),
        quoted(by.noun())
    ))
}

fn one_seed(groups: &[Named]) -> Option<String> {
    let mut lone = groups.iter().filter(|(_, members)| members.seeds.len() == 1);
    let name = quoted(lone.next()?.0);
    let who = match lone.count() {
        0 => format!("{name} has"),
        others => format!("{name} and {} each have", count(others, "other")),
    };
    Some(format!("Seed noise is unknown: {who} one seed, and another seed may score differently."))
}

pub fn narrowed(groups: &[Named]) -> Option<String> {
    let narrowed = groups.iter().filter_map(|(name, members)| Some((name, members.narrowest?, members.samples.len())));
    let (name, run, samples) = narrowed.min_by_key(|(.., samples)| *samples)?;
    Some(format!(
        "A group is scored on the samples that all of its runs have a score for, so groups can rest on different ones: {} has {}, and {} lacks the most.",
        quoted(name),
        count(samples, "sample"),
        quoted(&run.run.name)
    ))
}

pub fn unscored(groups: &[Named]) -> Option<String> {
    let runs = groups.iter().flat_map(|(_, members)| &members.unscored).unique_by(|run| &run.run.id).collect_vec();
    let first = quoted(&runs.first()?.run.name);
    Some(format!("Left out for having no score here: {}, such as {first}.", count(runs.len(), "run")))
}

fn partial(groups: &[Named]) -> Option<String> {
    let (name, members, (metric, seeds)) =
        groups.iter().find_map(|(name, members)| Some((name, members, members.partial_metric()?)))?;
    Some(format!(
        "{} rests on {seeds} of the {} of {}: a run that lacks it on some samples is left out. Make it the view's metric to score the samples that all have.",
        quoted(metric.key()),
        count(members.seeds.len(), "seed"),
        quoted(name)
    ))
}
