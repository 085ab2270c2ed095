//! The link beside a page's title, to its part of the manual.

use leptos::prelude::*;

use crate::prerender::Prerender;

#[component]
pub fn HelpLink(href: String) -> impl IntoView {
    view! {
        <a class="quiet-link help" href=href title="This page in the manual">
            "Help"
        </a>
    }
    .prerender()
}
