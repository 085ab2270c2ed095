//! Keyboard shortcuts. `KeysDialog` lists them for the reader.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDialogElement, HtmlElement, KeyboardEvent};

use super::{
    dom,
    key_queue::{self, LABEL_FIELD},
    place,
};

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
            "Escape" if let Some(label) = dom::find::<HtmlElement>(&[LABEL_FIELD, ":focus"].concat()) => {
                _ = label.blur()
            }
            _ if is_typing || is_shortcut || dom::find::<Element>("dialog[open]").is_some() => {}
            key if key_queue::is_taking_a_label() || (key == "l" && dom::find::<Element>(LABEL_FIELD).is_some()) => {
                event.prevent_default();
                key_queue::push(key, false);
            }
            "?" => _ = dom::find::<HtmlDialogElement>("#keys").map(|keys| keys.show_modal()),
            "f" => open_panel("#choose-filters > summary", &event),
            "r" => open_panel("#choose-runs > summary, #choose-run > summary", &event),
            "/" if let Some(search) = dom::find::<HtmlElement>("#search") => {
                event.prevent_default();
                _ = search.focus();
            }
            key if key.len() == 1 && "jk[]123456789".contains(key) => key_queue::push(key, event.repeat()),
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
