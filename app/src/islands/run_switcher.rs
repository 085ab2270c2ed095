//! The diff page's menu of runs.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Disposable, RunLabel, popover::Popover, run_finder::RunFinder};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunLink {
    pub label: RunLabel,
    /// The page with this run alone.
    pub href: String,
    pub toggle: Option<RunToggle>,
}

/// The address of the page with this run added to those that it shows, or removed from them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum RunToggle {
    Add(String),
    Remove(String),
}

#[island]
pub fn RunSwitcher(runs: Vec<RunLink>) -> impl IntoView {
    let (search, count) = (RwSignal::new(String::new()), runs.len());
    let items = runs.into_iter().map(|run| view! { <RunItem run search /> }).collect_view();
    Disposable(view! {
        <Popover id="choose-run" class="popover ml-auto" summary="Switch or add a run">
            <div class="panel at-end">
                <div class="p-2 empty:hidden">
                    <RunFinder search runs=count />
                </div>
                <ul class="menu">{items}</ul>
            </div>
        </Popover>
    })
}

#[component]
fn RunItem(run: RunLink, search: RwSignal<String>) -> impl IntoView {
    let RunLink { label, href, toggle } = run;
    let is_hidden = label.is_hidden_by(search);
    let toggle = toggle.map(|toggle| {
        let (verb, href) = match toggle {
            RunToggle::Add(href) => ("Add", href),
            RunToggle::Remove(href) => ("Remove", href),
        };
        let description = format!("{verb} {}", label.name);
        view! {
            <a href=href aria-label=description>
                {verb}
            </a>
        }
    });
    view! {
        <li hidden=move || is_hidden.get()>
            <a class="mr-auto text-ink" href=href>
                <span class=label.class>{label.name}</span>
            </a>
            {toggle}
        </li>
    }
}
