//! Reviewers' notes, and their replies.

use cascadeboard_model::{NoteId, TokenId, quoted};
use cascadeboard_store::{self as store, NoteContent};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Error, Result, access::Viewer, board::require_imported, ids, labels};

pub(crate) const LONGEST_TEXT: usize = 20_000;
pub(crate) const LONGEST_AUTHOR: usize = 100;
const MOST_LABELS: usize = 20;

/// On a run, on a sample, or on one run's prediction for a sample.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NewNote {
    /// An id or a name. A stored note has the id.
    pub run: Option<String>,
    pub sample: Option<String>,
    /// The default is the name of the caller's token.
    #[serde(default)]
    pub author: String,
    /// Markdown.
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub labels: Vec<String>,
    /// The id of the note that it answers, whose run and sample it takes.
    pub reply_to: Option<String>,
}

/// A key that is left out stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NoteEdit {
    pub text: Option<String>,
    pub labels: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Note {
    #[schema(value_type = String)]
    pub id: NoteId,
    #[serde(flatten)]
    pub content: NewNote,
    pub created: String,
    /// When it was last edited.
    pub edited: Option<String>,
    /// The name of the token that wrote it. Unlike `author`, the writer cannot choose it.
    pub token: Option<String>,
    #[serde(skip)]
    pub token_id: Option<TokenId>,
}

impl From<&store::Note> for Note {
    fn from(note: &store::Note) -> Self {
        let NoteContent { sample, author, text, labels, reply_to, token, edited } = note.content.clone();
        let (token_id, token) = token.map(|token| (token.id, token.name)).unzip();
        let (run, reply_to) = (note.run.clone().map(Into::into), reply_to.map(Into::into));
        Self {
            id: note.id.clone(),
            content: NewNote { run, sample, author, text, labels, reply_to },
            created: note.created.clone(),
            edited,
            token,
            token_id,
        }
    }
}

impl Benchmark {
    /// Oldest first.
    pub fn notes(&self) -> impl DoubleEndedIterator<Item = Note> + ExactSizeIterator {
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

    pub fn note(&self, id: &str) -> Result<Note> {
        let found = self.notes.iter().find(|note| note.id == id).map(|note| Note::from(&**note));
        found.ok_or_else(|| Error::not_found(format!("there is no note {}", quoted(id)), "it may have been deleted"))
    }
}

impl NewNote {
    /// The field that keeps the note from being stored, and why.
    pub fn fault(&self) -> Option<(&'static str, Error)> {
        let (author, text, labels) = (self.author.trim(), self.text.trim(), labels::tidied(&self.labels));
        let too_long = |text: &str, most: usize| text.chars().count() > most;
        let (field, message, help) = if self.run.is_none() && self.sample.is_none() && self.reply_to.is_none() {
            ("run", "a note needs a subject", "give a run, a sample or both")
        } else if author.is_empty() {
            ("author", "a note must be signed", "give your name as its author")
        } else if text.is_empty() && labels.is_empty() {
            ("text", "the note is empty", "write something, or give a label")
        } else if too_long(text, LONGEST_TEXT) {
            ("text", "the note is too long", "keep it to 20,000 characters")
        } else if too_long(author, LONGEST_AUTHOR) {
            ("author", "the author's name is too long", "keep it to 100 characters")
        } else if labels.len() > MOST_LABELS || labels.iter().any(|label| too_long(label, labels::LONGEST)) {
            ("labels", "the labels are too long", "give at most 20, of up to 60 characters")
        } else {
            return None;
        };
        Some((field, Error::invalid(message, help)))
    }

    /// As it would be after `edit`.
    pub fn edited(self, edit: &NoteEdit) -> Self {
        Self {
            text: edit.text.clone().unwrap_or(self.text),
            labels: edit.labels.clone().unwrap_or(self.labels),
            ..self
        }
    }
}

impl Board {
    /// The same note with the same `occasion` is stored once, however often it is sent.
    pub fn add_note(
        &self,
        benchmark: &Benchmark,
        note: NewNote,
        writer: &Viewer,
        occasion: Option<&str>,
    ) -> Result<Note> {
        let mut note = NewNote { author: writer.signature(&note.author), ..note };
        if let Some((_, error)) = note.fault() {
            return Err(error);
        }
        if let Some(id) = &note.reply_to {
            let Note { id, content: answered, .. } = benchmark.note(id)?;
            (note.run, note.sample, note.reply_to) =
                (answered.run, answered.sample, answered.reply_to.or(Some(id.into())));
        }
        let token = writer.signing_token();
        let id = occasion.map_or_else(ids::new_id, |occasion| {
            ids::id_of(&format!("{:?}", (&benchmark.row.id, occasion, &note, &token)))
        });
        if let Some(sample) = &note.sample {
            benchmark.sample_place(sample)?;
        }
        let run = note.run.map(|run| self.run(benchmark, &run)).transpose()?;
        run.iter().try_for_each(require_imported)?;
        let content = NoteContent {
            sample: note.sample,
            author: note.author,
            text: note.text.trim().into(),
            labels: benchmark.labels().spelled(&note.labels),
            reply_to: note.reply_to.map(Into::into),
            token,
            edited: None,
        };
        let (benchmark, run) = (benchmark.row.id.clone(), run.map(|run| run.id));
        let note = store::Note { id, benchmark, run, content, created: ids::now() };
        self.change(self.store().add_note(&note))?;
        Ok(Note::from(&note))
    }

    pub fn edit_note(&self, benchmark: &Benchmark, id: &str, edit: &NoteEdit, editor: &Viewer) -> Result<()> {
        let note = benchmark.note(id)?;
        if !editor.may_edit(note.token_id.as_ref()) {
            return Err(Error::forbidden("only the token that wrote a note may edit it", "reply to it instead"));
        }
        if let Some((_, error)) = note.content.edited(edit).fault() {
            return Err(error);
        }
        self.change(self.store().edit_note(id, |content| {
            let before = content.clone();
            content.text = edit.text.as_deref().unwrap_or(&content.text).trim().into();
            content.labels = benchmark.labels().spelled(edit.labels.as_ref().unwrap_or(&content.labels));
            if *content != before {
                content.edited = Some(ids::now());
            }
        }))
    }

    /// Its replies stay, since they are other people's.
    pub fn delete_note(&self, benchmark: &Benchmark, id: &str, viewer: &Viewer) -> Result<()> {
        if !viewer.may_delete(benchmark.note(id)?.token_id.as_ref()) {
            return Err(Error::forbidden(
                "only the token that wrote a note may delete it, or an admin",
                "ask one of them",
            ));
        }
        self.change(self.store().delete_note(id))
    }
}
