//! Is the benchmark itself sound?

use cascadeboard_board::{
    Page, Result,
    questions::{Health, Noise, NoiseKind, SizeCount, ToolMix},
};
use cascadeboard_model::{Keyword, Query, Task, ViewQuery, count, with_commas};
use leptos::prelude::*;

use super::{Content, run::provenance_facts};
use crate::{
    charts::{Axis, Mark, Plot, Series, Size, Style},
    components::{Card, facts, stats, term},
    context::PageContext,
    legacy::{ShowChart, ShowTable},
    table::{Cell, Look, Table},
    words,
};

const STEPS_SHOWN: usize = 15;

pub fn page(cx: &PageContext) -> Result<Content> {
    let health = cx.benchmark.health()?;
    if health.changes == 0 && cx.task() != Task::Cascade {
        let finding = format!("{}: {}.", cx.task().label(), count(health.samples, "sample"));
        return Ok(Content::new("Health", finding, Vec::new(), origin(cx)));
    }
    let try_all: Vec<_> = health.noise.iter().map(|noise| noise.pattern.as_str()).collect();
    let try_all =
        cx.link(cx.to(Page::Profile, &[("ignore", &try_all.join("\n"))]), "See the scores without these fields");
    let noise = (!health.noise.is_empty() && cx.task() == Task::Cascade)
        .then(|| noise(health).show_with(cx, view! { <footer>{try_all}</footer> }));
    let body = view! {
        {headline(cx, health)}
        <div class="grid items-start gap-4 lg:grid-cols-[2fr_3fr]">
            {sizes(cx, health).show(cx, "sizes", "Changes in a sample", "", None)}
            {origin(cx)}
        </div>
        {(!health.tools.is_empty()).then(|| tools(cx, health).show(cx))}
        {noise}
    };
    Ok(Content::new("Health", finding(health), Vec::new(), body))
}

fn finding(health: &Health) -> String {
    let suspect = health.noise.iter().find(|noise| noise.kind == NoiseKind::Background).or(health.noise.first());
    let noise = suspect.map_or("no field looks like noise".into(), |noise| {
        format!("{} looks like noise, and is in {}", noise.pattern, with_commas(noise.samples))
    });
    format!("Of {}, {} changed nothing; {noise}.", count(health.samples, "sample"), with_commas(health.empty_samples))
}

fn headline(cx: &PageContext, health: &Health) -> AnyView {
    let units =
        [(health.trajectories, "trajectory"), (health.worlds, "world")].into_iter().filter(|(number, _)| *number > 0);
    let units: Vec<_> = units.map(|(number, noun)| count(number, noun)).collect();
    let of = |part, whole| words::percent(words::share(part, whole));
    let empty = term("Empty samples", "Samples that changed nothing. Each scores 0 or 1.");
    stats([
        ("Samples".into_any(), with_commas(health.samples), units.join(", ")),
        ("Changes".into_any(), with_commas(health.changes), format!("median {} a sample", health.median_changes)),
        (
            cx.link(cx.to(Page::Diff, &[("sample", &health.largest)]), "Largest sample"),
            with_commas(health.most_changes as usize),
            "changes".into(),
        ),
        (
            cx.link((health.empty_samples > 0).then(|| unfiltered(cx, &[("size", "0")])), empty),
            with_commas(health.empty_samples),
            of(health.empty_samples, health.samples),
        ),
        (
            term(
                "Repeated changes",
                "Changes with the table, field and values of an earlier one in their sample. Scores count them once.",
            ),
            with_commas(health.repeated_changes),
            of(health.repeated_changes, health.changes),
        ),
        (
            term("Repeated samples", "Samples with the same action and changes as an earlier one."),
            with_commas(health.repeated_samples),
            of(health.repeated_samples, health.samples),
        ),
    ])
}

