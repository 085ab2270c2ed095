//! What is here?

use std::collections::BTreeMap;

use cascadeboard_model::{BenchmarkAbout, BenchmarkId, Filter, Keyword, Params, Provenance, RunAbout, RunId, Task};
use cascadeboard_store::RunRow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Page, Result, Urls, data::Dimension, without_configuration};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct BenchmarkFacts {
    #[schema(value_type = String)]
    pub id: BenchmarkId,
    pub name: String,
    pub slug: String,
    pub url: String,
    pub task: Task,
    pub samples: usize,
    /// How many, with those that are archived.
    pub runs: usize,
    pub notes: usize,
    pub about: BenchmarkAbout,
    pub provenance: Provenance,
    pub created: String,
    /// The id of the version before.
    #[schema(value_type = Option<String>)]
    pub revises: Option<BenchmarkId>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RunFacts {
    #[schema(value_type = String)]
    pub id: RunId,
    pub name: String,
    pub url: String,
    pub archived: bool,
    pub notes: usize,
    pub about: RunAbout,
    pub provenance: Provenance,
    pub created: String,
}

pub type Choices = BTreeMap<Filter, FilterValues>;

/// The values that a filter on samples can take. A tag's are `name:value`.
#[derive(Debug, Default)]
pub struct FilterValues {
    pub listed: Vec<String>,
    pub total: usize,
}

impl Benchmark {
    pub fn facts(&self, urls: &Urls) -> BenchmarkFacts {
        let row = self.row.clone();
        BenchmarkFacts {
            url: urls.public(&urls.page(&row.slug, Page::Leaderboard, &Params::default())),
            id: row.id,
            name: (*row.name).into(),
            slug: row.slug,
            task: row.task,
            samples: row.samples,
            runs: self.runs.len(),
            notes: self.notes.len(),
            about: without_configuration(row.about),
            provenance: row.provenance,
            created: row.created,
            revises: row.revises,
        }
    }

    pub fn run_facts(&self, run: &RunRow, urls: &Urls) -> RunFacts {
        RunFacts {
            id: run.id.clone(),
            name: (*run.name).into(),
            url: urls.public(&urls.run(&self.row.slug, &run.id, &Params::default())),
            archived: run.archived,
            notes: self.notes.iter().filter(|note| note.run.as_ref() == Some(&run.id)).count(),
            about: run.about.clone(),
            provenance: run.provenance.clone(),
            created: run.created.clone(),
        }
    }

    /// `most` says how many values to list for a filter, or for each tag. Of all tags together it lists four times that.
    pub fn choices(&self, most: impl Fn(Filter) -> usize) -> Result<Choices> {
        let index = self.cache.samples.index()?;
        let values = |filter: Filter, most: usize| match index.dimension(filter) {
            _ if !self.offers_filter(filter) => FilterValues::default(),
            Some(Dimension { keys, .. }) => {
                FilterValues { listed: keys.iter().take(most).map(ToString::to_string).collect(), total: keys.len() }
            }
            None if filter == Filter::Tag => {
                let tags = index.tags.iter().take(most);
                let listed =
                    tags.flat_map(|(name, tag)| tag.values().take(most).map(move |value| format!("{name}:{value}")));
                FilterValues {
                    listed: listed.take(most.saturating_mul(4)).collect(),
                    total: index.tags.values().map(|tag| tag.values().len()).sum(),
                }
            }
            None => {
                let labels: Vec<_> = self.labels().of_samples().map(|label| label.name.to_string()).collect();
                FilterValues { total: labels.len(), listed: labels.into_iter().take(most).collect() }
            }
        };
        Ok(Filter::ALL.iter().map(|&filter| (filter, values(filter, most(filter)))).collect())
    }
}
