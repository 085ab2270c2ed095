//! Thin wrappers around the browser's API.

use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Document, DomParser, Element, Event, EventTarget, FormData, Headers, HtmlFormElement, RequestInit, Response,
    SupportedType, UrlSearchParams,
    js_sys::{JSON, Promise, Reflect, encode_uri_component},
};

/// Listens for as long as `target` lives.
pub fn listen<E: JsCast>(target: &EventTarget, name: &str, handle: impl Fn(E) + 'static) {
    let handler = Closure::<dyn Fn(Event)>::new(move |event: Event| handle(event.unchecked_into())).into_js_value();
    _ = target.add_event_listener_with_callback(name, handler.unchecked_ref());
}

pub fn find<T: JsCast>(selector: &str) -> Option<T> {
    document().query_selector(selector).ok().flatten().map(JsCast::unchecked_into)
}

pub fn find_all<T: JsCast>(selector: &str) -> Vec<T> {
    document().document_element().map(|root| find_within(&root, selector)).unwrap_or_default()
}

pub fn find_within<T: JsCast>(parent: &Element, selector: &str) -> Vec<T> {
    let Ok(nodes) = parent.query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.item(index)).map(JsCast::unchecked_into).collect()
}

/// The event's target, or the nearest element around it, that matches `selector`.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// Opens a `<details>`.
pub fn open(details: &Element) {
    _ = details.set_attribute("open", "");
}

pub async fn pause(milliseconds: i32) {
    let mut start = |wake, _| _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, milliseconds);
    _ = JsFuture::from(Promise::new(&mut start)).await;
}

pub fn parse(html: &str) -> Option<Document> {
    DomParser::new().and_then(|parser| parser.parse_from_string(html, SupportedType::TextHtml)).ok()
}

pub struct Fetched {
    /// Whether the status is 2xx.
    pub is_ok: bool,
    #[cfg(feature = "hydrate")]
    pub status: u16,
    /// Where the server sent the request on to, if it did.
    pub redirected_to: Option<String>,
    pub body: String,
}

impl Fetched {
    /// A member of the JSON object in the body.
    pub fn member(&self, key: &str) -> Result<JsValue, JsValue> {
        Reflect::get(&JSON::parse(&self.body)?, &key.into())
    }
}

pub async fn get(url: &str) -> Result<Fetched, JsValue> {
    fetch(url, &RequestInit::new()).await
}

pub async fn post_json(url: &str, json: &JsValue) -> Result<Fetched, JsValue> {
    let (request, headers) = (RequestInit::new(), Headers::new()?);
    headers.set("content-type", "application/json")?;
    request.set_method("POST");
    request.set_headers(&headers);
    request.set_body(&JSON::stringify(json)?.into());
    fetch(url, &request).await
}

pub async fn post_form(url: &str, fields: &UrlSearchParams) -> Result<Fetched, JsValue> {
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_body(fields);
    fetch(url, &request).await
}

pub fn with_parameter(address: &str, key: &str, value: &str) -> String {
    let [key, value] = [key, value].map(|text| String::from(encode_uri_component(text)));
    [address, if address.contains('?') { "&" } else { "?" }, &key, "=", &value].concat()
}

/// A form's fields, as a query or a plain body has them.
pub fn fields_of(form: &HtmlFormElement) -> Result<UrlSearchParams, JsValue> {
    UrlSearchParams::new_with_str_sequence_sequence(&FormData::new_with_form(form)?.into())
}

async fn fetch(url: &str, request: &RequestInit) -> Result<Fetched, JsValue> {
    let response: Response = JsFuture::from(window().fetch_with_str_and_init(url, request)).await?.unchecked_into();
    let body = JsFuture::from(response.text()?).await?.as_string().unwrap_or_default();
    Ok(Fetched {
        is_ok: response.ok(),
        #[cfg(feature = "hydrate")]
        status: response.status(),
        redirected_to: response.redirected().then(|| response.url()),
        body,
    })
}
