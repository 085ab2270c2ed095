//! A form that keeps what is typed into it until it has been stored.

use leptos::{html, prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;
use web_sys::{Element, Event, HtmlElement, HtmlFormElement, MouseEvent, Storage, SubmitEvent, js_sys::Reflect};

use super::{Disposable, view_form::address_of};
use crate::browser::{
    clipboard::toast,
    dom, key_queue,
    navigation::{self, History},
};

const FIELDS: &str = "textarea, select, input[type=text]";

/// The draft lasts as long as the browser's tab, for any form with the same `subject`. The form posts to `action`, unless
/// `method` is `get`. A button with `formaction` always posts.
#[island]
pub fn DraftForm(
    #[prop(into)] id: String,
    subject: String,
    #[prop(into)] label: String,
    #[prop(into)] method: String,
    action: String,
    #[prop(optional, into)] class: Option<String>,
    children: Children,
) -> impl IntoView {
    let (form, is_sending, draft) = (NodeRef::<html::Form>::new(), RwSignal::new(false), Draft(subject));
    let (restored, saved) = (draft.clone(), draft.clone());
    form.on_load(move |form| restored.restore(&form));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let (form, draft) = (event_target::<HtmlFormElement>(&event), draft.clone());
        let own_action = event.submitter().and_then(|button| button.get_attribute("formaction"));
        let Some(action) = own_action.or_else(|| form.get_attribute("action").filter(|_| form.method() == "post"))
        else {
            draft.discard(&form);
            let address = address_of(&form).map(|address| with_field_of(event.submitter(), address));
            return address.into_iter().for_each(|address| navigation::go(address, History::Push, || {}));
        };
        if !is_sending.get_untracked() {
            is_sending.set(true);
            key_queue::hold();
            // A label's field would swallow the next key.
            _ = dom::find::<HtmlElement>(key_queue::LABEL_FIELD).map(|field| field.blur());
            spawn_local(async move {
                if post(&form, &action, &draft).await.is_none() {
                    toast("The server did not answer. What you typed is kept.");
                }
                is_sending.try_set(false);
                key_queue::release();
            });
        }
    };
    // The second click of a double one may land on the fresh form.
    let click_once = |event: MouseEvent| {
        if event.detail() > 1 && dom::closest(&event, "button").is_some() {
            event.prevent_default();
        }
    };
    Disposable(view! {
        <form
            id=id
            class=class.unwrap_or("grid gap-3 p-4".into())
            method=method
            action=action
            aria-label=label
            aria-busy=move || is_sending.get().then_some("true")
            node_ref=form
            on:input=move |event: Event| _ = saved.save(&event_target(&event))
            on:click=click_once
            on:submit=submit
        >
            {children()}
        </form>
    })
}

/// A button with a name sends its value too.
fn with_field_of(button: Option<HtmlElement>, address: String) -> String {
    let field = button.and_then(|button| button.get_attribute("name").zip(button.get_attribute("value")));
    field.map(|(name, value)| dom::with_parameter(&address, &name, &value)).unwrap_or(address)
}

/// The server redirects once it has stored the form, and answers a refusal with this page and the error in place.
async fn post(form: &HtmlFormElement, action: &str, draft: &Draft) -> Option<()> {
    let sent = dom::fields_of(form).ok()?;
    let response = dom::post_form(action, &sent).await.ok()?;
    navigation::cancel();
    if let Some(url) = response.redirected_to {
        // What was typed meanwhile has not been stored.
        if dom::fields_of(form).ok()?.to_string() == sent.to_string() {
            draft.discard(form);
            // The fold that held the form has done its job.
            _ = form.closest("details").ok()?.map(|fold| fold.remove_attribute("open"));
        }
        let history = if url.ends_with(&navigation::address()) { History::Keep } else { History::Step };
        return navigation::swap(&response.body, &url, history).or_else(|| window().location().assign(&url).ok());
    }
    let page = dom::parse(&response.body)?;
    if page.query_selector("[aria-invalid]").ok()?.is_some() {
        navigation::swap(&response.body, &navigation::address(), History::Keep)?;
        return dom::find::<HtmlElement>("[aria-invalid]")?.focus().ok();
    }
    let cause = page.query_selector(".finding").ok()??.text_content()?;
    toast(&["Not stored: ", &cause].concat());
    Some(())
}

#[derive(Clone)]
struct Draft(String);

impl Draft {
    fn place_of(&self, field: &Element) -> Option<(Storage, String)> {
        Some((
            window().session_storage().ok()??,
            ["cascadeboard.draft.", &field.get_attribute("name")?, ".", &self.0].concat(),
        ))
    }

    fn save(&self, field: &Element) -> Option<()> {
        let (storage, key) = self.place_of(field)?;
        storage.set_item(&key, &Reflect::get(field, &"value".into()).ok()?.as_string()?).ok()
    }

    fn restore(&self, form: &HtmlFormElement) {
        for field in dom::find_within::<Element>(form, FIELDS) {
            let Some(value) = self.place_of(&field).and_then(|(storage, key)| storage.get_item(&key).ok()?) else {
                continue;
            };
            // A list may no longer have the option.
            let options = dom::find_within::<Element>(&field, "option");
            if options.is_empty() || options.iter().any(|option| option.get_attribute("value").as_ref() == Some(&value))
            {
                _ = Reflect::set(&field, &"value".into(), &JsValue::from(value));
            }
        }
    }

    fn discard(&self, form: &HtmlFormElement) {
        let places = dom::find_within::<Element>(form, FIELDS).into_iter().filter_map(|field| self.place_of(&field));
        places.for_each(|(storage, key)| _ = storage.remove_item(&key));
    }
}
