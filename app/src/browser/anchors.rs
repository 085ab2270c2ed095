//! Opens the folds around the row that a link leads to, which not every browser does by itself.

use leptos::prelude::{document, window};
use web_sys::{Element, Event};

use super::dom;

pub fn start() {
    _ = window().location().hash().map(|anchor| reveal(&anchor));
    dom::listen(&window(), "hashchange", |_: Event| _ = window().location().hash().map(|anchor| reveal(&anchor)));
    // A link to the anchor that is already in the address changes nothing.
    dom::listen(&document(), "click", |event: Event| {
        _ = dom::closest(&event, "a[href^='#']").and_then(|link| reveal(&link.get_attribute("href")?));
    });
}

fn reveal(anchor: &str) -> Option<()> {
    let target = document().get_element_by_id(anchor.strip_prefix('#')?)?;
    let closed_around = |inner: &Element| inner.parent_element()?.closest("details:not([open])").ok()?;
    let folds: Vec<_> = std::iter::successors(closed_around(&target), closed_around).collect();
    folds.iter().for_each(dom::open);
    (!folds.is_empty()).then(|| target.scroll_into_view())
}
