//! One run's stored scores, of which each part is loaded when a question first reads it.

use std::sync::{Arc, OnceLock};

use cascadeboard_model::{Task, Trials};
use cascadeboard_score::{
    Measure,
    stats::{BootstrapMemory, Column, Vote},
};
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::score_parts::{Calls, ColumnKey, FieldScores, Outline, ScoreParts, UsageColumns};
use crate::{
    Error, Result,
    score_memory::{ScoreFile, compress},
};

/// The stored order of the parts. The columns follow them.
const CALLS: usize = 0;
const FIELDS: usize = 1;
const USAGE: usize = 2;
const VOTES: usize = 3;
const FIRST_COLUMN: usize = 4;

impl ScoreParts {
    /// A checksum, the outline with the length of each part, and the compressed parts.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let parts = [compress(&self.calls), compress(&self.fields), compress(&self.usage), compress(&self.votes)];
        let parts = parts.into_iter().chain(self.columns.iter().map(compress)).collect::<Result<Vec<_>>>()?;
        let lengths: Vec<_> = parts.iter().map(|part| part.len() as u64).collect();
        let body = [postcard::to_stdvec(&(&self.outline, lengths)).map_err(Error::internal)?, parts.concat()].concat();
        Ok([&xxh3_64(&body).to_le_bytes()[..], &body].concat())
    }
}

struct Stored {
    outline: Outline,
    file: Arc<ScoreFile>,
    /// Where each part starts in the file, and where the last ends.
    bounds: Vec<u64>,
    bootstraps: BootstrapMemory,
}

/// A part that it has read stays in memory for as long as it lives. A clone starts with none.
pub struct RunScores {
    stored: Arc<Stored>,
    calls: OnceLock<Arc<Calls>>,
    fields: OnceLock<Arc<FieldScores>>,
    usage: OnceLock<Arc<UsageColumns>>,
    votes: OnceLock<Arc<Vec<Vote>>>,
    columns: OnceLock<Vec<OnceLock<Arc<Column>>>>,
}

impl Clone for RunScores {
    fn clone(&self) -> Self {
        Self::of(self.stored.clone())
    }
}

impl RunScores {
    fn of(stored: Arc<Stored>) -> Self {
        let (calls, fields, usage, votes, columns) = Default::default();
        Self { stored, calls, fields, usage, votes, columns }
    }

    /// `None` if the bytes are damaged or lack one of the task's columns. The run is then scored again.
    pub fn from_bytes(bytes: &[u8], task: Task, file: &Arc<ScoreFile>) -> Result<Option<Self>> {
        let body = bytes.split_first_chunk().filter(|(sum, body)| u64::from_le_bytes(**sum) == xxh3_64(body));
        let head = body.and_then(|(_, body)| postcard::take_from_bytes::<(Outline, Vec<u64>)>(body).ok());
        let Some(((outline, lengths), parts)) = head else { return Ok(None) };
        if !Measure::all(task)
            .into_iter()
            .all(|measure| outline.columns.contains(&outline.key(measure, Trials::Mean, false)))
        {
            return Ok(None);
        }
        let mut bounds = vec![file.append(parts)?];
        lengths.into_iter().for_each(|length| bounds.push(bounds[bounds.len() - 1] + length));
        Ok(Some(Self::of(Arc::new(Stored {
            outline,
            file: file.clone(),
            bounds,
            bootstraps: BootstrapMemory::default(),
        }))))
    }

    /// For bytes that [`ScoreParts::to_bytes`] has just made.
    pub fn from_fresh_bytes(bytes: &[u8], task: Task, file: &Arc<ScoreFile>) -> Result<Self> {
        Self::from_bytes(bytes, task, file)?.ok_or_else(|| Error::internal("new scores do not read back"))
    }

    fn part<T: DeserializeOwned + Send + Sync + 'static>(&self, part: usize, swelling: u64) -> Arc<T> {
        self.stored.file.part(self.stored.bounds[part]..self.stored.bounds[part + 1], swelling)
    }

    pub fn outline(&self) -> &Outline {
        &self.stored.outline
    }

    pub fn bootstraps(&self) -> &BootstrapMemory {
        &self.stored.bootstraps
    }

    #[inline]
    pub fn calls(&self) -> &Calls {
        self.calls.get_or_init(|| self.part(CALLS, 2))
    }

    #[inline]
    pub fn fields(&self) -> &FieldScores {
        self.fields.get_or_init(|| self.part(FIELDS, 1))
    }

    pub fn usage(&self) -> &UsageColumns {
        self.usage.get_or_init(|| self.part(USAGE, 1))
    }

    pub fn votes(&self) -> &[Vote] {
        self.votes.get_or_init(|| self.part(VOTES, 3))
    }

    /// A column gains tables of totals as it is used, which can double it.
    pub fn column(&self, key: ColumnKey) -> Option<&Column> {
        let keys = &self.stored.outline.columns;
        let place = keys.iter().position(|own| *own == key)?;
        let columns = self.columns.get_or_init(|| vec![OnceLock::new(); keys.len()]);
        Some(columns[place].get_or_init(|| self.part(FIRST_COLUMN + place, 2)))
    }
}
