//! Who is best, and is the gap real?

use std::collections::BTreeSet;

use cascadeboard_board::{
    Page, Result, Scope,
    questions::{Leaderboard, SliceBy, Standing},
};
use cascadeboard_model::{Task, count, with_commas};
use leptos::prelude::*;

use super::{Content, foremost, horizon, run_cell, shift, tiers, verdict};
use crate::{
    charts::{Axis, Size},
    components::Control,
    context::PageContext,
    environment::Medium,
    legacy::{ShowChart, ShowTable},
    table::{Cell, Look, Table},
};

pub fn page(cx: &PageContext) -> Result<Content> {
    let scope = cx.scope()?;
    let mut leaderboard = scope.leaderboard()?;
    let (finding, caveats) = (verdict::finding(&leaderboard), verdict::caveats(cx, &scope, &leaderboard)?);
    let caveats: Vec<_> = caveats.into_iter().map(|caveat| caveat.show(cx)).collect();
    let in_order = || scope.with_runs(leaderboard.runs.iter().map(|run| run.run.id.as_str()));
    let best_first = if leaderboard.is_ranked_by_luck { scope.best_first() } else { in_order() };
    let grouping = grouping(cx, &leaderboard);

    let mut keys = Vec::new();
    if let Some(by) = cx.params.get("group") {
        let groups = leaderboard.grouped(by)?;
        keys = groups
            .iter()
            .flat_map(|group| group.runs.iter().map(|_| group.key.clone().unwrap_or("none".into())))
            .collect();
        leaderboard.runs = groups.into_iter().flat_map(|group| group.runs).collect();
    }
    let charts = (cx.medium == Medium::Site).then(|| small_charts(cx, &foremost(&best_first))).transpose()?;
    let body = view! { {caveats}{table(cx, &leaderboard, &keys).show(cx)}{charts} };
    Ok(Content::new(
        "Leaderboard",
        finding,
        Control::with_baselines(cx, []).into_iter().chain([grouping]).collect(),
        body,
    ))
}

fn grouping(cx: &PageContext, leaderboard: &Leaderboard) -> Control {
    let runs = || leaderboard.runs.iter();
    let is_shared = |values: Vec<&String>| values.iter().collect::<BTreeSet<_>>().len() < values.len();
    let own = [
        ("method", runs().flat_map(|run| &run.method).collect()),
        ("model", runs().flat_map(|run| &run.model).collect()),
    ];
    let own = own
        .into_iter()
        .filter(|(by, values): &(_, Vec<_>)| is_shared(values.clone()) || cx.params.get("group") == Some(by));
    let tags: BTreeSet<_> = runs().flat_map(|run| run.tags.keys()).map(|name| format!("tag:{name}")).collect();
    let options = ["nothing".to_owned()].into_iter().chain(own.map(|(by, _)| by.into())).chain(tags);
    Control::select(cx, "group", "Group by", "", options.map(|by| (by.clone(), by)))
}

