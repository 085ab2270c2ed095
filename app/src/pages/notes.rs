//! Reviewers' notes on a run or a sample, and the form that adds one.

use cascadeboard_board::{NewNote, Note, access::Clearance, questions::SampleSet};
use cascadeboard_model::{Filter, Page, Params, Query, RunFilter, RunRef, count, query};
use cascadeboard_present::words::{moment, sanitize, sanitize_lines, shortened};
use leptos::prelude::*;

use super::{diff_query::DiffQuery, runs::filtered_leaderboard_url};
use crate::{
    components::{Card, CutFooter, HiddenFields, Link, RunName, TextArea, TextField, WithError, field_state},
    context::PageContext,
    environment::viewer_may,
    islands::{AuthorField, ConfirmButton, DraftForm},
    prerender::Prerender,
};

query! {
    /// The hidden fields of the forms that add and delete a note.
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
}

struct NoteEntry {
    note: Note,
    /// What the note is about, besides what the page is about.
    subject: Option<NoteSubject>,
    /// One for each of the note's labels.
    label_urls: Vec<String>,
    delete_url: String,
}

enum NoteSubject {
    Run(RunRef),
    Sample { id: String, href: String },
}

impl Notes {
    /// The notes on a run, and on its predictions.
    pub fn on_run(cx: &PageContext, run: &str) -> Self {
        let subject = |id: String| {
            let href = cx.page_url(Page::Diff, &DiffQuery::of_sample(cx.view.clone(), &id).showing(&[run]));
            NoteSubject::Sample { id, href }
        };
        let notes = cx.benchmark.notes_on_run(run);
        let mut notes = Self::new(cx, notes, |note| note.content.sample.clone().map(subject), Vec::new());
        notes.fields.run = Some(run.into());
        notes
    }

    /// The notes on a sample, whichever run they are about. A new one may be about one of `runs`.
    pub fn on_sample(cx: &PageContext, sample: &str, runs: Vec<RunRef>) -> Self {
        let subject = |note: &Note| Some(NoteSubject::Run(cx.benchmark.find_run(note.content.run.as_ref()?)?.into()));
        let mut notes = Self::new(cx, cx.benchmark.notes_on_sample(sample), subject, runs);
        notes.fields.sample = Some(sample.into());
        notes
    }

    fn new(
        cx: &PageContext,
        all: Vec<Note>,
        subject: impl Fn(&Note) -> Option<NoteSubject>,
        optional_runs: Vec<RunRef>,
    ) -> Self {
        let earlier = all.len().saturating_sub(cx.limit(LIST, LATEST));
        let cut = (earlier > 0).then(|| {
            let text = format!("The latest {LATEST} of {}", count(all.len(), "note"));
            (text, cx.current_page().whole_url(&cx.board.urls, LIST) + "#notes")
        });
        let entries = all.into_iter().skip(earlier).map(|note| NoteEntry::new(cx, subject(&note), note)).collect();
        let fields = NoteFields {
            back: cx.own_url() + "#notes",
            revision: Some(cx.board.revision().to_string()),
            ..NoteFields::default()
        };
        Self { entries, cut, add_url: cx.at("notes", &Params::default()), fields, optional_runs }
    }
}

impl NoteEntry {
    fn new(cx: &PageContext, subject: Option<NoteSubject>, note: Note) -> Self {
        let label_urls = note.content.labels.iter().map(|label| label_url(cx, &note.content, label)).collect();
        let delete_url = cx.at(&format!("notes/{}/delete", note.id), &Params::default());
        Self { note, subject, label_urls, delete_url }
    }
}

/// The list of the samples, or of the runs, that have the label.
fn label_url(cx: &PageContext, note: &NewNote, label: &str) -> String {
    if note.sample.is_none() {
        return filtered_leaderboard_url(cx, RunFilter::Label, label);
    }
    cx.page_url(Page::Samples, &SampleSet::default().with_filter(Filter::Label, label).within(&cx.view))
}

/// Renders nothing if there is no note, and the viewer may not add one.
#[component]
pub fn NotesCard(notes: Notes) -> impl IntoView {
    let Notes { entries, cut, add_url, fields, optional_runs } = notes;
    let (may_add, may_delete) = (viewer_may(Clearance::Write), viewer_may(Clearance::Admin));
    if entries.is_empty() && !may_add {
        return ().prerender();
    }
    let delete_fields = may_delete.then(|| NoteFields { back: fields.back.clone(), ..NoteFields::default() }.params());
    let entries = entries.into_iter().map(|entry| view! { <NoteArticle entry delete_fields=delete_fields.clone() /> });
    let form = may_add.then(|| view! { <NoteForm action=add_url fields optional_runs /> });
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
fn NoteForm(action: String, fields: NoteFields, optional_runs: Vec<RunRef>) -> impl IntoView {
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
            {about} <TextField label="Labels" name="labels" placeholder="bad truth, look again" />
            <WithError name="author">
                <AuthorField value=author is_invalid />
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

#[component]
fn NoteArticle(
    entry: NoteEntry,
    /// `None` if the viewer may not delete the note.
    delete_fields: Option<Params>,
) -> impl IntoView {
    let NoteEntry { note: Note { content, created, .. }, subject, label_urls, delete_url } = entry;
    let subject = subject.map(|subject| match subject {
        NoteSubject::Run(run) => view! { <RunName run /> }.prerender(),
        NoteSubject::Sample { id, href } => view! { <Link href>{sanitize(&id)}</Link> }.prerender(),
    });
    let labels = content.labels.iter().zip(label_urls);
    let labels = labels.map(|(label, href)| {
        view! {
            <Link href>
                <span class="badge">{sanitize(label)}</span>
            </Link>
        }
    });
    let delete = delete_fields.map(|params| {
        view! {
            <form class="ml-auto" method="post" action=delete_url>
                <HiddenFields params />
                <ConfirmButton label="Delete" question="Delete this note?" />
            </form>
        }
    });
    view! {
        <article class="note">
            <header>
                <strong>{sanitize(&content.author)}</strong>
                <time class="text-muted" datetime=created.clone()>
                    {moment(&created)}
                </time>
                {subject}
                {labels.collect_view()}
                {delete}
            </header>
            <p>{sanitize_lines(&content.text)}</p>
        </article>
    }
    .prerender()
}
