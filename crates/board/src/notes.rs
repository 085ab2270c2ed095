//! Reviewers' notes and labels.

use cascadeboard_model::{NoteId, quoted};
use cascadeboard_store::{self as store, NoteContent};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Error, Result, ids};

/// On a run, on a sample, or on one run's prediction for a sample.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NewNote {
    /// An id or a name. A stored note has the id.
    pub run: Option<String>,
    pub sample: Option<String>,
    pub author: String,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub labels: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Note {
    #[schema(value_type = String)]
    pub id: NoteId,
    #[serde(flatten)]
    pub content: NewNote,
    pub created: String,
}

impl From<&store::Note> for Note {
    fn from(note: &store::Note) -> Self {
        let NoteContent { sample, author, text, labels } = note.content.clone();
        Self {
            id: note.id.clone(),
            content: NewNote { run: note.run.clone().map(Into::into), sample, author, text, labels },
            created: note.created.clone(),
        }
    }
}

impl Benchmark {
    /// Oldest first.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.notes.iter().map(|note| Note::from(&**note))
    }

    /// Those on a run and on its predictions, oldest first.
    pub fn notes_on_run(&self, id: &str) -> Vec<Note> {
        self.notes.iter().filter(|note| note.run.as_deref() == Some(id)).map(|note| Note::from(&**note)).collect()
    }

    /// Oldest first.
    pub fn notes_on_sample(&self, id: &str) -> Vec<Note> {
        let notes = self.notes.iter().filter(|note| note.content.sample.as_deref() == Some(id));
        notes.map(|note| Note::from(&**note)).collect()
    }

    /// Each label on a sample, with the sample's id.
    pub(crate) fn sample_labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.labels(|note| note.content.sample.as_deref())
    }

    /// Each label on a whole run, with the run's id.
    pub(crate) fn run_labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.labels(|note| note.run.as_deref().filter(|_| note.content.sample.is_none()))
    }

    fn labels(&self, subject: fn(&store::Note) -> Option<&str>) -> impl Iterator<Item = (&str, &str)> {
        let notes = self.notes.iter().filter_map(move |note| Some((subject(note)?, &note.content.labels)));
        notes.flat_map(|(subject, labels)| labels.iter().map(move |label| (label.as_str(), subject)))
    }
}

impl NewNote {
    fn content(&self) -> NoteContent {
        let mut labels: Vec<String> = self.labels.iter().map(|label| label.trim().into()).collect();
        labels.retain(|label| !label.is_empty());
        labels.sort();
        labels.dedup();
        NoteContent {
            sample: self.sample.clone(),
            author: self.author.trim().into(),
            text: self.text.trim().into(),
            labels,
        }
    }

    /// The field that keeps the note from being stored, and why.
    pub fn fault(&self) -> Option<(&'static str, Error)> {
        let NoteContent { sample, author, text, labels } = self.content();
        let too_long = |text: &String, most: usize| text.chars().count() > most;
        let (field, message, help) = if self.run.is_none() && sample.is_none() {
            ("run", "a note needs a subject", "give a run, a sample or both")
        } else if author.is_empty() {
            ("author", "a note must be signed", "give your name as its author")
        } else if text.is_empty() && labels.is_empty() {
            ("text", "the note is empty", "write something, or give a label")
        } else if too_long(&text, 20_000) {
            ("text", "the note is too long", "keep it to 20,000 characters")
        } else if too_long(&author, 100) {
            ("author", "the author's name is too long", "keep it to 100 characters")
        } else if labels.len() > 20 || labels.iter().any(|label| too_long(label, 60)) {
            ("labels", "the labels are too long", "give at most 20, of up to 60 characters")
        } else {
            return None;
        };
        Some((field, Error::invalid(message, help)))
    }
}

impl Board {
    /// The same note with the same `occasion` is stored once, however often it is sent.
    pub fn add_note(&self, benchmark: &Benchmark, note: NewNote, occasion: Option<&str>) -> Result<Note> {
        if let Some((_, error)) = note.fault() {
            return Err(error);
        }
        let content = note.content();
        let id = occasion
            .map_or_else(ids::new_id, |occasion| ids::id_of(&format!("{:?}", (&benchmark.row.id, occasion, &note))));
        if let Some(sample) = &content.sample {
            benchmark.sample_place(sample)?;
        }
        let run = note.run.map(|run| self.run(benchmark, &run)).transpose()?.map(|run| run.id);
        let note = store::Note { id, benchmark: benchmark.row.id.clone(), run, content, created: ids::now() };
        self.change(self.store().add_note(&note))?;
        Ok(Note::from(&note))
    }

    pub fn delete_note(&self, benchmark: &Benchmark, id: &str) -> Result<()> {
        if !benchmark.notes.iter().any(|note| note.id == id) {
            return Err(Error::not_found(
                format!("there is no note {}", quoted(id)),
                "it may have been deleted already",
            ));
        }
        self.change(self.store().delete_note(id))
    }
}
