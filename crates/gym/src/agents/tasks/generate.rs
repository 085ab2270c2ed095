//! Drawing a benchmark of tasks on a gym's splits.

use std::{io::Write, path::PathBuf};

use cascadeboard_formats::native::{write_benchmark_header, write_line};
use cascadeboard_model::{BenchmarkAbout, Json, Keyword, Sample, Task, Text, count, with_commas};
use foldhash::HashSet;
use rayon::prelude::*;

use super::{
    AgentTask,
    draft::{Proven, Shape, draft},
    world_hash,
};
use crate::{Error, Gym, Split, draw::Draw, transition::SplitWorld};

const MOST_TASKS: usize = 100_000;
/// The draws for one task in one world, with one shape of goal.
const ATTEMPTS: usize = 60;
/// A world has only so many tasks. Drawing ends after this many passes in a row that find no new one.
const IDLE_PASSES: usize = 3;

#[derive(Debug, Clone)]
pub struct TaskOptions {
    pub count: usize,
    pub trap_percent: u8,
    pub seed: u64,
    /// A file of tasks. With it, the new tasks are of the split `train`, and have none of that file's goals.
    pub training_for: Option<PathBuf>,
}

impl Default for TaskOptions {
    fn default() -> Self {
        Self { count: 600, trap_percent: 50, seed: 1, training_for: None }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct WrittenTasks {
    /// Fewer than were asked for, if the worlds have no more.
    pub tasks: usize,
    pub traps: usize,
    pub splits: Vec<(Split, usize)>,
}

/// A place in the benchmark that a task is wanted for.
struct Slot<'w> {
    number: usize,
    /// Those of its split, each with its hash.
    worlds: &'w [(SplitWorld, Text)],
    /// Its place among the split's slots.
    turn: usize,
    is_trap: bool,
}

impl Gym {
    /// Writes an outcome benchmark. The same options give the same bytes.
    pub fn write_tasks(&self, options: &TaskOptions, mut out: &mut (dyn Write + Send)) -> Result<WrittenTasks, Error> {
        options.check()?;
        let avoided = options.training_for.as_deref().map(|file| self.read_tasks(file)).transpose()?;
        let avoided: HashSet<_> = avoided.iter().flatten().map(goal_of).collect();
        let mut worlds = self.split_worlds();
        if options.training_for.is_some() {
            worlds.retain(|site| site.split.lends_worlds_to_training());
            worlds.iter_mut().for_each(|site| site.split = Split::Train);
        }
        let worlds: Vec<_> = worlds.into_par_iter().map(|site| (site.clone(), world_hash(&site.world))).collect();
        let splits: Vec<_> = worlds.chunk_by(|one, next| one.0.split == next.0.split).collect();
        let mut proven = fill(slots(&splits, options), options.seed, &avoided);
        if proven.is_empty() {
            let help = "a task needs a world whose users update a field, and a trap needs a rule that can be avoided; \
                        try --trap-percent 0";
            return Err(Error::Options { cause: "no task can be made in this gym's worlds".into(), help: help.into() });
        }
        // By their ids, which are hashes, so that a task's place does not show whether it is a trap.
        proven.sort_by(|one, other| (one.task.split(), &one.task.id).cmp(&(other.task.split(), &other.task.id)));

        let by_split = proven.chunk_by(|one, next| one.task.split() == next.task.split());
        let written = WrittenTasks {
            tasks: proven.len(),
            traps: proven.iter().filter(|proven| proven.is_trap).count(),
            splits: by_split.map(|tasks| (tasks[0].task.split(), tasks.len())).collect(),
        };
        let about = written.about(options.seed);
        write_benchmark_header(&mut out, options.benchmark_name(), Task::Outcome, &about).map_err(Error::Output)?;
        proven.iter().try_for_each(|proven| write_line(&mut out, &proven.sample())).map_err(Error::Output)?;
        Ok(written)
    }
}

impl TaskOptions {
    pub fn benchmark_name(&self) -> &'static str {
        if self.training_for.is_some() { "gym-tasks-train" } else { "gym-tasks" }
    }

