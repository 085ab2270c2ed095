//! What the forms for notes and labels post to.

use cascadeboard_board::{
    ErrorKind, NewNote, NoteEdit, Result, Urls,
    labels::{LabelEdit, Labelling},
};
use cascadeboard_model::{LabelState, Params, query};

use super::forms::{Outcome, back, submit, submit_fields};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .post("/b/{b}/notes", Clearance::Write, |context, body| submit_fields(context, body, add_note))
        .post("/b/{b}/notes/{id}/edit", Clearance::Write, |context, body| submit(context, body, edit_note))
        .post("/b/{b}/notes/{id}/delete", Clearance::Write, |context, body| submit(context, body, delete_note))
        .post("/b/{b}/label-samples", Clearance::Write, |context, body| submit(context, body, label_samples))
        .post("/b/{b}/edit-label", Clearance::Write, |context, body| submit_fields(context, body, edit_label))
}

query! {
    struct NoteForm {
        run: Option<String>,
        sample: Option<String>,
        reply_to: Option<String>,
        author: Option<String>,
        text: Option<String>,
        /// Separated by commas.
        labels: Option<String>,
        /// The database's, when the form was shown.
        revision: Option<String>,
    }
}

impl NoteForm {
    fn note(self, context: &RequestContext) -> NewNote {
        NewNote {
            run: self.run,
            sample: self.sample,
            reply_to: self.reply_to,
            author: context.state.viewer.signature(&self.author.unwrap_or_default()),
            text: self.text.unwrap_or_default().replace("\r\n", "\n"),
            labels: self.labels.unwrap_or_default().split(',').map(Into::into).collect(),
        }
    }
}

fn add_note(context: &RequestContext) -> Result<Outcome> {
    let form = context.query::<NoteForm>()?;
    let (revision, note) = (form.revision.clone(), form.note(context));
    match note.fault() {
        // With no `back` there is no form to show again, and a reply's has no place for an error.
        Some((field, error)) if context.params.get("back").is_some() && note.reply_to.is_none() => {
            return Ok(Outcome::Refused { address: back(context)?, field, error });
        }
        _ => context.board().add_note(&*context.benchmark()?, note, &context.state.viewer, revision.as_deref())?,
    };
    back(context).map(Outcome::Stored)
}

fn edit_note(context: &RequestContext) -> Result<String> {
    let (benchmark, id, form) = (context.benchmark()?, context.segment("id"), context.query::<NoteForm>()?);
    // A label from the API may hold a comma, and must survive an edit of the text.
    let has_new_labels = form.labels.as_deref().unwrap_or_default() != benchmark.note(id)?.content.labels.join(", ");
    let NewNote { text, labels, .. } = form.note(context);
    let edit = NoteEdit { text: Some(text), labels: has_new_labels.then_some(labels) };
    context.board().edit_note(&benchmark, id, &edit, &context.state.viewer)?;
    back(context)
}

fn delete_note(context: &RequestContext) -> Result<String> {
    context.board().delete_note(&*context.benchmark()?, context.segment("id"), &context.state.viewer)?;
    back(context)
}

query! {
    struct LabellingForm {
        label: Option<String>,
        /// The label of the button that was pressed, which goes before the one that was typed.
        toggled: Option<String>,
        "sample" => samples: Vec<String>,
        /// Take the list that `query` gives, and not `sample`.
        whole: bool,
        query: Option<String>,
        /// How long that list was.
        expected: Option<String>,
        run: Option<String>,
        remove: bool,
    }
}

fn label_samples(context: &RequestContext) -> Result<String> {
    let LabellingForm { label, toggled, samples, whole, query, expected, run, remove } = context.query()?;
    let labelling = Labelling { label: toggled.or(label).unwrap_or_default(), run, remove, ..Labelling::default() };
    let labelling = match whole {
        true => Labelling { query, expected: expected.and_then(|number| number.parse().ok()), ..labelling },
        false => Labelling { samples, ..labelling },
    };
    context.board().label_samples(&context.benchmark()?, &labelling)?;
    back(context)
}

query! {
    struct LabelForm {
        label: String,
        name: Option<String>,
        merge: bool,
        state: LabelState,
        owner: Option<String>,
        shown_state: LabelState,
        shown_owner: Option<String>,
    }
}

fn edit_label(context: &RequestContext) -> Result<Outcome> {
    let LabelForm { label, name, merge, state, owner, shown_state, shown_owner } = context.query()?;
    let (state, owner) =
        ((state != shown_state).then_some(state), (owner != shown_owner).then(|| owner.unwrap_or_default()));
    let (edit, address) =
        (LabelEdit { label, name: name.or(Some(String::new())), merge, state, owner }, back(context)?);
    match context.board().edit_label(&*context.benchmark()?, &edit) {
        Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Conflict) => {
            let form = Urls::query_of(&Params::default().with("edit", edit.label));
            let address = format!("{address}{}{form}", if address.contains('?') { '&' } else { '?' });
            Ok(Outcome::Refused { address, field: "name", error })
        }
        outcome => outcome.map(|_| Outcome::Stored(address)),
    }
}
