//! Saved views: short links with names.

use cascadeboard_model::{LinkId, quoted};
use cascadeboard_store::{Entry, PinnedView};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Error, NewLink, Result, ids};

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewSavedView {
    pub name: String,
    /// The path below the benchmark's, such as `tiers` or `runs/ID`. Empty for the leaderboard.
    pub page: String,
    /// The page's query, without the `?`.
    pub query: String,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SavedView {
    pub id: String,
    pub name: String,
    /// The id of its short link.
    #[schema(value_type = String)]
    pub link: LinkId,
    pub url: String,
    pub created: String,
}

impl Board {
    /// The newest first.
    pub fn saved_views(&self, benchmark: &Benchmark) -> Vec<SavedView> {
        benchmark.entries.saved_views.iter().rev().map(|entry| self.describe_view(entry)).collect()
    }

    fn describe_view(&self, entry: &Entry<PinnedView>) -> SavedView {
        let PinnedView { name, link } = entry.content.clone();
        let url = self.urls.public(&self.urls.short_link(&link));
        SavedView { id: entry.id.clone(), name, link, url, created: entry.created.clone() }
    }

    /// The same view under the same name is saved once.
    pub fn save_view(
        &self,
        benchmark: &Benchmark,
        NewSavedView { name, page, query }: NewSavedView,
    ) -> Result<SavedView> {
        let name = ids::checked_name("view", &name)?;
        let link = self.create_link(benchmark, &NewLink { page, query, anchor: String::new() })?.id;
        let (id, view) = (ids::id_of(&format!("{link} {name}")), PinnedView { name: name.into(), link });
        let entry = Entry::new(id, benchmark.row.id.clone(), view, ids::now());
        self.change(
            self.store().edit_entry(&entry.benchmark, &entry.id, &entry.created, |_| Some(entry.content.clone())),
        )?;
        Ok(self.describe_view(&entry))
    }

    /// Its link keeps working, and so do the reviews that pin it.
    pub fn delete_view(&self, benchmark: &Benchmark, id: &str) -> Result<()> {
        if benchmark.entries.saved_views.iter().all(|entry| entry.id != id) {
            return Err(Error::not_found(format!("there is no saved view {}", quoted(id)), "it may have been deleted"));
        }
        self.change(self.store().edit_entry::<PinnedView>(&benchmark.row.id, id, "", |_| None))
    }
}
