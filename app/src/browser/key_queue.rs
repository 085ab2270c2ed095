//! Keys that step or label. One that is pressed while a page or a form is on its way waits its turn.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
};

use web_sys::HtmlElement;

use super::{
    dom,
    navigation::{self, History},
};

thread_local! {
    /// Keys pressed while a page was loading. Each applies to the page that the previous key led to.
    static WAITING: RefCell<VecDeque<String>> = const { RefCell::new(VecDeque::new()) };
    /// How many forms are on their way. Keys wait for those too.
    static HOLDS: Cell<u32> = const { Cell::new(0) };
}

#[cfg(feature = "hydrate")]
pub fn push(key: &str) {
    /// A key that is held down gets no further ahead of the page than this.
    const MOST_WAITING: usize = 5;
    WAITING.with_borrow_mut(|waiting| waiting.extend((waiting.len() < MOST_WAITING).then(|| key.into())));
    follow();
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
        let Some(control) = dom::find::<HtmlElement>(&["[data-key='", &key, "']"].concat()) else { continue };
        match control.get_attribute("href") {
            Some(href) => navigation::go(href, History::Step, follow),
            None => control.click(),
        }
    }
}
