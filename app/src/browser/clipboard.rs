//! Copies text, and reports the result in the toast.

use std::time::Duration;

use leptos::prelude::{document, set_timeout, window};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

const TOAST_DURATION: Duration = Duration::from_millis(2500);

/// `text` is an error if fetching it failed.
pub async fn copy(text: Result<String, JsValue>, confirmation: &str) {
    let Ok(text) = text else { return toast("That failed. Reload the page, and try again.") };
    // A page that is not on HTTPS or loopback has no clipboard, and Safari refuses it after a wait.
    if window().is_secure_context() && JsFuture::from(window().navigator().clipboard().write_text(&text)).await.is_ok()
    {
        toast(confirmation);
    } else {
        _ = window().prompt_with_message_and_default("Copy this:", &text);
    }
}

/// The toast is in the shell, not in an island, so that a live update does not cut it short.
pub fn toast(message: &str) {
    let Some(toast) = document().get_element_by_id("toast") else { return };
    toast.set_text_content(Some(message));
    set_timeout(move || toast.set_text_content(None), TOAST_DURATION);
}
