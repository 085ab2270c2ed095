//! What stands in for any page while its runs are scored under a new profile.

use cascadeboard_model::count;
use leptos::prelude::*;

use super::{PageBody, PageData};
use crate::{downloads::Downloads, prerender::Prerender};

struct Progress {
    done: usize,
    runs: usize,
}

pub fn load(done: usize, runs: usize) -> PageData {
    let finding = format!("Scoring under this profile for the first time: {done} of {} done.", count(runs, "run"));
    PageData { is_unfinished: true, ..PageData::new("Scoring", finding, Vec::new(), Progress { done, runs }) }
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
        <progress class="w-full max-w-xl" value=done max=runs aria-label="Runs scored"></progress>
        <p class="text-muted">"This page follows along, and shows the figures when they are ready."</p>
    }
}