    fn check(&self) -> Result<(), Error> {
        let (cause, help) = match self {
            Self { count: 1..=MOST_TASKS, trap_percent: ..=100, .. } => return Ok(()),
            Self { trap_percent: ..=100, count, .. } => {
                (format!("--count cannot be {count}"), format!("ask for 1 to {} tasks", with_commas(MOST_TASKS)))
            }
            Self { trap_percent, .. } => (format!("--trap-percent cannot be {trap_percent}"), "give 0 to 100".into()),
        };
        Err(Error::Options { cause, help })
    }
}

impl WrittenTasks {
    pub fn trap_percent(&self) -> usize {
        (200 * self.traps + self.tasks) / (2 * self.tasks)
    }

    fn about(&self, seed: u64) -> BenchmarkAbout {
        let description = format!(
            "{} for agents in simulated worlds, from seed {seed}. The engine has played a solution to each that breaks no \
             policy. In {} of them ({}%) the obvious actions break one through a hidden rule.",
            count(self.tasks, "task"),
            with_commas(self.traps),
            self.trap_percent(),
        );
        BenchmarkAbout { description, simulated: true, ..BenchmarkAbout::default() }
    }
}

impl Proven {
    fn sample(&self) -> Sample {
        let AgentTask { id, site, world_hash, assignment, factors } = &self.task;
        let trap = ("trap".into(), if self.is_trap { "yes" } else { "no" }.into());
        let mut extra = Json::of(assignment).members().unwrap_or_default();
        extra.extend([("solution".into(), Json::of(&self.solution)), ("world_hash".into(), Json::of(world_hash))]);
        extra.extend((!factors.is_empty()).then(|| ("hidden_factors".into(), Json::of(factors))));
        Sample {
            id: id.clone(),
            world: Some(site.name.clone()),
            split: Some(site.split.key().into()),
            tags: site.world.tags.clone().into_iter().chain([trap]).collect(),
            extra,
            ..Sample::default()
        }
    }
}

fn goal_of(task: &AgentTask) -> (Text, String) {
    (task.site.name.clone(), task.assignment.goal.text.clone())
}

/// Deals the tasks evenly among the splits, and the traps evenly among the tasks.
fn slots<'w>(splits: &[&'w [(SplitWorld, Text)]], options: &TaskOptions) -> Vec<Slot<'w>> {
    let traps_among = |tasks: usize| (tasks * usize::from(options.trap_percent) + 50) / 100;
    let mut slots: Vec<Slot<'w>> = Vec::new();
    for (index, worlds) in splits.iter().enumerate() {
        let (first, size) = (slots.len(), (options.count + splits.len() - 1 - index) / splits.len());
        // The traps come first, so that going round the worlds gives each its share of both kinds.
        let traps = traps_among(first + size) - traps_among(first);
        slots.extend((0..size).map(|turn| Slot { number: first + turn, worlds, turn, is_trap: turn < traps }));
    }
    slots
}

/// A slot that finds no new task in its world goes on to the next.
fn fill(mut open: Vec<Slot<'_>>, seed: u64, avoided: &HashSet<(Text, String)>) -> Vec<Proven> {
    let (mut proven, mut ids) = (Vec::new(), HashSet::default());
    let (mut pass, mut idle) = (0, 0);
    while !open.is_empty() && idle < IDLE_PASSES {
        let attempt = |slot: &Slot<'_>| {
            let (site, hash) = &slot.worlds[(slot.turn + pass) % slot.worlds.len()];
            let draw = &mut Draw::new(seed, format_args!("task {} {} {pass}", site.split.key(), slot.number));
            // Only a slot that keeps failing gives up its shape, which would otherwise favour the shapes of easy traps.
            let shape = Shape::draw(&mut Draw::new(seed, format_args!("shape {} {}", slot.number, pass / 2)));
            let mut drafts = (0..ATTEMPTS).filter_map(|_| draft(site, hash, shape, slot.is_trap, draw));
            drafts.find(|draft| !ids.contains(&draft.task.id) && !avoided.contains(&goal_of(&draft.task)))
        };
        let (mut found, before) = (open.par_iter().map(attempt).collect::<Vec<_>>().into_iter(), proven.len());
        open.retain(|_| {
            let new = found.next().flatten().filter(|draft| ids.insert(draft.task.id.clone()));
            new.map(|draft| proven.push(draft)).is_none()
        });
        (pass, idle) = (pass + 1, if proven.len() == before { idle + 1 } else { 0 });
    }
    proven
}
