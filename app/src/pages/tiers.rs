//! Where does prediction break down?

use cascadeboard_board::{
    Result, Scope,
    questions::{RunSlices, Slice, SliceBy, Slices},
};
use cascadeboard_model::{Keyword, Metric, Tier, count};
use cascadeboard_present::{
    chart::{Chart, Plot, Size},
    table::{Cell, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData,
    figures::{chart_caption, highest, run_cell},
    slices,
};
use crate::{
    components::{ChartCard, Control, DataTable, Notice},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const HOW_INFERRED: &str = "This benchmark gives no \"tier\", so tiers are inferred: 1 for the record acted on, 3 for a field written twice with different values, and 2 for the rest. Background writes land in tier 2, unless the action or its response names their record.";

struct TiersData {
    is_inferred: bool,
    chart: Chart,
    table: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let scope = cx.scope()?.in_its_metric().best_first();
    let (tiers, metric) = (scope.slices(&SliceBy::Tier)?, scope.metric);
    let title = if tiers.inferred { "Tiers (inferred)" } else { "Tiers" };
    let controls = Control::with_baselines(cx, []);
    let Some(plot) = plot(cx, &scope, &tiers, Size::Full) else {
        let finding = "No scored sample of this view has a change with a tier.";
        let advice = "Widen the view, or give the benchmark's changes a \"tier\" key: 1, 2 or 3.";
        return Ok(PageData::unsupported(title, finding, advice, controls));
    };
    let chart_title = format!("{} by {}tier", metric.label(), if tiers.inferred { "inferred " } else { "" });
    let caption = "Each bar is the mean over the samples that have that tier. Whiskers are 95% intervals.";
    let data = TiersData {
        is_inferred: tiers.inferred,
        chart: Chart::plot("tiers", chart_title, plot).captioned(chart_caption(cx, caption, tiers.runs.len())),
        table: table(cx, &tiers, metric),
    };
    Ok(PageData::new(title, finding(&tiers, metric), controls, data))
}

impl PageBody for TiersData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().chart(&self.chart).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <TiersPage data=*self /> }.prerender()
    }
}

#[component]
fn TiersPage(data: TiersData) -> impl IntoView {
    let TiersData { is_inferred, chart, table } = data;
    view! {
        {is_inferred.then(|| view! { <Notice>{HOW_INFERRED}</Notice> })}
        <ChartCard chart />
        <DataTable table />
    }
}

fn tier_of(slice: &Slice) -> Tier {
    Tier::parse("tier", &slice.key).unwrap_or(Tier::Schema)
}

fn finding(tiers: &Slices, metric: Metric) -> String {
    let leader = &tiers.runs[0];
    let score = |slice: &&Slice| slice.metrics[&metric].mean;
    let (weakest, strongest) =
        (highest(&leader.slices, |slice| score(slice).map(|score| -score)), highest(&leader.slices, score));
    let Some(((weakest, _), (strongest, _))) = weakest.zip(strongest) else {
        return format!("{} has no scored sample with a tier in this view.", leader.run.name);
    };
    let within = |slice: &Slice| {
        let (estimate, inferred) = (&slice.metrics[&metric], if tiers.inferred { "inferred " } else { "" });
        let (score, samples) = (words::score(estimate.mean), count(estimate.n, "sample"));
        format!("{score} in {inferred}tier {} ({}, {samples})", slice.key, tier_of(slice).label())
    };
    let who = format!("{}{}", leader.run.name, if tiers.runs.len() > 1 { ", the top run," } else { "" });
    if weakest.key == strongest.key {
        return format!("{who} has {} {}.", metric.label(), within(weakest));
    }
    format!("{who} ranges from {} {} to {}.", metric.label(), within(strongest), within(weakest))
}

pub fn plot(cx: &PageContext, scope: &Scope, tiers: &Slices, size: Size) -> Option<Plot> {
    let tick = |slice: &Slice| {
        let label = tier_of(slice).label();
        let label = if size == Size::Small { label.split('-').next().unwrap_or(label) } else { label };
        format!("Tier {}\n{label}", slice.key)
    };
    let axis = if tiers.inferred { "Tier (inferred)" } else { "Tier" };
    slices::bars(cx, scope, &SliceBy::Tier, tiers, size, axis, &tick)
}

fn table(cx: &PageContext, tiers: &Slices, metric: Metric) -> Table {
    let caption = "Recall is the share of a tier's true changes that were predicted. It stands beside the score because a predicted change that never happened cannot be placed in a tier with certainty.";
    let mut table = Table::new("tiers", "By tier").captioned(caption).columns(["Run"]);
    let headers = &tiers.runs[0].slices;
    for tier in headers.iter().map(tier_of) {
        let name = format!("Tier {}{}", tier.key(), if tiers.inferred { " (inferred)" } else { "" });
        let help = format!("{}: the change follows from {}.", tier.label(), tier.follows_from());
        table = table.explained(name, help).columns([format!("Tier {} recall", tier.key())]);
    }
    table.rows(tiers.runs.iter().chain(&tiers.baselines).map(|run| row(cx, run, headers, metric)))
}

fn row(cx: &PageContext, run: &RunSlices, headers: &[Slice], metric: Metric) -> Vec<Cell> {
    let cells = headers.iter().flat_map(|header| match run.slices.iter().find(|slice| slice.key == header.key) {
        None => [Cell::missing(), Cell::missing()],
        Some(slice) => [
            Cell::score_with_n(slice.metrics[&metric]).link(cx.samples_url(&slice.sample_set)),
            Cell::number(slice.recall.as_ref().and_then(|recall| recall[&metric].mean), words::score),
        ],
    });
    [run_cell(cx, &run.run)].into_iter().chain(cells).collect()
}
