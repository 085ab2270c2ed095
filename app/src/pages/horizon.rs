//! How do errors compound?

use std::collections::BTreeSet;

use cascadeboard_board::{
    Page, Result, Scope,
    questions::{Horizon, Point, RunHorizon},
};
use cascadeboard_model::{HorizonMode, Metric, Rollout, Task, with_commas};
use leptos::prelude::*;

use super::{Content, ENOUGH, chart_caption, charted, highest, run_cell};
use crate::{
    charts::{Axis, Mark, Plot, Series, Size, Style},
    components::{Control, Notice},
    context::{PageContext, SHOWN_RUNS},
    legacy::{ShowChart, ShowTable},
    table::{Cell, Table},
    words,
};

const TITLE: &str = "Horizon";
/// Hundreds of runs over dozens of steps would make a page too heavy to open.
const MOST_CELLS: usize = 2000;

pub fn page(cx: &PageContext) -> Result<Content> {
    let scope = cx.scope()?.in_its_metric().best_first();
    let horizon = scope.horizon()?;
    let help = "At: the samples of step k. Up to: each trajectory's mean over its steps 1 to k.";
    let mode = Control::select(cx, "mode", "Mode", help, [("at", "at step k"), ("upto", "up to step k")]);
    let controls = Control::with_baselines(cx, [mode]);
    let Some(plot) = plot(cx, &scope, &horizon, Size::Full) else {
        let advice = "Give each sample a \"trajectory\" key and its \"step\" in it, from 1.";
        return Ok(Content::unsupported(
            TITLE,
            "No scored sample of this view is a step of a trajectory.",
            advice,
            controls,
        ));
    };
    let health = cx.link(cx.to(Page::Health, &[]) + "#tools", "the mix of tools by step");
    let is_unsure = horizon.runs.iter().any(|run| run.rollout != Some(Rollout::Free));
    let unsure = (is_unsure && cx.task() == Task::Cascade).then(|| {
        view! {
            <Notice>
                "Errors compound only where a predictor carries on from its own predictions (a free rollout), and not every run here says that it does. A slope can also come from "
                {health}"."
            </Notice>
        }
    });
    let caption = chart_caption(cx, "Bands are 95% intervals.", horizon.runs.len());
    let title = format!(
        "{} {}",
        scope.metric.label(),
        if horizon.mode == HorizonMode::At { "at each step" } else { "up to each step" }
    );
    let body = view! { {unsure}{plot.show(cx, "horizon", &title, &caption, None)}{table(cx, &horizon, scope.metric).show(cx)} };
    Ok(Content::new(TITLE, finding(&horizon, scope.metric), controls, body))
}

fn finding<'h>(horizon: &'h Horizon, metric: Metric) -> String {
    // A step with a sample or two would always fall furthest, so it counts only where no run has better.
    let ends = |run: &'h RunHorizon, least: usize| {
        let mut points = run.points.iter().filter(|point| point.metrics[&metric].n >= least);
        points.next().zip(points.next_back()).map(|(first, last)| (run, first, last))
    };
    let furthest = |least| {
        let cases = horizon.runs.iter().filter_map(|run| ends(run, least));
        highest(cases, |(_, first, last)| Some(first.metrics[&metric].mean? - last.metrics[&metric].mean?))
    };
    let Some(((run, first, last), fall)) = furthest(ENOUGH).or_else(|| furthest(1)) else {
        return "No run was scored at more than one step.".into();
    };
    let at = |point: &Point| format!("{} at k = {}", words::score(point.metrics[&metric].mean), point.k);
    let (name, metric) = (&run.run.name, metric.label());
    match (fall > 0.0, horizon.runs.len()) {
        (_, 1) => format!("{name}'s {metric} goes from {} to {}.", at(first), at(last)),
        (true, _) => format!("Over its steps, {name}'s {metric} falls furthest: from {} to {}.", at(first), at(last)),
        (false, _) => {
            format!("No run's {metric} ends lower than it starts; {name}'s goes from {} to {}.", at(first), at(last))
        }
    }
}

