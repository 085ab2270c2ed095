//! The fields and buttons of forms.

use cascadeboard_board::Error;
use cascadeboard_model::Params;
use cascadeboard_present::words::{sanitize, shortened};
use leptos::prelude::*;

use crate::prerender::{Prerender, StaticChildren};

/// A form that was sent and refused. Given as context, it puts what was typed back, and the error beside its field.
#[derive(Debug, Clone)]
pub struct FormRefusal {
    typed: Params,
    field: &'static str,
    message: String,
}

impl FormRefusal {
    pub fn new(typed: Params, field: &'static str, error: &Error) -> Self {
        Self::in_words(typed, field, &error.to_string(), error.help().as_deref())
    }

    pub fn in_words(typed: Params, field: &'static str, cause: &str, help: Option<&str>) -> Self {
        let joint = if help.is_some_and(|help| help.contains(": ")) || cause.contains(": ") { ';' } else { ':' };
        let message = sanitize(&help.map_or(format!("{cause}."), |help| format!("{cause}{joint} {help}.")));
        Self { typed, field, message }
    }
}

/// What was typed into the field of a refused form, or else `usual`, and whether the field is at fault.
pub fn field_state(name: &str, usual: String) -> (String, bool) {
    match use_context::<FormRefusal>() {
        Some(refusal) => (refusal.typed.get(name).unwrap_or_default().into(), refusal.field == name),
        None => (usual, false),
    }
}

/// The field among the children, above its error if it has one.
#[component]
pub fn WithError(name: &'static str, children: StaticChildren) -> impl IntoView {
    let message = use_context::<FormRefusal>().filter(|refusal| refusal.field == name).map(|refusal| refusal.message);
    view! {
        <div class="min-w-0">
            {children}
            <p
                id=format!("{name}-error")
                class="field-error"
                role="alert"
                inner_html=html_escape::encode_text(&message.unwrap_or_default()).into_owned()
            ></p>
        </div>
    }
    .prerender()
}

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
    /// The id of a `<datalist>` that completes it.
    #[prop(optional)]
    list: Option<&'static str>,
) -> impl IntoView {
    let (value, is_invalid) = field_state(name, value);
    view! {
        <WithError name>
            <label class="field">
                <span>{label}</span>
                <input
                    r#type="text"
                    name=name
                    value=value
                    placeholder=placeholder
                    list=list
                    required=required
                    autofocus=is_invalid
                    aria-invalid=is_invalid.then_some("true")
                    aria-describedby=format!("{name}-error")
                />
            </label>
        </WithError>
    }
    .prerender()
}

#[component]
pub fn TextArea(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    rows: u32,
    #[prop(optional)] required: bool,
) -> impl IntoView {
    let (value, is_invalid) = field_state(name, value);
    // Leptos would put its own markers among the children, and in a text area they would show.
    let escaped = html_escape::encode_text(&value).into_owned();
    view! {
        <WithError name>
            <label class="field">
                <span>{label}</span>
                <textarea
                    name=name
                    rows=rows
                    required=required
                    autofocus=is_invalid
                    aria-invalid=is_invalid.then_some("true")
                    aria-describedby=format!("{name}-error")
                    inner_html=escaped
                ></textarea>
            </label>
        </WithError>
    }
    .prerender()
}

/// Each option is a value and its label.
#[component]
pub fn SelectField(
    label: &'static str,
    name: &'static str,
    value: String,
    options: Vec<(String, String)>,
) -> impl IntoView {
    let (chosen, is_invalid) = field_state(name, value);
    let option = |(value, text): (String, String)| {
        let selected = value == chosen;
        view! {
            <option value=value selected=selected>
                {shortened(&text, 60)}
            </option>
        }
    };
    view! {
        <WithError name>
            <label class="field">
                <span>{label}</span>
                <select name=name aria-invalid=is_invalid.then_some("true") aria-describedby=format!("{name}-error")>
                    {options.into_iter().map(option).collect_view()}
                </select>
            </label>
        </WithError>
    }
    .prerender()
}

/// Every value that a refused form had for a repeated field, or else `usual`.
pub fn field_values(name: &str, usual: Vec<String>) -> Vec<String> {
    use_context::<FormRefusal>().map_or(usual, |refusal| refusal.typed.all(name).map(Into::into).collect())
}
