//! The field for the author of a note, which the browser remembers.

use leptos::{html, prelude::*};
use web_sys::{Event, HtmlInputElement, Storage};

use super::Disposable;
use crate::browser::dom;

const STORAGE_KEY: &str = "cascadeboard.author";

/// Fills itself in when the reader enters its form. `token` is the name of theirs, or empty.
#[island]
pub fn AuthorField(value: String, token: String, is_invalid: bool) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    input.on_load(move |element| {
        if let Some(form) = element.form() {
            dom::listen(&form, "focusin", move |_: Event| _ = input.try_get_untracked().flatten().map(recall));
        }
    });
    Disposable(view! {
        <label class="field">
            <span>"Your name"</span>
            <input
                type="text"
                name="author"
                value=value
                aria-invalid=is_invalid.then_some("true")
                aria-describedby="author-error"
                required=token.is_empty()
                placeholder=token
                node_ref=input
                on:change:target=|event| remember(&event.target().value())
            />
        </label>
    })
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn remember(name: &str) {
    _ = storage().map(|storage| storage.set_item(STORAGE_KEY, name));
}

fn recall(input: HtmlInputElement) {
    if input.value().is_empty()
        && let Some(name) = storage().and_then(|storage| storage.get_item(STORAGE_KEY).ok()?)
    {
        input.set_value(&name);
    }
}