fn samples_at(cx: &PageContext, horizon: &Horizon, run: &RunHorizon, k: u32) -> String {
    let steps = run
        .points
        .iter()
        .map(|point| point.k)
        .filter(|&step| step == k || (step < k && horizon.mode == HorizonMode::Upto));
    let steps: Vec<_> = steps.map(|step| step.to_string()).collect();
    cx.samples_of(&run.run, &steps.iter().map(|step| ("step", step.as_str())).collect::<Vec<_>>())
}

fn steps<'a>(runs: impl IntoIterator<Item = &'a RunHorizon>) -> BTreeSet<u32> {
    runs.into_iter().flat_map(|run| &run.points).map(|point| point.k).collect()
}

/// `None` if no run has a point.
pub fn plot(cx: &PageContext, scope: &Scope, horizon: &Horizon, size: Size) -> Option<Plot> {
    let runs = charted(&horizon.runs, &horizon.baselines);
    let steps = steps(runs.iter().copied());
    let (first, last) = (f64::from(*steps.first()?), f64::from(*steps.last()?));
    let word = if horizon.mode == HorizonMode::At { "at" } else { "up to" };
    let curve = |run: &&RunHorizon| {
        let mark = |Point { k, metrics }: &Point| {
            let subject = format!("{} {word} step {k}", run.run.name);
            Mark::of(f64::from(*k), &metrics[&scope.metric], subject, samples_at(cx, horizon, run, *k))
        };
        Series { run: Some(run.run.clone()), marks: run.points.iter().filter_map(mark).collect() }
    };
    let series: Vec<_> = runs.iter().map(curve).collect();
    let tick = |&k: &u32| {
        let counts: BTreeSet<_> = runs
            .iter()
            .flat_map(|run| &run.points)
            .filter(|one| one.k == k)
            .map(|one| one.metrics[&scope.metric].n)
            .collect();
        let n = counts
            .last()
            .map(|&most| format!("\nn {} {}", if counts.len() > 1 { "≤" } else { "=" }, with_commas(most)));
        (f64::from(k), format!("{k}{}", n.filter(|_| size == Size::Full).unwrap_or_default()))
    };
    let margin = ((last - first) * 0.05).max(0.2);
    let label = if horizon.mode == HorizonMode::At { "Step k" } else { "Steps 1 to k" };
    let x = Axis { label: label.into(), range: first - margin..last + margin, ticks: steps.iter().map(tick).collect() };
    Some(Plot { size, style: Style::Bands, x, y: Axis::of_scores(cx.metric_label(scope.metric), &series), series })
}

fn table(cx: &PageContext, horizon: &Horizon, metric: Metric) -> Table {
    let steps = steps(horizon.runs.iter().chain(&horizon.baselines));
    let listed = if cx.wanted.is_some() { usize::MAX } else { (MOST_CELLS / steps.len().max(1)).max(SHOWN_RUNS) };
    let all = || horizon.runs.iter().take(listed).chain(&horizon.baselines);
    let unit = if horizon.mode == HorizonMode::At {
        "n counts samples."
    } else {
        "n counts trajectories, which are the intervals' units."
    };
    let caption = match horizon.runs.len() {
        runs if runs > listed => {
            format!("{unit} The top {listed} of {runs} runs.{}", cx.hint(" The downloads have all."))
        }
        _ => unit.into(),
    };
    let row = |run: &RunHorizon| {
        let point = |k: &u32| match run.points.iter().find(|point| point.k == *k).map(|point| point.metrics[&metric]) {
            Some(estimate) => Cell::score_with_n(estimate).link(samples_at(cx, horizon, run, *k)),
            None => Cell::number(None, words::score),
        };
        let rollout = Cell::text(rollout_name(run.rollout).to_owned());
        [run_cell(cx, &run.run), if run.run.is_baseline() { Cell::text("") } else { rollout }]
            .into_iter()
            .chain(steps.iter().map(point))
            .collect::<Vec<_>>()
    };
    Table::new("horizon", "By step")
        .captioned(caption)
        .columns(["Run"])
        .explained(
            "Rollout",
            "Free: each step follows the predictor's own last state. Teacher-forced: it follows the true one.",
        )
        .columns(steps.iter().map(|k| format!("k = {k}")))
        .rows(all().map(row))
}

pub fn rollout_name(rollout: Option<Rollout>) -> &'static str {
    match rollout {
        Some(Rollout::Free) => "free",
        Some(Rollout::TeacherForced) => "teacher-forced",
        None => "unknown",
    }
}
