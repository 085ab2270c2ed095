//! The toolbar's choice of runs, and its filters on samples: checkboxes that can be searched.

use leptos::prelude::*;
use web_sys::{Element, Event, HtmlDetailsElement, HtmlElement, HtmlInputElement, KeyboardEvent};

use super::{Disposable, popover::Popover};
use crate::browser::dom;

const LISTED: &str = "label:not([hidden]) > input";
/// Marks the checkbox that Enter in the search box would tick.
const BEST: &str = "data-best";

/// `children` are the groups of checkboxes. There can be a thousand, and the browser keeps their state by itself.
#[island]
pub fn ChoicePanel(
    #[prop(into)] id: String,
    summary: String,
    #[prop(into)] search_label: String,
    children: Children,
) -> impl IntoView {
    let search = |event: Event| {
        _ = dom::closest(&event, ".panel").map(|panel| narrow(&panel, &event_target_value(&event)));
    };
    // The form applies any change that reaches it, and these wait for the button.
    let hold_back = |event: Event| {
        event.stop_propagation();
        _ = dom::closest(&event, ".groups").map(|groups| forget_best(&groups));
    };
    Disposable(view! {
        <Popover id summary toggled>
            <div class="panel" on:change=hold_back on:keydown=|event| _ = on_key(&event)>
                <input
                    class="finder with-islands"
                    type="search"
                    placeholder=search_label.clone()
                    aria-label=search_label
                    on:input=search
                />
                <div class="groups">{children()}</div>
                <footer>
                    <span>"With none ticked, all are kept."</span>
                    <button class="button primary">"Apply"</button>
                </footer>
            </div>
        </Popover>
    })
}

/// Closing discards the ticks, which the toolbar's next change would otherwise apply unseen.
fn toggled(panel: &HtmlDetailsElement) {
    let Some(search) = dom::find_within::<HtmlInputElement>(panel, ".finder").pop() else { return };
    if !panel.open() {
        for checkbox in dom::find_within::<HtmlInputElement>(panel, "label > input") {
            checkbox.set_checked(checkbox.default_checked());
        }
        search.set_value("");
    } else if window().match_media("(pointer: coarse)").ok().flatten().is_none_or(|touch| !touch.matches()) {
        // On a touch screen the keyboard would cover the list.
        _ = search.focus();
    }
    narrow(panel, &search.value());
}

/// Hides the choices that lack any word of `search`. They stay in the form, and so stay ticked.
fn narrow(panel: &Element, search: &str) {
    let search = search.trim().to_lowercase();
    let text_of = |element: &Element| element.text_content().unwrap_or_default().trim().to_lowercase();
    let mut matches = Vec::new();
    for group in dom::find_within::<Element>(panel, "fieldset") {
        let title = group.first_element_child().as_ref().map(text_of).unwrap_or_default();
        for label in dom::find_within::<HtmlElement>(&group, "label") {
            let text = text_of(&label);
            label.set_hidden(!search.split_whitespace().all(|word| text.contains(word) || title.contains(word)));
            // A tag is listed as `name:value`.
            let value = text.rsplit(':').next().unwrap_or_default();
            let distance = (text != search && value != search, !value.starts_with(&search), !text.contains(&search));
            matches.extend((!label.hidden() && !search.is_empty()).then_some((distance, label)));
        }
        // A group is one stop for Tab, and the arrow keys move within it.
        for (place, checkbox) in dom::find_within::<HtmlElement>(&group, LISTED).iter().enumerate() {
            checkbox.set_tab_index(if place == 0 { 0 } else { -1 });
        }
    }
    forget_best(panel);
    _ = matches.into_iter().min_by_key(|(distance, _)| *distance).map(|(_, label)| label.set_attribute(BEST, ""));
}

fn forget_best(parent: &Element) {
    dom::find_within::<Element>(parent, "[data-best]").iter().for_each(|label| _ = label.remove_attribute(BEST));
}

fn on_key(event: &KeyboardEvent) -> Option<()> {
    let (panel, target) = (dom::closest(event, ".panel")?, event_target::<HtmlInputElement>(event));
    let stops = dom::find_within::<HtmlInputElement>(&panel, &[".finder, ", LISTED].concat());
    let place = stops.iter().position(|stop| *stop == target)?;
    let next = match event.key().as_str() {
        "ArrowDown" => place + 1,
        "ArrowUp" => place.saturating_sub(1),
        "Enter" if place == 0 && stops.len() == 1 => place,
        // The browser would press the form's first button, which is in another panel.
        "Enter" => {
            event.prevent_default();
            let best = dom::find_within::<HtmlInputElement>(&panel, "[data-best] > input").pop();
            best.filter(|_| place == 0).inspect(|best| best.set_checked(true));
            return dom::find_within::<HtmlElement>(&panel, "footer button").pop().map(|apply| apply.click());
        }
        _ => return None,
    };
    event.prevent_default();
    stops.get(next)?.focus().ok()
}
