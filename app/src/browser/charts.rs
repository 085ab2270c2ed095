//! Shows every run's figure at the mark that is pointed at or focused, and dims the other runs.
//!
//! Charts are SVG text with up to thousands of marks, so one listener on the document serves them all.

use leptos::prelude::{document, window};
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};

use super::dom;

const MARK: &str = ".chart svg a";
const GAP: f64 = 14.0;

pub fn start() {
    for (enter, leave) in [("pointerover", "pointerout"), ("focusin", "focusout")] {
        dom::listen(&document(), enter, |event: Event| {
            _ = dom::closest(&event, ".legend > [data-run], .chart g[data-run]").and_then(|run| put_in_focus(&run));
            _ = dom::closest(&event, MARK).and_then(|mark| show_tooltip(&mark));
        });
        dom::listen(&document(), leave, |event: Event| _ = dom::closest(&event, ".chart, .legend").map(|_| clear()));
    }
    dom::listen(&document(), "keydown", |event: KeyboardEvent| _ = (event.key() == "Escape").then(clear));
}

fn clear() {
    dom::find_all::<Element>("[data-focus]").iter().for_each(|part| _ = part.remove_attribute("data-focus"));
    _ = dom::find::<Element>("#tooltip").map(|tooltip| tooltip.set_text_content(None));
}

fn put_in_focus(run: &Element) -> Option<()> {
    let id = run.get_attribute("data-run");
    for part in dom::find_within::<Element>(&run.closest(".card").ok()??, "[data-run]") {
        _ = part.set_attribute("data-focus", if part.get_attribute("data-run") == id { "in" } else { "out" });
    }
    Some(())
}

/// What a mark's label says, taken apart.
struct Reading {
    name: String,
    marker: String,
    place: String,
    figure: String,
}

impl Reading {
    fn of(mark: &Element) -> Option<Self> {
        let run = mark.parent_element()?;
        let [name, marker] = ["data-name", "data-marker"].map(|key| run.get_attribute(key).unwrap_or_default());
        let label = mark.get_attribute("aria-label")?;
        let (place, figure) = label.strip_prefix(&name)?.rsplit_once(": ")?;
        Some(Self { place: place.trim_start_matches([',', ' ']).into(), figure: figure.into(), name, marker })
    }
}

fn show_tooltip(mark: &Element) -> Option<()> {
    // The browser's own tooltip would come on top of this one.
    dom::find_within(mark, "title").iter().for_each(Element::remove);
    let tooltip = dom::find::<HtmlElement>("#tooltip")?;
    tooltip.set_text_content(None);
    append(&tooltip, "place", &Reading::of(mark)?.place)?;
    let (chart, column) = (mark.closest("svg").ok()??, mark.get_attribute("data-column"));
    let mut marks = dom::find_within::<Element>(&chart, "a");
    marks.retain(|other| other == mark || (column.is_some() && other.get_attribute("data-column") == column));
    marks.sort_by_cached_key(|other| height_of(other) as i32);
    for (other, reading) in marks.iter().filter_map(|other| Some((other, Reading::of(other)?))) {
        let row = append(&tooltip, if other == mark { "row font-semibold" } else { "row" }, "")?;
        append(&row, &reading.marker, &reading.name)?;
        append(&row, "", &reading.figure)?;
    }
    place_beside(&tooltip, mark)
}

fn append(parent: &Element, class: &str, text: &str) -> Option<Element> {
    let child = document().create_element("div").ok()?;
    child.set_class_name(class);
    child.set_text_content(Some(text));
    parent.append_child(&child).ok().map(|_| child)
}

/// Of the marker itself, where the mark has one.
fn area_of(mark: &Element) -> web_sys::DomRect {
    mark.last_element_child().as_ref().unwrap_or(mark).get_bounding_client_rect()
}

/// How far down the mark's figure is: the middle of its marker, or the top of its bar.
fn height_of(mark: &Element) -> f64 {
    let area = area_of(mark);
    if mark.child_element_count() > 1 { area.top().midpoint(area.bottom()) } else { area.top() }
}

/// To the right or the left of the mark, or on a phone above it.
fn place_beside(tooltip: &HtmlElement, mark: &Element) -> Option<()> {
    let (area, width, height) = (area_of(mark), f64::from(tooltip.offset_width()), f64::from(tooltip.offset_height()));
    let room = f64::from(document().document_element()?.client_width()) - width - 8.0;
    let sides = [area.right() + GAP, area.left() - GAP - width];
    let (left, top) = match sides.into_iter().find(|left| (8.0..=room).contains(left)) {
        Some(left) => (left, area.top() - height / 3.0),
        None if area.top() > height + GAP => (room.max(0.0) / 2.0, area.top() - height - GAP),
        None => (room.max(0.0) / 2.0, area.top() + 2.0 * GAP),
    };
    let top = top.min(window().inner_height().ok()?.as_f64()? - height - 8.0).max(8.0);
    let (left, top) = (left + window().scroll_x().ok()?, top + window().scroll_y().ok()?);
    tooltip.style().set_property("translate", &format!("{}px {}px", left as i32, top as i32)).ok()
}
