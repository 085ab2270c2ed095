//! Keeps derived scores, so that a server starts without scoring everything again.

use crate::{
    Error, Store,
    connection::{
        SqlValue::{Bytes, Number, Text},
        WriteTransaction,
    },
};

#[derive(Debug, Clone, Copy)]
pub struct ScoresKey<'a> {
    pub benchmark: &'a str,
    /// The id of a run or of a reference line.
    pub run: &'a str,
    pub profile: &'a str,
    pub scorer_version: i64,
}

impl Store {
    /// `None` if there are none, or another version of the scorer made them.
    pub async fn scores(&self, key: ScoresKey<'_>) -> Result<Option<Vec<u8>>, Error> {
        let sql = "SELECT data FROM scores WHERE benchmark = $1 AND run = $2 AND profile = $3 AND scorer_version = $4";
        let values = [Text(key.benchmark), Text(key.run), Text(key.profile), Number(key.scorer_version)];
        Ok(self.fetch(sql, &values).await?.pop().map(|(data,)| data))
    }

    pub async fn put_scores(&self, key: ScoresKey<'_>, data: &[u8]) -> Result<(), Error> {
        let mut write = self.write_quietly().await?;
        write.require_benchmark(key.benchmark).await?;
        write.put_scores(key, data).await?;
        write.commit().await
    }
}

impl WriteTransaction {
    pub(crate) async fn put_scores(&mut self, key: ScoresKey<'_>, data: &[u8]) -> Result<(), Error> {
        let sql = "INSERT INTO scores (benchmark, run, profile, scorer_version, data) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (benchmark, run, profile)
                   DO UPDATE SET scorer_version = excluded.scorer_version, data = excluded.data";
        let values = [Text(key.benchmark), Text(key.run), Text(key.profile), Number(key.scorer_version), Bytes(data)];
        self.execute(sql, &values).await.map(drop)
    }
}