fn sizes(cx: &PageContext, health: &Health) -> Plot {
    let mark = |(place, SizeCount { size, samples }): (u32, &SizeCount)| Mark {
        x: place.into(),
        y: *samples as f64,
        interval: None,
        tip: format!("{size} changes: {}", count(*samples, "sample")),
        href: Some(unfiltered(cx, &[("size", size)])),
    };
    let marks: Vec<_> = (0..).zip(&health.sizes).map(mark).collect();
    Plot {
        size: Size::Small,
        style: Style::Bars(0.8),
        x: Axis::of_names(
            "Changes",
            health.sizes.iter().map(|one| format!("{}\nn = {}", one.size, with_commas(one.samples))),
        ),
        y: Axis::up_to("Samples", marks.iter().map(|mark| mark.y).fold(5.0, f64::max)),
        series: vec![Series { run: None, marks }],
    }
}

pub fn why_noise(kind: NoiseKind) -> &'static str {
    match kind {
        NoiseKind::Background => "changes under most tools, whatever the action",
        NoiseKind::Clock => "holds only clock times",
        NoiseKind::Bookkeeping => "the platform's own bookkeeping",
        NoiseKind::Workflow => "the workflow engine's own tables",
    }
}

fn noise(health: &Health) -> Table {
    let row = |Noise { pattern, kind, samples }: &Noise| {
        [
            Cell::code(pattern),
            Cell::text(why_noise(*kind)),
            Cell::count(*samples),
            Cell::number(words::share(*samples, health.samples), words::percent),
        ]
    };
    Table::new("noise", "Fields that look like noise")
        .columns(["Pattern", "Why", "Samples", "Share"])
        .rows(health.noise.iter().map(row))
}

fn tools(cx: &PageContext, health: &Health) -> Table {
    let steps = &health.steps[..health.steps.len().min(if cx.wanted.is_some() { usize::MAX } else { STEPS_SHOWN })];
    let row = |ToolMix { tool, samples }: &ToolMix| {
        let at = |(index, step): (usize, &String)| {
            let share = words::share(samples[index], health.tools.iter().map(|tool| tool.samples[index]).sum());
            let link = tool
                .as_ref()
                .filter(|_| samples[index] > 0)
                .map(|tool| unfiltered(cx, &[("tool", tool), ("step", step)]));
            let cell = Cell::count(samples[index]).link(link);
            if samples[index] > 0 { cell.look(Look::Heat(share.unwrap_or_default())) } else { cell }
        };
        [tool.as_ref().map_or(Cell::text("all others"), Cell::code)]
            .into_iter()
            .chain(steps.iter().enumerate().map(at))
            .collect::<Vec<_>>()
    };
    Table::new("tools", "The mix of tools by step")
        .captioned("Samples that use each tool. Where the mix changes with the step, a horizon curve shows the kind of action as well as depth.")
        .in_fixed_order()
        .columns(["Tool"])
        .columns(steps.iter().map(|step| format!("Step {step}")))
        .rows(health.tools.iter().map(row))
}

fn origin(cx: &PageContext) -> AnyView {
    let row = &cx.benchmark.row;
    let own = [("Description".to_owned(), row.about.description.clone()), ("Task".into(), row.task.label().into())];
    let tags = row.about.tags.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    let extra = row.about.extra.iter().map(|(name, value)| (name.to_string(), value.text()));
    let list = facts(own.into_iter().chain(tags).chain(extra).chain(provenance_facts(&row.provenance, &row.created)));
    let export = cx.board.urls.path(&format!("/api/v1/benchmarks/{}/export", row.slug));
    let actions = view! { <a href=export>"Export"</a> }.into_any();
    view! { <Card id="origin" title="Where it came from" actions=Some(actions)>{list}</Card> }.into_any()
}

/// The figures here cover all samples, so the lists behind them must too.
fn unfiltered(cx: &PageContext, filters: &[(&str, &str)]) -> String {
    let mut params = ViewQuery { filters: Vec::new(), common: false, ..cx.view.clone() }.params();
    params.extend(filters.iter().copied());
    cx.at(Page::Samples.key(), &params)
}
