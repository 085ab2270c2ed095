//! Which share links are out there, and the one that was just made.

use cascadeboard_board::{
    Board, Result,
    access::{MadeShare, Share, ShareState},
};
use cascadeboard_model::{Keyword, count};
use leptos::prelude::*;

use crate::{
    Document,
    components::{Card, post_button},
    words::{moment, sanitize},
};

/// `made` has an absolute address.
pub fn shares(board: &Board, made: Option<&MadeShare>) -> Result<Document> {
    let all = board.shares()?;
    let active = all.iter().filter(|share| share.state == ShareState::Active).count();
    let finding =
        format!("{} can be opened now. \"Share\" on any page of a benchmark makes one.", count(active, "link"));
    let entries: Vec<_> = all.iter().rev().map(|share| entry(board, share)).collect();
    let list = (!entries.is_empty()).then(|| view! { <Card id="shares" title="All share links">{entries}</Card> });
    let body = view! {
        <h1>"Share links"</h1>
        <p class="finding">{finding.clone()}</p>
        <div class="stack mt-4 max-w-4xl">{made.map(new_link).into_any()}{list.into_any()}</div>
    };
    Ok(Document::plain("Share links", finding, body.into_any()))
}

fn new_link(MadeShare { share, url }: &MadeShare) -> AnyView {
    let caption = format!(
        "Copy it now: it cannot be shown again. Whoever has it can read the benchmark's samples and {} until {}.",
        count(share.runs.len(), "run"),
        moment(&share.expires)
    );
    let url = url.clone();
    view! {
        <Card id="new-share" title="Your new link" caption=caption>
            <p class="p-4"><code class="wrap-anywhere select-all">{url}</code></p>
        </Card>
    }
    .into_any()
}

fn entry(board: &Board, share: &Share) -> AnyView {
    let (urls, is_active) = (&board.urls, share.state == ShareState::Active);
    let state = if is_active { format!("until {}", moment(&share.expires)) } else { share.state.key().into() };
    let revoke = is_active.then(|| post_button("Revoke", urls.path(&format!("/shares/{}/revoke", share.id))));
    view! {
        <article class="note">
            <header>
                <a href=urls.path(&format!("/s/{}", share.link))>{sanitize(share.benchmark.as_deref().unwrap_or("A deleted benchmark"))}</a>
                <span class="text-muted">{format!("made {}", moment(&share.created))}</span>
                <span class="badge">{state}</span>
                <div class="ml-auto">{revoke}</div>
            </header>
            <p>{sanitize(&share.runs.join(", "))}</p>
        </article>
    }
    .into_any()
}
