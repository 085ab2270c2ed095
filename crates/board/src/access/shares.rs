//! Share links, which let someone with no token read the runs that one short link pins.

use std::sync::Arc;

use cascadeboard_model::{Disclosure, Filter, Keyword, LinkId, Page, RunId, ShareId, keywords, quoted};
use cascadeboard_store::{LinkRow, LinkTarget, access::ShareRow};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{narrowing::is_open_to_all, secret};
use crate::{Benchmark, Board, Error, NewLink, REVIEW_PREFIX, Result, ids, links::Pinning};

pub const DEFAULT_SHARE_DAYS: u32 = 14;
pub const LONGEST_SHARE_NAME: usize = 100;
const MOST_SECONDS: u32 = 365 * 24 * 3600;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewShare {
    /// The page that it opens, such as `tiers` or `runs/ID`. Empty for the leaderboard.
    pub page: String,
    /// The page's query, without the `?`. The runs that the page is then about are the ones that are shared.
    pub query: String,
    /// What the list of share links calls it. Its holder does not see this.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// How long it works.
    #[schema(minimum = 1, maximum = 31_536_000)]
    pub seconds: u32,
    /// The default is `all`.
    #[serde(skip_serializing_if = "is_all")]
    pub shows: Disclosure,
}

/// Left out, so that an earlier server takes the request.
fn is_all(shows: &Disclosure) -> bool {
    *shows == Disclosure::All
}

impl Default for NewShare {
    fn default() -> Self {
        Self {
            page: String::new(),
            query: String::new(),
            name: String::new(),
            seconds: DEFAULT_SHARE_DAYS * 24 * 3600,
            shows: Disclosure::All,
        }
    }
}

keywords! {
    pub enum ShareState {
        Active = "active",
        Expired = "expired",
        Revoked = "revoked",
        /// Its benchmark, or one of its runs, was deleted.
        Deleted = "deleted",
    }
}

impl ShareState {
    /// The one rule for what the list says and for who is let in.
    pub(super) fn of(row: &ShareRow, benchmarks: &[Arc<Benchmark>]) -> Self {
        let has_all = |benchmark: &Arc<Benchmark>| {
            benchmark.row.id == row.link.benchmark
                && row.link.target.runs.iter().all(|run| benchmark.find_run(run).is_some())
        };
        match row.revoked {
            Some(_) => Self::Revoked,
            None if row.expires <= ids::now() => Self::Expired,
            None if benchmarks.iter().any(has_all) => Self::Active,
            None => Self::Deleted,
        }
    }

    /// What to tell the link's holder. `None` while it works.
    pub fn ending(self) -> Option<&'static str> {
        match self {
            Self::Active => None,
            Self::Expired => Some("this share link has expired"),
            Self::Revoked => Some("this share link was revoked"),
            Self::Deleted => Some("this share link has ended, since something that it showed was deleted"),
        }
    }
}

/// What a share link would show, before it is made.
pub struct SharePreview {
    /// The id of the short link, which is another once the page is about other runs.
    pub link: LinkId,
    /// Their names.
    pub runs: Vec<String>,
    /// The least that it can show.
    pub least: Disclosure,
    /// One of the runs was shown an instance's rules.
    pub may_quote_rules: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = ShareLink)]
pub struct Share {
    #[schema(value_type = String)]
    pub id: ShareId,
    /// Empty if it was given none.
    #[serde(default)]
    pub name: String,
    /// The id of the short link that it opens.
    #[schema(value_type = String)]
    pub link: LinkId,
    /// The benchmark's name, unless it has been deleted.
    pub benchmark: Option<String>,
    /// The names of the runs that it shows.
    pub runs: Vec<String>,
    pub created: String,
    pub expires: String,
    pub state: ShareState,
    #[serde(default)]
    pub shows: Disclosure,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct MadeShare {
    #[serde(flatten)]
    pub share: Share,
    /// It holds the secret, and cannot be shown again.
    pub url: String,
}

impl Board {
    /// The oldest first, with those that no longer work.
    pub fn shares(&self) -> Result<Vec<Share>> {
        Ok(self.database.wait(self.store().shares())?.iter().map(|row| self.describe_share(row)).collect())
    }

    pub fn preview_share(&self, benchmark: &Benchmark, share: &NewShare) -> Result<SharePreview> {
        let link = self.link_to_share(benchmark, share)?;
        let mut runs = link.target.runs.iter().filter_map(|id| benchmark.find_run(id));
        Ok(SharePreview {
            may_quote_rules: runs.any(|run| run.about.may_quote_rules()),
            runs: run_names(benchmark, &link.target.runs),
            least: least_for(&link.target)?,
            link: link.id,
        })
    }

