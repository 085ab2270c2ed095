//! What stands in for any page while its runs are scored under a new profile, or searched.

use cascadeboard_board::Readiness;
use cascadeboard_model::count;
use leptos::prelude::*;

use super::{PageBody, PageData};
use crate::{downloads::Downloads, prerender::Prerender};

struct Progress {
    done: usize,
    runs: usize,
}

/// `None` once the page itself can be shown.
pub fn load(readiness: Readiness) -> Option<PageData> {
    let (title, work, done, runs) = match readiness {
        Readiness::Ready => return None,
        Readiness::Scoring { done, runs } => ("Scoring", "Scoring under this profile for the first time", done, runs),
        Readiness::Searching { done, runs } => ("Searching", "Reading the predictions for this field", done, runs),
    };
    let finding = format!("{work}: {done} of {} done.", count(runs, "run"));
    Some(PageData { is_unfinished: true, ..PageData::new(title, finding, Vec::new(), Progress { done, runs }) })
}

impl PageBody for Progress {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ProgressPage done=self.done runs=self.runs /> }.prerender()
    }
}

#[component]
fn ProgressPage(done: usize, runs: usize) -> impl IntoView {
    view! {
        <progress class="w-full max-w-xl" value=done max=runs aria-label="Runs done"></progress>
        <p class="text-muted">"This page follows along, and shows the figures when they are ready."</p>
    }
}
