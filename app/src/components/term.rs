//! A term with its explanation in a tooltip.

use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::prerender::Prerender;

/// Plain text if there is no explanation.
#[component]
pub fn Term(#[prop(into)] label: String, #[prop(into)] explanation: Option<String>) -> impl IntoView {
    match explanation {
        Some(explanation) => view! {
            <span class="term" title=explanation>
                {sanitize(&label)}
            </span>
        }
        .prerender(),
        None => sanitize(&label).prerender(),
    }
}
