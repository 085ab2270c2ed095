//! Keyboard shortcuts. `KeysDialog` lists them for the reader.

use std::{cell::RefCell, collections::VecDeque};

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDialogElement, HtmlElement, KeyboardEvent};

use super::{
    dom,
    navigation::{self, History},
    place,
};

/// A key that is held down gets no further ahead of the page than this.
const MOST_WAITING: usize = 5;

thread_local! {
    /// Keys pressed while a page was loading. Each applies to the page that the previous key led to.
    static WAITING: RefCell<VecDeque<String>> = const { RefCell::new(VecDeque::new()) };
}

pub fn start() {
    dom::listen(&document(), "keydown", |event: KeyboardEvent| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_typing = target
            .is_some_and(|target| target.matches("input:not([type=checkbox]), textarea, select").unwrap_or_default());
        // AltGr, which some layouts need for the brackets, also reports Ctrl and Alt.
        let is_shortcut =
            (event.ctrl_key() || event.alt_key() || event.meta_key()) && !event.get_modifier_state("AltGraph");
        match event.key().as_str() {
            "k" | "K" if (event.ctrl_key() || event.meta_key()) && !event.shift_key() => press("#open-palette", &event),
            _ if is_typing || is_shortcut || dom::find::<Element>("dialog[open]").is_some() => {}
            "?" => _ = dom::find::<HtmlDialogElement>("#keys").map(|keys| keys.show_modal()),
            "f" => open_panel("#choose-filters > summary", &event),
            "r" => open_panel("#choose-runs > summary, #choose-run > summary", &event),
            "/" if let Some(search) = dom::find::<HtmlElement>("#search") => {
                event.prevent_default();
                _ = search.focus();
            }
            key @ ("j" | "k" | "[" | "]") => {
                WAITING.with_borrow_mut(|waiting| waiting.extend((waiting.len() < MOST_WAITING).then(|| key.into())));
                follow();
            }
            _ => {}
        }
    });
}

fn open_panel(selector: &str, event: &KeyboardEvent) {
    if dom::find::<Element>(selector).is_some() {
        place::leave_for_panel();
        press(selector, event);
    }
}

fn press(selector: &str, event: &KeyboardEvent) {
    if let Some(control) = dom::find::<HtmlElement>(selector) {
        event.prevent_default();
        control.click();
    }
}

/// Follows the link whose `data-key` was pressed.
fn follow() {
    while !navigation::is_busy()
        && let Some(key) = WAITING.with_borrow_mut(VecDeque::pop_front)
    {
        if let Some(href) =
            dom::find::<Element>(&["a[data-key='", &key, "']"].concat()).and_then(|link| link.get_attribute("href"))
        {
            navigation::go(href, History::Step, follow);
        }
    }
}
