//! The toolbar's search, which applies as it is typed.

use std::time::Duration;

use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::{Disposable, view_form::address_of};
use crate::browser::navigation::{self, History};

const TYPING_PAUSE: Duration = Duration::from_millis(150);

#[island]
pub fn SearchBox(value: String, #[prop(into)] placeholder: String) -> impl IntoView {
    // A swap would commit an input method's half-written word.
    let is_composing = StoredValue::new(false);
    let mut search_after_a_pause = debounce(TYPING_PAUSE, move |input: HtmlInputElement| {
        if is_composing.try_get_value() == Some(false) {
            search(&input);
        }
    });
    Disposable(view! {
        <input
            id="search"
            type="search"
            name="q"
            value=value
            placeholder=placeholder
            aria-label="Search"
            on:input:target=move |event| search_after_a_pause(event.target())
            on:compositionstart=move |_| {
                is_composing.set_value(true);
                navigation::cancel();
            }
            on:compositionend:target=move |event| {
                is_composing.set_value(false);
                search(&event.target());
            }
            on:change=|event| event.stop_propagation()
        />
    })
}

fn search(input: &HtmlInputElement) {
    let address = input.form().as_ref().and_then(address_of);
    // A swap sends `input` again if the new box differs from what was typed, which must not fetch the same page forever.
    if let Some(address) = address.filter(|address| *address != navigation::address() || navigation::is_busy()) {
        navigation::go(address, History::Replace, || {});
    }
}
