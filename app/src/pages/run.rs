//! The link for a review: one run's scores, its charts, its worst samples, and where it came from.

use cascadeboard_board::{
    Page, Result, RunRef, RunRow, Scope,
    questions::{Leaderboard, SampleQuery, Standing},
};
use cascadeboard_model::{Params, Provenance, Task, count, with_commas};
use leptos::prelude::*;

use super::{
    Content, compare, horizon::rollout_name, leaderboard::small_charts, runs::archive_button, samples, verdict,
};
use crate::{
    components::{Card, Control, Notice, Tone, facts, notes, stats, term},
    context::PageContext,
    legacy::ShowTable,
    words,
};

pub fn page(cx: &PageContext, row: &RunRow) -> Result<Content> {
    let subjects: Vec<_> = [row.id.as_str()].into_iter().chain(cx.params.get("base")).collect();
    let all = cx.board.scope_with(&cx.benchmark, &cx.view, &subjects)?;
    let leaderboard = all.leaderboard()?;
    let standing = leaderboard
        .runs
        .iter()
        .find(|run| run.run.id == row.id)
        .ok_or_else(|| cascadeboard_board::Error::internal("a run left its scope"))?;
    let scope = all.with_runs([row.id.as_str()]);
    let query = SampleQuery::default();
    let worst = scope.samples(&query, None, 10, 1)?;
    let every_sample = cx.link(cx.samples_of(&standing.run, &[]), format!("All {}", count(worst.total, "sample")));
    let skipped =
        format!("The import skipped {} of its file that could not be read.", count(row.provenance.skipped, "record"));
    let body = view! {
        {row.archived.then(|| view! { <Notice>"This run is archived: it is left out of views that do not name it."</Notice> })}
        {(row.provenance.skipped > 0).then(|| view! { <Notice tone=Tone::Warning>{skipped}</Notice> })}
        {verdict::failures(cx, [(&standing.run, standing.coverage)]).map(|caveat| caveat.show(cx))}
        {headline(cx, standing)}
        {against_base(cx, &all, &leaderboard, row)?}
        {small_charts(cx, &scope)?.show(cx)}
        {samples::table(cx, &scope, &query, &worst, "Worst samples").show_with(cx, view! { <footer>{every_sample}</footer> })}
        <div class="grid items-start gap-4 lg:grid-cols-2">{origin(cx, row)}{notes(cx, Some(&row.id), None)}</div>
    };
    let controls = Control::scoring(cx).into_iter().chain([Control::Filters]).collect();
    Ok(Content::new(&*row.name, finding(&leaderboard, standing), controls, body))
}

fn finding(leaderboard: &Leaderboard, standing: &Standing) -> String {
    let (estimate, ranked) =
        (&standing.metrics[&leaderboard.metric], leaderboard.runs.iter().filter(|run| run.rank.is_some()).count());
    let place = match (standing.rank, standing.rank_range) {
        _ if estimate.n == 0 => return "No sample of this view is scored.".into(),
        _ if leaderboard.runs.len() == 1 => String::new(),
        (Some(rank), Some([best, worst])) if best < worst => {
            format!(", rank {rank} of {ranked}, and anywhere from {best} to {worst} within the noise")
        }
        (Some(rank), _) => format!(", rank {rank} of {ranked}"),
        (None, _) => format!(", unranked since it was {}", standing.unranked.as_deref().unwrap_or_default()),
    };
    format!("{} {} ({}){place}.", leaderboard.metric.label(), words::score(estimate.mean), words::interval(estimate))
}

fn headline(cx: &PageContext, standing: &Standing) -> AnyView {
    let task = cx.task();
    let scores = task.metrics().iter().map(|metric| {
        let estimate = &standing.metrics[metric];
        (
            term(&task.metric_label(*metric), task.explain(*metric)),
            words::score(estimate.mean),
            words::interval(estimate),
        )
    });
    let coverage = standing.coverage;
    let all = coverage.answered + coverage.failed + coverage.absent;
    let tally = |label: &'static str, status, number| {
        let remark = match status {
            "failed" if coverage.failed_trials > number => {
                format!("{} of {} failed", with_commas(coverage.failed_trials), count(coverage.trials, "trial"))
            }
            _ => format!("{} of {}", words::percent(words::share(number, all)), count(all, "sample")),
        };
        (
            cx.link((number > 0).then(|| cx.samples_of(&standing.run, &[("status", status)])), label),
            with_commas(number),
            remark,
        )
    };
    stats(scores.chain([
        tally("Answered", "answered", coverage.answered),
        tally("Failed", "failed", coverage.failed),
        tally("Absent", "absent", coverage.absent),
    ]))
}

fn against_base(cx: &PageContext, all: &Scope, leaderboard: &Leaderboard, row: &RunRow) -> Result<Option<AnyView>> {
    let given = cx.params.get("base").and_then(|key| cx.benchmark.find_run(key)).map(RunRef::from);
    let by_standing = || leaderboard.runs.iter().map(|run| &run.run).find(|other| other.id != row.id).cloned();
    let Some(base) = given.or_else(|| all.predecessor(&row.id)).or_else(by_standing) else { return Ok(None) };
    cx.settle("base", &base.id);
    let comparison = all.compare(&base.id, &row.id)?;
    let difference = &comparison.metrics[&all.metric];
    let [better, worse, same] =
        [count(difference.better, "sample"), with_commas(difference.worse), with_commas(difference.same)];
    let text = format!(
        "{} It is better on {better}, worse on {worse} and the same on {same}. ",
        compare::finding(&comparison, all.metric)
    );
    let link = cx.link(cx.to(Page::Compare, &[("base", &base.id), ("candidate", &row.id)]), "See what moved");
    Ok(Some(view! { <Notice>{words::sanitize(&text)}{link}</Notice> }.into_any()))
}

/// What an import recorded, as names and values.
pub fn provenance_facts(provenance: &Provenance, created: &str) -> [(String, String); 6] {
    let unless_none = |number: usize| if number == 0 { String::new() } else { with_commas(number) };
    let warnings: Vec<_> =
        provenance.warnings.iter().map(|one| format!("{} ({})", one.message, count(one.count, "time"))).collect();
    [
        ("Imported", words::moment(created)),
        ("From", words::listed(&provenance.sources)),
        ("Format", provenance.format.clone()),
        ("Skipped", unless_none(provenance.skipped)),
        ("Retries", unless_none(provenance.retries)),
        ("Warnings", warnings.join("\n")),
    ]
    .map(|(name, value)| (name.into(), value))
}

fn origin(cx: &PageContext, row: &RunRow) -> AnyView {
    let about = &row.about;
    let own = [
        ("Description", about.description.clone()),
        ("Model", about.model.clone().unwrap_or_default()),
        ("Method", about.method.clone().unwrap_or_default()),
        ("Rollout", if cx.task() == Task::Cascade { rollout_name(about.rollout).into() } else { String::new() }),
        ("Id", row.id.to_string()),
    ];
    let tags = about.tags.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    let extra = about.extra.iter().map(|(name, value)| (name.to_string(), value.text()));
    let pairs = own.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(tags).chain(extra);
    let list = facts(pairs.chain(provenance_facts(&row.provenance, &row.created)));
    let export = format!("/api/v1/benchmarks/{}/runs/{}/export", cx.benchmark.row.slug, row.id);
    let actions = view! { <a href=cx.board.urls.at(&export, &Params::default())>"Export"</a>{archive_button(cx, row)} }
        .into_any();
    view! { <Card id="origin" title="Where it came from" actions=Some(actions)>{list}</Card> }.into_any()
}
