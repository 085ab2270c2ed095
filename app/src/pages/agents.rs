//! Does a better predictor make a better agent?

use cascadeboard_board::{
    Result, Scope,
    findings::ForesightFinding,
    questions::{AgentFigures, AgentRun, Agents},
};
use cascadeboard_model::{Metric, Page, RunRef, ViewQuery, count, query};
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
    components::{Caveat, ChartCard, Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Agents";
/// More points than this would hide one another's whiskers.
const MOST_POINTS: usize = 20;
const IOU: &str = "The world model's mean IoU on the tasks' obvious actions, as the run reports it. Every world model is asked the same ones.";

query! {
    pub struct AgentsQuery {
        /// The split of the second chart. The default is the first after the reference.
        shifted: Option<String>,
    }
}

struct AgentsData {
    charts: Vec<Chart>,
    table: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let scope = cx.scope()?.in_its_metric();
    let agents = scope.agents()?;
    let splits: Vec<_> = agents.runs[0].splits.iter().filter_map(|figures| figures.split.as_deref()).collect();
    let others = splits.get(1..).unwrap_or_default();
    let choice = (others.len() > 1).then(|| {
        let help = "The split of the second chart.";
        Control::select(cx, "shifted", "Under", help, others.iter().map(|&split| (split, split)))
    });
    let controls = Control::of_runs(cx, choice);
    if agents.runs.iter().all(|agent| agent.overall.world_model_iou.is_none()) {
        let finding = "No run of this view says how accurate its agent's world model is.";
        let advice =
            "Run \"cascadeboard act\" with a --world-model, or give each prediction the metric \"world_model_iou\".";
        return Ok(PageData::unsupported(TITLE, finding, advice, controls));
    }
    if scope.metric == Metric::world_model_iou() {
        let finding = "This metric is the world model's IoU, which the charts set the agent's score against.";
        return Ok(PageData::unsupported(
            TITLE,
            finding,
            "Choose another metric, such as the reported score.",
            controls,
        ));
    }
    let asked = cx.query::<AgentsQuery>()?.shifted;
    let shifted = others.iter().find(|split| Some(**split) == asked.as_deref()).or(others.first());
    let finding = finding(cx, &scope, &agents)?;
    let charts =
        [("agents", splits.first().copied())].into_iter().chain(shifted.map(|&split| ("agents-shifted", Some(split))));
    let charts = charts.filter_map(|(name, split)| chart(cx, &agents, name, split, &finding.named)).collect();
    Ok(PageData::new(TITLE, finding, controls, AgentsData { charts, table: table(cx, &agents) }))
}

impl PageBody for AgentsData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().charts(&self.charts).table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <AgentsPage data=*self /> }.prerender()
    }
}

#[component]
fn AgentsPage(data: AgentsData) -> impl IntoView {
    let AgentsData { charts, table } = data;
    view! {
        {charts.into_iter().map(|chart| view! { <ChartCard chart /> }).collect_view()}
        <DataTable table />
    }
}

fn finding(cx: &PageContext, scope: &Scope, agents: &Agents) -> Result<Finding> {
    let caveats = caveats::of_runs(cx, scope)
        .chain(caveats::few_clusters(&agents.runs[0].overall.score))
        .chain(unequal(cx, scope));
    let Some(ForesightFinding { agents: alike, ends, iou, pairs, reversed }) = scope.foresight_finding(agents)? else {
        let text = "No two agents of this view are known to have the same tasks and to differ only in the accuracy of a world model that they act on, so what that is worth cannot be told.";
        return Ok(Finding::from(text).with_caveats(caveats));
    };
    let [least, most] = iou.map(|iou| words::score(Some(iou)));
    let lead = format!(
        "Of {alike} agents that are alike but for their world models, {} has the most accurate (IoU {most}) and {} the least ({least}).",
        sentence::name(&ends.candidate),
        sentence::name(&ends.base)
    );
    let mut finding = Finding::from(lead).and(wording::of_pair(&ends, agents.metric));
    if pairs > 1 {
        let corrected = ends.difference.p.map(|p| {
            format!(
                "After correcting for all {}, {}. ",
                count(pairs, "pair"),
                words::p_clause(Some((p * pairs as f64).min(1.0)))
            )
        });
        let order = match reversed {
            0 => "In no pair does the higher IoU go with the worse mean.".into(),
            _ => format!("In {} the higher IoU goes with the worse mean.", count(reversed, "pair")),
        };
        let text = corrected.unwrap_or_default() + &order;
        finding = finding.and(text.into());
    }
    Ok(finding.with_caveats(caveats))
}

fn unequal(cx: &PageContext, scope: &Scope) -> Option<Caveat> {
    let text = "The runs do not all cover the same tasks, so their points and rows cannot all be compared.";
    let common = ViewQuery { common: true, ..cx.view.clone() };
    (!scope.runs_share_their_samples())
        .then(|| Caveat::plain(text).linked("Keep the common ones", cx.page_url(Page::Agents, &common)))
}

fn figures<'a>(agent: &'a AgentRun, split: Option<&str>) -> Option<&'a AgentFigures> {
    agent.splits.iter().chain([&agent.overall]).find(|figures| figures.split.as_deref() == split)
}

