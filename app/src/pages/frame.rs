//! What surrounds every page of a benchmark: its name, the tabs, the finding and the toolbar.

use cascadeboard_board::{Result, access::NewShare};
use cascadeboard_model::{Keyword, Page, Params, count};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use super::{
    PageData, caveats,
    compare::CompareQuery,
    list::{Tab, entry},
};
use crate::{
    Document,
    components::{Caveats, LinkButtons, Notice, ShareOffer, SimulatedBadge, Toolbar, ToolbarData},
    context::PageContext,
    document::{Regions, Renewal},
    prerender::{Prerender, StaticChildren},
};

struct TabLink {
    label: &'static str,
    href: String,
    is_current: bool,
}

/// Why the page does not draw on all of today's runs.
enum Restriction {
    Shared { runs: usize },
    Pinned { runs: usize, deleted: usize, short_link: String, unpinned: String },
}

pub fn document(cx: &PageContext, page: Page, data: PageData) -> Result<Document> {
    let PageData { title, finding, controls, settled, caveats, runs: _, is_unfinished, body } = data;
    let caveats: Vec<_> = caveats::of_the_address(cx).into_iter().chain(caveats).collect();
    let (title, finding, permalink) = (sanitize(&title), sanitize(&finding), cx.permalink(&settled));
    let (name, href, current) = (cx.benchmark.row.name.to_string(), cx.at("", &Params::default()), cx.current_page());
    let (tabs, restriction, is_simulated) = (tabs(cx, page), restriction(cx), cx.is_simulated());
    let (toolbar, share_offer) = (ToolbarData::load(cx, controls)?, share_offer(cx, &permalink));
    Ok(Document {
        title: format!("{title} · {name}{}", if is_simulated { " (simulated)" } else { "" }),
        description: finding.clone(),
        renewal: if is_unfinished { Renewal::Soon } else { Renewal::OnChange },
        render: Box::new(move || {
            provide_context(current);
            let body = view! {
                <PageHeader title finding>
                    <LinkButtons permalink share_offer />
                </PageHeader>
                {restriction.map(|restriction| view! { <RestrictionNotice restriction /> })}
                {toolbar.map(|data| view! { <Toolbar data /> })}
                <div class="stack">
                    <Caveats caveats />
                    {body.render()}
                </div>
            };
            Regions {
                heading: Some(view! { <BenchmarkName name href is_simulated /> }.prerender()),
                tabs: Some(view! { <Tabs tabs /> }.prerender()),
                body: body.prerender(),
            }
        }),
    })
}

fn share_offer(cx: &PageContext, permalink: &str) -> Option<ShareOffer> {
    let query = permalink.split_once('?').map(|(_, query)| query.into()).unwrap_or_default();
    let share = NewShare { page: cx.below.clone(), query, ..NewShare::default() };
    Some(ShareOffer { preview: cx.board.preview_share(&cx.benchmark, &share).ok()?, revision: cx.board.revision() })
}

fn tabs(cx: &PageContext, current: Page) -> Vec<TabLink> {
    let current = match entry(current).tab {
        Tab::Own { .. } => current,
        Tab::Under(parent) => parent,
    };
    // The samples of a comparison lead back to it.
    let named = |key| cx.given(key).map(Into::into);
    let comparison = CompareQuery {
        view: cx.view.clone(),
        base: named("base"),
        candidate: named("candidate"),
        ..Default::default()
    };
    let href = |page| match page {
        Page::Compare if comparison.candidate.is_some() => cx.page_url(page, &comparison),
        _ => cx.page_url(page, &cx.view),
    };
    let tab = |&page: &Page| match entry(page).tab {
        Tab::Own { position, label } => {
            Some((position, TabLink { label, href: href(page), is_current: page == current }))
        }
        Tab::Under(_) => None,
    };
    let mut tabs: Vec<_> = Page::ALL.iter().filter(|page| cx.task().has_page(**page)).filter_map(tab).collect();
    tabs.sort_by_key(|(position, _)| *position);
    tabs.into_iter().map(|(_, tab)| tab).collect()
}

fn restriction(cx: &PageContext) -> Option<Restriction> {
    if cx.board.is_narrowed() {
        return Some(Restriction::Shared { runs: cx.benchmark.runs.len() });
    }
    let (urls, (link, _)) = (&cx.board.urls, cx.board.link(cx.view.pin.as_deref()?).ok()?);
    Some(Restriction::Pinned {
        runs: link.target.runs.len(),
        deleted: link.target.runs.iter().filter(|run| cx.benchmark.find_run(run).is_none()).count(),
        short_link: urls.public(&urls.path(&format!("/s/{}", link.id))),
        unpinned: cx.here_without(&["pin"]),
    })
}

#[component]
fn BenchmarkName(name: String, href: String, is_simulated: bool) -> impl IntoView {
    view! {
        <span class="text-muted" aria-hidden="true">
            "/"
        </span>
        <a class="brand min-w-0 wrap-anywhere" href=href>
            {sanitize(&name)}
        </a>
        {is_simulated.then(SimulatedBadge)}
    }
}

#[component]
fn Tabs(tabs: Vec<TabLink>) -> impl IntoView {
    let tab = |TabLink { label, href, is_current }| {
        view! {
            <a href=href aria-current=is_current.then_some("page")>
                {label}
            </a>
        }
    };
    view! {
        <nav class="tabs column" aria-label="Views">
            {tabs.into_iter().map(tab).collect_view()}
        </nav>
    }
}

/// The children are the buttons beside the title.
#[component]
fn PageHeader(title: String, finding: String, children: StaticChildren) -> impl IntoView {
    view! {
        <div class="mb-4 grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4">
            <h1>{title}</h1>
            <div class="flex justify-end gap-2 sm:row-span-2">{children}</div>
            <div class="max-sm:col-span-2">
                <p class="finding">{finding}</p>
            </div>
        </div>
    }
    .prerender()
}

#[component]
fn RestrictionNotice(restriction: Restriction) -> impl IntoView {
    let text = match restriction {
        Restriction::Shared { runs: 0 } => {
            "A share link lets you read this benchmark's samples, and none of its runs.".prerender()
        }
        Restriction::Shared { runs } => {
            format!("A share link lets you read {} of this benchmark.", count(runs, "run")).prerender()
        }
        Restriction::Pinned { runs, deleted, short_link, unpinned } => view! {
            {format!("Pinned to the {} of the link ", count(runs, "run"))}
            <a href=short_link.clone()>{short_link.clone()}</a>
            {if deleted == 0 { ". ".into() } else { format!(", less {} since deleted. ", count(deleted, "run")) }}
            <a href=unpinned>"Show today's runs"</a>
        }
        .prerender(),
    };
    view! {
        <div class="mb-4">
            <Notice>{text}</Notice>
        </div>
    }
    .prerender()
}
