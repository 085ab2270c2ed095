//! The view's settings, as flags of the same names as the query parameters.

use cascadeboard_model::{HorizonMode, Keyword, Metric, OnFailure, Params};
use clap::builder::PossibleValuesParser;

/// Accepts the spellings of `K`, and lists them in the help.
pub fn one_of<K: Keyword>() -> PossibleValuesParser {
    PossibleValuesParser::new(K::ALL.iter().map(|value| value.key()))
}

/// The parameters for flags that were given.
pub fn given<'a>(flags: impl IntoIterator<Item = (&'a str, &'a [String])>) -> Params {
    flags.into_iter().flat_map(|(key, values)| values.iter().map(move |value| (key, value))).collect()
}

#[derive(clap::Args)]
#[command(next_help_heading = "The view")]
pub struct ViewFlags {
    /// What ranks the runs [default: the task's first]
    #[arg(long, value_parser = PossibleValuesParser::new(Metric::built_in_keys()))]
    metric: Option<String>,
    /// raw, content, or a saved profile [default: raw]
    #[arg(long)]
    profile: Option<String>,
    /// How a failed prediction is scored [default: zero]
    #[arg(long, value_parser = one_of::<OnFailure>())]
    failed: Option<String>,
    /// Keep only the samples that every chosen run has scored
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    common: Option<String>,
    /// Add the reference lines, "no change" and "lookup"
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    baselines: Option<String>,
    /// The horizon's kind [default: at]
    #[arg(long, value_parser = one_of::<HorizonMode>())]
    mode: Option<String>,
    /// The split that the others are compared with
    #[arg(long, value_name = "SPLIT")]
    reference: Option<String>,
    /// A run's name or id; repeat it [default: all that are not archived]
    #[arg(long)]
    run: Vec<String>,
    /// Take the runs that this short link pins
    #[arg(long, value_name = "LINK_ID")]
    pin: Option<String>,
    /// Keep the runs of this method
    #[arg(long)]
    method: Vec<String>,
    /// Keep the runs of this model
    #[arg(long)]
    model: Vec<String>,
    /// Keep the runs with this tag
    #[arg(long, value_name = "NAME:VALUE")]
    run_tag: Vec<String>,
    /// Keep the runs that a note gives this label
    #[arg(long, value_name = "LABEL")]
    run_label: Vec<String>,
    /// Keep the samples of this split; repeats of one filter are "or", different filters "and"
    #[arg(long)]
    split: Vec<String>,
    /// Keep the samples of this world
    #[arg(long)]
    world: Vec<String>,
    /// Keep the samples of this trajectory
    #[arg(long)]
    trajectory: Vec<String>,
    /// Keep the samples of this step
    #[arg(long)]
    step: Vec<String>,
    /// Keep the samples whose action used this tool
    #[arg(long)]
    tool: Vec<String>,
    /// Keep the samples with this many changes: 0, 1-4, 5-9, 10-19, 20-49 or 50+
    #[arg(long)]
    size: Vec<String>,
    /// Keep the samples with this tag
    #[arg(long, value_name = "NAME:VALUE")]
    tag: Vec<String>,
    /// Keep the samples that a note gives this label
    #[arg(long)]
    label: Vec<String>,
}

impl ViewFlags {
    pub fn params(&self) -> Params {
        macro_rules! named {
            ($($flag:ident),+) => { [$((stringify!($flag), self.$flag.as_slice())),+] };
        }
        let settings = named!(metric, profile, failed, common, baselines, mode, reference, pin);
        let runs = named!(run, method, model, run_tag, run_label);
        let samples = named!(split, world, trajectory, step, tool, size, tag, label);
        given(settings.into_iter().chain(runs).chain(samples))
    }
}
