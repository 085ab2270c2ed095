//! Changes what is said of a benchmark or a run, or deletes it. Samples and predictions themselves never change.

use std::collections::BTreeMap;

use cascadeboard_model::{Keyword, Rollout, RunAbout, Tags};
use cascadeboard_store::RunRow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Result, board::require_imported, ids};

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

pub(crate) fn edit_tags(tags: &mut Tags, edits: BTreeMap<String, String>) {
    for (name, value) in edits {
        if value.is_empty() {
            tags.remove(name.as_str());
        } else {
            tags.insert(name.into(), value.into());
        }
    }
}

fn edit_optional(text: &mut Option<String>, edit: Option<String>) {
    *text = edit.or(text.take()).filter(|text| !text.is_empty());
}

fn edit_value<T>(value: &mut T, edit: Option<T>) {
    if let Some(edited) = edit {
        *value = edited;
    }
}

impl Board {
    pub fn edit_benchmark(&self, benchmark: &Benchmark, edit: BenchmarkEdit) -> Result<()> {
        let BenchmarkEdit { name, description, tags } = edit;
        let name = name.map(|name| name.parse()).transpose()?;
        self.change(self.store().edit_benchmark(&benchmark.row.id, |row| {
            edit_value(&mut row.name, name);
            edit_value(&mut row.about.description, description);
            edit_tags(&mut row.about.tags, tags);
        }))
    }

    pub fn edit_run(&self, run: &RunRow, edit: RunEdit) -> Result<()> {
        require_imported(run)?;
        let name = edit.name.map(|name| name.parse()).transpose()?;
        let parse = |key: String| (!key.is_empty()).then(|| Rollout::parse("rollout", &key)).transpose();
        let new_rollout = edit.rollout.map(parse).transpose()?;
        self.change(self.store().edit_run(&run.id, |row| {
            // Every field is named, so that a new attribute does not compile until it is handled here.
            let RunAbout { model, method, rollout, description, tags, extra: _ } = &mut row.about;
            edit_value(&mut row.name, name);
            edit_value(&mut row.archived, edit.archived);
            edit_optional(model, edit.model);
            edit_optional(method, edit.method);
            edit_value(rollout, new_rollout);
            edit_value(description, edit.description);
            edit_tags(tags, edit.tags);
        }))
    }

    pub fn delete_benchmark(&self, benchmark: &Benchmark) -> Result<()> {
        self.change(self.store().delete_benchmark(&benchmark.row.id, &ids::now()))
    }

    pub fn delete_run(&self, run: &RunRow) -> Result<()> {
        require_imported(run)?;
        self.change(self.store().delete_runs(std::slice::from_ref(&run.id), &ids::now()))
    }

    /// Writes, and catches up at once, so that the writer's next request sees it.
    pub(crate) fn change<T>(&self, write: impl Future<Output = Result<T, cascadeboard_store::Error>>) -> Result<T> {
        let outcome = self.database.wait(write)?;
        self.refresh()?;
        Ok(outcome)
    }
}
