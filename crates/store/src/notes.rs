//! Reviewers' notes, of which a reader fetches only those that it lacks.

use std::{collections::HashSet, sync::Arc};

use cascadeboard_model::{BenchmarkId, NoteId, RunId, TokenId};
use serde::{Deserialize, Serialize};
use sqlx::FromRow;

use crate::{
    Error, Store,
    columns::{Stored, from_json, stored, to_json},
    connection::{
        SqlValue::{Number, Text},
        WriteTransaction,
    },
};

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct Note {
    #[sqlx(try_from = "String")]
    pub id: NoteId,
    #[sqlx(try_from = "String")]
    pub benchmark: BenchmarkId,
    #[sqlx(try_from = "Stored<Option<RunId>>")]
    pub run: Option<RunId>,
    #[sqlx(try_from = "Stored<NoteContent>")]
    pub content: NoteContent,
    pub created: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NoteContent {
    pub sample: Option<String>,
    pub author: String,
    pub text: String,
    pub labels: Vec<String>,
    /// The first note of its thread, which may have been deleted since.
    pub reply_to: Option<NoteId>,
    pub token: Option<SigningToken>,
    /// When it was last edited.
    pub edited: Option<String>,
}

/// The token that something was written with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SigningToken {
    pub id: TokenId,
    pub name: String,
}

stored! {
    NoteContent = |json: String| from_json(&json);
}

/// Every note, as of one revision of the database.
#[derive(Debug, Clone, Default)]
pub struct Notes {
    revision: Option<i64>,
    /// The oldest first.
    pub all: Vec<Arc<Note>>,
}

impl Store {
    /// Brings `known` up to date.
    pub async fn notes(&self, known: &Notes) -> Result<Notes, Error> {
        let revision = self.revision().await?;
        let new = self.notes_after(known.revision.unwrap_or(-1)).await?;
        let new_ids: HashSet<&str> = new.iter().map(|note| note.id.as_str()).collect();
        let old = known.all.iter().filter(|note| !new_ids.contains(note.id.as_str()));
        let mut all: Vec<_> = old.chain(&new).cloned().collect();

        let counted: Vec<(i64,)> = self.fetch("SELECT COUNT(*) FROM notes", &[]).await?;
        if counted != [(all.len() as i64,)] {
            let ids: Vec<(String,)> = self.fetch("SELECT id FROM notes", &[]).await?;
            let ids: HashSet<&str> = ids.iter().map(|(id,)| id.as_str()).collect();
            all.retain(|note| ids.contains(note.id.as_str()));
            // A restore brings notes that have no revision.
            if all.len() < ids.len() {
                all = self.notes_after(-1).await?;
            }
        }
        all.sort_by(|a, b| (&a.created, &a.id).cmp(&(&b.created, &b.id)));
        Ok(Notes { revision: Some(revision), all })
    }

    async fn notes_after(&self, revision: i64) -> Result<Vec<Arc<Note>>, Error> {
        let sql = "SELECT id, benchmark, run, content, created FROM notes WHERE revision > $1";
        Ok(self.fetch(sql, &[Number(revision)]).await?.into_iter().map(Arc::new).collect())
    }

    pub async fn add_note(&self, note: &Note) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.require_benchmark(&note.benchmark).await?;
        if let Some(run) = &note.run {
            write.require("run", "SELECT id FROM runs WHERE id = $1", run).await?;
        }
        write.add_note(note).await?;
        write.commit().await
    }

    /// `edit` is given the note under the write lock.
    pub async fn edit_note(&self, id: &str, edit: impl FnOnce(&mut NoteContent)) -> Result<(), Error> {
        let mut write = self.write().await?;
        let sql = "SELECT id, benchmark, run, content, created FROM notes WHERE id = $1";
        let mut note: Note = write.fetch(sql, &[Text(id)]).await?.pop().ok_or(Error::Gone("note"))?;
        edit(&mut note.content);
        write.rewrite_note(&note).await?;
        write.commit().await
    }

    pub async fn delete_note(&self, id: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.execute("DELETE FROM notes WHERE id = $1", &[Text(id)]).await?;
        write.commit().await
    }
}

impl WriteTransaction {
    pub(crate) async fn add_note(&mut self, note: &Note) -> Result<(), Error> {
        let sql = "INSERT INTO notes (id, benchmark, run, content, created, revision)
                   SELECT $1, $2, $3, $4, $5, revision FROM cascadeboard WHERE NOT EXISTS (SELECT 1 FROM notes WHERE id = $1)";
        let (run, content) = (note.run.as_deref().unwrap_or_default(), to_json(&note.content)?);
        self.execute(sql, &[Text(&note.id), Text(&note.benchmark), Text(run), Text(&content), Text(&note.created)])
            .await?;
        Ok(())
    }

    /// A note with no text and no label is deleted.
    pub(crate) async fn rewrite_note(&mut self, Note { id, content, .. }: &Note) -> Result<(), Error> {
        if content.text.is_empty() && content.labels.is_empty() {
            return self.execute("DELETE FROM notes WHERE id = $1", &[Text(id)]).await.map(drop);
        }
        let sql = "UPDATE notes SET content = $2, revision = (SELECT revision FROM cascadeboard) WHERE id = $1";
        self.execute(sql, &[Text(id), Text(&to_json(content)?)]).await.map(drop)
    }
}
