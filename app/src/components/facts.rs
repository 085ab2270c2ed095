//! A list of names beside their values.

use cascadeboard_present::words::{abridged, sanitize, sanitize_lines};
use leptos::prelude::*;

use crate::prerender::Prerender;

/// Pairs with an empty value are left out.
#[component]
pub fn Facts(pairs: Vec<(String, String)>) -> impl IntoView {
    let given = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    let pairs = given.map(|(name, value)| {
        view! {
            <dt>{sanitize(&name)}</dt>
            <dd>{sanitize_lines(&abridged(&value))}</dd>
        }
    });
    view! { <dl class="facts">{pairs.collect_view()}</dl> }.prerender()
}
