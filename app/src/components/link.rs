//! A link that a report turns into plain text.

use leptos::prelude::*;

use crate::{
    environment::is_site,
    prerender::{Prerender, StaticChildren},
};

/// Renders only its children in a report, or if `href` is `None`.
#[component]
pub fn Link(#[prop(into)] href: Option<String>, children: StaticChildren) -> impl IntoView {
    linked(href.filter(|_| is_site()), children.into_render())
}

/// As [`Link`], for a table's many cells: the caller has looked up the medium once.
pub(super) fn linked(href: Option<String>, content: AnyView) -> AnyView {
    match href {
        Some(href) => view! { <a href=href>{content}</a> }.prerender(),
        None => content,
    }
}
