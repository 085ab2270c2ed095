//! Goes to another server-rendered page by swapping it in, which keeps the wasm loaded and the reader's place.

use std::cell::{Cell, OnceCell, RefCell};

use leptos::prelude::{Owner, document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{
    Element, Event, HtmlInputElement,
    js_sys::{Function, Reflect},
};

use super::{dom, place::Place};

/// Marks the panel from which a page was asked for, until the reader uses it again.
pub const APPLIED: &str = "data-applied";
const IN_USE: &str = "details.popover:not(.settings, [data-applied])[open], dialog[open]";

thread_local! {
    /// Counts navigations, so that a slow response cannot replace a later one.
    static LATEST: Cell<u32> = const { Cell::new(0) };
    static IS_BUSY: Cell<bool> = const { Cell::new(false) };
    /// The path and query of the page that is shown.
    static SHOWN: RefCell<String> = const { RefCell::new(String::new()) };
    /// The reactive owner of all islands. Every island is inside `#page`, so a swap disposes of them all.
    static ISLANDS: OnceCell<Owner> = const { OnceCell::new() };
}

#[derive(Clone, Copy, PartialEq)]
pub enum History {
    Push,
    /// As `Push`, for a page about something else, which starts at its top.
    Step,
    /// For a search, which applies while the reader goes on.
    Replace,
    /// The address is already right: after Back or Forward, and in a live update.
    Keep,
}

#[cfg(feature = "hydrate")]
pub fn start() {
    ISLANDS.with(|owner| owner.get_or_init(Owner::new).set());
    SHOWN.set(address());
    dom::listen(&window(), "popstate", |_: Event| {
        if SHOWN.with_borrow(|shown| *shown != address()) {
            go(address(), History::Keep, || {});
        }
    });
    dom::listen(&document(), "click", |event| _ = follow_in_place(&event));
}

/// A link with `data-swap` changes the view of this page, or with the value `step` leads to its neighbour.
#[cfg(feature = "hydrate")]
fn follow_in_place(event: &web_sys::MouseEvent) -> Option<()> {
    let wants_another_tab = event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
    let link = dom::closest(event, "a[data-swap]").filter(|_| !wants_another_tab)?;
    event.prevent_default();
    let history = if link.get_attribute("data-swap")? == "step" { History::Step } else { History::Push };
    go(link.get_attribute("href")?.split('#').next()?.into(), history, || {});
    Some(())
}

/// The path and query in the address bar.
pub fn address() -> String {
    let location = window().location();
    location.pathname().unwrap_or_default() + &location.search().unwrap_or_default()
}

pub fn is_busy() -> bool {
    IS_BUSY.get()
}

/// The stylesheet dims a busy page, since its figures are about to change.
fn set_busy(is_busy: bool) {
    IS_BUSY.set(is_busy);
    _ = document()
        .get_element_by_id("page")
        .map(|page| page.set_attribute("aria-busy", if is_busy { "true" } else { "false" }));
}

/// The page that is on its way is not shown.
pub fn cancel() {
    LATEST.set(LATEST.get() + 1);
    set_busy(false);
}

/// Calls `then` once the page is in place. A response that cannot be swapped in is loaded in the ordinary way.
pub fn go(url: String, history: History, then: impl FnOnce() + 'static) {
    let address = url.clone();
    fetch_and_swap(
        url,
        history,
        move |is_swapped| if is_swapped { then() } else { _ = window().location().assign(&address) },
    );
}

/// Shows this page with newer data. It never loads the page instead, which would cut short a link or a form on its way.
#[cfg(feature = "hydrate")]
pub fn refresh() {
    fetch_and_swap(address(), History::Keep, |_| {});
}

fn fetch_and_swap(url: String, history: History, then: impl FnOnce(bool) + 'static) {
    cancel();
    let turn = LATEST.get();
    set_busy(true);
    _ = dom::find::<Element>("details.popover[open]").map(|panel| panel.set_attribute(APPLIED, ""));
    spawn_local(async move {
        let response = dom::get(&url).await;
        // A swap would close what the reader has opened meanwhile.
        while LATEST.get() == turn && dom::find::<Element>(IN_USE).is_some() {
            dom::pause(100).await;
        }
        if LATEST.get() != turn {
            return;
        }
        set_busy(false);
        then(response.ok().and_then(|response| swap(&response.body, &url, history)).is_some());
    });
}

/// `None` if `html` is no page that can be swapped in.
pub fn swap(html: &str, url: &str, history: History) -> Option<()> {
    // The progress page reloads itself with a `<meta>` refresh, which works only in a real page load.
    let fetched = dom::parse(html)
        .filter(|page| page.query_selector("meta[http-equiv]").is_ok_and(|refresh| refresh.is_none()))?;
    let (old, new) = (document().get_element_by_id("page")?, fetched.get_element_by_id("page")?);
    let (focused, search_box) = (document().active_element(), document().get_element_by_id("search"));
    let place = Place::now(history == History::Replace);
    let islands = ISLANDS.with(|owner| owner.get().cloned())?;

    islands.cleanup();
    old.replace_with_with_node_1(&new).ok()?;
    // The mark that it belonged to is gone.
    _ = dom::find::<Element>("#tooltip").map(|tooltip| tooltip.set_text_content(None));
    document().set_title(&fetched.title());
    record(url, history).ok()?;
    place.reopen_panels();
    islands.with(hydrate_islands).ok()?;

    if history == History::Step {
        window().scroll_to_with_x_and_y(0.0, 0.0);
    } else {
        place.restore_folds_and_scrolling();
    }
    place.restore_focus();
    let is_typing = history != History::Keep && (history == History::Replace || focused == search_box);
    if let Some(old) = search_box.filter(|_| is_typing) {
        _ = dom::find("#search").map(|new| carry_over_typing(old.unchecked_ref(), &new));
    }
    Some(())
}

fn record(url: &str, history: History) -> Result<(), JsValue> {
    let entries = window().history()?;
    match history {
        History::Push | History::Step => entries.push_state_with_url(&JsValue::NULL, "", Some(url))?,
        History::Replace => entries.replace_state_with_url(&JsValue::NULL, "", Some(url))?,
        History::Keep => {}
    }
    SHOWN.set(address());
    Ok(())
}

/// Uses the hook that Leptos's island script leaves for its own router. A nested island gets no context from its parent.
fn hydrate_islands() -> Result<(), JsValue> {
    let hydrate: Function = Reflect::get(&window(), &"__hydrateIsland".into())?.dyn_into()?;
    for island in dom::find_all::<Element>("leptos-island") {
        hydrate.call2(&JsValue::NULL, &island, &island.get_attribute("data-component").into())?;
    }
    Ok(())
}

/// What was typed while the page was loading is only in the old search box.
fn carry_over_typing(old: &HtmlInputElement, new: &HtmlInputElement) -> Result<(), JsValue> {
    if new.value() != old.value() {
        new.set_value(&old.value());
        new.dispatch_event(&Event::new("input")?)?;
    }
    new.set_selection_start(old.selection_start()?)?;
    new.set_selection_end(old.selection_end()?)
}
