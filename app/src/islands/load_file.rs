//! A button that reads a local file into a text area.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, EventInit, HtmlInputElement, HtmlTextAreaElement};

use super::Disposable;

/// `field` is the name of a text area in the same form.
#[island]
pub fn LoadFile(#[prop(into)] field: String) -> impl IntoView {
    let load = move |event: Event| {
        let (input, field) = (event_target(&event), field.clone());
        spawn_local(async move { _ = fill(&input, &field).await });
    };
    Disposable(
        view! { <label class="button with-islands">"Load a file" <input class="sr-only" type="file" on:change=load /></label> },
    )
}

async fn fill(input: &HtmlInputElement, field: &str) -> Option<()> {
    let text = JsFuture::from(input.files()?.get(0)?.text()).await.ok()?.as_string()?;
    let area = input.form()?.get_with_name(field)?.dyn_into::<HtmlTextAreaElement>().ok()?;
    area.set_value(&text);
    // So that the same file can be loaded again once it is mended.
    input.set_value("");
    // As if it were typed, for the form's draft.
    let typing = EventInit::new();
    typing.set_bubbles(true);
    area.dispatch_event(&Event::new_with_event_init_dict("input", &typing).ok()?).ok().map(drop)
}
