//! A button that copies a text that the page shows.

use leptos::{prelude::*, task::spawn_local};

use super::Disposable;
use crate::browser::clipboard;

#[island]
pub fn CopyButton(text: String) -> impl IntoView {
    let copy = move |_| spawn_local(clipboard::copy(Ok(text.clone()), "Copied"));
    Disposable(view! {
        <button r#type="button" class="button primary with-islands" on:click=copy>
            "Copy"
        </button>
    })
}
