//! One note with its replies, and the forms that answer, edit and delete it.

use cascadeboard_board::{
    NewNote, Note,
    access::{Clearance, Viewer},
    questions::SampleSet,
};
use cascadeboard_model::{Filter, Page, Params, RunFilter, RunRef};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::{
    components::{AuthorInput, HiddenFields, Link, Markdown, RunName, Signature},
    context::PageContext,
    environment::viewer_may,
    islands::{ConfirmButton, DraftForm},
    pages::{diff_query::DiffQuery, runs::filtered_leaderboard_url},
    prerender::Prerender,
};

pub struct NoteEntry {
    note: Note,
    /// What the note is about, each with its page.
    run: Option<(RunRef, Option<String>)>,
    sample: Option<(String, String)>,
    /// Each with the list of what has it.
    labels: Vec<(String, Option<String>)>,
    /// Where its forms post to, and below which they edit and delete it.
    notes_url: String,
    /// Said of a reply that is not shown below the note that it answers.
    remark: Option<&'static str>,
    replies: Vec<Self>,
}

impl NoteEntry {
    pub fn new(cx: &PageContext, note: Note, replies: Vec<Note>) -> Self {
        let NewNote { run, sample, labels, reply_to, .. } = &note.content;
        let run = run.as_ref().and_then(|run| cx.benchmark.find_run(run)).map(RunRef::from);
        let diff_url = |id: &String| {
            let query = DiffQuery::of_sample(cx.view.clone(), id);
            let query = if let Some(run) = &run { query.showing(&[&run.id]) } else { query };
            (id.clone(), cx.page_url(Page::Diff, &query) + "#notes")
        };
        let label = |label: &String| {
            let href = match sample {
                Some(_) => cx.samples_url(&SampleSet::default().with_filter(Filter::Label, label)),
                None => Some(filtered_leaderboard_url(cx, RunFilter::Label, label)),
            };
            (cx.benchmark.labels().get(label).map_or(label.clone(), |known| known.name.to_string()), href)
        };
        let reply = |note| Self { run: None, sample: None, remark: None, ..Self::new(cx, note, Vec::new()) };
        Self {
            sample: sample.as_ref().map(diff_url),
            labels: labels.iter().map(label).collect(),
            run: run.map(|run| (run.clone(), cx.run_page(&run))),
            notes_url: cx.at("notes", &Params::default()),
            remark: reply_to
                .as_ref()
                .map(|first| if cx.benchmark.note(first).is_ok() { "a reply" } else { "a reply to a deleted note" }),
            replies: replies.into_iter().map(reply).collect(),
            note,
        }
    }

    pub fn without_run(self) -> Self {
        Self { run: None, ..self }
    }

    pub fn without_sample(self) -> Self {
        Self { sample: None, ..self }
    }
}

/// `fields` are the hidden ones of its forms. Without them it has no form.
#[component]
pub fn NoteArticle(entry: NoteEntry, fields: Option<Params>, #[prop(optional)] is_reply: bool) -> impl IntoView {
    let NoteEntry { note, run, sample, labels, notes_url, remark, replies } = entry;
    let (viewer, fields) = (expect_context::<Viewer>(), fields.filter(|_| viewer_may(Clearance::Write)));
    let own_url = format!("{notes_url}/{}", note.id);
    let edit = fields.clone().filter(|_| viewer.may_edit(note.token_id.as_ref()));
    let edit = edit.map(|params| view! { <EditForm action=format!("{own_url}/edit") params note=note.clone() /> });
    let delete = fields.clone().filter(|_| viewer.may_delete(note.token_id.as_ref())).map(|params| {
        view! {
            <form class="ml-auto" method="post" action=format!("{own_url}/delete")>
                <HiddenFields params />
                <ConfirmButton label="Delete" question="Delete this note?" />
            </form>
        }
    });
    let reply = fields
        .clone()
        .filter(|_| !is_reply)
        .map(|params| view! { <ReplyForm action=notes_url params id=note.id.to_string() /> });
    let replies = replies
        .into_iter()
        .map(|entry| view! { <NoteArticle entry fields=fields.clone() is_reply=true /> }.prerender());
    let run = run.map(|(run, href)| {
        view! {
            <Link href>
                <RunName run />
            </Link>
        }
    });
    let sample = sample.map(|(id, href)| {
        view! {
            <Link href>
                <code>{sanitize(&id)}</code>
            </Link>
        }
    });
    let labels = labels.into_iter().map(|(label, href)| {
        view! {
            <Link href>
                <span class="badge">{sanitize(&label)}</span>
            </Link>
        }
    });
    let Note { content, created, edited, token, .. } = note;
    view! {
        <article class="note">
            <header>
                <Signature author=content.author token created edited />
                {remark.map(|remark| view! { <span class="text-muted">{remark}</span> })}
                {run}
                {sample}
                {labels.collect_view()}
                {delete}
            </header>
            <Markdown text=content.text />
            {edit}
            {replies.collect_view()}
            {reply}
        </article>
    }
    .prerender()
}

/// A form in a fold. Several share a page, so a refusal is not shown beside its field.
fn folded_form(id: String, summary: &'static str, action: String, inputs: AnyView) -> AnyView {
    let (form_id, subject) = (format!("{id}-form"), id.clone());
    view! {
        <details class="note-form" id=id>
            <summary>{summary}</summary>
            <DraftForm id=form_id subject label=summary method="post" action class="mt-1 grid gap-2">
                {inputs}
            </DraftForm>
        </details>
    }
    .prerender()
}

#[component]
fn EditForm(action: String, params: Params, note: Note) -> impl IntoView {
    let NewNote { text, labels, .. } = note.content;
    let inputs = view! {
        <HiddenFields params />
        <label class="field">
            <span>"Text"</span>
            <textarea
                name="text"
                rows="3"
                maxlength="20000"
                inner_html=html_escape::encode_text(&text).into_owned()
            ></textarea>
        </label>
        <div class="field-row">
            <label class="field">
                <span>"Labelled"</span>
                <input r#type="text" name="labels" value=labels.join(", ") list="note-labels" />
            </label>
            <button class="button">"Save the edit"</button>
        </div>
    };
    folded_form(format!("edit-{}", note.id), "Edit", action, inputs.prerender())
}

#[component]
fn ReplyForm(action: String, params: Params, id: String) -> impl IntoView {
    let inputs = view! {
        <HiddenFields params=params.with("reply_to", &id) />
        <label class="field">
            <span>"Your reply"</span>
            <textarea name="text" rows="2" maxlength="20000" required></textarea>
        </label>
        <div class="field-row">
            <AuthorInput />
            <button class="button">"Send the reply"</button>
        </div>
    };
    folded_form(format!("reply-{id}"), "Reply", action, inputs.prerender())
}
