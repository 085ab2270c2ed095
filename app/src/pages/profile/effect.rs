//! The scores and ranks before and after a profile.

use cascadeboard_board::questions::{Leaderboard, Standing};
use cascadeboard_model::{count, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Cell, Look, Table},
    words,
};

use crate::{context::PageContext, pages::figures::run_cell};

fn counterpart<'a>(run: &Standing, other: &'a Leaderboard) -> Option<&'a Standing> {
    other.runs.iter().find(|other| other.run == run.run)
}

pub fn finding(before: &Leaderboard, after: &Leaderboard) -> String {
    let Some(leader) = after.runs.first() else { return "There are no runs to score.".into() };
    let moved = after.runs.iter().filter(|run| counterpart(run, before).map(|was| was.rank) != Some(run.rank)).count();
    let [was, now] = [counterpart(leader, before), Some(leader)]
        .map(|run| words::score(run.and_then(|run| run.metrics[&after.metric].mean)));
    let (name, metric) = (sentence::name(&leader.run), after.metric.label());
    let ranks = match moved {
        _ if after.runs.iter().all(|run| run.metrics[&after.metric].mean.is_none()) => {
            return "No run has a score in this view.".into();
        }
        _ if after.runs.len() == 1 => return format!("Under this profile {name}'s {metric} goes from {was} to {now}."),
        _ if after.ranked().count() < 2 => {
            return format!(
                "No two runs can be ranked. On its own samples, {name}'s {metric} goes from {was} to {now} under this profile."
            );
        }
        0 => "no rank changes".into(),
        _ => format!("the rank changes for {}", count(moved, "run")),
    };
    let best = words::best_end(leader.metrics[&after.metric].range);
    format!("Under this profile {name} is {best}, its {metric} going from {was} to {now}, and {ranks}.")
}

pub fn table(cx: &PageContext, before: &Leaderboard, after: &Leaderboard) -> Table {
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
