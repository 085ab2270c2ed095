//! What the pages about groups of runs share.

use cascadeboard_board::{Result, Scope, questions::NO_KEY};
use cascadeboard_model::{Filter, GroupBy, Keyword, Page, Query, RunRef, ViewQuery, count, quoted};
use cascadeboard_present::{
    table::{Cell, Table},
    words,
};
use cascadeboard_score::stats::GroupEstimate;

use super::caveats;
use crate::{
    components::{Caveat, Control},
    context::PageContext,
};

/// A link names at most this many runs.
const MOST_IN_A_LINK: usize = 30;

pub const ABOUT_INTERVALS: &str =
    "95% intervals count both the seeds and the samples, or with one seed the samples alone.";

/// As options of a control. `chosen` is among them even if it tells no runs apart.
pub fn options(scope: &Scope, chosen: Option<&GroupBy>) -> Vec<(String, String)> {
    let mut groupings = scope.groupings();
    groupings.extend(chosen.filter(|chosen| !groupings.contains(chosen)).cloned());
    groupings.iter().map(|by| (by.to_string(), by.noun().into())).collect()
}

/// `usual` says what the page does with no split to choose on. It is offered only where runs are checkpoints.
pub fn best_on_control(cx: &PageContext, usual: &str) -> Result<Control> {
    const MOST_SPLITS: usize = 50;
    let is_offered = cx.given("best_on").is_some() || cx.benchmark.has_checkpoints();
    let mut choices =
        cx.benchmark.choices(|filter| if filter == Filter::Split && is_offered { MOST_SPLITS } else { 0 })?;
    let splits = choices.remove(&Filter::Split).unwrap_or_default().listed;
    let options = splits.into_iter().map(|split| (split.clone(), format!("best on {split}")));
    let help = "Choose each seed's best checkpoint on one split, and report it on the others.";
    Ok(Control::select(cx, "best_on", "Checkpoints", help, [(String::new(), usual.into())].into_iter().chain(options)))
}

/// `view` has the splits that are reported on spelled out.
pub fn about_best(best_on: &str, view: &ViewQuery) -> String {
    let splits = view.filters.iter().filter(|(filter, _)| *filter == Filter::Split).map(|(_, split)| split);
    let splits = Some(words::listed(splits)).filter(|splits| !splits.is_empty()).unwrap_or(best_on.into());
    format!("Each seed's best checkpoint is chosen on {best_on}, and reported on {splits}.")
}

pub fn caveats(cx: &PageContext, scope: &Scope, warnings: &[String]) -> Vec<Caveat> {
    warnings.iter().map(Caveat::plain).chain(caveats::of_runs(cx, scope)).collect()
}

/// Where a choice in the address is not among `known`, as after a change of grouping, the page makes its own.
pub fn known_choices(given: [&mut Option<String>; 2], known: &[&str], noun: &str) -> Option<Caveat> {
    let unknown: Vec<_> = given
        .into_iter()
        .filter_map(|given| given.take_if(|given| !known.contains(&given.as_str())))
        .map(|key| quoted(&key))
        .collect();
    (!unknown.is_empty()).then(|| {
        Caveat::plain(format!("No {noun} here is {}, so the page has made its own choice.", unknown.join(" or ")))
    })
}

/// The one run's page, or the leaderboard of several. `keys` must pick them, for when they are too many to name.
pub fn runs_url(
    cx: &PageContext,
    view: &ViewQuery,
    runs: &[RunRef],
    keys: &[(&GroupBy, Option<&str>)],
) -> Option<String> {
    let mut view = view.clone();
    match runs {
        [] => return None,
        [only] => return Some(cx.at(&format!("{}/{}", Page::Runs.key(), only.id), &view.params())),
        _ if runs.len() <= MOST_IN_A_LINK => view.runs = runs.iter().map(|run| run.id.to_string()).collect(),
        _ if keys.is_empty() || cx.given("best_on").is_some() => return None,
        _ => {
            for (by, key) in keys {
                let (filter, value) = by.filter((*key)?);
                view.run_filters.retain(|(own, other)| *own != filter || !by.is_set_by(other));
                view.run_filters.push((filter, value));
            }
        }
    }
    Some(cx.page_url(Page::Leaderboard, &view))
}

pub fn key_cell(key: Option<&str>) -> Cell {
    Cell::text(key.unwrap_or(NO_KEY))
}

pub fn score_cell(score: &GroupEstimate) -> Cell {
    Cell::score(score.estimate).note(count(score.seeds, "seed"))
}

/// The columns of [`spread_cells`].
pub fn with_spread(table: Table) -> Table {
    table.explained("SD", "The standard deviation of the seeds' scores.").columns(["Lowest seed", "Highest seed"])
}

pub fn spread_cells(score: &GroupEstimate) -> [Cell; 3] {
    [score.sd, score.min, score.max].map(|figure| Cell::number(figure, words::score))
}
