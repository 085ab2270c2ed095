//! What do the scores and ranks become without some tables and fields?

use cascadeboard_board::{
    NamedProfile, Page, Result,
    questions::{Leaderboard, Standing},
};
use cascadeboard_model::{Keyword, Params, Query, count, with_commas};
use cascadeboard_score::{BaseProfile, Profile};
use leptos::prelude::*;

use super::{Content, health::why_noise, run_cell};
use crate::{
    components::{Card, Caveat, Control, hidden_fields, text_area, text_field},
    context::PageContext,
    islands::LoadFile,
    legacy::ShowTable,
    table::{Cell, Look, Table},
    words::{self, sanitize},
};

pub fn page(cx: &PageContext) -> Result<Content> {
    let trial = cx.board.trial_profile(&Query::parse(&cx.params)?, &cx.view)?;
    let before = cx.scope()?.leaderboard()?;
    let after = cx.board.trial_scope(&cx.benchmark, &cx.view, &trial)?.leaderboard()?;
    let is_changed = trial != cx.board.profile(cx.view.profile_name())?;
    let idle = cx.benchmark.idle_patterns(&trial.ignore)?;
    let idle = (!idle.is_empty())
        .then(|| Caveat::plain(format!("No field of this benchmark matches {}.", words::listed(idle))));
    let body = view! {
        {idle.map(|caveat| caveat.show(cx))}
        <div class="grid items-start gap-4 lg:grid-cols-[2fr_3fr]">
            <div class="stack">{editor(cx, &trial)}{suggestions(cx, &trial)?}</div>
            <div class="stack">
                {effect(cx, &before, &after).show(cx)}
                {is_changed.then(|| saving(cx, &trial))}
                {saved(cx).show(cx)}
            </div>
        </div>
    };
    let finding = if is_changed {
        finding(&before, &after)
    } else {
        "Ignore tables and fields by pattern, and see what that does to the scores and ranks.".into()
    };
    Ok(Content::new("Your own profile", finding, Control::of_runs(cx, []), body))
}

fn counterpart<'a>(run: &Standing, other: &'a Leaderboard) -> Option<&'a Standing> {
    other.runs.iter().find(|other| other.run == run.run)
}

fn finding(before: &Leaderboard, after: &Leaderboard) -> String {
    let Some(leader) = after.runs.first() else { return "There are no runs to score.".into() };
    let moved = after.runs.iter().filter(|run| counterpart(run, before).map(|was| was.rank) != Some(run.rank)).count();
    let [was, now] = [counterpart(leader, before), Some(leader)]
        .map(|run| words::score(run.and_then(|run| run.metrics[&after.metric].mean)));
    let ranks =
        if moved == 0 { "no rank changes".into() } else { format!("the rank changes for {}", count(moved, "run")) };
    format!(
        "Under this profile {} is highest, its {} going from {was} to {now}, and {ranks}.",
        leader.run.name,
        after.metric.label()
    )
}

fn editor(cx: &PageContext, trial: &Profile) -> AnyView {
    let option =
        |base: &BaseProfile| view! { <option value=base.key() selected={*base == trial.base}>{base.key()}</option> };
    let (action, carried) = (cx.at(Page::Profile.key(), &Params::default()), hidden_fields(&cx.view.params()));
    let (options, patterns) = (BaseProfile::ALL.iter().map(option).collect::<Vec<_>>(), trial.ignore.join("\n"));
    let caption = "One a line: TABLE or TABLE.FIELD, where * is any text, as in wf_* or *.sys_*.";
    view! {
        <Card id="patterns" title="Patterns" caption=caption>
            <form class="grid gap-3 p-4 font-mono" method="get" action=action aria-label="Patterns">
                {carried}
                {text_area("Ignore", "ignore", &patterns, 7)}
                <div class="flex flex-wrap items-end gap-3 font-sans">
                    <label class="field"><span>"On top of"</span><select name="base">{options}</select></label>
                    <LoadFile field="ignore" />
                    <button class="button primary">"Try it"</button>
                </div>
            </form>
        </Card>
    }
    .into_any()
}

