//! Live updates: polls the server, swaps the page in again when the data has changed, and clears it when its reader may no
//! longer see it.

use std::time::Duration;

use leptos::prelude::{document, set_interval, window};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, Event};

use super::{dom, navigation};

const POLL_INTERVAL: Duration = Duration::from_millis(1200);

const UNAUTHORIZED: u16 = 401;

pub fn start() {
    let poll_now = || spawn_local(async { _ = poll().await });
    set_interval(poll_now, POLL_INTERVAL);
    // Also when Back brings the page out of the browser's memory.
    dom::listen(&document(), "visibilitychange", move |_: Event| poll_now());
}

async fn poll() -> Option<()> {
    let mark = |name| dom::find::<Element>("#page")?.get_attribute(name);
    let (shown, access) = (|| mark("data-revision")?.parse::<i64>().ok(), mark("data-access"));
    if document().hidden() || (shown().is_none() && access.is_none()) {
        return None;
    }
    let base = document().document_element()?.get_attribute("data-base").unwrap_or_default();
    let response = dom::get(&(base + "/api/v1/revision")).await.ok()?;
    let has_other_access = || response.member("access").is_ok_and(|now| now.as_string() != access);
    let has_lost_access = response.status == UNAUTHORIZED || (response.is_ok && access.is_some() && has_other_access());
    // A page that was swapped in meanwhile has a mark of its own.
    if has_lost_access && mark("data-access") == access {
        dom::find::<Element>("#page")?.remove();
        // Not a reload, which would offer to post a form again.
        return window().location().replace(&navigation::address()).ok();
    }
    let current = response.member("revision").ok()?.as_f64()? as i64;
    if current > shown()? && !navigation::is_busy() {
        if is_in_use() {
            // The stylesheet then says that newer data is waiting.
            dom::find::<Element>("#page")?.set_attribute("data-stale", "").ok()?;
        } else {
            navigation::refresh();
        }
    }
    Some(())
}

/// A swap would close a panel, move the caret or lose ticks, so the update waits.
fn is_in_use() -> bool {
    let in_use = "details:is(.popover, .more-tabs)[open], dialog[open], :is(textarea, [type=text], [type=search]):focus, .tick:checked";
    dom::find::<Element>(in_use).is_some()
}
