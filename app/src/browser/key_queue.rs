//! Keys that step or label. One that is pressed while a page or a form is on its way waits its turn.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
};

use web_sys::{HtmlElement, HtmlInputElement};

use super::{
    dom,
    navigation::{self, History},
};

pub const LABEL_FIELD: &str = "#new-label";

thread_local! {
    /// Keys pressed while a page was loading. Each applies to the page that the previous key led to.
    static WAITING: RefCell<VecDeque<String>> = const { RefCell::new(VecDeque::new()) };
    /// How many forms are on their way. Keys wait for those too.
    static HOLDS: Cell<u32> = const { Cell::new(0) };
}

#[cfg(feature = "hydrate")]
pub fn push(key: &str, is_held: bool) {
    /// A key that is held down gets no further ahead of the page than this.
    const MOST_WAITING: usize = 5;
    WAITING.with_borrow_mut(|waiting| waiting.extend((!is_held || waiting.len() < MOST_WAITING).then(|| key.into())));
    follow();
}

/// Whether a waiting `l` has begun a label, whose letters must then wait with it.
#[cfg(feature = "hydrate")]
pub fn is_taking_a_label() -> bool {
    let next = |is_taking, key: &String| if is_taking { key != "Enter" && key != "Escape" } else { key == "l" };
    WAITING.with_borrow(|waiting| waiting.iter().fold(false, next))
}

pub fn hold() {
    HOLDS.set(HOLDS.get() + 1);
}

pub fn release() {
    HOLDS.set(HOLDS.get() - 1);
    follow();
}

/// Follows the link, or presses the button, whose `data-key` was pressed.
fn follow() {
    while !navigation::is_busy()
        && HOLDS.get() == 0
        && let Some(key) = WAITING.with_borrow_mut(VecDeque::pop_front)
    {
        if key == "l" {
            type_a_label();
            continue;
        }
        let Some(control) = dom::find::<HtmlElement>(&["[data-key='", &key, "']"].concat()) else { continue };
        match control.get_attribute("href") {
            Some(href) => navigation::go(href, History::Step, follow),
            None => control.click(),
        }
    }
}

/// Puts the keys that wait into the label's field, up to the one that ends it.
fn type_a_label() -> Option<()> {
    let (mut text, mut last) = (String::new(), String::new());
    while last != "Enter"
        && last != "Escape"
        && let Some(key) = WAITING.with_borrow_mut(VecDeque::pop_front)
    {
        match key.chars().count() {
            1 => text.push_str(&key),
            _ if key == "Backspace" => _ = text.pop(),
            _ => last = key,
        }
    }
    let field = dom::find::<HtmlInputElement>(LABEL_FIELD).filter(|_| last != "Escape")?;
    field.focus().ok()?;
    if !text.is_empty() {
        field.set_value(&text);
    }
    if last == "Enter" {
        dom::find::<HtmlElement>(&[LABEL_FIELD, " ~ button"].concat())?.click();
    }
    Some(())
}
