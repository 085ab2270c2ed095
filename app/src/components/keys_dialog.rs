//! The list of keyboard shortcuts, which `?` opens.

use leptos::prelude::*;

use crate::prerender::Prerender;

const KEYS: [(&[&str], &str); 11] = [
    (&["Ctrl K"], "Find a page, benchmark, run or sample"),
    (&["f"], "Filter the samples: type, then Enter"),
    (&["r"], "Choose runs"),
    (&["/"], "Search this list"),
    (&["j", "k"], "Next and previous sample"),
    (&["]", "["], "Next and previous step, or page of a list"),
    (&["l"], "Type a label for this sample"),
    (&["1", "…", "9"], "Put a label on this sample, or take it off"),
    (&["←", "→", "↑", "↓"], "In a chart, from mark to mark"),
    (&["Esc"], "Close a panel, and discard its ticks"),
    (&["?"], "These keys"),
];

#[component]
pub fn KeysDialog() -> impl IntoView {
    let row = |(keys, effect): (&[&'static str], &'static str)| {
        view! {
            <dt class="space-x-1">{keys.iter().map(|key| view! { <kbd>{*key}</kbd> }).collect_view()}</dt>
            <dd>{effect}</dd>
        }
    };
    view! {
        <dialog id="keys" aria-labelledby="keys-title">
            <form class="flex items-center justify-between border-b border-line px-4 py-2" method="dialog">
                <h2 id="keys-title">"Keys"</h2>
                <button class="button">"Close"</button>
            </form>
            <dl class="facts">{KEYS.map(row)}</dl>
        </dialog>
    }
    .prerender()
}
