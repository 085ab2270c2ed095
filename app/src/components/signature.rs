//! Who wrote a note or a review, and when.

use cascadeboard_board::access::Viewer;
use cascadeboard_present::words::{moment, sanitize};
use leptos::prelude::*;

use crate::{islands::AuthorField, prerender::Prerender};

/// Anyone can type any `author`, so the token stands beside it.
#[component]
pub fn Signature(author: String, token: Option<String>, created: String, edited: Option<String>) -> impl IntoView {
    let token = token.map(|token| {
        let text = if token == author { "own token".into() } else { format!("token: {}", sanitize(&token)) };
        view! {
            <span class="badge" title="The token that it was written with">
                {text}
            </span>
        }
    });
    let edited = edited.map(|edited| {
        view! {
            <span class="text-muted" title=moment(&edited)>
                "edited"
            </span>
        }
    });
    view! {
        <strong>{sanitize(&author)}</strong>
        {token}
        <time class="text-muted" datetime=created.clone()>
            {moment(&created)}
        </time>
        {edited}
    }
    .prerender()
}

/// The field for the writer's name, which their token's stands in for.
#[component]
pub fn AuthorInput(#[prop(optional)] value: String, #[prop(optional)] is_invalid: bool) -> impl IntoView {
    let token = expect_context::<Viewer>().signature("");
    view! { <AuthorField value token is_invalid /> }.prerender()
}
