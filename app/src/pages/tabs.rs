//! The tabs of a benchmark's pages, in their sections.

use cascadeboard_board::{Benchmark, questions::Contents};
use cascadeboard_model::{Keyword, Page};
use leptos::prelude::*;

use super::{
    compare_query::CompareQuery,
    list::{Section, Tab, entry},
};
use crate::{context::PageContext, prerender::Prerender};

/// A phone has room for these, and shows the others under "More".
const MAIN: [Page; 5] = [Page::Leaderboard, Page::Shift, Page::Tiers, Page::Horizon, Page::Samples];

pub struct TabLink {
    section: Section,
    label: &'static str,
    href: String,
    is_current: bool,
    is_main: bool,
    /// Why the benchmark cannot fill the page.
    lack: Option<&'static str>,
}

/// The pages of `benchmark` that have a tab, in order, each with its section and its label.
pub fn of_benchmark(benchmark: &Benchmark) -> Vec<(Page, Section, &'static str)> {
    let tab = |&page: &Page| match entry(page).tab {
        Tab::Own { section, position, label } if benchmark.offers(page) => Some((section, position, page, label)),
        Tab::Own { .. } | Tab::Under(_) => None,
    };
    let mut tabs: Vec<_> = Page::ALL.iter().filter_map(tab).collect();
    tabs.sort();
    tabs.into_iter().map(|(section, _, page, label)| (page, section, label)).collect()
}

/// Without `contents` no page is marked for what the samples lack.
pub fn load(cx: &PageContext, current: Page, contents: Option<Contents>) -> Vec<TabLink> {
    let current = match entry(current).tab {
        Tab::Own { .. } => current,
        Tab::Under(parent) => parent,
    };
    // The samples of a comparison lead back to it.
    let named = |key| {
        cx.given(key).filter(|_| ![Page::CompareGroups, Page::Labels, Page::Reviews].contains(&current)).map(Into::into)
    };
    let comparison = CompareQuery {
        view: cx.view.clone(),
        base: named("base"),
        candidate: named("candidate"),
        ..Default::default()
    };
    let tab = |(page, section, label)| TabLink {
        section,
        label,
        href: match page {
            Page::Compare if comparison.candidate.is_some() => cx.page_url(page, &comparison),
            _ => cx.page_url(page, &cx.view),
        },
        is_current: page == current,
        is_main: MAIN.contains(&page),
        lack: lack(page, cx.benchmark.runs.len(), contents),
    };
    of_benchmark(&cx.benchmark).into_iter().map(tab).collect()
}

fn lack(page: Page, runs: usize, contents: Option<Contents>) -> Option<&'static str> {
    Some(match (page, contents) {
        (Page::Shift, Some(Contents { has_splits: false, .. })) => "the samples have no splits to compare",
        (Page::Horizon, Some(Contents { has_steps: false, .. })) => "the samples have no steps",
        (Page::Slices, Some(Contents { has_slices: false, .. })) => "the samples have no keys to slice by",
        _ if runs == 0 && entry(page).needs_runs => "there are no runs",
        (Page::Compare | Page::CompareGroups | Page::Curves, _) if runs < 2 => "it takes two runs",
        (Page::Cost, Some(Contents { has_costs: Some(false), .. })) => "no run gives its costs",
        (Page::Agents, Some(Contents { has_world_models: Some(false), .. })) => "no run reports its world model's IoU",
        _ => return None,
    })
}

#[component]
pub fn Tabs(tabs: Vec<TabLink>) -> impl IntoView {
    let tab = |tab: &TabLink| {
        let classes = [tab.is_main.then_some("main"), tab.lack.map(|_| "is-empty")];
        let class = classes.into_iter().flatten().collect::<Vec<_>>().join(" ");
        view! {
            <a
                href=tab.href.clone()
                class=class
                title=tab.lack.map(|lack| format!("Nothing to show: {lack}."))
                aria-current=tab.is_current.then_some("page")
            >
                {tab.label}
            </a>
        }
    };
    let section = |tabs: &[TabLink]| {
        view! {
            <div role="group" aria-label=tabs[0].section.label()>
                <small aria-hidden="true">{tabs[0].section.label()}</small>
                {tabs.iter().map(tab).collect_view()}
            </div>
        }
    };
    let is_under_more = tabs.iter().any(|tab| tab.is_current && !tab.is_main);
    view! {
        <nav class="tabs column" aria-label="Views">
            {tabs.chunk_by(|a, b| a.section == b.section).map(section).collect_view()}
            <details class=if is_under_more { "more-tabs is-current" } else { "more-tabs" }>
                <summary>"More"</summary>
            </details>
        </nav>
    }
    .prerender()
}
