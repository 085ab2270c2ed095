//! What does a score cost?

use cascadeboard_board::{
    Result,
    questions::{CostAxis, CostPoint, Costs},
};
use cascadeboard_model::Keyword;
use leptos::prelude::*;

use super::{Content, run_cell};
use crate::{
    charts::{Axis, Mark, Plot, Series, Size, Style},
    components::Control,
    context::{PageContext, SHOWN_RUNS},
    legacy::{ShowChart, ShowTable},
    table::{Cell, Table},
    words,
};

/// The axis's name and its unit.
fn names(axis: CostAxis) -> (&'static str, &'static str) {
    match axis {
        CostAxis::Cost => ("Cost", "USD"),
        CostAxis::Tokens => ("Tokens", "tokens"),
        CostAxis::Latency => ("Latency", "ms"),
    }
}

pub fn page(cx: &PageContext) -> Result<Content> {
    let costs = cx.scope()?.in_its_metric().costs(cx.params.keyword("axis")?)?;
    let options = costs.axes.iter().map(|&axis| (axis.key(), names(axis).0));
    let controls = Control::of_runs(cx, [Control::select(cx, "axis", "Against", "", options)]);
    let Some(axis) = costs.axis.filter(|_| !costs.runs.is_empty()) else {
        let advice = "Give each prediction any of the keys \"latency_ms\", \"input_tokens\", \"output_tokens\" and \"cost_usd\".";
        let finding = match costs.axis.filter(|_| !costs.axes.is_empty()) {
            Some(axis) => format!("No run of this view gives its {}.", names(axis).0.to_lowercase()),
            None => "No run of this view says what its predictions cost.".into(),
        };
        return Ok(Content::unsupported("Cost", &finding, advice, controls));
    };
    let title = format!("{} against {}", costs.metric.label(), names(axis).0.to_lowercase());
    let caption =
        "The dashed line is the frontier: no ranked run is both cheaper and better than one on it.".to_owned();
    let caption = match costs.runs.iter().filter(|run| !run.frontier).count() {
        ..=SHOWN_RUNS => caption,
        others => format!("{caption} Of the {others} runs behind it, the chart shows the top {SHOWN_RUNS}."),
    };
    let body = view! { {plot(cx, &costs, axis).show(cx, "cost", &title, &caption, None)}{table(cx, &costs).show(cx)} };
    Ok(Content::new("Cost", finding(&costs, axis), controls, body))
}

fn finding(costs: &Costs, axis: CostAxis) -> String {
    let at = |run: &CostPoint| {
        format!("{} for {} {}", words::score(run.score.mean), words::amount(run.amount), names(axis).1)
    };
    let metric = costs.metric.label();
    match costs.runs.iter().filter(|run| run.frontier).collect::<Vec<_>>()[..] {
        [] => "No ranked run gives this figure, so there is no frontier.".into(),
        [only] => format!("{} is alone on the frontier, with {metric} {} a prediction.", only.run.name, at(only)),
        [cheapest, .., best] => {
            format!(
                "The frontier runs from {}, with {metric} {} a prediction, to {}, with {}.",
                cheapest.run.name,
                at(cheapest),
                best.run.name,
                at(best)
            )
        }
    }
}

fn plot(cx: &PageContext, costs: &Costs, axis: CostAxis) -> Plot {
    let (name, unit) = names(axis);
    let mark = |run: &CostPoint| {
        Mark::of(
            run.amount,
            &run.score,
            format!("{}, {} {unit}", run.run.name, words::amount(run.amount)),
            cx.samples_of(&run.run, &[]),
        )
    };
    let frontier = || costs.runs.iter().filter(|run| run.frontier);
    let mut others: Vec<_> = costs.runs.iter().filter(|run| !run.frontier).collect();
    others.sort_by(|a, b| b.score.mean.unwrap_or_default().total_cmp(&a.score.mean.unwrap_or_default()));
    // Names are written in this order for as long as there is room.
    let points = frontier().chain(others.into_iter().take(SHOWN_RUNS));
    let mut series = vec![Series { run: None, marks: frontier().filter_map(mark).collect() }];
    series.extend(points.map(|run| Series { run: Some(run.run.clone()), marks: mark(run).into_iter().collect() }));
    let x = Axis::up_to(format!("{name} of one prediction ({unit})"), costs.runs.last().map_or(1.0, |run| run.amount));
    Plot {
        size: Size::Full,
        style: Style::Points,
        x,
        y: Axis::of_scores(cx.metric_label(costs.metric), &series),
        series,
    }
}

fn table(cx: &PageContext, costs: &Costs) -> Table {
    let row = |run: &CostPoint| {
        let usage = [run.usage.cost_usd, run.usage.input_tokens, run.usage.output_tokens, run.usage.latency_ms]
            .map(Cell::amount);
        let place = if run.frontier {
            "on the frontier"
        } else if run.ranked {
            ""
        } else {
            "unranked"
        };
        [run_cell(cx, &run.run), Cell::score(run.score)]
            .into_iter()
            .chain(usage)
            .chain([Cell::text(place)])
            .collect::<Vec<_>>()
    };
    Table::new("cost", "For one prediction")
        .captioned("Means over the samples that give the figure, failed calls included.")
        .columns([
            "Run",
            &cx.metric_label(costs.metric),
            "Cost (USD)",
            "Input tokens",
            "Output tokens",
            "Latency (ms)",
            "Frontier",
        ])
        .rows(costs.runs.iter().map(row))
        .without_empty_columns()
}
