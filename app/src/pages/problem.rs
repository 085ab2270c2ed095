//! The page for a request that went wrong.

use cascadeboard_board::{Board, Page};
use cascadeboard_model::Params;
use leptos::prelude::*;

use crate::{
    Document,
    words::{sanitize, sanitize_lines},
};

/// `slug` is that of the benchmark which the request was for, if it exists.
pub fn problem(board: &Board, title: &str, detail: &str, help: Option<&str>, slug: Option<&str>) -> Document {
    let way_back = match slug {
        Some(slug) => (board.urls.page(slug, Page::Leaderboard, &Params::default()), "Open the leaderboard"),
        None => (board.urls.path("/"), "See all benchmarks"),
    };
    let body = view! {
        <div class="mx-auto max-w-2xl py-12">
            <h1>{title.to_owned()}</h1>
            <p class="finding whitespace-pre-line first-letter:uppercase">{sanitize_lines(detail)}</p>
            {help.map(|help| view! { <p class="mt-2 wrap-anywhere text-muted first-letter:uppercase">{sanitize(help)}</p> })}
            <a class="button mt-6" href=way_back.0>{way_back.1}</a>
        </div>
    };
    Document::plain(title, sanitize(detail), body.into_any())
}
