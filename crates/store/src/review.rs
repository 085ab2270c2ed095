//! What reviewers add: saved profiles, short links, saved views and reviews.

use std::collections::BTreeMap;

use cascadeboard_model::{BenchmarkId, Decision, LinkId, RunId};
use serde::{Deserialize, Serialize};
use sqlx::FromRow;

use crate::{
    Error, SigningToken, Store,
    columns::{Stored, from_json, stored, to_json},
    connection::SqlValue::Text,
    entries::Content,
};

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct ProfileRow {
    pub name: String,
    /// JSON.
    pub definition: String,
    pub created: String,
}

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct LinkRow {
    #[sqlx(try_from = "String")]
    pub id: LinkId,
    #[sqlx(try_from = "String")]
    pub benchmark: BenchmarkId,
    #[sqlx(try_from = "Stored<LinkTarget>")]
    pub target: LinkTarget,
    pub created: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinkTarget {
    /// The path below the benchmark's, such as `tiers`, or empty for the leaderboard.
    pub page: String,
    pub params: Vec<(String, String)>,
    /// The part of the page to scroll to.
    pub anchor: String,
    /// The ids of the pinned runs.
    pub runs: Vec<RunId>,
}

/// A short link with a name: a saved view, or one that a review pins.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PinnedView {
    pub name: String,
    pub link: LinkId,
}

impl Content for PinnedView {
    const TABLE: &str = "saved_views";
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReviewContent {
    pub title: String,
    pub summary: String,
    pub verdict: Decision,
    pub author: String,
    pub token: Option<SigningToken>,
    pub base: RunId,
    pub candidate: RunId,
    /// The view that the criteria are checked in.
    pub params: Vec<(String, String)>,
    pub criteria: Vec<String>,
    /// The run that each name in the criteria stood for, since names can be edited.
    pub named_runs: BTreeMap<String, RunId>,
    pub views: Vec<PinnedView>,
    pub edited: Option<String>,
}

impl Content for ReviewContent {
    const TABLE: &str = "reviews";
}

stored! {
    LinkTarget = |json: String| from_json(&json);
}

impl Store {
    pub(crate) async fn profiles(&self) -> Result<Vec<ProfileRow>, Error> {
        self.fetch("SELECT name, definition, created FROM profiles ORDER BY name", &[]).await
    }

    /// Returns false if the same profile was there already.
    pub async fn add_profile(&self, row: &ProfileRow) -> Result<bool, Error> {
        let mut write = self.write().await?;
        let existing: Option<(String,)> =
            write.fetch("SELECT definition FROM profiles WHERE name = $1", &[Text(&row.name)]).await?.pop();
        match existing {
            Some((definition,)) if definition == row.definition => Ok(false),
            Some(_) => Err(Error::NameTaken { kind: "profile", name: row.name.clone() }),
            None => {
                let sql = "INSERT INTO profiles (name, definition, created) VALUES ($1, $2, $3)";
                write.execute(sql, &[Text(&row.name), Text(&row.definition), Text(&row.created)]).await?;
                write.commit().await.map(|()| true)
            }
        }
    }

    pub async fn link(&self, id: &str) -> Result<Option<LinkRow>, Error> {
        if id.contains('\0') {
            return Ok(None);
        }
        Ok(self.fetch("SELECT id, benchmark, target, created FROM links WHERE id = $1", &[Text(id)]).await?.pop())
    }

    /// A link's id derives from its target, so one that is there already is the same link.
    pub async fn add_link(&self, row: &LinkRow) -> Result<(), Error> {
        let mut write = self.write_quietly().await?;
        let sql =
            "INSERT INTO links (id, benchmark, target, created) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING";
        write
            .execute(sql, &[Text(&row.id), Text(&row.benchmark), Text(&to_json(&row.target)?), Text(&row.created)])
            .await?;
        write.commit().await
    }
}
