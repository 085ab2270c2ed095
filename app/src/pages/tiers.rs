//! Where does prediction break down?

use cascadeboard_board::{
    Result, Scope,
    questions::{RunSlices, Slice, SliceBy, Slices},
};
use cascadeboard_model::{Keyword, Metric, Tier, count};
use leptos::prelude::*;

use super::{Content, chart_caption, highest, run_cell, slices};
use crate::{
    charts::{Plot, Size},
    components::{Control, Notice},
    context::PageContext,
    legacy::{ShowChart, ShowTable},
    table::{Cell, Table},
    words,
};

fn tier_of(slice: &Slice) -> Tier {
    Tier::parse("tier", &slice.key).unwrap_or(Tier::Schema)
}

pub fn page(cx: &PageContext) -> Result<Content> {
    let scope = cx.scope()?.in_its_metric().best_first();
    let tiers = scope.slices(&SliceBy::Tier)?;
    let (title, controls) =
        (if tiers.inferred { "Tiers (inferred)" } else { "Tiers" }, Control::with_baselines(cx, []));
    let Some(plot) = plot(cx, &scope, &tiers, Size::Full) else {
        let advice = "Widen the view, or give the benchmark's changes a \"tier\" key: 1, 2 or 3.";
        return Ok(Content::unsupported(
            title,
            "No scored sample of this view has a change with a tier.",
            advice,
            controls,
        ));
    };
    let inferred = tiers.inferred.then(|| {
        view! {
            <Notice>
                "This benchmark gives no \"tier\", so tiers are inferred: 1 for the record acted on, 3 for a field written twice with different values, and 2 for the rest. Background writes land in tier 2, unless the action or its response names their record."
            </Notice>
        }
    });
    let caption = chart_caption(
        cx,
        "Each bar is the mean over the samples that have that tier. Whiskers are 95% intervals.",
        tiers.runs.len(),
    );
    let chart_title = format!("{} by {}tier", scope.metric.label(), if tiers.inferred { "inferred " } else { "" });
    let body = view! { {inferred}{plot.show(cx, "tiers", &chart_title, &caption, None)}{table(cx, &tiers, scope.metric).show(cx)} };
    Ok(Content::new(title, finding(&tiers, scope.metric), controls, body))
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
    let name = |slice: &Slice| {
        let label = tier_of(slice).label();
        format!(
            "Tier {}\n{}",
            slice.key,
            if size == Size::Small { label.split('-').next().unwrap_or(label) } else { label }
        )
    };
    slices::bars(cx, scope, &SliceBy::Tier, tiers, size, if tiers.inferred { "Tier (inferred)" } else { "Tier" }, name)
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
    let row = |run: &RunSlices| {
        let cells = headers.iter().flat_map(|header| match run.slices.iter().find(|slice| slice.key == header.key) {
            None => [(); 2].map(|()| Cell::number(None, words::score)),
            Some(Slice { key, metrics, recall, .. }) => [
                Cell::score_with_n(metrics[&metric]).link(cx.samples_of(&run.run, &[("tier", key)])),
                Cell::number(recall.as_ref().and_then(|recall| recall[&metric].mean), words::score),
            ],
        });
        [run_cell(cx, &run.run)].into_iter().chain(cells).collect::<Vec<_>>()
    };
    table.rows(tiers.runs.iter().chain(&tiers.baselines).map(row))
}
