//! Share links, which let someone with no token read the runs that one short link pins.

use cascadeboard_model::{LinkId, RunId, ShareId, keywords, quoted};
use cascadeboard_store::access::ShareRow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::secret;
use crate::{Benchmark, Board, Error, NewLink, Result, ids};

pub const DEFAULT_SHARE_DAYS: u32 = 14;
const MOST_SECONDS: u32 = 365 * 24 * 3600;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewShare {
    /// The page that it opens, such as `tiers` or `runs/ID`. Empty for the leaderboard.
    pub page: String,
    /// The page's query, without the `?`. The runs that it chooses are the ones that are shared.
    pub query: String,
    /// How long it works.
    #[schema(minimum = 1, maximum = 31_536_000)]
    pub seconds: u32,
}

impl Default for NewShare {
    fn default() -> Self {
        Self { page: String::new(), query: String::new(), seconds: DEFAULT_SHARE_DAYS * 24 * 3600 }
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
    pub(super) fn of(row: &ShareRow) -> Self {
        match row.revoked {
            Some(_) => Self::Revoked,
            None if row.expires <= ids::now() => Self::Expired,
            None => Self::Active,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = ShareLink)]
pub struct Share {
    #[schema(value_type = String)]
    pub id: ShareId,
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

    pub fn create_share(&self, benchmark: &Benchmark, share: NewShare) -> Result<MadeShare> {
        let NewShare { page, query, seconds } = share;
        if !(1..=MOST_SECONDS).contains(&seconds) {
            return Err(Error::invalid("a share link cannot last that long", "choose from a second to 365 days"));
        }
        let (link, _) = self.link(&self.create_link(benchmark, &NewLink { page, query, anchor: String::new() })?.id)?;
        let secret = secret::generate(secret::SHARE)?;
        let row = ShareRow {
            id: ids::new_id(),
            link,
            secret_hash: secret::hash(&secret),
            created: ids::now(),
            expires: ids::in_seconds(seconds),
            revoked: None,
        };
        self.change(self.store().add_share(&row))?;
        let url = self.urls.public(&self.urls.path(&format!("/share/{secret}")));
        Ok(MadeShare { share: self.describe_share(&row), url })
    }

    pub fn revoke_share(&self, id: &str) -> Result<()> {
        if !self.shares()?.iter().any(|share| share.id == id) {
            let message = format!("there is no share link {}", quoted(id));
            return Err(Error::not_found(message, "`cascadeboard share list` shows their ids"));
        }
        self.change(self.store().revoke_share(id, &ids::now()))
    }

    fn describe_share(&self, row: &ShareRow) -> Share {
        let benchmark = self.benchmarks().into_iter().find(|benchmark| benchmark.row.id == row.link.benchmark);
        let name_of = |run: &RunId| Some((*benchmark.as_ref()?.find_run(run)?.name).into());
        let runs: Vec<String> = row.link.target.runs.iter().filter_map(name_of).collect();
        let state = match ShareState::of(row) {
            ShareState::Active if benchmark.is_none() || runs.len() < row.link.target.runs.len() => ShareState::Deleted,
            state => state,
        };
        Share {
            id: row.id.clone(),
            link: row.link.id.clone(),
            runs,
            benchmark: benchmark.map(|benchmark| (*benchmark.row.name).into()),
            created: row.created.clone(),
            expires: row.expires.clone(),
            state,
        }
    }
}
