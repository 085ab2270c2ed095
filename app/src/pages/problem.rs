//! The page for a request that went wrong.

use cascadeboard_board::{Board, Urls};
use cascadeboard_model::{Page, Params};
use cascadeboard_present::words::{sanitize, sanitize_lines};
use leptos::prelude::*;

use crate::{Document, prerender::Prerender};

/// `slug` is that of the benchmark which the request was for, if it exists.
pub fn problem(board: &Board, title: &str, detail: &str, help: Option<&str>, slug: Option<&str>) -> Document {
    let (back_href, back_label) = match slug {
        Some(slug) => (board.urls.page(slug, Page::Leaderboard, &Params::default()), "Open the leaderboard"),
        None => (board.urls.path("/"), "See all benchmarks"),
    };
    let (heading, lines, help) = (title.to_owned(), sanitize_lines(detail), help.map(sanitize));
    Document::new(title, sanitize(detail), move || {
        view! { <ProblemPage heading detail=lines help back_href back_label /> }.prerender()
    })
}

/// For the holder of a share link that no longer works. `back` is where signing in leads.
pub fn link_ended(urls: &Urls, ending: &str, back: &str) -> Document {
    let (detail, back_href) = (format!("{ending}."), urls.at("/sign-in", &Params::default().with("back", back)));
    let (heading, help) = ("No longer shared", Some("Ask whoever sent it for a new one.".to_owned()));
    Document::new(heading, ending, move || {
        view! { <ProblemPage heading=heading.into() detail help back_href back_label="Sign in with a token" /> }
            .prerender()
    })
}

#[component]
fn ProblemPage(
    heading: String,
    detail: String,
    help: Option<String>,
    back_href: String,
    back_label: &'static str,
) -> impl IntoView {
    view! {
        <div class="mx-auto max-w-2xl py-12">
            <h1>{heading}</h1>
            <p class="finding whitespace-pre-line first-letter:uppercase">{detail}</p>
            {help.map(|help| view! { <p class="mt-2 wrap-anywhere text-muted first-letter:uppercase">{help}</p> })}
            <a class="button mt-6" href=back_href>
                {back_label}
            </a>
        </div>
    }
}
