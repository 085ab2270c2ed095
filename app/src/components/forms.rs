//! The fields and buttons of forms.

use cascadeboard_model::Params;
use leptos::prelude::*;

use crate::prerender::Prerender;

#[component]
pub fn HiddenFields(params: Params) -> impl IntoView {
    params
        .iter()
        .map(|(name, value)| view! { <input r#type="hidden" name=name value=value /> })
        .collect_view()
        .prerender()
}

/// A button that looks like a link. Its parameters are in `action`.
#[component]
pub fn PostButton(label: &'static str, action: String) -> impl IntoView {
    view! {
        <form method="post" action=action>
            <button class="link">{label}</button>
        </form>
    }
    .prerender()
}

#[component]
pub fn TextField(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    #[prop(optional)] placeholder: &'static str,
    #[prop(optional)] required: bool,
) -> impl IntoView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input r#type="text" name=name value=value placeholder=placeholder required=required />
        </label>
    }
    .prerender()
}

#[component]
pub fn TextArea(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    rows: u32,
) -> impl IntoView {
    // Leptos would put its own markers among the children, and in a text area they would show.
    let escaped = html_escape::encode_text(&value).into_owned();
    view! {
        <label class="field">
            <span>{label}</span>
            <textarea name=name rows=rows inner_html=escaped></textarea>
        </label>
    }
    .prerender()
}
