//! Small versions of the charts of Shift, Tiers and Horizon, for the leaderboard and a run's page.

use cascadeboard_board::{Result, Scope, questions::SliceBy};
use cascadeboard_model::{Keyword, Page};
use cascadeboard_present::chart::{Chart, Plot, Size};
use leptos::prelude::*;

use crate::{
    components::ChartCard,
    context::PageContext,
    pages::{
        horizon,
        shift::{self, NoSplitsCard},
        tiers,
    },
    prerender::Prerender,
};

pub struct SmallCharts {
    /// Those that the data can support.
    pub charts: Vec<Chart>,
    lacks_splits: bool,
}

pub fn small_charts(cx: &PageContext, scope: &Scope) -> Result<SmallCharts> {
    // The charts of a single run open their pages on that run.
    let mut view = cx.view.clone();
    if scope.runs().len() == 1 {
        view.runs = scope.runs().map(|run| run.id.to_string()).collect();
    }
    let chart = |page: Page, title: &str, plot: Option<Plot>| {
        Some(Chart::plot(page.key(), title, plot?).link(cx.page_url(page, &view)))
    };

    let scope = &scope.clone().in_its_metric();
    let mut charts =
        Vec::from_iter(chart(Page::Shift, "Under shift", shift::plot(cx, scope, &scope.shift()?, Size::Small)));
    let lacks_splits = charts.is_empty();
    if scope.task().has_page(Page::Tiers) {
        let slices = scope.slices(&SliceBy::Tier)?;
        let title = if slices.inferred { "By tier (inferred)" } else { "By tier" };
        charts.extend(chart(Page::Tiers, title, tiers::plot(cx, scope, &slices, Size::Small)));
    }
    if scope.task().has_page(Page::Horizon) {
        charts.extend(chart(
            Page::Horizon,
            "Over the horizon",
            horizon::plot(cx, scope, &scope.horizon()?, Size::Small),
        ));
    }
    Ok(SmallCharts { charts, lacks_splits })
}

#[component]
pub fn SmallChartsRow(charts: SmallCharts) -> impl IntoView {
    let SmallCharts { charts, lacks_splits } = charts;
    let placeholder = (lacks_splits && !charts.is_empty()).then(NoSplitsCard);
    let charts = charts.into_iter().map(|chart| view! { <ChartCard chart /> });
    view! { <div class="grid gap-4 md:grid-cols-3">{charts.collect_view()}{placeholder}</div> }.prerender()
}
