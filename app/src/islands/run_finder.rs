//! Finding a run by name in a list.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

/// A list of this many runs is short enough to read through.
const FIT_IN_VIEW: usize = 10;

/// A run's name, and the classes that draw its marker.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunLabel {
    pub name: String,
    pub class: String,
}

impl RunLabel {
    /// A signal of whether the name lacks any word of `search`, in any case.
    pub(super) fn is_hidden_by(&self, search: RwSignal<String>) -> Signal<bool> {
        let name = self.name.to_lowercase();
        Signal::derive(move || !search.read().to_lowercase().split_whitespace().all(|word| name.contains(word)))
    }
}

/// Writes what is typed to `search`. `runs` is the length of the list.
#[component]
pub fn RunFinder(search: RwSignal<String>, runs: usize) -> impl IntoView {
    (runs > FIT_IN_VIEW).then(|| {
        view! {
            <input
                class="with-islands h-8 w-full rounded-md border border-line bg-ground px-2"
                type="search"
                placeholder="Find a run"
                aria-label="Find a run"
                on:input:target=move |event| search.set(event.target().value())
            />
        }
    })
}
