//! The link that copies a table as Markdown.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;
use web_sys::MouseEvent;

use super::Disposable;
use crate::browser::{clipboard, dom};

/// With no script the link opens the Markdown at `href`.
#[island]
pub fn CopyMarkdown(href: String) -> impl IntoView {
    let address = href.clone();
    let copy = move |event: MouseEvent| {
        event.prevent_default();
        let address = address.clone();
        spawn_local(async move { clipboard::copy(download(&address).await, "Copied as Markdown").await });
    };
    Disposable(view! {
        <a href=href title="Copy this table as Markdown" on:click=copy>
            "Markdown"
        </a>
    })
}

async fn download(address: &str) -> Result<String, JsValue> {
    let response = dom::get(address).await?;
    if response.is_ok { Ok(response.body) } else { Err(JsValue::NULL) }
}
