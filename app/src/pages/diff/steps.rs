//! The strip of a trajectory's steps, with each run's score at each.

use cascadeboard_board::{Result, Scope, Status, questions::SampleFacts};
use cascadeboard_model::{MetricRange, RunRef, count};
use cascadeboard_present::{
    chart::colour_class,
    words::{self, sanitize},
};
use leptos::prelude::*;

use crate::prerender::Prerender;

/// Of more, those nearest to the sample are shown.
const MOST_STEPS: usize = 50;

pub struct StepStrip {
    caption: String,
    runs: Vec<RunRef>,
    range: MetricRange,
    steps: Vec<StepLink>,
}

struct StepLink {
    number: usize,
    href: String,
    tool: String,
    /// How far after the sample it is.
    offset: isize,
    /// One for each run.
    scores: Vec<(Status, Option<f64>)>,
}

impl StepStrip {
    /// `None` unless the sample is one of several steps. `url` gives a sample's address.
    pub fn load(scope: &Scope, facts: &SampleFacts, url: impl Fn(&str) -> String) -> Result<Option<Self>> {
        let (all, runs) = (facts.steps.len(), Vec::from_iter(scope.runs().cloned()));
        let current = facts.steps.iter().position(|step| step.id == facts.sample.id.as_str());
        let Some(current) = current.filter(|_| all > 1) else { return Ok(None) };
        let scores = runs.iter().map(|run| scope.step_scores(facts, &run.id)).collect::<Result<Vec<_>>>()?;
        let first = current.saturating_sub(MOST_STEPS / 2).min(all.saturating_sub(MOST_STEPS));
        let link = |index: usize| {
            let step = &facts.steps[index];
            StepLink {
                number: step.step.map_or(index + 1, |step| step as usize),
                href: url(&step.id),
                tool: step.tool.clone().unwrap_or(step.id.clone()),
                offset: index.cast_signed() - current.cast_signed(),
                scores: scores.iter().map(|of_run| of_run[index]).collect(),
            }
        };
        let cut =
            if all > MOST_STEPS { format!(", for {MOST_STEPS} of {}", count(all, "step")) } else { String::new() };
        let caption =
            if runs.is_empty() { "Steps".into() } else { format!("{} by step", scope.metric.per_sample().label()) };
        Ok(Some(Self {
            caption: caption + &cut,
            steps: (first..all).take(MOST_STEPS).map(link).collect(),
            runs,
            range: scope.range(),
        }))
    }
}

#[component]
pub fn Steps(strip: StepStrip) -> impl IntoView {
    let StepStrip { caption, runs, range, steps } = strip;
    view! {
        <div class="steps">
            <p>
                {caption}" "<span class="with-islands max-md:hidden">
                    <kbd>"["</kbd>
                    " "
                    <kbd>"]"</kbd>
                </span>
            </p>
            <div>{steps.into_iter().map(|step| step_link(step, &runs, range)).collect_view()}</div>
        </div>
    }
    .prerender()
}

fn step_link(
    StepLink { number, href, tool, offset, scores }: StepLink,
    runs: &[RunRef],
    range: MetricRange,
) -> AnyView {
    let in_words = |(run, &(status, score)): (&RunRef, &(Status, Option<f64>))| match status {
        Status::Answered => format!("{} {}", run.label(), words::score(score)),
        Status::Failed => format!("{} failed", run.label()),
        Status::Absent => format!("{} absent", run.label()),
    };
    let tip = [format!("Step {number}: {tool}")].into_iter().chain(runs.iter().zip(&scores).map(in_words));
    let tip = sanitize(&tip.collect::<Vec<_>>().join(", "));
    let key = [(-1, "["), (1, "]")].into_iter().find(|(own, _)| *own == offset).map(|(_, key)| key);
    let bar = |(run, &(status, score)): (&RunRef, &(Status, Option<f64>))| {
        let figure = if status == Status::Failed { "fail".into() } else { short(score) };
        let filled =
            format!(r#"<rect width="{:.0}%" height="3"/>"#, score.map_or(0.0, |score| range.place_of(score)) * 100.0);
        view! { <span class=colour_class(run)>{figure}<svg aria-hidden="true" inner_html=filled></svg></span> }
    };
    view! {
        <a
            href=href
            title=tip.clone()
            aria-label=tip
            data-key=key
            data-swap="step"
            aria-current=(offset == 0).then_some("step")
        >
            <small>{number}</small>
            {runs.iter().zip(&scores).map(bar).collect_view()}
        </a>
    }
    .prerender()
}

/// Two places, and `1` only for a perfect score.
fn short(score: Option<f64>) -> String {
    match score {
        None => words::MISSING.into(),
        Some(score @ (0.0 | 1.0)) => score.to_string(),
        Some(score) if !(0.0..=1.0).contains(&score) => format!("{score:.1}"),
        Some(score) => format!("{:.2}", score.clamp(0.01, 0.99)).replacen('0', "", 1),
    }
}
