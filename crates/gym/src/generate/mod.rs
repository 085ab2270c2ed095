//! Making a gym: its worlds, its benchmark and its training transitions.

mod ownership;
mod pairs;
mod rounds;
mod shift;
mod worlds;

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use cascadeboard_formats::native::{write_benchmark_header, write_line};
use cascadeboard_model::{BenchmarkAbout, Extra, Json, Sample, Task, Text, count, with_commas};
use foldhash::HashSet;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::{
    ownership::{OwnWorlds, check_samples},
    rounds::{Round, deal},
};
use crate::{
    Error, Split,
    folder::{BENCHMARK, TRAINING, WORLDS},
    world::World,
};

/// How many rounds are played in parallel before they are written. It bounds the memory in use.
const ROUNDS_AT_ONCE: usize = 128;
const BENCHMARK_NAME: &str = "gym";
const TRAINING_NAME: &str = "gym-train";
const MOST_WORLDS: usize = 2_000;
const MOST_STEPS: usize = 50;
const MOST_TRANSITIONS: usize = 10_000_000;

#[derive(Debug, Clone)]
pub struct GenerateOptions {
    pub seed: u64,
    /// How many worlds to invent. Not used with `from`.
    pub worlds: usize,
    /// The benchmark's samples.
    pub transitions: usize,
    /// The length of a trajectory.
    pub steps: usize,
    /// Gives each of the benchmark's samples the definitions of the rules that fired in it.
    pub with_rules: bool,
    /// `None` is as many as `transitions`.
    pub training_transitions: Option<usize>,
    /// A folder of the user's own world files.
    pub from: Option<PathBuf>,
    /// Gives invented worlds hidden factors, and the benchmark the splits `observational` and `interventional`.
    pub confounded: bool,
    /// Adds the split `validation`, of a third as many samples again, from the worlds that are trained on.
    pub validation: bool,
}

