//! The link that copies a table as Markdown or LaTeX.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;
use web_sys::MouseEvent;

use super::Disposable;
use crate::browser::{clipboard, dom};

/// With no script the link opens the text at `href`.
#[island]
pub fn CopyTable(href: String, #[prop(into)] format: String) -> impl IntoView {
    let (address, title, done) =
        (href.clone(), ["Copy this table as ", &format].concat(), ["Copied as ", &format].concat());
    let copy = move |event: MouseEvent| {
        event.prevent_default();
        let (address, done) = (address.clone(), done.clone());
        spawn_local(async move { clipboard::copy(download(&address).await, &done).await });
    };
    Disposable(view! {
        <a href=href title=title on:click=copy>
            {format}
        </a>
    })
}

async fn download(address: &str) -> Result<String, JsValue> {
    let response = dom::get(address).await?;
    if response.is_ok { Ok(response.body) } else { Err(JsValue::NULL) }
}
