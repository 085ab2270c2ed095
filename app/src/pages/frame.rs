//! What surrounds every page of a benchmark: its name, the tabs, the finding and the toolbar.

use cascadeboard_board::{Page, Result};
use cascadeboard_model::{Params, count};
use leptos::prelude::*;

use super::Content;
use crate::{
    Document,
    components::{Notice, copy_link, share, toolbar},
    context::PageContext,
    document::Renewal,
    words::sanitize,
};

const TABS: [(Page, &str); 13] = [
    (Page::Leaderboard, "Leaderboard"),
    (Page::Shift, "Shift"),
    (Page::Tiers, "Tiers"),
    (Page::Horizon, "Horizon"),
    (Page::Classes, "Classes"),
    (Page::Slices, "Slices"),
    (Page::Samples, "Samples"),
    (Page::Compare, "Compare"),
    (Page::Failures, "Failures"),
    (Page::Cost, "Cost"),
    (Page::Profile, "Profile"),
    (Page::Runs, "Runs"),
    (Page::Health, "Health"),
];

pub fn document(cx: &PageContext, page: Page, Content { title, finding, controls, body }: Content) -> Result<Document> {
    let simulated = if cx.is_simulated() { " (simulated)" } else { "" };
    let body = view! {
        <div class="mb-4 flex items-start gap-4">
            <div class="min-w-0 flex-1">
                <h1>{sanitize(&title)}</h1>
                <p class="finding">{sanitize(&finding)}</p>
            </div>
            <div class="flex flex-wrap justify-end gap-2 max-sm:flex-col">{copy_link(cx)}{share(cx)}</div>
        </div>
        {pinned(cx)}
        {toolbar(cx, controls)?}
        <div class="stack">{body}</div>
    };
    Ok(Document {
        title: format!("{} · {}{simulated}", sanitize(&title), cx.benchmark.row.name),
        description: sanitize(&finding),
        heading: Some(heading(cx)),
        tabs: Some(tabs(cx, page)),
        body: body.into_any(),
        renewal: if cx.is_unfinished.get() { Renewal::Soon } else { Renewal::OnChange },
    })
}

pub fn progress(cx: &PageContext, page: Page, done: usize, runs: usize) -> Result<Document> {
    let finding = format!("Scoring under this profile for the first time: {done} of {} done.", count(runs, "run"));
    let bar = view! {
        <progress class="w-full max-w-xl" value=done max=runs aria-label="Runs scored"></progress>
        <p class="text-muted">"This page follows along, and shows the figures when they are ready."</p>
    };
    cx.is_unfinished.set(true);
    document(cx, page, Content::new("Scoring", finding, Vec::new(), bar))
}

fn heading(cx: &PageContext) -> AnyView {
    view! {
        <span class="text-muted" aria-hidden="true">"/"</span>
        <a class="brand min-w-0 wrap-anywhere" href=cx.at("", &Params::default())>{sanitize(&cx.benchmark.row.name)}</a>
        {cx.is_simulated().then(simulated_badge)}
    }
    .into_any()
}

pub fn simulated_badge() -> AnyView {
    view! { <span class="badge warning" title="This data was generated, not recorded on a real system.">"simulated"</span> }.into_any()
}

fn tabs(cx: &PageContext, current: Page) -> AnyView {
    // On these pages `run` picks what is being read, and should not narrow the pages that follow.
    let leaves_run = matches!(current, Page::Diff | Page::Samples) && cx.view.runs.len() <= 2 && !cx.view.common;
    let changes: &[_] = if leaves_run { &[("run", "")] } else { &[] };
    let current = if current == Page::Diff { Page::Samples } else { current };
    let tab = |&(page, label): &(Page, &'static str)| {
        view! { <a href=cx.to(page, changes) aria-current=(page == current).then_some("page")>{label}</a> }
    };
    let tabs: Vec<_> = TABS.iter().filter(|(page, _)| page.suits(cx.task())).map(tab).collect();
    view! { <nav class="tabs column" aria-label="Views">{tabs}</nav> }.into_any()
}

fn pinned(cx: &PageContext) -> Option<AnyView> {
    if cx.board.is_narrowed() {
        let text = format!("A share link lets you read {} of this benchmark.", count(cx.benchmark.runs.len(), "run"));
        return Some(view! { <div class="mb-4"><Notice>{text}</Notice></div> }.into_any());
    }
    let urls = &cx.board.urls;
    let (link, _) = cx.board.link(cx.view.pin.as_deref()?).ok()?;
    let short = urls.public(&urls.path(&format!("/s/{}", link.id)));
    let text = format!("Pinned to the {} of the link ", count(link.target.runs.len(), "run"));
    let unpinned = cx.here(&[("pin", "")]);
    Some(
        view! {
            <div class="mb-4">
                <Notice>{text}<a href=short.clone()>{short.clone()}</a>". "<a href=unpinned>"Show today's runs"</a></Notice>
            </div>
        }
        .into_any(),
    )
}
