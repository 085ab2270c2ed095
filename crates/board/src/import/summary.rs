//! What an import understood, and what it did.

use std::collections::BTreeMap;

use cascadeboard_model::{ByMetric, Json, Metric, Provenance, Task, keywords};
use cascadeboard_score::stats::Estimate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::scope::Coverage;

keywords! {
    pub enum Imported {
        Benchmark = "benchmark",
        Run = "run",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    pub kind: Imported,
    pub id: String,
    pub name: String,
    /// The slug of the benchmark, or of the run's benchmark.
    pub slug: String,
    pub url: String,
    pub task: Task,
    /// The benchmark's data is simulated.
    pub simulated: bool,
    /// False if the same content was there under this name, so that nothing is stored.
    pub new: bool,
    /// Nothing was stored, whatever `new` says.
    pub dry_run: bool,
    /// Samples or predictions, without those that were skipped.
    pub records: usize,
    pub changes: usize,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The first ten of the faults that were skipped.
    pub faults: Vec<String>,
    /// Of a run.
    pub coverage: Option<Coverage>,
    /// Of a run, in the default view.
    #[schema(value_type = std::collections::BTreeMap<Metric, Estimate>)]
    pub metrics: ByMetric<Estimate>,
    /// The file holds both a benchmark and a run.
    #[serde(default)]
    pub combined: bool,
    /// Of a table.
    pub columns: Option<ColumnMapping>,
    /// In a dry run: the first records, as lines of the native format.
    #[schema(value_type = Vec<Object>)]
    pub preview: Vec<Json>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ColumnMapping {
    /// As the file spells them.
    pub headers: Vec<String>,
    /// For each of our columns that was found, the file's header.
    pub mapped: BTreeMap<String, String>,
}
