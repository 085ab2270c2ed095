//! What the filter panel offers.

use cascadeboard_board::{Result, questions::FilterValues};
use cascadeboard_model::{Exclusion, Filter, Keyword, count, with_commas};
use leptos::prelude::*;

use super::choices::{ChoiceGroup, ChoiceGroups};
use crate::{context::PageContext, islands::ChoicePanel, prerender::Prerender};

/// A filter with more values than this offers the first, and a link to all.
const MOST_CHOICES: usize = 150;

pub struct FiltersData {
    summary: String,
    groups: Vec<ChoiceGroup>,
}

impl FiltersData {
    pub fn load(cx: &PageContext) -> Result<Self> {
        let list_name = |filter: Filter| format!("{}-filter", filter.key());
        let most = |filter| if filter == Filter::Trajectory { 0 } else { cx.limit(&list_name(filter), MOST_CHOICES) };
        let mut values = cx.benchmark.choices(most)?;
        // Trajectories are too many to list: the diff page links to one.
        values.remove(&Filter::Trajectory);
        // A chip turns any other filter into its opposite, so the panel need not list each value twice.
        let labels = values.get(&Filter::Label).map(|labels| labels.listed.clone()).unwrap_or_default();
        let exclusions = Exclusion::ALL.iter().filter_map(|&not| {
            let offered = if not == Exclusion::Label { labels.clone() } else { Vec::new() };
            let group =
                ChoiceGroup::new(not, format!("Leave out: {}", not.opposite().key()), offered, &cx.view.exclusions);
            group.is_worth_showing(true).then_some(group)
        });
        let groups = Filter::ALL.iter().filter_map(|&filter| {
            let FilterValues { listed, total } = values.remove(&filter).unwrap_or_default();
            let text = format!("{} of {}.", with_commas(listed.len()), count(total, "value"));
            let cut =
                (listed.len() < total).then(|| (text, cx.current_page().whole_url(&cx.board.urls, &list_name(filter))));
            let mut group = ChoiceGroup::new(filter, title(filter), listed, &cx.view.filters);
            group.cut = cut;
            group.is_worth_showing(filter == Filter::Label).then_some(group)
        });
        let summary = match cx.view.filters.len() + cx.view.exclusions.len() {
            0 => "Filter samples".into(),
            filters => count(filters, "filter"),
        };
        Ok(Self { summary, groups: groups.chain(exclusions).collect() })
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
        <ChoicePanel id="choose-filters" summary search_label="Find a filter">
            <ChoiceGroups groups />
        </ChoicePanel>
    }
    .prerender()
}
