//! A titled box.

use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::prerender::{Prerender, StaticChildren};

#[component]
pub fn Card(
    #[prop(into)] id: String,
    #[prop(into)] title: String,
    #[prop(optional, into)] caption: String,
    /// Links and buttons beside the title.
    #[prop(optional_no_strip)]
    actions: Option<AnyView>,
    children: StaticChildren,
) -> impl IntoView {
    view! {
        <section id=id class="card">
            <header>
                <h2>{sanitize(&title)}</h2>
                <div class="card-actions">{actions}</div>
                {(!caption.is_empty()).then(|| view! { <p>{sanitize(&caption)}</p> })}
            </header>
            {children}
        </section>
    }
    .prerender()
}