/// The `named` runs are drawn first. `None` if no run has both figures on the split.
fn chart(
    cx: &PageContext,
    agents: &Agents,
    name: &'static str,
    split: Option<&str>,
    named: &[RunRef],
) -> Option<Chart> {
    let place = split.map(|split| format!(" on {}", words::shortened(split, 60))).unwrap_or_default();
    let point = |agent: &AgentRun| {
        let figures = figures(agent, split)?;
        let iou = figures.world_model_iou.as_ref()?;
        let mark = Mark::of(iou.mean?, &figures.score, place.clone(), cx.samples_url(&figures.sample_set))?;
        let figure =
            format!("{}; world model's IoU {} ({})", mark.figure, words::score(iou.mean), words::interval(iou));
        Some(Series { run: Some(agent.run.clone()), marks: vec![Mark { x_interval: iou.interval(), figure, ..mark }] })
    };
    let mut series: Vec<_> = agents.runs.iter().filter(|agent| agent.acts_on_foresight()).filter_map(point).collect();
    let (all, x) = (series.len(), iou_axis(agents));
    let mut caption = String::from("Each point is an agent that acts on a world model. Whiskers are 95% intervals.");
    let is_named = |series: &Series| series.run.as_ref().is_some_and(|run| named.contains(run));
    if all > MOST_POINTS {
        series.sort_by(|a, b| a.marks[0].x.total_cmp(&b.marks[0].x));
        let spaced = series
            .into_iter()
            .enumerate()
            .filter(|(place, one)| place % all.div_ceil(MOST_POINTS) == 0 || is_named(one));
        series = spaced.map(|(_, one)| one).collect();
        caption += &format!(" It shows {} of {all}, evenly by IoU.", series.len());
    }
    series.sort_by_key(|series| !is_named(series));
    let first =
        agents.runs.iter().find(|agent| series.first().is_some_and(|first| first.run.as_ref() == Some(&agent.run)))?;
    // The gap to another actor, or on other tasks, would not be what foresight is worth.
    let is_unaided = |agent: &&AgentRun| {
        agent.world_model.as_deref() == Some("none")
            && agent.actor == first.actor
            && agent.overall.score.n == first.overall.score.n
    };
    let unaided = agents.runs.iter().find(is_unaided);
    if let Some((agent, figures)) = unaided.and_then(|agent| Some((agent, figures(agent, split)?))) {
        let level = |x| Some(Mark { interval: None, ..Mark::of(x, &figures.score, String::new(), None)? });
        let marks: Vec<_> = [x.range.start, x.range.end].into_iter().filter_map(level).collect();
        if !marks.is_empty() {
            let [name, like] = [agent, first].map(|agent| words::shortened(&agent.run.name, 60));
            caption += &format!(" The dashed line is {name}, which has the actor of {like} and no world model.");
            series.insert(0, Series { run: None, marks });
        }
    }
    let plot = Plot {
        size: Size::Full,
        style: Style::KeyedPoints,
        x,
        y: Scale::of_scores(cx.metric_label(agents.metric)),
        series,
    };
    let title = format!("{} against the world model's IoU{place}", words::capitalised(agents.metric.label()));
    Some(Chart::plot(name, title, plot).captioned(caption))
}

/// The same for every split, so that a point's move between two charts can be seen.
fn iou_axis(agents: &Agents) -> Axis {
    let figures = agents.runs.iter().flat_map(|agent| agent.splits.iter().chain([&agent.overall]));
    let estimates = figures.filter_map(|figures| figures.world_model_iou);
    let ends = estimates.flat_map(|iou| {
        let ends = iou.interval().into_iter().flat_map(<[f64; 2]>::from).chain(iou.mean);
        ends.map(move |end| end.clamp(iou.range.low, iou.range.high))
    });
    let (low, high) = ends.fold((f64::MAX, f64::MIN), |(low, high), end| (low.min(end), high.max(end)));
    Axis::around("World model's IoU", low..high, low.min(0.0)..high.max(1.0))
}

fn table(cx: &PageContext, agents: &Agents) -> Table {
    fn parts(agent: &AgentRun) -> &[AgentFigures] {
        if agent.splits.is_empty() { std::slice::from_ref(&agent.overall) } else { &agent.splits }
    }
    let mut table = Table::new("agents", "By split").columns(["Run"]);
    for part in parts(&agents.runs[0]) {
        let of = part.split.as_ref().map(|split| format!(", {split}")).unwrap_or_default();
        table = table
            .columns([format!("{}{of}", words::capitalised(agents.metric.label()))])
            .explained(format!("IoU{of}"), IOU);
    }
    let cells = |part: &AgentFigures| {
        [
            Cell::score_with_n(part.score).link(cx.samples_url(&part.sample_set)),
            part.world_model_iou.map_or_else(Cell::missing, Cell::score),
        ]
    };
    table.rows(
        agents
            .runs
            .iter()
            .map(|agent| [run_cell(cx, &agent.run)].into_iter().chain(parts(agent).iter().flat_map(cells))),
    )
}
