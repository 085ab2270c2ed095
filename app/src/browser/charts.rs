//! Shows every run's figure at the mark that is pointed at or focused, and dims the other runs.
//!
//! Charts are SVG text with up to thousands of marks, so one listener on the document serves them all.

use std::cmp::Reverse;

use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent, PointerEvent, SvgElement};

use super::dom;

const MARK: &str = ".chart svg a";
const FIRST_TAP: &str = "data-first-tap";
const GAP: f64 = 14.0;

pub fn start() {
    for (enter, leave) in [("pointerover", "pointerout"), ("focusin", "focusout")] {
        dom::listen(&document(), enter, |event: Event| {
            _ = dom::closest(&event, ".legend > [data-run], .chart g[data-run]").and_then(|run| put_in_focus(&run));
            _ = dom::closest(&event, MARK).and_then(|mark| show_tooltip(&mark));
        });
        dom::listen(&document(), leave, |event: Event| _ = dom::closest(&event, ".chart, .legend").map(|_| clear()));
    }
    dom::listen(&document(), "keydown", |event: KeyboardEvent| {
        _ = (event.key() == "Escape").then(clear);
        if let Some(next) = dom::closest(&event, MARK).and_then(|mark| neighbour(&mark, &event.key()))
            && !event.alt_key()
        {
            event.prevent_default();
            focus(&next);
        }
    });
    // A finger cannot hover, so its first tap reads a mark and its second opens it.
    dom::listen(&document(), "pointerdown", |event: PointerEvent| {
        if let Some(mark) = dom::closest(&event, MARK) {
            let is_first_tap = event.pointer_type() == "touch" && document().active_element().as_ref() != Some(&mark);
            _ = mark.toggle_attribute_with_force(FIRST_TAP, is_first_tap);
        }
    });
    dom::listen(&document(), "click", |event: Event| {
        if let Some(mark) = dom::closest(&event, MARK).filter(|mark| mark.has_attribute(FIRST_TAP)) {
            event.prevent_default();
            _ = mark.remove_attribute(FIRST_TAP);
            focus(&mark);
        }
    });
}

fn focus(mark: &Element) {
    _ = mark.dyn_ref::<SvgElement>().map(SvgElement::focus);
}

/// Left and right go along a run and on to the next. Up and down go from run to run at one place.
fn neighbour(mark: &Element, key: &str) -> Option<Element> {
    let (mut marks, step) = match key {
        "ArrowLeft" => (all_marks(mark)?, -1),
        "ArrowRight" => (all_marks(mark)?, 1),
        "ArrowUp" => (column_of(mark)?, -1),
        "ArrowDown" => (column_of(mark)?, 1),
        _ => return None,
    };
    let place = marks.iter().position(|other| other == mark)?.saturating_add_signed(step);
    Some(marks.swap_remove(place.min(marks.len() - 1)))
}

fn all_marks(mark: &Element) -> Option<Vec<Element>> {
    Some(dom::find_within(&mark.closest("svg").ok()??, "a"))
}

/// The marks at the same place, from the top. Within one pixel their figures decide.
fn column_of(mark: &Element) -> Option<Vec<Element>> {
    let (mut marks, column) = (all_marks(mark)?, mark.get_attribute("data-column"));
    marks.retain(|other| other == mark || (column.is_some() && other.get_attribute("data-column") == column));
    marks.sort_by_cached_key(|other| (height_of(other) as i32, Reverse(Reading::of(other).map(|read| read.figure))));
    Some(marks)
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
    let Reading { name, place, .. } = Reading::of(mark)?;
    // A place that no name was taken from may begin with one, which keeps its case.
    append(&tooltip, if name.is_empty() { "" } else { "place" }, &place)?;
    let marks = column_of(mark)?;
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
