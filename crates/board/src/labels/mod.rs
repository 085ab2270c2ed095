//! Labels. One stands for a cause, and is on samples through notes or by itself. Its case does not matter.

mod edit;
mod progress;

use std::collections::{BTreeMap, BTreeSet};

use cascadeboard_model::{BenchmarkId, LabelState, Text};
pub use edit::{LabelEdit, Labelled, Labelling};
use itertools::Itertools;
pub use progress::{LabelProgress, LabelSummary, Progress};

use crate::{Benchmark, ids};

/// In characters.
pub(crate) const LONGEST: usize = 60;

#[derive(Debug, Clone, Default)]
pub struct Label {
    pub name: Text,
    pub state: LabelState,
    pub owner: String,
    pub created: String,
    /// Their ids.
    pub samples: BTreeSet<String>,
    /// The ids of the runs that have it as a whole.
    pub runs: BTreeSet<String>,
    /// For each run's id, how often the label was put on one of its predictions.
    found_in: BTreeMap<String, usize>,
}

/// By their folded names.
#[derive(Debug, Clone, Default)]
pub struct Labels(BTreeMap<String, Label>);

fn folded(label: &str) -> String {
    label.trim().to_lowercase()
}

/// The id of a label's row.
pub(crate) fn id_of(benchmark: &BenchmarkId, label: &str) -> String {
    ids::id_of(&format!("{benchmark} {}", folded(label)))
}

/// Trimmed, in order, and each once.
pub(crate) fn tidied(labels: &[String]) -> Vec<String> {
    let labels = labels.iter().map(|label| label.trim()).filter(|label| !label.is_empty());
    labels.unique_by(|label| folded(label)).map(String::from).sorted().collect()
}

impl Labels {
    fn of(benchmark: &Benchmark) -> Self {
        let mut labels = Self::default();
        for entry in &benchmark.entries.labels {
            let label = labels.entry(&entry.content.name, &entry.created);
            (label.state, label.owner) = (entry.content.state, entry.content.owner.clone());
            for (run, samples) in &entry.content.samples {
                label.samples.extend(samples.iter().cloned());
                label.found_in.insert(run.clone(), samples.len());
            }
        }
        for note in &benchmark.notes {
            for name in &note.content.labels {
                let (label, run) = (labels.entry(name, &note.created), note.run.as_deref().unwrap_or_default());
                if let Some(sample) = &note.content.sample {
                    label.samples.insert(sample.clone());
                    *label.found_in.entry(run.into()).or_default() += 1;
                } else {
                    label.runs.insert(run.into());
                }
            }
        }
        for (name, samples) in benchmark.shared.iter().flat_map(|shared| &shared.labels) {
            labels.entry(name, "").samples.extend(samples.iter().cloned());
        }
        labels.0.retain(|_, label| !label.samples.is_empty() || !label.runs.is_empty());
        labels
    }

    /// The first spelling stands.
    fn entry(&mut self, name: &str, created: &str) -> &mut Label {
        let new = || Label { name: name.into(), created: created.into(), ..Label::default() };
        let label = self.0.entry(folded(name)).or_insert_with(new);
        label.created = created.min(&label.created).into();
        label
    }

    pub fn get(&self, name: &str) -> Option<&Label> {
        self.0.get(&folded(name))
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = &Label> + Clone {
        self.0.values()
    }

    /// Those that some sample has, by name.
    pub fn of_samples(&self) -> impl Iterator<Item = &Label> + Clone {
        self.iter().filter(|label| !label.samples.is_empty())
    }

    /// As [`tidied`], with each that is known spelled as it is known.
    pub(crate) fn spelled(&self, names: &[String]) -> Vec<String> {
        let spelled = |name: &String| self.get(name).map_or(name.clone(), |label| label.name.to_string());
        tidied(&names.iter().map(spelled).collect_vec())
    }
}

impl Benchmark {
    pub fn labels(&self) -> &Labels {
        self.labels.get_or_init(|| Labels::of(self))
    }
}
