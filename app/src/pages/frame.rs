//! What surrounds every page of a benchmark: its name, the tabs, the finding and the toolbar.

use cascadeboard_board::{Result, access::NewShare};
use cascadeboard_model::{Page, Params, Query, count};
use cascadeboard_present::{sentence, words::sanitize};
use leptos::prelude::*;

use super::{
    PageData, caveats,
    find::FindQuery,
    manual, report,
    tabs::{self, Tabs},
    versions::{self, VersionNotice},
};
use crate::{
    Document,
    components::{
        Caveats, HelpLink, LinkButtons, Notice, Sentence, ShareOffer, SimulatedBadge, Stepper, StepperButtons, Toolbar,
        ToolbarData,
    },
    context::PageContext,
    document::{Regions, Renewal},
    prerender::{Prerender, StaticChildren},
};

/// Why the page does not draw on all of today's runs.
enum Restriction {
    Shared { runs: usize, is_scores_only: bool },
    Pinned { runs: usize, deleted: usize, short_link: String, unpinned: String },
}

pub fn document(cx: &PageContext, page: Page, data: PageData) -> Result<Document> {
    let PageData { title, finding, controls, settled, caveats, runs: _, is_unfinished, stepper, body } = data;
    let caveats: Vec<_> = caveats::of_the_address(cx).into_iter().chain(caveats).collect();
    let (title, permalink) = (sanitize(&title), cx.permalink(&settled));
    // A page that shows progress must not wait for the samples to be read.
    let contents = (!is_unfinished || !controls.is_empty()).then(|| cx.benchmark.contents().ok()).flatten();
    let find = FindQuery { search: None, benchmark: Some(cx.benchmark.row.slug.clone()), view: cx.view.clone() };
    let (find_url, help_url) = (cx.board.urls.at("/find", &find.params()), manual::url_for(&cx.board.urls, page));
    let (name, href, current) = (cx.benchmark.row.name.to_string(), cx.at("", &Params::default()), cx.current_page());
    let (tabs, restriction, is_simulated) = (tabs::load(cx, page, contents), restriction(cx), cx.is_simulated());
    let (toolbar, share_offer) = (ToolbarData::load(cx, controls)?, share_offer(cx, &permalink));
    let (report, versions) = (report::offer(cx, page, &settled), versions::notice(cx, page));
    Ok(Document {
        title: format!("{title} · {name}{}", if is_simulated { " (simulated)" } else { "" }),
        description: sentence::plain(&finding),
        renewal: if is_unfinished { Renewal::Soon } else { Renewal::OnChange },
        render: Box::new(move || {
            provide_context(current);
            let body = view! {
                <PageHeader title finding stepper help_url>
                    <LinkButtons permalink share_offer report />
                </PageHeader>
                {restriction.map(|restriction| view! { <RestrictionNotice restriction /> })}
                {versions.map(|notice| view! { <VersionNotice notice /> })}
                {toolbar.map(|data| view! { <Toolbar data /> })}
                <div class="stack">
                    <Caveats caveats />
                    {body.render()}
                </div>
            };
            Regions {
                heading: Some(view! { <BenchmarkName name href is_simulated /> }.prerender()),
                tabs: Some(view! { <Tabs tabs /> }.prerender()),
                find_url: Some(find_url),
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

fn restriction(cx: &PageContext) -> Option<Restriction> {
    if cx.board.is_narrowed() {
        return Some(Restriction::Shared {
            runs: cx.benchmark.runs.len(),
            is_scores_only: cx.benchmark.is_scores_only(),
        });
    }
    let (urls, (link, _)) = (&cx.board.urls, cx.board.link(cx.view.pin.as_deref()?).ok()?);
    Some(Restriction::Pinned {
        runs: link.target.runs.len(),
        deleted: link.target.runs.iter().filter(|run| cx.benchmark.find_run(run).is_none()).count(),
        short_link: urls.public(&urls.short_link(&link.id)),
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

/// The children are the buttons beside the title. With a `stepper` they all stay in view.
#[component]
fn PageHeader(
    title: String,
    finding: String,
    stepper: Option<Stepper>,
    help_url: String,
    children: StaticChildren,
) -> impl IntoView {
    let class = if stepper.is_some() { "page-header is-sticky" } else { "page-header" };
    view! {
        <div class=class>
            <h1>{title}</h1>
            <HelpLink href=help_url />
            {stepper.map(|stepper| view! { <StepperButtons stepper /> })}
            <div class="buttons">{children}</div>
        </div>
        <p class="finding mb-4">
            <Sentence text=finding />
        </p>
    }
    .prerender()
}

#[component]
fn RestrictionNotice(restriction: Restriction) -> impl IntoView {
    let text = match restriction {
        Restriction::Shared { runs: 0, is_scores_only: true } => {
            "A share link lets you read the scores of this benchmark's reference lines, and of no run.".prerender()
        }
        Restriction::Shared { runs, is_scores_only: true } => {
            format!("A share link lets you read the scores of {} of this benchmark.", count(runs, "run")).prerender()
        }
        Restriction::Shared { runs: 0, .. } => {
            "A share link lets you read this benchmark's samples, and none of its runs.".prerender()
        }
        Restriction::Shared { runs, .. } => {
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