/// `groups` has each run's group, or is empty.
pub fn table(cx: &PageContext, leaderboard: &Leaderboard, groups: &[String]) -> Table {
    let (task, metric) = (cx.task(), leaderboard.metric);
    let all = || leaderboard.runs.iter().chain(&leaderboard.baselines);
    let highest = all().filter_map(|run| run.metrics[&metric].high.or(run.metrics[&metric].mean)).fold(0.1, f64::max);
    let scale = Axis::up_to("", highest.min(1.0)).range.end;
    let metrics: Vec<_> =
        [metric].into_iter().chain(task.metrics().iter().copied().filter(|other| *other != metric)).collect();
    let has_trials = all().any(|run| run.coverage.trials > run.coverage.answered + run.coverage.failed);

    let row = |(index, run): (usize, &Standing)| {
        let samples = |changes| cx.samples_of(&run.run, changes);
        let tally =
            |number, status| Cell::count(number).link((number > 0 && run.url.is_some()).then(|| samples(status)));
        let about = [&run.model, &run.method].into_iter().flatten().filter(|text| **text != run.run.name).cloned();
        let note = run.unranked.clone().or(about.reduce(|model, method| format!("{model} · {method}")));
        let name = run_cell(cx, &run.run).note(note);
        let scores = metrics.iter().map(|&shown| {
            Cell::score(run.metrics[&shown]).look(if shown == metric { Look::Bar(scale) } else { Look::Plain })
        });
        let failed = tally(run.coverage.failed, &[("status", "failed")]);
        let failed = if run.coverage.failed * 10 >= run.coverage.answered.max(1) + run.coverage.failed {
            failed.look(Look::Warning)
        } else {
            failed
        };
        let range = run
            .rank_range
            .map(|[best, worst]| if best == worst { best.to_string() } else { format!("{best} to {worst}") });
        let lead =
            [Cell::optional(groups.get(index)), Cell::whole(run.rank), Cell::optional(range).look(Look::Faint), name];
        let rest = [
            tally(run.coverage.answered, &[("status", "answered")]),
            failed,
            tally(run.coverage.absent, &[("status", "absent")]),
            Cell::whole(has_trials.then_some(run.coverage.trials)),
            Cell::whole(has_trials.then_some(run.coverage.failed_trials)),
            Cell::amount(run.usage.latency_ms),
            Cell::amount(run.usage.along(cascadeboard_board::questions::CostAxis::Tokens)),
            Cell::amount(run.usage.cost_usd),
        ];
        lead.into_iter().chain(scores).chain(rest).collect::<Vec<_>>()
    };
    let table = Table::new("leaderboard", "Runs")
        .captioned(caption(cx, leaderboard))
        .columns(["Group", "Rank"])
        .explained("Rank range", "The ranks that paired tests leave open, with Holm's correction at 0.05.")
        .columns(["Run"]);
    metrics
        .iter()
        .fold(table, |table, &metric| table.explained(task.metric_label(metric), task.explain(metric)))
        .explained("Answered", "Samples with a readable prediction.")
        .explained("Failed", "Samples whose every trial gave an error or no readable answer.")
        .explained("Absent", "Samples that the run does not mention. They are never scored.")
        .columns(["Trials", "Failed trials"])
        .explained("Latency (ms)", "The mean for one prediction.")
        .explained("Tokens", "Input and output: the mean for one prediction.")
        .explained("Cost (USD)", "The mean for one prediction.")
        .rows(all().enumerate().map(row))
        .without_empty_columns()
}

fn caption(cx: &PageContext, leaderboard: &Leaderboard) -> String {
    let intervals = leaderboard.runs.first().map(|run| verdict::about_intervals(&run.metrics[&leaderboard.metric]));
    let empty = match (cx.view.profile.unless_raw(), leaderboard.empty_samples) {
        (None, 0) => String::new(),
        (None, empty) => format!(" {} changed nothing; such a sample scores 0 or 1.", with_commas(empty)),
        (Some(profile), empty) => {
            format!(
                " The {profile} profile leaves {} with no changes; such a sample scores 0 or 1.",
                with_commas(empty)
            )
        }
    };
    let empty = if cx.task() == Task::Cascade { empty } else { String::new() };
    let scored = leaderboard
        .runs
        .first()
        .map(|run| run.metrics[&leaderboard.metric].n)
        .filter(|&n| n > 0 && n < leaderboard.samples);
    let scored = scored.map(|n| format!(" The ranked runs are scored on {}.", with_commas(n))).unwrap_or_default();
    format!("{}.{empty}{scored} {}", count(leaderboard.samples, "sample"), intervals.unwrap_or_default())
}

/// Small versions of the three charts, of those that the data can support.
pub fn small_charts(cx: &PageContext, scope: &Scope) -> Result<AnyView> {
    let runs =
        if scope.runs().len() == 1 { scope.runs().map(|run| ("run", run.id.as_str())).collect() } else { Vec::new() };
    let (scope, mut charts) = (&scope.clone().in_its_metric(), Vec::new());
    let mut add = |plot: Option<crate::charts::Plot>, page: Page, title: &str| {
        let more = Some(cx.to(page, &runs));
        charts.extend(plot.map(|plot| plot.show(cx, cascadeboard_model::Keyword::key(page), title, "", more)));
    };
    let under_shift = shift::plot(cx, scope, &scope.shift()?, Size::Small);
    let lacks_splits = under_shift.is_none();
    add(under_shift, Page::Shift, "Under shift");
    if scope.task().has_page(Page::Tiers) {
        let slices = scope.slices(&SliceBy::Tier)?;
        add(
            tiers::plot(cx, scope, &slices, Size::Small),
            Page::Tiers,
            if slices.inferred { "By tier (inferred)" } else { "By tier" },
        );
    }
    if scope.task().has_page(Page::Horizon) {
        add(horizon::plot(cx, scope, &scope.horizon()?, Size::Small), Page::Horizon, "Over the horizon");
    }
    if lacks_splits && !charts.is_empty() {
        charts.push(view! { <shift::NoSplitsCard /> }.into_any());
    }
    Ok(view! { <div class="grid gap-4 md:grid-cols-3">{charts}</div> }.into_any())
}
