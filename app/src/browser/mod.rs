//! Browser code that belongs to the whole document, and the helpers that islands call.
//!
//! What belongs to one element is an island, in `crate::islands`.

#[cfg(feature = "hydrate")]
mod anchors;
#[cfg(feature = "hydrate")]
mod charts;
pub mod clipboard;
pub mod dom;
pub mod key_queue;
#[cfg(feature = "hydrate")]
mod keys;
#[cfg(feature = "hydrate")]
mod live;
pub mod navigation;
pub mod place;

/// Runs once a page load. Leptos's script hydrates the first page's islands right after it, in the same task.
#[cfg(feature = "hydrate")]
pub fn start() {
    leptos::mount::hydrate_islands();
    navigation::start();
    keys::start();
    live::start();
    charts::start();
    anchors::start();
    _ = leptos::prelude::document().document_element().map(|root| root.set_attribute("data-islands", "ready"));
}
