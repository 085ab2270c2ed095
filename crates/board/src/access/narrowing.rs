//! The board as the holder of share links sees it. What it lacks, no page, list or error message can give away.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use cascadeboard_model::{Disclosure, Exclusion, Filter, Keyword, Page, Provenance, Query, Text, ViewQuery};
use cascadeboard_store::{self as store, Entries, Entry, LinkRow, LinkTarget, RunRow};

use crate::{Benchmark, Board, Error, Result, board::Snapshot, without_configuration};

/// What one share link gives.
#[derive(Debug, Clone)]
pub struct Grant {
    pub link: LinkRow,
    pub shows: Disclosure,
}

/// How a benchmark is shown to an outsider.
pub(crate) struct Shared {
    shows: Disclosure,
    is_superseded: bool,
    /// Those that the links name. They work whatever else is withheld, so that the figures are the ones that were shared.
    filters: Vec<(Filter, String)>,
    /// The labels among them, each with its samples.
    pub labels: Vec<(Text, BTreeSet<String>)>,
}

impl Grant {
    fn filters(&self) -> impl Iterator<Item = (Filter, String)> {
        self.link.target.params.iter().filter_map(|(key, value)| {
            let filter = Filter::parse(key, key).or_else(|_| Exclusion::parse(key, key).map(Exclusion::opposite));
            Some((filter.ok()?, value.clone()))
        })
    }
}

/// The values of other filters could spell out a sample's id or its action.
pub(super) fn is_open_to_all(filter: Filter) -> bool {
    matches!(filter, Filter::Split | Filter::Step | Filter::Size)
}

impl Benchmark {
    /// `None` for the team.
    pub fn shared_as(&self) -> Option<Disclosure> {
        self.shared.as_ref().map(|shared| shared.shows)
    }

    /// Whether it has a later version, which its reader cannot see.
    pub fn has_withheld_version(&self) -> bool {
        self.shared.as_ref().is_some_and(|shared| shared.is_superseded)
    }

    pub fn is_scores_only(&self) -> bool {
        self.shared_as() == Some(Disclosure::Scores)
    }

    /// Whether its task has the page, and its reader may see that.
    pub fn offers(&self, page: Page) -> bool {
        self.row.task.has_page(page) && self.require(page).is_ok()
    }

    /// Refuses what the reader's share link withholds.
    pub fn require(&self, page: Page) -> Result<()> {
        match self.shared_as().filter(|shows| page.needs().is_none_or(|needed| needed > *shows)) {
            Some(shows) => Err(withheld(shows)),
            None => Ok(()),
        }
    }

    pub(crate) fn offers_filter(&self, filter: Filter) -> bool {
        !self.is_scores_only() || is_open_to_all(filter)
    }

    pub(crate) fn require_filter(&self, filter: Filter, value: &str) -> Result<()> {
        let is_named = |shared: &Shared| shared.filters.iter().any(|own| own.0 == filter && own.1 == value);
        let is_allowed = self.offers_filter(filter) || self.shared.as_ref().is_some_and(is_named);
        is_allowed.then_some(()).ok_or_else(|| withheld(Disclosure::Scores))
    }

    /// `grants` are all for this benchmark, and either all or none show scores only.
    fn narrowed(&self, grants: &[&Grant], is_superseded: bool) -> Self {
        let shows = grants.iter().map(|grant| grant.shows).max().unwrap_or(Disclosure::Scores);
        let pinned_by = |least: Disclosure| -> HashSet<&str> {
            let grants = grants.iter().filter(|grant| grant.shows >= least);
            grants.flat_map(|grant| &grant.link.target.runs).map(|run| run.as_str()).collect()
        };
        let (pinned, with_notes) = (pinned_by(Disclosure::Scores), pinned_by(Disclosure::All));
        let shows_notes_on = |run: &str| shows == Disclosure::All && (run.is_empty() || with_notes.contains(run));

        let mut row = self.row.clone();
        row.about = without_configuration(row.about);
        let mut runs: Vec<RunRow> = self.runs.iter().filter(|run| pinned.contains(run.id.as_str())).cloned().collect();
        if shows == Disclosure::Scores {
            // An import's warnings and a file's unknown keys may quote samples.
            let bare = |provenance: &Provenance| Provenance {
                sources: Vec::new(),
                warnings: Vec::new(),
                ..provenance.clone()
            };
            (row.provenance, row.about.extra) = (bare(&row.provenance), Default::default());
            runs.iter_mut()
                .for_each(|run| (run.provenance, run.about.extra) = (bare(&run.provenance), Default::default()));
        }
        let notes = self.notes.iter().filter(|note| shows_notes_on(note.run.as_deref().unwrap_or_default())).cloned();
        let label = |entry: &Arc<Entry<store::LabelContent>>| {
            let mut entry = Entry::clone(entry);
            entry.content.samples.retain(|run, _| shows_notes_on(run));
            Arc::new(entry)
        };
        let labels = self.entries.labels.iter().filter(|_| shows == Disclosure::All).map(label).collect();

        let filters: Vec<_> = grants.iter().flat_map(|grant| grant.filters()).collect();
        let named = filters
            .iter()
            .filter(|(filter, _)| *filter == Filter::Label)
            .filter_map(|(_, name)| self.labels().get(name));
        let shared = Shared {
            shows,
            is_superseded,
            labels: named.map(|label| (label.name.clone(), label.samples.clone())).collect(),
            filters,
        };
        let mut narrowed = Self::new(row, runs, notes.collect(), self.cache.clone());
        (narrowed.entries, narrowed.shared) = (Entries { labels, ..Entries::default() }, Some(shared));
        // A guest must see the ranks that the team does, whichever run said it.
        narrowed.lower_is_better.clone_from(&self.lower_is_better);
        narrowed
    }
}

