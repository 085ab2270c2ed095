//! The parts that islands with a drop-down panel share.

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;

/// A `<details>` that closes on Escape, and on a click elsewhere. It needs an island around it.
#[component]
pub fn Popover<C: IntoView + 'static>(
    id: &'static str,
    #[prop(default = "popover")] class: &'static str,
    #[prop(into)] summary: String,
    #[prop(default = "control")] summary_class: &'static str,
    children: TypedChildren<C>,
) -> impl IntoView {
    let (details, is_open) = (NodeRef::<html::Details>::new(), RwSignal::new(false));
    let follow_element = move || is_open.set(details.get_untracked().is_some_and(|details| details.open()));
    details.on_load(move |details| {
        // The reader may have opened it before the wasm loaded.
        follow_element();
        let click = window_event_listener(ev::click, move |event| {
            if !details.contains(event.target().as_ref().and_then(JsCast::dyn_ref)) {
                is_open.set(false);
            }
        });
        let escape = window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                is_open.set(false);
            }
        });
        on_cleanup(move || {
            click.remove();
            escape.remove();
        });
    });
    view! {
        <details id=id class=class node_ref=details open=move || is_open.get() on:toggle=move |_| follow_element()>
            <summary class=summary_class>{summary}</summary>
            {children.into_inner()()}
        </details>
    }
}

/// Groups of checkboxes in the toolbar's form.
#[component]
pub fn ChoicePanel<C: IntoView + 'static>(children: TypedChildren<C>) -> impl IntoView {
    // The form applies any change that reaches it, and these wait for the button.
    view! {
        <div class="panel" on:change=|event| event.stop_propagation()>
            <div class="groups">{children.into_inner()()}</div>
            <footer>
                <span>"With none ticked, all are kept."</span>
                <button class="button primary">"Apply"</button>
            </footer>
        </div>
    }
}
