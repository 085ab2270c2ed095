//! Small versions of the charts of Shift, Tiers and Horizon, for the leaderboard and a run's page.

use cascadeboard_board::{
    Result, Scope,
    questions::{Focus, SliceBy},
};
use cascadeboard_model::{Keyword, Page};
use cascadeboard_present::chart::{Chart, Plot, Size};
use leptos::prelude::*;

use crate::{
    components::ChartCard,
    context::PageContext,
    pages::{
        figures::{Drawn, FocusedView},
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

/// Each chart opens its page with `focus`.
pub fn small_charts(cx: &PageContext, scope: &Scope, drawn: &Drawn, focus: Focus) -> Result<SmallCharts> {
    let query = FocusedView { view: cx.view.clone(), focus };
    let chart = |page: Page, title: &str, plot: Option<Plot>, note: &str| {
        Some(Chart::plot(page.key(), title, plot?).captioned(drawn.caption(cx, note)).link(cx.page_url(page, &query)))
    };
    let scope = &drawn.scope(scope).in_its_metric();
    let shift = scope.shift()?;
    let plot = shift::plot(cx, scope, &shift, drawn, &[], Size::Small);
    let mut charts = Vec::from_iter(chart(Page::Shift, "Under shift", plot, &shift::splits_left_out(&shift)));
    let lacks_splits = charts.is_empty();
    if scope.task().has_page(Page::Tiers) {
        let slices = scope.slices(&SliceBy::Tier)?;
        let title = if slices.inferred { "By tier (inferred)" } else { "By tier" };
        charts.extend(chart(Page::Tiers, title, tiers::plot(cx, scope, &slices, drawn, Size::Small), ""));
    }
    if scope.task().has_page(Page::Horizon) {
        let plot = horizon::plot(cx, scope, &scope.horizon()?.thinned(horizon::MOST_STEPS), drawn, Size::Small);
        charts.extend(chart(Page::Horizon, "Over the horizon", plot, ""));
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
