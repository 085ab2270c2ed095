//! The toolbar's choice of runs.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Disposable, RunLabel,
    popover::{ChoicePanel, Popover},
    run_finder::RunFinder,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunChoice {
    pub id: String,
    pub label: RunLabel,
    pub is_chosen: bool,
}

/// `children` are the groups of checkboxes that choose runs by method, model, tag or label.
#[island]
pub fn RunPicker(summary: String, runs: Vec<RunChoice>, children: Children) -> impl IntoView {
    let (search, count) = (RwSignal::new(String::new()), runs.len());
    let boxes = runs.into_iter().map(|run| view! { <RunCheckbox run search /> }).collect_view();
    Disposable(view! {
        <Popover id="choose-runs" summary>
            <ChoicePanel>
                <RunFinder search runs=count />
                <fieldset>
                    <legend>"Runs"</legend>
                    <div>{boxes}</div>
                </fieldset>
                {children()}
            </ChoicePanel>
        </Popover>
    })
}

/// A run that the search hides stays in the form, and so stays ticked.
#[component]
fn RunCheckbox(run: RunChoice, search: RwSignal<String>) -> impl IntoView {
    let RunChoice { id, label, is_chosen } = run;
    let is_hidden = label.is_hidden_by(search);
    view! {
        <label hidden=move || is_hidden.get()>
            <input type="checkbox" name="run" value=id checked=is_chosen />
            <span class=label.class>{label.name}</span>
        </label>
    }
}
