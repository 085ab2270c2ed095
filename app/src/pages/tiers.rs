//! Where does prediction break down?

use cascadeboard_board::{
    Result, Scope,
    questions::{RunSlices, Slice, SliceBy, Slices},
};
use cascadeboard_model::{Keyword, Metric, Tier};
use cascadeboard_present::{
    chart::{Chart, Plot, Size},
    table::{Cell, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData,
    figures::{Drawn, run_cell},
    slices,
    wording::Parts,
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
    let scope = cx.focused_scope()?;
    let (tiers, metric) = (scope.slices(&SliceBy::Tier)?, scope.metric);
    let title = if tiers.inferred { "Tiers (inferred)" } else { "Tiers" };
    let controls = Control::with_baselines(cx, []);
    if metric.is_custom() {
        let finding = "A reported metric is of a whole sample, and so has no tiers.";
        return Ok(PageData::unsupported(
            title,
            finding,
            "Choose a metric that is computed here, such as IoU.",
            controls,
        ));
    }
    let inferred = if tiers.inferred { "inferred " } else { "" };
    let parts = Parts { plural: &format!("{inferred}tiers"), place: &|key| format!("in {inferred}tier {key}") };
    let finding = slices::finding(cx, &scope, &SliceBy::Tier, &tiers, &parts)?;
    let drawn = Drawn::of(&scope, &finding.named);
    let Some(plot) = plot(cx, &scope, &tiers, &drawn, Size::Full) else {
        let finding = "No scored sample of this view has a change with a tier.";
        let advice = "Widen the view, or give the benchmark's changes a \"tier\" key: 1, 2 or 3.";
        return Ok(PageData::unsupported(title, finding, advice, controls));
    };
    let chart_title = format!("{} by {inferred}tier", metric.label());
    let caption = "Each bar is the mean over the samples that have that tier. Whiskers are 95% intervals.";
    let data = TiersData {
        is_inferred: tiers.inferred,
        chart: Chart::plot("tiers", chart_title, plot).captioned(drawn.caption(cx, caption)),
        table: table(cx, &tiers, metric),
    };
    Ok(PageData::new(title, finding, controls, data).about(scope.runs()))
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

pub fn plot(cx: &PageContext, scope: &Scope, tiers: &Slices, drawn: &Drawn, size: Size) -> Option<Plot> {
    let tick = |slice: &Slice| {
        let label = tier_of(slice).label();
        let label = if size == Size::Small { label.split('-').next().unwrap_or(label) } else { label };
        format!("Tier {}\n{label}", slice.key)
    };
    let axis = if tiers.inferred { "Tier (inferred)" } else { "Tier" };
    let runs = drawn.pick(&tiers.runs, &tiers.baselines, |run| &run.run);
    slices::bars(cx, scope, &SliceBy::Tier, &runs, size, axis, &tick)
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
            Cell::score_with_n(slice.metrics[&metric])
                .link(cx.samples_url(&SliceBy::Tier.sample_set(&run.run, &slice.key))),
            Cell::number(slice.recall.as_ref().and_then(|recall| recall[&metric].mean), words::score),
        ],
    });
    [run_cell(cx, &run.run)].into_iter().chain(cells).collect()
}
