//! The board as the holder of share links sees it. What it lacks, no page, list or error message can give away.

use std::{collections::HashSet, sync::Arc};

use cascadeboard_store::LinkRow;

use crate::{Benchmark, Board, board::Snapshot};

impl Board {
    /// Only these links, their benchmarks, the runs that they pin and the profiles that they name.
    pub fn narrowed(&self, links: Vec<LinkRow>) -> Self {
        let whole = self.snapshot();
        let is_linked = |id: &str| links.iter().any(|link| link.benchmark == id);
        let pinned: HashSet<_> = links.iter().flat_map(|link| &link.target.runs).map(|run| run.as_str()).collect();
        let is_pinned = |id: &str| pinned.contains(id);
        let is_named = |profile: &String| {
            links.iter().flat_map(|link| &link.target.params).any(|(key, value)| key == "profile" && value == profile)
        };
        let narrow = |benchmark: &Arc<Benchmark>| {
            let runs = benchmark.runs.iter().filter(|run| is_pinned(&run.id)).cloned().collect();
            let notes = benchmark.notes.iter().filter(|note| note.run.as_deref().is_none_or(is_pinned)).cloned();
            let mut narrowed = Benchmark::new(benchmark.row.clone(), runs, notes.collect(), benchmark.cache.clone());
            // A guest must see the ranks that the team does, whichever run said it.
            narrowed.lower_is_better.clone_from(&benchmark.lower_is_better);
            Arc::new(narrowed)
        };
        let profiles = whole.profiles.iter().filter(|(name, _)| is_named(name));
        let deletions = whole.deletions.iter().filter(|gone| is_linked(&gone.id) || is_pinned(&gone.id));
        let snapshot = Snapshot {
            revision: whole.revision,
            benchmarks: whole.benchmarks.iter().filter(|one| is_linked(&one.row.id)).map(narrow).collect(),
            profiles: profiles.map(|(name, profile)| (name.clone(), profile.clone())).collect(),
            deletions: deletions.cloned().collect(),
            notes: Default::default(),
        };
        self.fixed_at(snapshot, links)
    }

    pub fn is_narrowed(&self) -> bool {
        self.only_links.is_some()
    }

    /// The ids of the links that the board is narrowed to.
    pub fn open_links(&self) -> impl Iterator<Item = &str> {
        self.only_links.iter().flatten().map(|link| link.id.as_str())
    }
}
