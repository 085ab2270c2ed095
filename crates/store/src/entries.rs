//! Labels, saved views and reviews. Each is a row of JSON that belongs to a benchmark, and is read again only once it changes.

use std::{collections::HashMap, sync::Arc};

use cascadeboard_model::BenchmarkId;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AssertSqlSafe;

use crate::{
    Error, LabelContent, PinnedView, ReviewContent, Store,
    columns::{from_json, to_json},
    connection::{
        SqlValue::{Number, Text},
        WriteTransaction,
    },
};

pub trait Content: Serialize + DeserializeOwned + Send + Sync {
    const TABLE: &str;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry<C> {
    pub id: String,
    pub benchmark: BenchmarkId,
    pub content: C,
    pub created: String,
    revision: i64,
}

impl<C> Entry<C> {
    pub fn new(id: String, benchmark: BenchmarkId, content: C, created: String) -> Self {
        Self { id, benchmark, content, created, revision: 0 }
    }
}

/// Each list has the oldest first.
#[derive(Debug, Clone, Default)]
pub struct Entries {
    pub labels: Vec<Arc<Entry<LabelContent>>>,
    pub saved_views: Vec<Arc<Entry<PinnedView>>>,
    pub reviews: Vec<Arc<Entry<ReviewContent>>>,
}

impl Entries {
    pub fn of_benchmark(&self, id: &BenchmarkId) -> Self {
        fn own<C>(all: &[Arc<Entry<C>>], id: &BenchmarkId) -> Vec<Arc<Entry<C>>> {
            all.iter().filter(|entry| entry.benchmark == *id).cloned().collect()
        }
        Self { labels: own(&self.labels, id), saved_views: own(&self.saved_views, id), reviews: own(&self.reviews, id) }
    }
}

impl Store {
    /// Brings `known` up to date.
    pub async fn entries(&self, known: &Entries) -> Result<Entries, Error> {
        Ok(Entries {
            labels: self.current(&known.labels).await?,
            saved_views: self.current(&known.saved_views).await?,
            reviews: self.current(&known.reviews).await?,
        })
    }

    async fn current<C: Content>(&self, known: &[Arc<Entry<C>>]) -> Result<Vec<Arc<Entry<C>>>, Error> {
        let sql = format!("SELECT id, revision FROM {} ORDER BY created, id", C::TABLE);
        let listed: Vec<(String, i64)> = self.fetch(AssertSqlSafe(sql), &[]).await?;
        let mut by_id: HashMap<_, _> = known.iter().map(|entry| (entry.id.clone(), entry.clone())).collect();
        let stale = listed.iter().filter(|(id, revision)| by_id.get(id).is_none_or(|own| own.revision != *revision));
        if let Some(since) = stale.map(|(_, revision)| *revision).min() {
            let sql =
                format!("SELECT id, benchmark, content, created, revision FROM {} WHERE revision >= $1", C::TABLE);
            let rows: Vec<(String, String, String, String, i64)> =
                self.fetch(AssertSqlSafe(sql), &[Number(since)]).await?;
            for (id, benchmark, content, created, revision) in rows {
                let entry = Entry { id, benchmark: benchmark.into(), content: from_json(&content)?, created, revision };
                by_id.insert(entry.id.clone(), Arc::new(entry));
            }
        }
        Ok(listed.iter().filter_map(|(id, _)| by_id.remove(id)).collect())
    }

    /// Stores what `edit` makes of the entry, which it is given under the write lock. `None` stands for no entry.
    pub async fn edit_entry<C: Content>(
        &self,
        benchmark: &BenchmarkId,
        id: &str,
        now: &str,
        edit: impl FnOnce(Option<C>) -> Option<C>,
    ) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.require_benchmark(benchmark).await?;
        let content = edit(write.entry(id).await?);
        write.put_entry(benchmark, id, now, content.as_ref()).await?;
        write.commit().await
    }
}

impl WriteTransaction {
    pub(crate) async fn entry<C: Content>(&mut self, id: &str) -> Result<Option<C>, Error> {
        let sql = format!("SELECT content FROM {} WHERE id = $1", C::TABLE);
        let row: Option<(String,)> = self.fetch(AssertSqlSafe(sql), &[Text(id)]).await?.pop();
        row.map(|(content,)| from_json(&content)).transpose()
    }

    /// An entry that is there keeps its time of creation. With no `content` it is deleted.
    pub(crate) async fn put_entry<C: Content>(
        &mut self,
        benchmark: &str,
        id: &str,
        created: &str,
        content: Option<&C>,
    ) -> Result<(), Error> {
        let Some(content) = content else {
            let sql = format!("DELETE FROM {} WHERE id = $1", C::TABLE);
            return self.execute(AssertSqlSafe(sql), &[Text(id)]).await.map(drop);
        };
        let sql = format!(
            "INSERT INTO {} (id, benchmark, content, created, revision)
             VALUES ($1, $2, $3, $4, (SELECT revision FROM cascadeboard))
             ON CONFLICT (id) DO UPDATE SET content = excluded.content, revision = excluded.revision",
            C::TABLE
        );
        self.execute(AssertSqlSafe(sql), &[id, benchmark, &to_json(content)?, created].map(Text)).await.map(drop)
    }
}
