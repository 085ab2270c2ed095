//! What is said of a benchmark or a run, apart from its records.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Extra, Metric, Tags, keywords};

/// The editable description of a benchmark.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct BenchmarkAbout {
    pub description: String,
    /// The data was made up or generated, not recorded on a real system. Every page of it says so.
    pub simulated: bool,
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub tags: Tags,
    /// Unknown keys of the file's first line.
    #[schema(value_type = Object)]
    pub extra: Extra,
}

/// The editable description of a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct RunAbout {
    pub model: Option<String>,
    pub method: Option<String>,
    pub rollout: Option<Rollout>,
    pub description: String,
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub tags: Tags,
    /// Unknown keys of the file's first line.
    #[schema(value_type = Object)]
    pub extra: Extra,
}

impl RunAbout {
    /// Whether its model was shown an instance's rules, which its raw output may then quote.
    pub fn may_quote_rules(&self) -> bool {
        self.tags.contains_key(crate::InstanceConfiguration::RUN_TAG)
    }

    /// The metrics that the first line's `lower_is_better` names, alone or in a list.
    pub fn lower_is_better(&self) -> impl Iterator<Item = Metric> {
        let given = self.extra.get("lower_is_better").into_iter();
        let names = given.flat_map(|given| given.items().unwrap_or_else(|| vec![given.clone()]));
        names.filter_map(|name| Metric::reported(&name.text()).ok())
    }
}

keywords! {
    /// Which state a predictor started each step from: its own last prediction (`free`) or the true one.
    pub enum Rollout {
        Free = "free",
        TeacherForced = "teacher_forced",
    }
}

impl Rollout {
    pub fn label(self) -> &'static str {
        match self {
            Self::Free => "free",
            Self::TeacherForced => "teacher-forced",
        }
    }

    /// A predictor's name, followed by a rollout that is not its usual one, so that both runs can be imported.
    pub fn name_of_run(predictor: &str, asked: Option<Self>, usual: Self) -> String {
        asked.filter(|asked| *asked != usual).map_or(predictor.into(), |asked| format!("{predictor} {}", asked.label()))
    }
}

/// Where imported records came from, and what happened on the way in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Provenance {
    pub format: String,
    /// The names of the files or folders, without the paths to them.
    pub sources: Vec<String>,
    /// Records left out by `--skip-bad`.
    pub skipped: usize,
    /// Repeats of an id and trial, of which one answer stands.
    pub retries: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub message: String,
    pub count: usize,
}
