//! Live updates: polls the database's revision, and swaps the page in again when it has risen.

use std::time::Duration;

use leptos::prelude::{document, set_interval};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlTextAreaElement};

use super::{
    dom,
    navigation::{self, History},
};

const POLL_INTERVAL: Duration = Duration::from_millis(1200);

pub fn start() {
    set_interval(|| spawn_local(async { _ = poll().await }), POLL_INTERVAL);
}

async fn poll() -> Option<()> {
    let shown = || dom::find::<Element>("#page")?.get_attribute("data-revision")?.parse::<i64>().ok();
    shown().filter(|_| !document().hidden())?;
    let base = document().document_element()?.get_attribute("data-base").unwrap_or_default();
    let response = dom::get(&(base + "/api/v1/revision")).await.ok()?;
    let current = response.member("revision").ok()?.as_f64()? as i64;
    if current > shown()? && !navigation::is_busy() && !is_in_use() {
        navigation::go(navigation::address(), History::Keep, || {});
    }
    Some(())
}

/// A swap would close what the reader has opened, or lose what they are writing, so the update waits.
fn is_in_use() -> bool {
    let is_edited = |area: &HtmlTextAreaElement| area.default_value().is_ok_and(|given| given != area.value());
    dom::find::<Element>("details[open], input[type=text]:focus, input[type=search]:focus").is_some()
        || dom::find_all("textarea").iter().any(is_edited)
}
