//! The button that makes a short link to this page.

use cascadeboard_model::Params;
use leptos::prelude::*;

use super::hidden_fields;
use crate::context::PageContext;

pub fn copy_link(cx: &PageContext, permalink: &str) -> AnyView {
    let api = cx.board.urls.path(&format!("/api/v1/benchmarks/{}/links", cx.benchmark.row.slug));
    view! {
        <form id="copy-link" method="post" action=cx.at("links", &Params::default()) data-api=api>
            {link_fields(cx, permalink)}
            <button class="button" title="A short link that pins these runs and settings">"Copy link"</button>
        </form>
    }
    .into_any()
}

/// This page, as the forms that link to it send it.
pub(super) fn link_fields(cx: &PageContext, permalink: &str) -> AnyView {
    let query = permalink.split_once('?').map_or("", |(_, query)| query);
    hidden_fields(&[("page", cx.below.as_str()), ("query", query)].into_iter().collect())
}