fn withheld(shows: Disclosure) -> Error {
    Error::forbidden(format!("this share link shows {}, and not that", shows.label()), "ask whoever sent it")
}

/// The grants that decide how `benchmark` is shown. Together, a scores-only link and another would open the first one's
/// predictions, so only one kind counts: that of the link that `address` names, or else the wider.
fn deciding<'g>(grants: &'g [Grant], benchmark: &str, address: &str) -> Vec<&'g Grant> {
    let own = grants.iter().filter(|grant| grant.link.benchmark == benchmark);
    let (scores, wider): (Vec<_>, Vec<_>) = own.partition(|grant| grant.shows == Disclosure::Scores);
    let is_named = |grants: &[&Grant]| grants.iter().any(|grant| address.contains(grant.link.id.as_str()));
    if wider.is_empty() || (is_named(&scores) && !is_named(&wider)) { scores } else { wider }
}

impl Board {
    /// Only these links, their benchmarks, the runs that they pin and the profiles that they name. `address` is the request's.
    pub fn narrowed(&self, grants: Vec<Grant>, address: &str) -> Self {
        let (whole, targets) = (self.snapshot(), || grants.iter().map(|grant| &grant.link.target));
        let is_linked = |id: &str| grants.iter().any(|grant| grant.link.benchmark == id);
        let pinned: HashSet<_> = targets().flat_map(|target| &target.runs).map(|run| run.as_str()).collect();
        let is_named = |profile: &String| {
            targets().flat_map(|target| &target.params).any(|(key, value)| key == "profile" && value == profile)
        };
        let narrow = |one: &Arc<Benchmark>| {
            let is_superseded = one.has_withheld_version() || self.later_version(one).is_some();
            Arc::new(one.narrowed(&deciding(&grants, &one.row.id, address), is_superseded))
        };
        let profiles = whole.profiles.iter().filter(|(name, _)| is_named(name));
        let deletions = whole.deletions.iter().filter(|gone| is_linked(&gone.id) || pinned.contains(gone.id.as_str()));
        let snapshot = Snapshot {
            revision: whole.revision,
            benchmarks: whole.benchmarks.iter().filter(|one| is_linked(&one.row.id)).map(narrow).collect(),
            profiles: profiles.map(|(name, profile)| (name.clone(), profile.clone())).collect(),
            deletions: deletions.cloned().collect(),
            ..Snapshot::default()
        };
        self.fixed_at(snapshot, grants)
    }

    /// The board as the holder of a share link to `view` would see it, and the view that shows the same there.
    pub fn as_shared(&self, benchmark: &Benchmark, view: &ViewQuery, shows: Disclosure) -> Result<(Self, ViewQuery)> {
        let chosen = self.chosen_runs(benchmark, view)?;
        let runs: Vec<_> = chosen.iter().map(|run| run.id.clone()).collect();
        // These show only in a view that names them.
        let must_name = chosen.iter().any(|run| run.archived || run.baseline().is_some());
        let named = runs.iter().filter(|_| must_name).map(ToString::to_string).collect();
        let view = ViewQuery { runs: named, pin: None, run_filters: Vec::new(), ..view.clone() };
        let params = view.params().iter().map(|(key, value)| (key.into(), value.into())).collect();
        let target = LinkTarget { page: String::new(), params, anchor: String::new(), runs };
        let link = LinkRow { id: crate::new_id(), benchmark: benchmark.row.id.clone(), target, created: crate::now() };
        Ok((self.narrowed(vec![Grant { link, shows }], ""), view))
    }

    pub fn is_narrowed(&self) -> bool {
        self.only_links.is_some()
    }

    /// The id of each link that the board is narrowed to, and what it shows.
    pub fn open_links(&self) -> impl Iterator<Item = (&str, Disclosure)> {
        self.only_links.iter().flatten().map(|grant| (grant.link.id.as_str(), grant.shows))
    }
}
