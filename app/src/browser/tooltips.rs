//! Shows the tooltip of a chart's mark at once, and on focus, which the browser's own does not.
//!
//! Charts are SVG text with up to thousands of marks, so one listener on the document serves them all.

use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

use super::dom;

pub fn start() {
    for (enter, leave) in [("pointerover", "pointerout"), ("focusin", "focusout")] {
        dom::listen(&document(), enter, |event| _ = mark_of(&event).and_then(|mark| show(&mark)));
        dom::listen(&document(), leave, |event| _ = mark_of(&event).and_then(|_| hide()));
    }
}

fn mark_of(event: &Event) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(".chart a").ok()?
}

fn hide() -> Option<()> {
    dom::find::<Element>("#tooltip").map(|tip| tip.set_text_content(None))
}

fn show(mark: &Element) -> Option<()> {
    // The browser's own tooltip would come on top of this one.
    mark.query_selector("title").ok()?.iter().for_each(Element::remove);
    let tip = dom::find::<HtmlElement>("#tooltip")?;
    tip.set_text_content(mark.get_attribute("aria-label").as_deref());
    let (area, width) = (mark.get_bounding_client_rect(), f64::from(tip.offset_width()));
    let room = window().inner_width().ok()?.as_f64()? - width - 8.0;
    let left = (area.left() + (area.width() - width) / 2.0).min(room).max(8.0) + window().scroll_x().ok()?;
    let top = area.top() - f64::from(tip.offset_height()) - 6.0 + window().scroll_y().ok()?;
    tip.style().set_property("translate", &format!("{}px {}px", left as i32, top as i32)).ok()
}
