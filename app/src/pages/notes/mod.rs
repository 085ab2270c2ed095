//! Reviewers' notes on a run or a sample, and the form that adds one.

mod article;
pub mod latest;

use std::collections::HashMap;

use cascadeboard_board::{Note, access::Clearance};
use cascadeboard_model::{Params, Query, RunRef, count, query};
use cascadeboard_present::words::shortened;
use leptos::prelude::*;

use self::article::{NoteArticle, NoteEntry};
use super::labels::KnownLabels;
use crate::{
    components::{AuthorInput, Card, CutFooter, HiddenFields, TextArea, TextField, WithError, field_state},
    context::PageContext,
    environment::viewer_may,
    islands::DraftForm,
    prerender::Prerender,
};

query! {
    /// The hidden fields of the forms that add, edit and delete a note.
    struct NoteFields {
        run: Option<String>,
        sample: Option<String>,
        back: String,
        /// The database's. Storing a note raises it, so a form that is sent twice stores one.
        revision: Option<String>,
    }
}

const LIST: &str = "notes";
const LATEST: usize = 50;

pub struct Notes {
    entries: Vec<NoteEntry>,
    /// If there are earlier ones: how many are shown, and the address that shows all.
    cut: Option<(String, String)>,
    add_url: String,
    fields: NoteFields,
    /// A note on a sample may be about one of these too. A share link then shows it only if it shows the run.
    optional_runs: Vec<RunRef>,
    labels: KnownLabels,
}

impl Notes {
    /// The notes on a run, and on its predictions.
    pub fn on_run(cx: &PageContext, run: &str) -> Self {
        let mut notes = Self::new(cx, cx.benchmark.notes_on_run(run), NoteEntry::without_run, Vec::new());
        notes.fields.run = Some(run.into());
        notes
    }

    /// The notes on a sample, whichever run they are about. A new one may be about one of `runs`.
    pub fn on_sample(cx: &PageContext, sample: &str, runs: Vec<RunRef>) -> Self {
        let mut notes = Self::new(cx, cx.benchmark.notes_on_sample(sample), NoteEntry::without_sample, runs);
        notes.fields.sample = Some(sample.into());
        notes
    }

    fn new(cx: &PageContext, all: Vec<Note>, shorten: fn(NoteEntry) -> NoteEntry, optional_runs: Vec<RunRef>) -> Self {
        let all = threads(if cx.with_notes { all } else { Vec::new() });
        let earlier = all.len().saturating_sub(cx.limit(LIST, LATEST));
        let cut = (earlier > 0).then(|| {
            let text = format!("The latest {LATEST} of {}", count(all.len(), "thread"));
            (text, cx.current_page().whole_url(&cx.board.urls, LIST) + "#notes")
        });
        let entry = |(note, replies)| shorten(NoteEntry::new(cx, note, replies));
        let entries = all.into_iter().skip(earlier).map(entry).collect();
        let fields = NoteFields {
            back: cx.own_url() + "#notes",
            revision: Some(cx.board.revision().to_string()),
            ..NoteFields::default()
        };
        Self {
            entries,
            cut,
            add_url: cx.at("notes", &Params::default()),
            fields,
            optional_runs,
            labels: KnownLabels::of(cx),
        }
    }
}

/// Each note that answers none of `notes`, with its replies. `notes` has the oldest first.
fn threads(notes: Vec<Note>) -> Vec<(Note, Vec<Note>)> {
    let (mut threads, mut places) = (Vec::<(Note, Vec<Note>)>::new(), HashMap::<String, usize>::new());
    for note in notes {
        // The replies to a deleted note stay together.
        let first = note.content.reply_to.clone().unwrap_or_else(|| note.id.to_string());
        match places.get(&first) {
            Some(&place) => threads[place].1.push(note),
            None => {
                places.insert(first, threads.len());
                threads.push((note, Vec::new()));
            }
        }
    }
    threads
}

/// Renders nothing if there is no note, and the viewer may not add one.
#[component]
pub fn NotesCard(notes: Notes) -> impl IntoView {
    let Notes { entries, cut, add_url, fields, optional_runs, labels } = notes;
    let may_add = viewer_may(Clearance::Write);
    if entries.is_empty() && !may_add {
        return ().prerender();
    }
    let own_fields = NoteFields { run: None, sample: None, ..fields.clone() }.params();
    let entries = entries.into_iter().map(|entry| view! { <NoteArticle entry fields=Some(own_fields.clone()) /> });
    let form = may_add.then(|| view! { <NoteForm action=add_url fields optional_runs labels /> });
    view! {
        <Card id="notes" title="Notes">
            {entries.collect_view()}
            {cut.map(|(text, href)| view! { <CutFooter text href label="Show all" /> })}
            {form}
        </Card>
    }
    .prerender()
}

#[component]
fn NoteForm(action: String, fields: NoteFields, optional_runs: Vec<RunRef>, labels: KnownLabels) -> impl IntoView {
    let first = optional_runs.first().map(|run| run.id.to_string()).unwrap_or_default();
    let ((chosen, _), (author, is_invalid)) = (field_state("run", first), field_state("author", String::new()));
    let option = |run: RunRef| {
        view! {
            <option value=run.id.to_string() selected=run.id == chosen.as_str()>
                {format!("{}'s prediction", shortened(&run.label(), 40))}
            </option>
        }
    };
    let about = (!optional_runs.is_empty()).then(|| {
        view! {
            <label class="field">
                <span>"About"</span>
                <select name="run">
                    {optional_runs.into_iter().map(option).collect_view()} <option value="" selected=chosen.is_empty()>
                        "the sample itself"
                    </option>
                </select>
            </label>
        }
    });
    let subject = format!("{action} {}", fields.sample.as_ref().or(fields.run.as_ref()).map_or("", String::as_str));
    let inputs = view! {
        <HiddenFields params=fields.params() />
        <TextArea label="Note" name="text" rows=2 />
        <div class="field-row">
            {about} <TextField label="Labels" name="labels" placeholder="bad truth, look again" list="note-labels" />
            {labels.datalist("note-labels")} <WithError name="author">
                <AuthorInput value=author is_invalid />
            </WithError> <button id="add-note" class="button">
                "Add note"
            </button>
        </div>
    }
    .prerender();
    view! {
        <DraftForm id="note-form" subject label="Add a note" method="post" action>
            {inputs}
        </DraftForm>
    }
    .prerender()
}
