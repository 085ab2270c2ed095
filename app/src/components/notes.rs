//! Reviewers' notes on a run or a sample, and the form that adds one.

use cascadeboard_board::{Note, Page, RunRef};
use cascadeboard_model::Params;
use leptos::prelude::*;

use super::{Card, hidden_fields, run_name, text_area, text_field};
use crate::{
    context::PageContext,
    islands::{AuthorField, ConfirmButton},
    words::{moment, sanitize, sanitize_lines, shortened},
};

/// With a sample: all the notes on it. With a run alone: all the notes on it and on its predictions.
pub fn notes(cx: &PageContext, run: Option<&str>, sample: Option<&str>) -> AnyView {
    let belongs = |note: &Note| {
        if sample.is_some() { note.content.sample.as_deref() == sample } else { note.content.run.as_deref() == run }
    };
    let notes: Vec<_> = cx.benchmark.notes().filter(belongs).map(|note| entry(cx, note, sample.is_some())).collect();
    // On a sample the writer chooses whether the note is about a run too, which decides who a share link shows it to.
    let about = run.and_then(|run| cx.benchmark.find_run(run)).filter(|_| sample.is_some()).map(|run| {
        let (id, label) = (run.id.to_string(), format!("{}'s prediction", shortened(&run.name, 40)));
        view! {
            <label class="field">
                <span>"About"</span>
                <select name="run"><option value=id>{label}</option><option value="">"the sample itself"</option></select>
            </label>
        }
    });
    let subject =
        [("run", run.filter(|_| about.is_none()).unwrap_or_default()), ("sample", sample.unwrap_or_default())];
    let form = cx.on_site(|| {
        view! {
            <form class="grid gap-3 p-4" method="post" action=cx.at("notes", &Params::default()) aria-label="Add a note">
                {hidden_fields(&subject.into_iter().collect::<Params>().with("back", cx.here(&[]) + "#notes"))}
                {text_area("Note", "text", "", 2)}
                <div class="flex flex-wrap items-end gap-3">
                    {about}
                    {text_field("Labels", "labels", "", "bad truth, look again", false)}
                    <AuthorField />
                    <button class="button">"Add note"</button>
                </div>
            </form>
        }
        .into_any()
    });
    if notes.is_empty() && form.is_none() {
        return ().into_any();
    }
    view! { <Card id="notes" title="Notes">{notes}{form}</Card> }.into_any()
}

fn entry(cx: &PageContext, Note { id, content, created }: Note, on_its_sample: bool) -> AnyView {
    let run = content.run.as_deref().and_then(|run| cx.benchmark.find_run(run)).map(RunRef::from);
    let subject = match (&content.sample, &run) {
        (_, Some(run)) if on_its_sample => Some(run_name(run)),
        (Some(sample), Some(run)) => {
            Some(cx.link(cx.to(Page::Diff, &[("run", &run.id), ("sample", sample)]), sanitize(sample)))
        }
        _ => None,
    };
    let label = |label: &String| {
        let href = match content.sample {
            Some(_) => cx.to(Page::Samples, &[("label", label), ("run", "")]),
            None => cx.to(Page::Leaderboard, &[("run_label", label), ("run", "")]),
        };
        cx.link(href, view! { <span class="badge">{sanitize(label)}</span> })
    };
    let delete = cx.on_site(|| {
        view! {
            <form class="ml-auto" method="post" action=cx.at(&format!("notes/{id}/delete"), &Params::default())>
                {hidden_fields(&Params::default().with("back", cx.here(&[]) + "#notes"))}
                <ConfirmButton label="Delete" question="Delete this note?" />
            </form>
        }
        .into_any()
    });
    view! {
        <article class="note">
            <header>
                <strong>{sanitize(&content.author)}</strong>
                <time class="text-muted" datetime=created.clone()>{moment(&created)}</time>
                {subject}
                {content.labels.iter().map(label).collect::<Vec<_>>()}
                {delete}
            </header>
            <p>{sanitize_lines(&content.text)}</p>
        </article>
    }
    .into_any()
}
