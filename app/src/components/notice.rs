//! A message that stands out from the page.

use leptos::prelude::*;

use crate::prerender::{Prerender, StaticChildren};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Info,
    Warning,
    Error,
}

#[component]
pub fn Notice(#[prop(optional)] tone: Tone, children: StaticChildren) -> impl IntoView {
    let (class, sign) = match tone {
        Tone::Info => ("notice", "i"),
        Tone::Warning => ("notice warning", "!"),
        Tone::Error => ("notice error", "×"),
    };
    view! {
        <div class=class>
            <span class="sign" aria-hidden="true">
                {sign}
            </span>
            <div>{children}</div>
        </div>
    }
    .prerender()
}
