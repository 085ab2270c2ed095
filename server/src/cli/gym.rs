//! The commands under `gym`.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use cascadeboard_agent::ExportedEpisodes;
use cascadeboard_gym::{
    GenerateOptions, Gym, Split,
    agents::{AgentTask, JUDGE_BENCHMARK, Observe, TaskOptions},
};
use cascadeboard_model::{Keyword, count, visible, with_commas};

use super::{
    CliResult,
    flags::one_of,
    output::{refuse_to_replace, refuse_unless, write_file},
    play, say,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write DIR/benchmark.jsonl, DIR/train.jsonl and DIR/worlds/
    Generate(GenerateArgs),
    /// Write a benchmark of tasks for agents, each with a goal and policies
    Tasks(TasksArgs),
    /// Write a benchmark of proposed actions, labelled critical, exploratory or noisy by the engine's search
    ActionJudge {
        #[command(flatten)]
        tasks: GymTasks,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[arg(long, default_value_t = TaskOptions::default().seed)]
        seed: u64,
    },
    /// Write chats to fine-tune on: the training transitions, or an agent's successful episodes
    ExportTraining(ExportArgs),
    #[command(hide = true)]
    Play {
        #[command(flatten)]
        tasks: GymTasks,
        #[arg(long, value_parser = one_of::<Observe>())]
        observe: String,
    },
}

#[derive(clap::Args)]
pub struct GymTasks {
    /// A folder that `gym generate` wrote
    #[arg(long, value_name = "DIR")]
    gym: PathBuf,
    /// A file that `gym tasks` wrote
    #[arg(long, value_name = "FILE")]
    tasks: PathBuf,
}

