//! The toolbar's form, which applies a choice as soon as it is made.

use leptos::{html, prelude::*};
use web_sys::{HtmlFormElement, HtmlInputElement};

use super::Disposable;
use crate::browser::{
    dom,
    navigation::{self, History},
};

/// A control that should not apply at once stops its `change` event from bubbling.
#[island]
pub fn ViewForm(action: String, children: Children) -> impl IntoView {
    let form = NodeRef::<html::Form>::new();
    let apply = move || {
        if let Some(address) = form.get_untracked().as_ref().and_then(address_of) {
            // These ticks are applied now, so closing their panel before the page has come must not discard them.
            for checkbox in dom::find_all::<HtmlInputElement>("form.toolbar [type=checkbox]") {
                checkbox.set_default_checked(checkbox.checked());
            }
            navigation::go(address, History::Push, || {});
        }
    };
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        apply();
    };
    Disposable(view! {
        <form
            class="toolbar"
            method="get"
            action=action
            aria-label="View"
            node_ref=form
            on:change=move |_| apply()
            on:submit=submit
        >
            {children()}
            <button class="button without-islands">"Apply"</button>
        </form>
    })
}

/// Where submitting `form` leads, without the empty fields that a plain submission would put in the query.
pub(super) fn address_of(form: &HtmlFormElement) -> Option<String> {
    let query: String = dom::fields_of(form).ok()?.to_string().into();
    let given: Vec<_> = query.split('&').filter(|pair| !pair.is_empty() && !pair.ends_with('=')).collect();
    let action = form.get_attribute("action")?;
    Some(if given.is_empty() { action } else { [action, given.join("&")].join("?") })
}