    fn link_to_share(&self, benchmark: &Benchmark, share: &NewShare) -> Result<LinkRow> {
        let link = NewLink { page: share.page.clone(), query: share.query.clone(), anchor: String::new() };
        self.draft_link(benchmark, &link, Pinning::Page)
    }

    /// With a `seed`, which must be as hard to guess as a secret, repeating the call gives the same link and no second one.
    pub fn create_share(&self, benchmark: &Benchmark, share: &NewShare, seed: Option<&[u8]>) -> Result<MadeShare> {
        if !(1..=MOST_SECONDS).contains(&share.seconds) {
            return Err(Error::invalid("a share link cannot last that long", "choose from a second to 365 days"));
        }
        let name = share.name.trim();
        if name.chars().count() > LONGEST_SHARE_NAME || name.chars().any(char::is_control) {
            let help = format!("use up to {LONGEST_SHARE_NAME} characters that can be printed");
            return Err(Error::invalid(format!("a share link cannot be named {}", quoted(name)), help));
        }
        let link = self.link_to_share(benchmark, share)?;
        let least = least_for(&link.target)?;
        if share.shows < least {
            let message = format!("a link that shows {} cannot open that page", share.shows.label());
            return Err(Error::invalid(
                message,
                format!("share the leaderboard, or let the link show {}", least.label()),
            ));
        }
        self.database.wait(self.store().add_link(&link))?;
        let secret =
            seed.map_or_else(|| secret::generate(secret::SHARE), |seed| Ok(secret::derive(secret::SHARE, seed)))?;
        let row = ShareRow {
            id: ids::new_id(),
            link,
            name: name.into(),
            shows: share.shows,
            secret_hash: secret::hash(&secret),
            created: ids::now(),
            expires: ids::in_seconds(share.seconds),
            revoked: None,
        };
        self.change(self.store().add_share(&row))?;
        let stored =
            self.database.wait(self.store().shares())?.into_iter().find(|one| one.secret_hash == row.secret_hash);
        let url = self.urls.public(&self.urls.path(&format!("/share/{secret}")));
        Ok(MadeShare { share: self.describe_share(&stored.unwrap_or(row)), url })
    }

    pub fn revoke_share(&self, id: &str) -> Result<()> {
        if !self.shares()?.iter().any(|share| share.id == id) {
            let message = format!("there is no share link {}", quoted(id));
            return Err(Error::not_found(message, "`cascadeboard share list` shows their ids"));
        }
        self.change(self.store().revoke_share(id, &ids::now()))
    }

    fn describe_share(&self, row: &ShareRow) -> Share {
        let benchmarks = self.benchmarks();
        let benchmark = benchmarks.iter().find(|benchmark| benchmark.row.id == row.link.benchmark);
        Share {
            id: row.id.clone(),
            name: row.name.clone(),
            link: row.link.id.clone(),
            runs: benchmark.map(|benchmark| run_names(benchmark, &row.link.target.runs)).unwrap_or_default(),
            benchmark: benchmark.map(|benchmark| (*benchmark.row.name).into()),
            created: row.created.clone(),
            expires: row.expires.clone(),
            state: ShareState::of(row, &benchmarks),
            shows: row.shows,
        }
    }
}

/// What a link must show for its holder to open its page.
fn least_for(target: &LinkTarget) -> Result<Disclosure> {
    let names_samples =
        |(key, by): &(String, String)| key == "by" && by != "tier" && !Filter::parse(key, by).is_ok_and(is_open_to_all);
    let page =
        if target.page.starts_with(REVIEW_PREFIX) { Ok(Page::Reviews) } else { Page::parse("page", &target.page) };
    match page {
        Ok(Page::Slices) if target.params.contains(&("by".into(), Filter::Label.key().into())) => Ok(Disclosure::All),
        Ok(Page::Slices) if target.params.iter().any(names_samples) => Ok(Disclosure::NoNotes),
        Ok(page) => {
            page.needs().ok_or_else(|| Error::invalid("that page is for the team alone", "export a report instead"))
        }
        // A run's page.
        Err(_) => Ok(Disclosure::Scores),
    }
}

fn run_names(benchmark: &Benchmark, ids: &[RunId]) -> Vec<String> {
    ids.iter().filter_map(|id| Some((*benchmark.find_run(id)?.name).into())).collect()
}