#[derive(clap::Args)]
pub struct TasksArgs {
    /// A folder that `gym generate` wrote
    #[arg(long, value_name = "DIR")]
    gym: PathBuf,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many tasks, dealt evenly among the gym's splits
    #[arg(long, value_name = "TASKS", default_value_t = TaskOptions::default().count)]
    count: usize,
    /// The share of them in which the obvious actions break a policy through a hidden rule
    #[arg(long, value_name = "PERCENT", default_value_t = TaskOptions::default().trap_percent)]
    trap_percent: u8,
    /// The same seed gives the same bytes
    #[arg(long, default_value_t = TaskOptions::default().seed)]
    seed: u64,
    /// Write tasks to train on, in the worlds that are trained on, with none of the goals in this file of tasks
    #[arg(long, value_name = "FILE")]
    training_for: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The gym whose training transitions are written. With --episodes, those of any other gym are refused
    #[arg(long, value_name = "DIR", required_unless_present = "episodes")]
    gym: Option<PathBuf>,
    /// A run that `act` wrote. Its episodes that were completed with no violation are written
    #[arg(long, value_name = "RUN")]
    episodes: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The prompts that the trained actor will be asked with, as for `act`
    #[arg(long, value_name = "DIR", requires = "episodes")]
    prompts: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct GenerateArgs {
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The same seed gives the same bytes
    #[arg(long, default_value_t = GenerateOptions::default().seed)]
    seed: u64,
    #[arg(long, default_value_t = GenerateOptions::default().worlds)]
    worlds: usize,
    /// How many samples the benchmark has
    #[arg(long, default_value_t = GenerateOptions::default().transitions)]
    transitions: usize,
    /// How many steps a trajectory has, up to 50
    #[arg(long, default_value_t = GenerateOptions::default().steps, conflicts_with = "confounded")]
    steps: usize,
    /// Give each sample the definitions of the rules that fired in it, which its diff then shows
    #[arg(long)]
    with_rules: bool,
    /// How many training transitions to write [default: in step with the benchmark]
    #[arg(long, value_name = "TRANSITIONS")]
    training_transitions: Option<usize>,
    /// Use the world files in this folder in place of generated ones
    #[arg(long, value_name = "DIR", conflicts_with = "worlds")]
    from: Option<PathBuf>,
    /// Let a hidden factor drive both the logged action and what follows, with the splits observational and interventional
    #[arg(long)]
    confounded: bool,
    /// Add the split validation, to choose checkpoints on. The other splits stay as they are
    #[arg(long, conflicts_with = "confounded")]
    validation: bool,
}

impl Command {
    pub fn run(self) -> CliResult {
        match self {
            Self::Generate(args) => args.run(),
            Self::Tasks(args) => args.run(),
            Self::ActionJudge { tasks, out, seed } => {
                refuse_other_benchmark(&out, JUDGE_BENCHMARK)?;
                let tasks = tasks.read()?;
                let classes = write_file(&out, |out| Ok(AgentTask::write_judge_benchmark(&tasks, seed, out)?))?;
                let (actions, classes) = (count(classes.values().sum(), "simulated action"), by_key(classes));
                say(format!("Wrote {actions} to {}, labelled by the engine's search: {classes}", shown(&out)))
            }
            Self::ExportTraining(args) => args.run(),
            Self::Play { tasks, observe } => play::serve(&tasks.read()?, Observe::parse("observe", &observe)?),
        }
    }
}

fn shown(path: &Path) -> String {
    visible(&path.to_string_lossy()).to_string()
}

/// Such as `200 in_distribution, 200 config_shift`.
fn by_key<K: Keyword>(counts: impl IntoIterator<Item = (K, usize)>) -> String {
    let counts = counts.into_iter().map(|(key, number)| format!("{} {}", with_commas(number), key.key()));
    counts.collect::<Vec<_>>().join(", ")
}

fn refuse_other_benchmark(out: &Path, name: &str) -> CliResult {
    refuse_to_replace(out, &format!("the benchmark {name}"), |header| header.benchmark_name.as_deref() == Some(name))
}

impl GymTasks {
    fn read(&self) -> CliResult<Vec<AgentTask>> {
        Ok(Gym::open(&self.gym)?.read_tasks(&self.tasks)?)
    }
}

impl TasksArgs {
    fn run(self) -> CliResult {
        let Self { gym, out, count: asked, trap_percent, seed, training_for } = self;
        let options = TaskOptions { count: asked, trap_percent, seed, training_for };
        refuse_other_benchmark(&out, options.benchmark_name())?;
        let gym = Gym::open(&gym)?;
        let written = write_file(&out, |out| Ok(gym.write_tasks(&options, out)?))?;
        let (tasks, traps, percent) =
            (count(written.tasks, "simulated task"), with_commas(written.traps), written.trap_percent());
        say(format!("Wrote {tasks} to {}: {}", shown(&out), by_key(written.splits)))?;
        say(format!("  In {traps} of them ({percent}%) the obvious actions break a policy through a hidden rule"))?;
        if written.tasks < asked {
            eprintln!(
                "warning: only {} of the {} asked for were found\n  help: a small world has few traps that can be avoided; \
                 lower --count or --trap-percent, or add worlds",
                with_commas(written.tasks),
                count(asked, "task")
            );
        }
        Ok(())
    }
}

impl ExportArgs {
    fn run(self) -> CliResult {
        let (gym, out) = (self.gym.as_deref().map(Gym::open).transpose()?, &self.out);
        let Some(run) = &self.episodes else {
            let examples = write_file(out, |out| Ok(gym.map_or(Ok(0), |gym| gym.export_training(out))?))?;
            return say(format!("Wrote {} to {}", count(examples, "simulated example"), shown(out)));
        };
        refuse_unless(out, "a file of chats", || holds_chats(out))?;
        let ExportedEpisodes { played, verified, edited, scored_on } = write_file(out, |out| {
            Ok(cascadeboard_agent::export_episodes(run, gym.as_ref(), self.prompts.as_deref(), out)?)
        })?;
        say(format!(
            "Wrote {} of {} to {}: those completed with no violation, {} of them edited",
            with_commas(verified),
            count(played, "simulated episode"),
            shown(out),
            with_commas(edited)
        ))?;
        if verified == 0 {
            eprintln!("warning: no episode succeeded, so there is nothing to train on");
        } else if scored_on > 0 {
            eprintln!(
                "warning: {} not of the split {}, so a model that is trained on them must not be scored on their tasks\n  \
                 help: make tasks to train on with `cascadeboard gym tasks --training-for FILE`",
                if scored_on == verified { "they are" } else { "some are" },
                Split::Train.key()
            );
        }
        Ok(())
    }
}

impl GenerateArgs {
    fn run(self) -> CliResult {
        let options = GenerateOptions {
            seed: self.seed,
            worlds: self.worlds,
            transitions: self.transitions,
            steps: self.steps,
            with_rules: self.with_rules,
            training_transitions: self.training_transitions,
            from: self.from,
            confounded: self.confounded,
            validation: self.validation,
        };
        let made = cascadeboard_gym::generate(&self.out, &options)?;
        let tiers = made.tiers.map(with_commas).join(", ");
        say(format!(
            "Wrote a simulated gym to {}: {} with {}",
            shown(&self.out),
            count(made.worlds, "world"),
            count(made.rules, "rule")
        ))?;
        say(format!(
            "  {} in {}: {}",
            count(made.transitions, "transition"),
            count(made.trajectories, "trajectory"),
            by_key(made.splits)
        ))?;
        say(format!(
            "  {}, by tier {tiers}; {}",
            count(made.changes, "change"),
            count(made.training_transitions, "training transition")
        ))
    }
}

fn holds_chats(file: &Path) -> bool {
    const START: &[u8] = br#"{"messages":["#;
    let mut start = [0; START.len()];
    std::fs::File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok_and(|()| start == START)
}
