//! Changes what is said of a benchmark or a run, or deletes it. Samples and predictions themselves never change.

use std::collections::BTreeMap;

use cascadeboard_model::{Keyword, Rollout, RunAbout, Tags};
use cascadeboard_store::RunRow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Result, ids};

/// A key that is left out stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BenchmarkEdit {
    pub name: Option<String>,
    pub description: Option<String>,
    /// An empty value removes its tag.
    pub tags: BTreeMap<String, String>,
}

/// A key that is left out stays as it is. An empty model, method or rollout becomes unknown.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunEdit {
    pub name: Option<String>,
    pub description: Option<String>,
    pub model: Option<String>,
    pub method: Option<String>,
    pub rollout: Option<String>,
    pub archived: Option<bool>,
    /// An empty value removes its tag.
    pub tags: BTreeMap<String, String>,
}

fn edit_tags(tags: &mut Tags, edits: BTreeMap<String, String>) {
    for (name, value) in edits {
        if value.is_empty() {
            tags.remove(name.as_str());
        } else {
            tags.insert(name.into(), value.into());
        }
    }
}

fn edit_optional(old: Option<String>, new: Option<String>) -> Option<String> {
    new.or(old).filter(|text| !text.is_empty())
}

impl Board {
    pub fn edit_benchmark(&self, benchmark: &Benchmark, edit: BenchmarkEdit) -> Result<()> {
        let mut row = benchmark.row.clone();
        row.name = edit.name.map(|name| name.parse()).transpose()?.unwrap_or(row.name);
        row.about.description = edit.description.unwrap_or(row.about.description);
        edit_tags(&mut row.about.tags, edit.tags);
        self.change(self.store().edit_benchmark(&row))
    }

    pub fn edit_run(&self, mut row: RunRow, edit: RunEdit) -> Result<()> {
        // Every field is named, so that a new attribute does not compile until it is handled here.
        let RunEdit { name, description, model, method, rollout, archived, tags: tag_edits } = edit;
        let old = row.about;
        row.name = name.map(|name| name.parse()).transpose()?.unwrap_or(row.name);
        row.archived = archived.unwrap_or(row.archived);
        let rollout = edit_optional(old.rollout.map(|rollout| rollout.key().into()), rollout);
        row.about = RunAbout {
            model: edit_optional(old.model, model),
            method: edit_optional(old.method, method),
            rollout: rollout.map(|rollout| Rollout::parse("rollout", &rollout)).transpose()?,
            description: description.unwrap_or(old.description),
            tags: old.tags,
            extra: old.extra,
        };
        edit_tags(&mut row.about.tags, tag_edits);
        self.change(self.store().edit_run(&row))
    }

    pub fn delete_benchmark(&self, benchmark: &Benchmark) -> Result<()> {
        self.change(self.store().delete_benchmark(&benchmark.row.id, &ids::now()))
    }

    pub fn delete_run(&self, run: &RunRow) -> Result<()> {
        self.change(self.store().delete_run(&run.id, &ids::now()))
    }

    /// Writes, and catches up at once, so that the writer's next request sees it.
    pub(crate) fn change<T>(&self, write: impl Future<Output = Result<T, cascadeboard_store::Error>>) -> Result<T> {
        let outcome = self.database.wait(write)?;
        self.refresh()?;
        Ok(outcome)
    }
}
