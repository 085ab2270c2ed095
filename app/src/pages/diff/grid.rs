//! The grid that every diff is set in: a column for the truth, and one for each run.

use cascadeboard_board::questions::Case;
use cascadeboard_model::RunRef;
use cascadeboard_present::words::shortened;
use leptos::prelude::*;

use crate::{
    components::{Link, RunName},
    context::PageContext,
    prerender::{Prerender, StaticChildren},
};

pub const ABSENT: &str = "Absent from this run, and not scored";
pub const NOT_PREDICTED: &str = "not predicted";

pub struct RunColumn {
    run: RunRef,
    href: Option<String>,
    /// The lines below the run's name.
    remarks: Vec<String>,
}

impl RunColumn {
    pub fn new(cx: &PageContext, case: &Case, remarks: Vec<String>) -> Self {
        Self { run: case.run.clone(), href: cx.run_page(&case.run), remarks }
    }
}

/// As much of a failed call's error as fits in a column's header.
pub fn short_error(case: &Case) -> String {
    shortened(case.error.as_deref().unwrap_or_default(), 160)
}

/// How a cell compares with the truth. The symbol and its name say what the class's colour does.
#[derive(Clone, Copy)]
pub struct Sign {
    pub class: &'static str,
    pub symbol: &'static str,
    pub name: &'static str,
}

impl Sign {
    pub const MATCH: Self = Self { class: "match", symbol: "=", name: "match" };
    pub const WRONG: Self = Self { class: "wrong", symbol: "≠", name: "wrong value" };
    pub const MISSED: Self = Self { class: "missed", symbol: "−", name: "missed" };
    pub const EXTRA: Self = Self { class: "extra", symbol: "+", name: "extra" };
    pub const IGNORED: Self = Self { class: "ignored", symbol: "·", name: "ignored" };
}

/// The children are the rows.
#[component]
pub fn DiffGrid(
    label: &'static str,
    truth_heading: &'static str,
    #[prop(optional)] truth_remarks: Vec<String>,
    columns: Vec<RunColumn>,
    children: StaticChildren,
) -> impl IntoView {
    let class = format!("card diff runs-{}", columns.len());
    let columns = columns.into_iter().map(|RunColumn { run, href, remarks }| {
        view! {
            <ColumnHeader remarks>
                <Link href>
                    <RunName run />
                </Link>
            </ColumnHeader>
        }
    });
    view! {
        <section class=class tabindex="0" aria-label=label>
            <div>
                <header class="diff-row">
                    <ColumnHeader remarks=truth_remarks>{truth_heading}</ColumnHeader>
                    {columns.collect_view()}
                </header>
                {children}
            </div>
        </section>
    }
    .prerender()
}

#[component]
fn ColumnHeader(remarks: Vec<String>, children: StaticChildren) -> impl IntoView {
    let remarks = remarks.into_iter().map(|remark| view! { <p>{remark}</p> });
    view! {
        <div>
            <h2>{children}</h2>
            {remarks.collect_view()}
        </div>
    }
    .prerender()
}

#[component]
pub fn SignedCell(sign: Sign, children: StaticChildren) -> impl IntoView {
    view! {
        <div class=sign.class>
            <span class="sign" role="img" aria-label=sign.name>
                {sign.symbol}
            </span>
            {children}
        </div>
    }
    .prerender()
}

/// The cell of a run that says nothing on this row.
#[component]
pub fn VoidCell() -> impl IntoView {
    view! { <div class="void"></div> }.prerender()
}

/// A remark across all the columns.
#[component]
pub fn GridNote(children: StaticChildren) -> impl IntoView {
    view! { <p class="diff-note">{children}</p> }.prerender()
}
