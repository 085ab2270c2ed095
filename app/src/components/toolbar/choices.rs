//! A group of checkboxes for one filter, on runs or on samples.

use cascadeboard_model::Keyword;
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::prerender::Prerender;

pub struct ChoiceGroup {
    key: &'static str,
    title: String,
    values: Vec<String>,
    chosen: Vec<String>,
    /// If not all values are listed: how many are, and the address that lists all.
    pub cut: Option<(String, String)>,
}

impl ChoiceGroup {
    /// `applied` are the view's filters. A chosen value is always listed, so that it can be unticked.
    pub fn new<F: Keyword>(
        filter: F,
        title: impl Into<String>,
        mut values: Vec<String>,
        applied: &[(F, String)],
    ) -> Self {
        let chosen: Vec<_> = applied.iter().filter(|(one, _)| *one == filter).map(|(_, value)| value.clone()).collect();
        let unlisted: Vec<_> = chosen.iter().filter(|value| !values.contains(value)).cloned().collect();
        values.extend(unlisted);
        Self { key: filter.key(), title: title.into(), values, chosen, cut: None }
    }

    /// A lone value narrows nothing, unless it is a reviewer's label, which only some runs or samples have.
    pub fn is_worth_showing(&self, is_label: bool) -> bool {
        !self.chosen.is_empty() || self.values.len() >= if is_label { 1 } else { 2 }
    }
}

#[component]
pub fn ChoiceGroups(groups: Vec<ChoiceGroup>) -> impl IntoView {
    groups.into_iter().map(|group| view! { <Checkboxes group /> }).collect_view().prerender()
}

#[component]
fn Checkboxes(group: ChoiceGroup) -> impl IntoView {
    let ChoiceGroup { key, title, values, chosen, cut } = group;
    let cut = cut.map(|(text, href)| view! { <p class="mb-1 text-muted">{text}" "<a href=href>"List all"</a></p> });
    let boxes = values.into_iter().map(|value| {
        let (text, checked) = (sanitize(&value), chosen.contains(&value));
        view! {
            <label>
                <input type="checkbox" name=key value=value checked=checked />
                {text}
            </label>
        }
    });
    view! {
        <fieldset>
            <legend>{title}</legend>
            {cut}
            <div>{boxes.collect_view()}</div>
        </fieldset>
    }
    .prerender()
}
