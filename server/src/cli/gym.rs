//! `gym generate` and `gym export-training`.

use std::path::PathBuf;

use cascadeboard_gym::{GenerateOptions, Gym};
use cascadeboard_model::{count, visible, with_commas};

use super::{CliResult, predict::write_file, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write DIR/benchmark.jsonl, DIR/train.jsonl and DIR/worlds/
    Generate(GenerateArgs),
    /// Write the training transitions as chat examples of state, action and diff
    ExportTraining {
        #[arg(long, value_name = "DIR")]
        gym: PathBuf,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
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
            Self::ExportTraining { gym, out } => {
                let gym = Gym::open(&gym)?;
                let examples = write_file(&out, |out| Ok(gym.export_training(out)?))?;
                say(format!("Wrote {} to {}", count(examples, "simulated example"), visible(&out.to_string_lossy())))
            }
        }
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
        let (folder, tiers) = (self.out.to_string_lossy(), made.tiers.map(with_commas).join(", "));
        let splits: Vec<_> = made
            .splits
            .iter()
            .map(|(split, samples)| format!("{} {}", with_commas(*samples), cascadeboard_model::Keyword::key(*split)))
            .collect();
        say(format!(
            "Wrote a simulated gym to {}: {} with {}",
            visible(&folder),
            count(made.worlds, "world"),
            count(made.rules, "rule")
        ))?;
        say(format!(
            "  {} in {}: {}",
            count(made.transitions, "transition"),
            count(made.trajectories, "trajectory"),
            splits.join(", ")
        ))?;
        say(format!(
            "  {}, by tier {tiers}; {}",
            count(made.changes, "change"),
            count(made.training_transitions, "training transition")
        ))
    }
}
