//! Makes the plain forms quicker to use.

use std::{cell::Cell, time::Duration};

use leptos::prelude::{set_timeout, window};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Element, FormData, HtmlFormElement, HtmlInputElement, HtmlTextAreaElement, Node, UrlSearchParams};

use super::{
    dom,
    navigation::{self, History},
};

const TYPING_PAUSE: Duration = Duration::from_millis(150);
const AUTHOR: &str = "cascadeboard.author";

thread_local! {
    static KEYSTROKES: Cell<u32> = const { Cell::new(0) };
}

pub fn start() {
    dom::on("submit", "form[data-view]", |event, _: Element| {
        event.prevent_default();
        apply(History::Push);
    });
    dom::on("change", "form[data-view] > label", |_, _: Element| apply(History::Push));
    dom::on("input", "#search", |_, _: Element| {
        let stroke = KEYSTROKES.replace(KEYSTROKES.get() + 1) + 1;
        set_timeout(move || _ = (KEYSTROKES.get() == stroke).then(|| apply(History::Replace)), TYPING_PAUSE);
    });
    dom::on("input", "[data-finds-runs]", |_, finder: HtmlInputElement| {
        show_runs_named(&finder.value().to_lowercase())
    });
    dom::on("click", "html", |event, _: Element| {
        let clicked = event.target().and_then(|target| target.dyn_into::<Node>().ok());
        let elsewhere = dom::find_all::<Element>("details.popover[open]")
            .into_iter()
            .filter(|open| !open.contains(clicked.as_ref()));
        elsewhere.for_each(|open| _ = open.remove_attribute("open"));
    });
    dom::on("submit", "form[data-confirm]", |event, form: Element| {
        if !window().confirm_with_message(&form.get_attribute("data-confirm").unwrap_or_default()).unwrap_or_default() {
            event.prevent_default();
        }
    });
    dom::on("change", "input[data-fills]", |_, input| spawn_local(async move { _ = fill_from_file(input).await }));
    remember_the_author();
}

/// Leaves out the fields that are empty, which a plain submission would put in the address.
fn apply(history: History) {
    let address = || {
        let form = dom::find::<HtmlFormElement>("form[data-view]")?;
        let fields = FormData::new_with_form(&form).ok()?;
        let query: String = UrlSearchParams::new_with_str_sequence_sequence(&fields).ok()?.to_string().into();
        let given: Vec<_> = query.split('&').filter(|pair| !pair.is_empty() && !pair.ends_with('=')).collect();
        let action = form.get_attribute("action")?;
        Some(if given.is_empty() { action } else { [action, given.join("&")].join("?") })
    };
    if let Some(address) = address() {
        navigation::go(address, history, || {});
    }
}

/// Every word must be in the name. A run that is hidden stays ticked.
fn show_runs_named(words: &str) {
    for name in dom::find_all::<Element>("details.popover[open] .run-name") {
        let text = name.text_content().unwrap_or_default().to_lowercase();
        let is_wanted = words.split_whitespace().all(|word| text.contains(word));
        _ = name.closest("label, li").ok().flatten().map(|row| row.toggle_attribute_with_force("hidden", !is_wanted));
    }
}

async fn fill_from_file(input: HtmlInputElement) -> Option<()> {
    let text = JsFuture::from(input.files()?.get(0)?.text()).await.ok()?.as_string()?;
    dom::find::<HtmlTextAreaElement>(&["textarea[name='", &input.get_attribute("data-fills")?, "']"].concat())?
        .set_value(&text);
    Some(())
}

fn remember_the_author() {
    let storage = || window().local_storage().ok().flatten();
    dom::on("change", "input[name=author]", move |_, input: HtmlInputElement| {
        _ = storage().map(|storage| storage.set_item(AUTHOR, &input.value()))
    });
    dom::on("focusin", "#notes", move |_, _: Element| {
        if let Some(input) =
            dom::find::<HtmlInputElement>("input[name=author]").filter(|input| input.value().is_empty())
        {
            input.set_value(&storage().and_then(|storage| storage.get_item(AUTHOR).ok().flatten()).unwrap_or_default());
        }
    });
}
