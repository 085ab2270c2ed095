//! What does a score cost?

use cascadeboard_board::{
    Result, Scope,
    questions::{CostAxis, CostPoint, Costs},
};
use cascadeboard_model::{Keyword, count, query};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    sentence,
    table::{Cell, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    figures::run_cell,
    wording::{self, Finding},
};
use crate::{
    components::{ChartCard, Control, DataTable},
    context::{PageContext, SHOWN_RUNS},
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Cost";

query! {
    pub struct CostQuery {
        /// The default is the first axis that some run has.
        axis: Option<CostAxis>,
    }
}

struct CostData {
    chart: Chart,
    table: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let scope = cx.scope()?.in_its_metric();
    let costs = scope.costs(cx.query::<CostQuery>()?.axis)?;
    let options = costs.axes.iter().map(|&axis| (axis.key(), axis_name(axis)));
    let controls = Control::of_runs(cx, [Control::select(cx, "axis", "Against", "", options)]);
    let Some(axis) = costs.axis.filter(|_| !costs.runs.is_empty()) else {
        return Ok(no_costs(&costs, controls));
    };
    let title = format!("{} against {}", costs.metric.label(), axis_name(axis).to_lowercase());
    let finding = finding(cx, &scope, &costs, axis)?;
    let chart = Chart::plot("cost", title, plot(cx, &costs, axis)).captioned(caption(&costs));
    Ok(PageData::new(TITLE, finding, controls, CostData { chart, table: table(cx, &costs) }))
}

impl PageBody for CostData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().chart(&self.chart).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <CostPage data=*self /> }.prerender()
    }
}

#[component]
fn CostPage(data: CostData) -> impl IntoView {
    let CostData { chart, table } = data;
    view! {
        <ChartCard chart />
        <DataTable table />
    }
}

fn axis_name(axis: CostAxis) -> &'static str {
    match axis {
        CostAxis::Cost => "Cost",
        CostAxis::Tokens => "Tokens",
        CostAxis::Latency => "Latency",
    }
}

fn unit(axis: CostAxis) -> &'static str {
    match axis {
        CostAxis::Cost => "USD",
        CostAxis::Tokens => "tokens",
        CostAxis::Latency => "ms",
    }
}

fn no_costs(costs: &Costs, controls: Vec<Control>) -> PageData {
    let advice =
        "Give each prediction any of the keys \"latency_ms\", \"input_tokens\", \"output_tokens\" and \"cost_usd\".";
    let finding = match costs.axis.filter(|_| !costs.axes.is_empty()) {
        Some(axis) => format!("No run of this view gives its {}.", axis_name(axis).to_lowercase()),
        None => "No run of this view says what its predictions cost.".into(),
    };
    PageData::unsupported(TITLE, &finding, advice, controls)
}

fn caption(costs: &Costs) -> String {
    let caption = match costs.runs.iter().filter(|run| run.frontier).count() {
        ..=1 => "A run is on the frontier if no ranked run is both cheaper and better.",
        _ => "The dashed line is the frontier: no ranked run is both cheaper and better than one on it.",
    };
    match costs.runs.iter().filter(|run| !run.frontier).count() {
        ..=SHOWN_RUNS => caption.into(),
        others => format!(
            "{caption} Of the {others} runs behind it, the chart shows the top {SHOWN_RUNS}, and the table has all."
        ),
    }
}

fn finding(cx: &PageContext, scope: &Scope, costs: &Costs, axis: CostAxis) -> Result<Finding> {
    let at =
        |run: &CostPoint| format!("{} for {} {}", words::score(run.score.mean), words::amount(run.amount), unit(axis));
    let metric = costs.metric.label();
    let mut finding = match costs.runs.iter().filter(|run| run.frontier).collect::<Vec<_>>()[..] {
        [] => "No ranked run gives this figure, so there is no frontier.".into(),
        [only] => {
            format!("{} is alone on the frontier, with {metric} {} a prediction.", sentence::name(&only.run), at(only))
                .into()
        }
        [cheapest, .., best] => {
            let (from, to) = (&cheapest.run, &best.run);
            let mut gap = wording::of_pair(&scope.pair_finding(&from.id, &to.id)?, costs.metric);
            let ends = format!(
                "from {}, with {metric} {} a prediction, to {}, with {}",
                sentence::name(from),
                at(cheapest),
                sentence::name(to),
                at(best)
            );
            gap.text = format!("The frontier runs {ends}. {}", gap.text);
            gap.with_noise_check(cx, &scope.pair_noise_check(&from.id, &to.id, cx.patience())?, None)
        }
    };
    if !costs.without.is_empty() {
        let (lacking, all) = (costs.without.len(), count(costs.without.len() + costs.runs.len(), "run"));
        let (give, are, figure) =
            if lacking == 1 { ("gives", "is", axis_name(axis)) } else { ("give", "are", axis_name(axis)) };
        finding.text +=
            &format!(" {lacking} of the {all} {give} no {}, and {are} not in the chart.", figure.to_lowercase());
    }
    Ok(finding.with_caveats(caveats::of_runs(cx, scope)))
}

fn plot(cx: &PageContext, costs: &Costs, axis: CostAxis) -> Plot {
    let (name, unit) = (axis_name(axis), unit(axis));
    let mark = |run: &CostPoint| {
        Mark::of(
            run.amount,
            &run.score,
            format!(", {} {unit}", words::amount(run.amount)),
            cx.samples_url(&run.sample_set),
        )
    };
    let frontier = || costs.runs.iter().filter(|run| run.frontier);
    let mut others: Vec<_> = costs.runs.iter().filter(|run| !run.frontier).collect();
    others.sort_by(|a, b| b.score.merit().unwrap_or(f64::MIN).total_cmp(&a.score.merit().unwrap_or(f64::MIN)));
    // Names are written in this order for as long as there is room.
    let points = frontier().chain(others.into_iter().take(SHOWN_RUNS));
    let mut series = vec![Series { run: None, marks: frontier().filter_map(mark).collect() }];
    series.extend(points.map(|run| Series { run: Some(run.run.clone()), marks: mark(run).into_iter().collect() }));
    let x = Axis::up_to(format!("{name} of one prediction ({unit})"), costs.runs.last().map_or(1.0, |run| run.amount));
    Plot { size: Size::Full, style: Style::Points, x, y: Scale::of_scores(cx.metric_label(costs.metric)), series }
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
    let why = format!("no {} given", costs.axis.map_or("cost", axis_name).to_lowercase());
    let lacking = |(run, &score)| {
        let costs = [(); 4].map(|()| Cell::missing());
        [run_cell(cx, run), Cell::score(score)].into_iter().chain(costs).chain([Cell::text(&why)])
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
        .rows(costs.without.iter().zip(&costs.scores_without).map(lacking))
        .without_empty_columns()
}
