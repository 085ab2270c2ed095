//! A drop-down panel.

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlDetailsElement, HtmlElement};

use super::Disposable;
use crate::browser::{
    dom,
    navigation::APPLIED,
    place::{self, Place},
};

/// `children` are the panel.
#[island]
pub fn Dropdown(
    #[prop(into)] id: String,
    #[prop(into)] class: String,
    #[prop(into)] summary: String,
    #[prop(into)] summary_class: String,
    children: Children,
) -> impl IntoView {
    Disposable(view! {
        <Popover id class summary summary_class>
            {children()}
        </Popover>
    })
}

/// A `<details>` that closes on Escape, and when the reader clicks or moves elsewhere. It needs an island around it.
#[component]
pub fn Popover<C: IntoView + 'static>(
    #[prop(into)] id: String,
    #[prop(default = "popover".into(), into)] class: String,
    #[prop(into)] summary: String,
    #[prop(default = "control".into(), into)] summary_class: String,
    /// Called once it has opened or closed.
    #[prop(default = focus_first)]
    toggled: fn(&HtmlDetailsElement),
    children: TypedChildren<C>,
) -> impl IntoView {
    let details = NodeRef::<html::Details>::new();
    details.on_load(move |details| {
        let close_unless_inside = {
            let details = details.clone();
            move |event: &Event| {
                if details.open() && !details.contains(event.target().as_ref().and_then(JsCast::dyn_ref)) {
                    details.set_open(false);
                }
            }
        };
        let on_focus = close_unless_inside.clone();
        let listeners = [
            window_event_listener(ev::click, move |event| close_unless_inside(&event)),
            window_event_listener(ev::focusin, move |event| on_focus(&event)),
            window_event_listener(ev::keydown, move |event| {
                if event.key() == "Escape" && details.open() {
                    details.set_open(false);
                    _ = details.first_element_child().map(|summary| summary.unchecked_into::<HtmlElement>().focus());
                    place::take_before_panel().iter().for_each(Place::go_back);
                }
            }),
        ];
        on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    });
    let on_toggle = move |event: Event| {
        let panel: HtmlDetailsElement = event_target(&event);
        _ = (!panel.open()).then(place::take_before_panel);
        _ = panel.remove_attribute(APPLIED);
        toggled(&panel);
    };
    view! {
        <details id=id class=class node_ref=details on:toggle=on_toggle>
            <summary class=summary_class>{summary}</summary>
            {children.into_inner()()}
        </details>
    }
}

/// A key can open the panel while the focus is far from it.
fn focus_first(panel: &HtmlDetailsElement) {
    if panel.open() && !panel.matches(":focus-within").unwrap_or_default() {
        let stops = dom::find_within::<HtmlElement>(panel, "summary, [type=search]");
        _ = stops.last().map(HtmlElement::focus);
    }
}
