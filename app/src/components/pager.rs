//! A long list, a page at a time.

use std::ops::Range;

use cascadeboard_board::Result;
use cascadeboard_model::{query, with_commas};
use cascadeboard_present::table::Table;
use leptos::prelude::*;

use crate::{
    context::PageContext,
    environment::{ALL_KEY, ORDER_KEY, is_site},
    prerender::Prerender,
};

const MOST_RUNS_UNPAGED: usize = 200;
const RUNS_A_PAGE: usize = 100;

query! {
    pub struct Cursor {
        /// How many items come before the page.
        after: Option<String>,
    }
}

impl Cursor {
    pub fn start(&self) -> usize {
        self.after.as_ref().and_then(|after| after.parse().ok()).unwrap_or(0)
    }
}

pub struct Pager {
    place: String,
    previous: Option<String>,
    next: Option<String>,
}

impl Pager {
    /// `None` if the list fits on one page.
    pub fn of(cx: &PageContext, start: usize, size: usize, total: usize) -> Option<Self> {
        let url = |start: usize| cx.here_with(&Cursor { after: (start > 0).then(|| start.to_string()) });
        let end = start.saturating_add(size).min(total);
        let (previous, next) = ((start > 0).then(|| url(start.saturating_sub(size))), (end < total).then(|| url(end)));
        let place = format!(
            "{} to {} of {}",
            with_commas(start.saturating_add(1)),
            with_commas(end.max(start)),
            with_commas(total)
        );
        (previous.is_some() || next.is_some()).then_some(Self { place, previous, next })
    }
}

/// The rows of a table of runs that a page shows.
pub struct RunWindow {
    shown: Range<usize>,
    total: usize,
    is_sorted: bool,
}

impl RunWindow {
    /// A file and a report have all. A place past the end gives the last page, as after a deletion.
    pub fn of(cx: &PageContext, name: &str, total: usize) -> Result<Self> {
        let is_whole =
            total <= MOST_RUNS_UNPAGED || !cx.is_on_screen() || cx.params.all(ALL_KEY).any(|all| all == name);
        let last = total.saturating_sub(1) / RUNS_A_PAGE * RUNS_A_PAGE;
        let start = Some(cx.query::<Cursor>()?.start()).filter(|start| *start < total).unwrap_or(last);
        let shown = if is_whole { 0..total } else { start..total.min(start + RUNS_A_PAGE) };
        Ok(Self { shown, total, is_sorted: cx.params.get(ORDER_KEY).is_some() })
    }

    /// The rows that must be worked out. To sort by a column, that is all of them.
    pub fn needed(&self) -> Range<usize> {
        if self.is_sorted { 0..self.total } else { self.shown.clone() }
    }

    /// `table` has the [needed](Self::needed) rows.
    pub fn cut(&self, cx: &PageContext, mut table: Table) -> (Table, Option<Pager>) {
        if self.shown.len() == self.total {
            return (table, None);
        }
        if self.is_sorted {
            table.sort_by_key(cx.params.get(ORDER_KEY));
            table.rows = table.rows.drain(self.shown.clone()).collect();
        }
        (table, Pager::of(cx, self.shown.start, RUNS_A_PAGE, self.total))
    }
}

#[component]
pub fn PagerFooter(pager: Pager) -> impl IntoView {
    let button = |href: Option<String>, label: &'static str, key: &'static str| {
        href.filter(|_| is_site()).map(|href| {
            view! {
                <a class="button" href=href data-key=key data-swap="step">
                    {label}
                </a>
            }
        })
    };
    view! {
        <footer>
            <span class="mr-auto text-muted">{pager.place}</span>
            {button(pager.previous, "Previous", "[")}
            {button(pager.next, "Next", "]")}
        </footer>
    }
    .prerender()
}
