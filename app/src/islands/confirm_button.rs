//! A submit button that asks before its form is sent.

use leptos::prelude::*;
use web_sys::MouseEvent;

use super::Disposable;

/// `action` takes the place of the form's own.
#[island]
pub fn ConfirmButton(
    #[prop(into)] label: String,
    #[prop(into)] question: String,
    #[prop(optional)] action: Option<String>,
) -> impl IntoView {
    let confirm = move |event: MouseEvent| {
        if !window().confirm_with_message(&question).unwrap_or_default() {
            event.prevent_default();
        }
    };
    Disposable(view! {
        <button class="quiet-link" formaction=action on:click=confirm>
            {label}
        </button>
    })
}