fn suggestions(cx: &PageContext, trial: &Profile) -> Result<Option<AnyView>> {
    let noise = &cx.benchmark.health()?.noise;
    let unused: Vec<_> = noise.iter().filter(|noise| !trial.ignore.contains(&noise.pattern)).collect();
    let with = |more: Vec<&String>| {
        let patterns: Vec<_> = trial.ignore.iter().chain(more).map(String::as_str).collect();
        cx.here(&[("base", trial.base.key()), ("ignore", &patterns.join("\n"))])
    };
    let item = |noise: &&cascadeboard_board::questions::Noise| {
        view! {
            <li class="flex items-baseline gap-3 border-t border-line px-4 py-1.5 first:border-0">
                <div class="min-w-0 flex-1">
                    <code>{sanitize(&noise.pattern)}</code>
                    <small class="block text-muted">{format!("{} · in {}", why_noise(noise.kind), count(noise.samples, "sample"))}</small>
                </div>
                <a href=with(vec![&noise.pattern]) aria-label=format!("Ignore {}", sanitize(&noise.pattern))>"Ignore"</a>
            </li>
        }
    };
    let all = view! { <a href=with(unused.iter().map(|noise| &noise.pattern).collect())>"Ignore all"</a> }.into_any();
    let items: Vec<_> = unused.iter().map(item).collect();
    Ok((!items.is_empty()).then(|| {
        view! { <Card id="suggested" title="Suggested noise" actions=Some(all)><ul>{items}</ul></Card> }.into_any()
    }))
}

fn effect(cx: &PageContext, before: &Leaderboard, after: &Leaderboard) -> Table {
    let (metric, current) = (after.metric, cx.view.profile_name());
    let row = |run: &Standing| {
        let was = counterpart(run, before).unwrap_or(run);
        let rank = |run: &Standing| Cell::whole(run.rank);
        let change = run.metrics[&metric].mean.zip(was.metrics[&metric].mean).map(|(now, was)| now - was);
        let look = if run.rank == was.rank { Look::Plain } else { Look::Warning };
        [
            run_cell(cx, &run.run),
            Cell::score(was.metrics[&metric]),
            Cell::score(run.metrics[&metric]),
            Cell::number(change, words::signed),
            rank(was),
            rank(run).look(look),
        ]
    };
    let empty = [before, after].map(|leaderboard| with_commas(leaderboard.empty_samples));
    Table::new("effect", format!("{} before and after", cx.metric_label(metric)))
        .captioned(format!(
            "Samples left with no changes, which score 0 or 1: {} before, {} after.",
            empty[0], empty[1]
        ))
        .columns([
            "Run".into(),
            format!("Under {current}"),
            "After".into(),
            "Change".into(),
            "Rank before".into(),
            "Rank after".into(),
        ])
        .rows(after.runs.iter().map(row))
}

fn saving(cx: &PageContext, trial: &Profile) -> AnyView {
    let fields = Params::default()
        .with("base", trial.base.key())
        .with_all("ignore", &trial.ignore)
        .with("back", cx.to(Page::Leaderboard, &[("profile", "")]));
    let (action, fields) = (cx.at("profiles", &Params::default()), hidden_fields(&fields));
    view! {
        <Card id="save" title="Save it" caption="Its name then works wherever a profile does, on every benchmark. A saved profile never changes.">
            <form class="flex flex-wrap items-end gap-3 p-4" method="post" action=action aria-label="Save the profile">
                {fields}
                {text_field("Name", "name", "", "no-noise", true)}
                <button class="button primary">"Save profile"</button>
            </form>
        </Card>
    }
    .into_any()
}

fn saved(cx: &PageContext) -> Table {
    let row = |NamedProfile { name, profile }: NamedProfile| {
        let ignores = match profile.base {
            _ if !profile.ignore.is_empty() => profile.ignore.join(", "),
            BaseProfile::Raw => "nothing".into(),
            BaseProfile::Content => "spelling, *.sys_*, wf_* and clock fields".into(),
        };
        [
            Cell::code(&name).link(cx.to(Page::Leaderboard, &[("profile", &name)])),
            Cell::text(profile.base.key()),
            Cell::text(ignores),
        ]
    };
    Table::new("profiles", "Profiles")
        .in_fixed_order()
        .columns(["Name", "On top of", "Ignores"])
        .rows(cx.board.profiles().into_iter().map(row))
}
