//! Labels, which stand both in rows of their own and on notes.

use std::collections::{BTreeMap, BTreeSet};

use cascadeboard_model::{BenchmarkId, LabelState};
use serde::{Deserialize, Serialize};

use crate::{Error, Note, Store, connection::SqlValue::Text, entries::Content};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelContent {
    pub name: String,
    pub state: LabelState,
    pub owner: String,
    /// The samples that were given it without a note, by the id of the run that they were found in, or else by "".
    pub samples: BTreeMap<String, BTreeSet<String>>,
}

impl Content for LabelContent {
    const TABLE: &str = "labels";
}

impl Store {
    /// As [`Self::edit_entry`] for several labels at once. In the same transaction, `relabel` may change the labels of
    /// each of the benchmark's notes. A note that is then empty is deleted.
    pub async fn edit_labels<const N: usize>(
        &self,
        benchmark: &BenchmarkId,
        ids: [&str; N],
        created: &str,
        edit: impl FnOnce([Option<LabelContent>; N]) -> [Option<LabelContent>; N],
        relabel: impl Fn(&Note) -> Option<Vec<String>>,
    ) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.require_benchmark(benchmark).await?;
        let mut labels = [const { None }; N];
        for (label, id) in labels.iter_mut().zip(ids) {
            *label = write.entry(id).await?;
        }
        for (label, id) in edit(labels).iter().zip(ids) {
            write.put_entry(benchmark, id, created, label.as_ref()).await?;
        }
        let sql = "SELECT id, benchmark, run, content, created FROM notes WHERE benchmark = $1";
        for mut note in write.fetch::<Note>(sql, &[Text(benchmark)]).await? {
            if let Some(labels) = relabel(&note) {
                note.content.labels = labels;
                write.rewrite_note(&note).await?;
            }
        }
        write.commit().await
    }
}
