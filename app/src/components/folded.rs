//! Content that is hidden until its summary is clicked.

use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::prerender::{Prerender, StaticChildren};

#[component]
pub fn Folded(#[prop(into)] summary: String, #[prop(optional)] open: bool, children: StaticChildren) -> impl IntoView {
    view! {
        <details class="folded" open=open>
            <summary>{sanitize(&summary)}</summary>
            <div>{children}</div>
        </details>
    }
    .prerender()
}
