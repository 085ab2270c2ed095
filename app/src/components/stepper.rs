//! Previous and Next, for a page about one item of a list.

use leptos::prelude::*;

use crate::prerender::Prerender;

pub struct Stepper {
    pub previous_url: Option<String>,
    pub next_url: Option<String>,
    /// The item's place in the list, in words.
    pub place: String,
    /// The list, at the item's row.
    pub list_url: String,
}

#[component]
pub fn StepperButtons(stepper: Stepper) -> impl IntoView {
    let Stepper { previous_url, next_url, place, list_url } = stepper;
    view! {
        <nav class="stepper" aria-label="Samples">
            <StepButton href=previous_url label="Previous" shortcut="k" />
            <StepButton href=next_url label="Next" shortcut="j" />
            <a href=list_url>{place}</a>
        </nav>
    }
    .prerender()
}

/// Disabled if there is no `href`.
#[component]
fn StepButton(href: Option<String>, label: &'static str, shortcut: &'static str) -> impl IntoView {
    let content = view! {
        {label}
        <kbd class="with-islands max-md:hidden">{shortcut}</kbd>
    };
    match href {
        Some(href) => view! {
            <a id=format!("step-{shortcut}") class="button" href=href data-key=shortcut data-swap="step">
                {content}
            </a>
        }
        .prerender(),
        None => view! {
            <span class="button" aria-disabled="true">
                {content}
            </span>
        }
        .prerender(),
    }
}
