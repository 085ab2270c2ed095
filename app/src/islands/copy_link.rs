//! The button that copies a short link to this page.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;
use web_sys::{FormData, HtmlFormElement, SubmitEvent, js_sys::Object};

use super::Disposable;
use crate::browser::{clipboard, dom};

/// `children` are the hidden fields that describe the page. With no script they are posted to `action`, which opens the
/// link, and otherwise to `api`.
#[island]
pub fn CopyLink(action: String, api: String, children: Children) -> impl IntoView {
    let is_copying = RwSignal::new(false);
    let copy = move |event: SubmitEvent| {
        event.prevent_default();
        if is_copying.get_untracked() {
            return;
        }
        is_copying.set(true);
        let (form, api) = (event_target(&event), api.clone());
        spawn_local(async move {
            let link = create_link(&form, &api).await;
            // A swap may have disposed of the island meanwhile.
            is_copying.try_set(false);
            clipboard::copy(link, "Link copied").await;
        });
    };
    Disposable(view! {
        <form id="copy-link" method="post" action=action on:submit=copy>
            {children()}
            <button
                class="button"
                title="A short link that pins these runs and settings"
                aria-busy=move || is_copying.get().then_some("true")
            >
                "Copy link"
            </button>
        </form>
    })
}

async fn create_link(form: &HtmlFormElement, api: &str) -> Result<String, JsValue> {
    let (fields, location) = (FormData::new_with_form(form)?, window().location());
    fields.set_with_str("anchor", &location.hash()?)?;
    let response = dom::post_json(api, &Object::from_entries(&fields)?.into()).await?;
    let url = response.member("url")?.as_string().ok_or(JsValue::NULL)?;
    Ok(if url.starts_with('/') { location.origin()? + &url } else { url })
}
