//! Archives, tags or deletes the runs that a filter picks, all or none of them.

use std::collections::{BTreeMap, HashSet};

use cascadeboard_model::{Keyword, RunFilter, RunId, keywords, query};
use cascadeboard_store::RunRow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Error, Result, edit::edit_tags, ids, questions::RunFacts};

keywords! {
    pub enum RunState {
        Shown = "shown",
        Archived = "archived",
    }
}

query! {
    /// Repeats of one filter are "or", and different filters "and". Archived runs are picked too.
    pub struct RunSelection {
        /// A run's id or name.
        "run" => runs: Vec<String>,
        filters: Vec<(RunFilter, String)>,
        /// Spare the runs with this tag, as `name:value`.
        #[flag(help = "Spare the runs with this tag", value_name = "NAME:VALUE")]
        except_tag: Vec<String>,
        /// Keep the runs that have each of these words in their name, model, method, tags or labels.
        #[flag(value_name = "WORDS")]
        "q" => search: Option<String>,
        /// Keep the runs in this state.
        state: Option<RunState>,
        /// Pick every run. Without it a filter is needed.
        all: bool,
    }
}

/// A key that is left out stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BulkEdit {
    pub archived: Option<bool>,
    /// An empty value removes its tag.
    pub tags: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct BulkOutcome {
    /// The runs that were picked, as they were before.
    pub runs: Vec<RunFacts>,
    /// How many notes are on them.
    pub notes: usize,
    /// Stands for just these runs. Give it as `if_match`, so that no run that has arrived since is touched.
    pub fingerprint: String,
    /// Nothing was changed.
    pub dry_run: bool,
}

impl Benchmark {
    /// In the order of import. With no filter it is every run.
    pub fn select_runs(&self, selection: &RunSelection) -> Result<Vec<&RunRow>> {
        let named = selection
            .runs
            .iter()
            .map(|key| self.imported_run(key).map(|run| &run.id).ok_or_else(|| self.unknown_run(key)));
        let named = named.collect::<Result<HashSet<_>, _>>()?;
        let mut spared = HashSet::new();
        for tag in &selection.except_tag {
            spared.extend(
                self.filtered(self.runs.iter().collect(), &[(RunFilter::Tag, tag.clone())])?
                    .into_iter()
                    .map(|run| &run.id),
            );
        }
        let search = selection.search.as_deref().unwrap_or_default().to_lowercase();
        let is_picked = |run: &&RunRow| {
            (named.is_empty() || named.contains(&run.id))
                && !spared.contains(&run.id)
                && selection.state.is_none_or(|state| run.archived == (state == RunState::Archived))
                && search.split_whitespace().all(|word| self.has_word(run, word))
        };
        self.filtered(self.runs.iter().filter(is_picked).collect(), &selection.filters)
    }

    fn has_word(&self, run: &RunRow, word: &str) -> bool {
        let mut values = RunFilter::ALL.iter().flat_map(|&filter| self.run_values(run, filter));
        run.name.to_lowercase().contains(word) || values.any(|value| value.to_lowercase().contains(word))
    }
}

impl Board {
    /// What an edit or a deletion would touch. `if_match` is the fingerprint that it must have.
    pub fn preview_bulk(
        &self,
        benchmark: &Benchmark,
        selection: &RunSelection,
        if_match: Option<&str>,
    ) -> Result<BulkOutcome> {
        let search = selection.search.clone().filter(|search| !search.trim().is_empty());
        if (RunSelection { search, ..selection.clone() }) == RunSelection::default() {
            return Err(Error::invalid("no filter says which runs are meant", "give one, or ask for all"));
        }
        let runs: Vec<_> =
            benchmark.select_runs(selection)?.into_iter().map(|run| benchmark.run_facts(run, &self.urls)).collect();
        let fingerprint: String = ids::id_of(&runs.iter().map(|run| run.id.as_str()).collect::<String>());
        if if_match.is_some_and(|expected| expected != fingerprint) {
            let message = "the filter picks other runs than it did when they were listed, so nothing was changed";
            return Err(Error::conflict(message, "list them again"));
        }
        Ok(BulkOutcome { notes: runs.iter().map(|run| run.notes).sum(), runs, fingerprint, dry_run: true })
    }

    pub fn edit_runs(&self, picked: BulkOutcome, edit: &BulkEdit) -> Result<BulkOutcome> {
        if edit.tags.contains_key("") {
            return Err(Error::invalid("a tag has no name", "write it like recipe=A"));
        }
        self.change(self.store().edit_runs(&picked.ids(), |row| {
            row.archived = edit.archived.unwrap_or(row.archived);
            edit_tags(&mut row.about.tags, edit.tags.clone());
        }))?;
        Ok(BulkOutcome { dry_run: false, ..picked })
    }

    pub fn delete_runs(&self, picked: BulkOutcome) -> Result<BulkOutcome> {
        self.change(self.store().delete_runs(&picked.ids(), &ids::now()))?;
        Ok(BulkOutcome { dry_run: false, ..picked })
    }
}

impl BulkOutcome {
    fn ids(&self) -> Vec<RunId> {
        self.runs.iter().map(|run| run.id.clone()).collect()
    }
}
