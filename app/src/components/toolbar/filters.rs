//! What the filter panel offers.

use cascadeboard_board::Result;
use cascadeboard_model::{Filter, Keyword, count};
use leptos::prelude::*;

use super::choices::{ChoiceGroup, ChoiceGroups};
use crate::{context::PageContext, islands::FilterPanel, prerender::Prerender};

/// A filter with more values than this offers only the first. Any can still be put in the URL.
const MOST_CHOICES: usize = 150;

pub struct FiltersData {
    summary: String,
    groups: Vec<ChoiceGroup>,
}

impl FiltersData {
    pub fn load(cx: &PageContext) -> Result<Self> {
        let mut values = cx.benchmark.choices(MOST_CHOICES)?;
        // Trajectories are too many to list: the diff page links to one.
        values.remove(&Filter::Trajectory);
        let groups = Filter::ALL.iter().filter_map(|&filter| {
            let values = values.remove(&filter).unwrap_or_default();
            let group = ChoiceGroup::new(filter, title(filter), values, &cx.view.filters);
            group.is_worth_showing(filter == Filter::Label).then_some(group)
        });
        let summary = match cx.view.filters.len() {
            0 => "Filter samples".into(),
            filters => count(filters, "filter"),
        };
        Ok(Self { summary, groups: groups.collect() })
    }
}

fn title(filter: Filter) -> &'static str {
    match filter {
        Filter::Split => "Split",
        Filter::World => "World",
        Filter::Trajectory => "Trajectory",
        Filter::Step => "Step",
        Filter::Tool => "Tool",
        Filter::Size => "Changes",
        Filter::Tag => "Tag",
        Filter::Label => "Label",
    }
}

#[component]
pub fn Filters(data: FiltersData) -> impl IntoView {
    let FiltersData { summary, groups } = data;
    view! {
        <FilterPanel summary>
            <ChoiceGroups groups />
        </FilterPanel>
    }
    .prerender()
}
