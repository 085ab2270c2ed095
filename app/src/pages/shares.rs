//! The list of share links, and the one that was just made.

use cascadeboard_board::{
    Board, Result, Urls,
    access::{MadeShare, Share, ShareState},
};
use cascadeboard_model::{Keyword, count};
use cascadeboard_present::words::{moment, sanitize};
use leptos::prelude::*;

use crate::{
    Document,
    components::{Card, HelpLink, PostButton},
    islands::CopyButton,
    prerender::Prerender,
};

struct NewLink {
    url: String,
    caption: String,
}

/// `made` has an absolute address.
pub fn shares(board: &Board, made: Option<&MadeShare>) -> Result<Document> {
    let (shares, new_link) = (board.shares()?, made.map(new_link));
    let active = shares.iter().filter(|share| share.state == ShareState::Active).count();
    let finding =
        format!("{} can be opened now. \"Share\" on any page of a benchmark makes one.", count(active, "link"));
    Ok(Document::new("Share links", finding.clone(), move || {
        view! { <SharesPage finding new_link shares /> }.prerender()
    }))
}

fn new_link(MadeShare { share, url }: &MadeShare) -> NewLink {
    let caption = format!(
        "Copy it now: it cannot be shown again. Whoever has it can read {} ({}) until {}.",
        count(share.runs.len(), "run"),
        share.shows.label(),
        moment(&share.expires)
    );
    NewLink { url: url.clone(), caption }
}

#[component]
fn SharesPage(finding: String, new_link: Option<NewLink>, shares: Vec<Share>) -> impl IntoView {
    let new_link = new_link.map(|NewLink { url, caption }| {
        view! {
            <Card id="new-share" title="Your new link" caption>
                <div class="flex items-center justify-between gap-4 p-4">
                    <code class="min-w-0 wrap-anywhere select-all">{url.clone()}</code>
                    <CopyButton text=url />
                </div>
            </Card>
        }
    });
    let help_url = expect_context::<Urls>().path("/manual/server#share-links");
    let entries = shares.into_iter().rev().map(|share| view! { <ShareEntry share /> }).collect_view();
    let list = (!entries.is_empty()).then(|| {
        view! {
            <Card id="shares" title="All share links">
                {entries}
            </Card>
        }
    });
    view! {
        <div class="page-header">
            <h1>"Share links"</h1>
            <HelpLink href=help_url />
        </div>
        <p class="finding">{finding}</p>
        <div class="stack mt-4 max-w-4xl">{new_link}{list}</div>
    }
}

#[component]
fn ShareEntry(share: Share) -> impl IntoView {
    let (urls, is_active) = (expect_context::<Urls>(), share.state == ShareState::Active);
    let state = match share.state {
        ShareState::Active => format!("until {}", moment(&share.expires)),
        ShareState::Deleted => "ended by a deletion".into(),
        state => state.key().into(),
    };
    let name =
        (!share.name.is_empty()).then(|| view! { <strong class="wrap-anywhere">{sanitize(&share.name)}</strong> });
    let revoke = is_active
        .then(|| view! { <PostButton label="Revoke" action=urls.path(&format!("/shares/{}/revoke", share.id)) /> });
    view! {
        <article class="note">
            <header>
                {name}
                <a href=urls
                    .short_link(&share.link)>{sanitize(share.benchmark.as_deref().unwrap_or("A deleted benchmark"))}</a>
                <span class="text-muted">{format!("made {}", moment(&share.created))}</span>
                <span class="badge">{share.shows.label()}</span> <span class="badge">{state}</span>
                <div class="ml-auto">{revoke}</div>
            </header>
            <p>{if share.runs.is_empty() { "No run".into() } else { sanitize(&share.runs.join(", ")) }}</p>
        </article>
    }
    .prerender()
}