impl Default for GenerateOptions {
    fn default() -> Self {
        Self {
            seed: 1,
            worlds: 64,
            transitions: 27_243,
            steps: 5,
            with_rules: false,
            training_transitions: None,
            from: None,
            confounded: false,
            validation: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Generated {
    pub worlds: usize,
    /// Active business rules, before any shift.
    pub rules: usize,
    pub transitions: usize,
    pub trajectories: usize,
    pub changes: usize,
    /// The benchmark's changes of tiers 1, 2 and 3.
    pub tiers: [usize; 3],
    /// The benchmark's transitions in each split that has any.
    pub splits: Vec<(Split, usize)>,
    pub training_transitions: usize,
}

/// Writes `benchmark.jsonl`, `train.jsonl` and `worlds/` in `dir`. The benchmark appears last, and whole.
pub fn generate(dir: &Path, options: &GenerateOptions) -> Result<Generated, Error> {
    let training_transitions = options.training_transitions.unwrap_or(options.transitions);
    if options.from.is_none() {
        check_count("worlds", options.worlds, MOST_WORLDS)?;
    }
    check_count("steps", options.steps, MOST_STEPS)?;
    check_count("transitions", options.transitions, MOST_TRANSITIONS)?;
    check_count("training transitions", training_transitions, MOST_TRANSITIONS)?;
    let (benchmark_path, training_path, worlds) = (dir.join(BENCHMARK), dir.join(TRAINING), dir.join(WORLDS));
    let unfinished = benchmark_path.with_extension("unfinished");
    check_samples(&benchmark_path, BENCHMARK_NAME)?;
    check_samples(&unfinished, BENCHMARK_NAME)?;
    check_samples(&training_path, TRAINING_NAME)?;
    let members = worlds::assemble(options)?;

    let mut own = OwnWorlds::of(dir);
    let in_place =
        options.from.as_ref().is_some_and(|from| fs::canonicalize(from).ok() == fs::canonicalize(&worlds).ok());
    if !in_place {
        own.remove_all()?;
    }
    if benchmark_path.exists() {
        fs::remove_file(&benchmark_path).map_err(Error::writing(&benchmark_path))?;
    }
    own.add(&worlds::write(&members, &worlds)?)?;

    let deal = |splits: &[Split], transitions| deal(&members, splits, transitions, options.steps);
    let mut rounds = if options.confounded {
        let observed = deal(&[Split::Observational], options.transitions.div_ceil(2));
        [observed, deal(&[Split::Interventional], options.transitions / 2)].concat()
    } else {
        deal(&[Split::InDistribution, Split::ConfigShift, Split::WorldShift], options.transitions)
    };
    let validating = if options.validation { options.transitions.div_ceil(3) } else { 0 };
    rounds.extend(deal(&[Split::Validation], validating));
    let description = format!(
        "{} in {}, from seed {}. Every change is known with its rule, its cause and its tier.",
        count(options.transitions + validating, "transition"),
        count(members.len(), "simulated world"),
        options.seed,
    );
    let benchmark = write_samples(&unfinished, BENCHMARK_NAME, description, &rounds, options, &HashSet::default())
        .map_err(Error::writing(&unfinished))?;

    let rounds = deal(&[Split::Train], training_transitions);
    let description = "Simulated transitions to train on. They share no trajectory with the benchmark.".into();
    let taken = benchmark.iter().map(|tally| tally.fingerprint).collect();
    let training = write_samples(&training_path, TRAINING_NAME, description, &rounds, options, &taken)
        .map_err(Error::writing(&training_path))?;
    fs::rename(&unfinished, &benchmark_path).map_err(Error::writing(&benchmark_path))?;

    let tiers = [0, 1, 2].map(|tier| benchmark.iter().map(|tally| tally.tiers[tier]).sum());
    let by_split = benchmark.chunk_by(|one, next| one.split == next.split);
    Ok(Generated {
        worlds: members.len(),
        rules: members.iter().map(|member| member.world.configuration().rules.len()).sum(),
        transitions: transitions(&benchmark),
        trajectories: benchmark.len(),
        changes: tiers.iter().sum(),
        tiers,
        splits: by_split.map(|tallies| (tallies[0].split, transitions(tallies))).collect(),
        training_transitions: transitions(&training),
    })
}

/// Puts any seed or length but the default into the ids, so that a run of one gym cannot be scored on another by mistake.
fn mark_ids(sample: &mut Sample, options: &GenerateOptions) {
    let usual = GenerateOptions::default();
    let steps = (options.steps != usual.steps).then(|| format!("k{}/", options.steps));
    for mark in steps.into_iter().chain((options.seed != usual.seed).then(|| format!("s{}/", options.seed))) {
        for id in [&mut sample.id].into_iter().chain(&mut sample.trajectory) {
            id.insert_str(0, &mark);
        }
    }
}

/// Training samples name no rules, and so get none.
fn define_rules(sample: &mut Sample, world: &World) {
    let define = |name: &Text| {
        let rule = world.rules.iter().find(|rule| rule.active && rule.name == *name).map(Json::of);
        Some((name.clone(), rule.or_else(|| world.slas.iter().find(|sla| sla.name == *name).map(Json::of))?))
    };
    let named: BTreeSet<_> = sample.changes.iter().flat_map(|change| &change.rule).collect();
    let definitions: Extra = named.into_iter().filter_map(define).collect();
    if !definitions.is_empty() {
        sample.extra.insert(Sample::RULES_KEY.into(), Json::of(&definitions));
    }
}

fn check_count(what: &str, number: usize, most: usize) -> Result<(), Error> {
    if (1..=most).contains(&number) {
        return Ok(());
    }
    let help = format!("ask for 1 to {} {what}", with_commas(most));
    Err(Error::Options { cause: format!("a gym cannot have {number} {what}"), help })
}

/// What is kept of a trajectory once it is written.
struct Tally {
    split: Split,
    /// A hash of the trajectory's world and actions.
    fingerprint: u64,
    transitions: usize,
    tiers: [usize; 3],
}

impl Tally {
    fn new(round: &Round<'_>, samples: &[Sample]) -> Self {
        let actions = samples.iter().filter_map(|sample| sample.action.as_ref()).map(|action| action.as_str());
        let texts = [round.name.as_str()].into_iter().chain(actions);
        let fingerprint = texts.fold(0, |hash, text| xxh3_64_with_seed(text.as_bytes(), hash));
        let mut tiers = [0; 3];
        for tier in samples.iter().flat_map(|sample| &sample.changes).filter_map(|change| change.tier) {
            tiers[tier.index()] += 1;
        }
        Self { split: round.split, fingerprint, transitions: samples.len(), tiers }
    }
}

fn transitions(tallies: &[Tally]) -> usize {
    tallies.iter().map(|tally| tally.transitions).sum()
}

/// Leaves out the trajectories whose fingerprints are `taken`. In a tiny world the same one can come up twice.
fn write_samples(
    path: &Path,
    name: &str,
    description: String,
    rounds: &[Round<'_>],
    options: &GenerateOptions,
    taken: &HashSet<u64>,
) -> io::Result<Vec<Tally>> {
    let mut header = Vec::new();
    let about = BenchmarkAbout { description, simulated: true, ..BenchmarkAbout::default() };
    write_benchmark_header(&mut header, name, Task::Cascade, &about)?;
    let mut file = File::create(path)?;
    file.write_all(&header)?;
    let play = |round: &Round<'_>| {
        let (mut lines, mut tallies) = (Vec::new(), Vec::new());
        for mut samples in round.play(options.seed) {
            samples.iter_mut().for_each(|sample| mark_ids(sample, options));
            if options.with_rules {
                samples.iter_mut().for_each(|sample| define_rules(sample, round.world));
            }
            let tally = Tally::new(round, &samples);
            if !taken.contains(&tally.fingerprint) {
                samples.iter().try_for_each(|sample| write_line(&mut lines, sample))?;
                tallies.push(tally);
            }
        }
        Ok((lines, tallies))
    };
    let mut all = Vec::new();
    for rounds in rounds.chunks(ROUNDS_AT_ONCE) {
        for (lines, tallies) in rounds.par_iter().map(play).collect::<io::Result<Vec<_>>>()? {
            file.write_all(&lines)?;
            all.extend(tallies);
        }
    }
    Ok(all)
}
