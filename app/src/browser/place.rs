//! Where the reader is on a page, so that a swap can put them back there.

use std::cell::Cell;

use leptos::prelude::{document, window};
use web_sys::{Element, FocusOptions, HtmlElement};

use super::dom;

const FOCUSABLE: &str = "#page :is(a, button, input, select, textarea, summary, [tabindex])";
const FOLDS: &str = "main details:not(.popover)";
const SCROLLING: &str = "main :is(div, section, pre)[tabindex]";

thread_local! {
    /// Where the reader was when a key opened the panel that is open now.
    static BEFORE_PANEL: Cell<Option<Place>> = const { Cell::new(None) };
}

/// Call it before a key opens a panel, which takes the focus and the scroll to the toolbar.
#[cfg(feature = "hydrate")]
pub fn leave_for_panel() {
    BEFORE_PANEL.set(Some(Place::now(false)));
}

/// Once a panel has closed: where a key opened it from.
pub fn take_before_panel() -> Option<Place> {
    BEFORE_PANEL.take()
}

pub struct Place {
    scroll: (f64, f64),
    /// The ids of the drop-down panels that stay open.
    panels: Vec<String>,
    /// Each fold's summary, and whether it is open.
    folds: Vec<(Option<String>, bool)>,
    scrolled: Vec<(i32, i32)>,
    focus: Option<Landmark>,
}

/// Finds an element's counterpart on the next page.
struct Landmark {
    id: String,
    href: Option<String>,
    tag: String,
    text: Option<String>,
    position: usize,
}

impl Place {
    /// Without `keeps_panels` only a panel whose choices apply at once stays open.
    pub fn now(keeps_panels: bool) -> Self {
        let kept = if keeps_panels { "details.popover[open]" } else { "details.popover.settings[open]" };
        let panels: Vec<_> = dom::find_all(kept).iter().map(Element::id).collect();
        let focus = document().active_element().and_then(|focused| {
            let closing = focused.closest("details.popover").ok()?.filter(|panel| !panels.contains(&panel.id()));
            Landmark::of(&closing.and_then(|panel| panel.first_element_child()).unwrap_or(focused))
        });
        let here = (window().scroll_x().unwrap_or_default(), window().scroll_y().unwrap_or_default());
        let (scroll, focus) = match panels.is_empty().then(take_before_panel).flatten() {
            Some(before) => (before.scroll, before.focus.or(focus)),
            None => (here, focus),
        };
        Self {
            scroll,
            panels,
            folds: dom::find_all(FOLDS).iter().map(|fold| (summary_of(fold), fold.has_attribute("open"))).collect(),
            scrolled: dom::find_all::<Element>(SCROLLING)
                .iter()
                .map(|part| (part.scroll_left(), part.scroll_top()))
                .collect(),
            focus,
        }
    }

    pub fn reopen_panels(&self) {
        self.panels.iter().filter_map(|id| document().get_element_by_id(id)).for_each(|panel| dom::open(&panel));
    }

    pub fn restore_folds_and_scrolling(&self) {
        for (fold, (summary, was_open)) in dom::find_all(FOLDS).iter().zip(&self.folds) {
            if *was_open && summary_of(fold) == *summary {
                dom::open(fold);
            }
        }
        for (part, &(left, top)) in dom::find_all::<Element>(SCROLLING).iter().zip(&self.scrolled) {
            part.scroll_to_with_x_and_y(left.into(), top.into());
        }
        window().scroll_to_with_x_and_y(self.scroll.0, self.scroll.1);
    }

    /// On the same page. A reader who had only scrolled must not be left with the focus out of sight.
    pub fn go_back(&self) {
        if self.scroll.1 > 0.0 {
            _ = dom::find::<HtmlElement>(":focus").map(|focused| focused.blur());
        }
        self.restore_folds_and_scrolling();
        self.restore_focus();
    }

    pub fn restore_focus(&self) {
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        _ = self.focus.as_ref().and_then(Landmark::find).map(|element| element.focus_with_options(&options));
    }
}

fn summary_of(fold: &Element) -> Option<String> {
    fold.first_element_child()?.text_content()
}

impl Landmark {
    fn of(element: &Element) -> Option<Self> {
        let position = dom::find_all::<Element>(FOCUSABLE).iter().position(|other| other == element)?;
        Some(Self {
            id: element.id(),
            href: element.get_attribute("href"),
            tag: element.tag_name(),
            text: element.text_content(),
            position,
        })
    }

    /// The element with its id, or else the only one with its text, or else the nearest with its address or of its kind. A
    /// new run can change a link's address, and give the old one to its neighbour.
    fn find(&self) -> Option<HtmlElement> {
        let all = dom::find_all::<HtmlElement>(FOCUSABLE);
        let has_its_text = |element: &HtmlElement| element.text_content() == self.text;
        let is_text_unique = all.iter().filter(|element| has_its_text(element)).count() == 1;
        let distance = |(position, element): &(usize, HtmlElement)| {
            let has_its_id = !self.id.is_empty() && element.id() == self.id;
            let has_its_address = self.href.is_some() && element.get_attribute("href") == self.href;
            let likeness =
                [has_its_id, is_text_unique && has_its_text(element), has_its_address, element.tag_name() == self.tag];
            (likeness.map(|is_alike| !is_alike), position.abs_diff(self.position))
        };
        all.into_iter().enumerate().min_by_key(distance).map(|(_, element)| element)
    }
}
