//! The table of the best run of each model and method on each benchmark.

use std::{cmp::Reverse, collections::BTreeMap};

use cascadeboard_board::{Urls, questions::Standing};
use cascadeboard_model::Params;
use cascadeboard_present::{
    table::{Cell, Table},
    words,
};

use super::RankedBenchmark;

pub(super) fn table(urls: &Urls, all: &[RankedBenchmark]) -> Table {
    let mut models = best_runs(all);
    models.sort_by_key(|(_, runs)| (Reverse(runs.iter().flatten().count()), best_rank(runs)));
    let rows = models.into_iter().map(|((model, method), runs)| {
        let scores = runs.into_iter().zip(all).map(|(run, ranked)| score_cell(urls, ranked, run));
        [Cell::text(model), Cell::optional(method)].into_iter().chain(scores)
    });
    Table::new("models", "Models")
        .columns(["Model", "Method"])
        .columns(all.iter().map(heading))
        .rows(rows)
        .without_empty_columns()
}

/// A model and a method. A model that was handed the rules is not the same predictor as one that was not.
type Predictor<'a> = (&'a str, Option<&'a str>);

/// A run with no model stands under its own name.
fn best_runs(all: &[RankedBenchmark]) -> Vec<(Predictor<'_>, Vec<Option<&Standing>>)> {
    let mut models = BTreeMap::new();
    for (column, ranked) in all.iter().enumerate() {
        for run in &ranked.leaderboard.runs {
            let model = run.model.as_deref().unwrap_or(&run.run.name);
            models.entry((model, run.method.as_deref())).or_insert_with(|| vec![None; all.len()])[column]
                .get_or_insert(run);
        }
    }
    models.into_iter().collect()
}

fn best_rank(runs: &[Option<&Standing>]) -> usize {
    runs.iter().flatten().filter_map(|run| run.rank).min().unwrap_or(usize::MAX)
}

fn heading(RankedBenchmark { benchmark, leaderboard }: &RankedBenchmark) -> String {
    let simulated = if leaderboard.simulated { " (simulated)" } else { "" };
    format!("{}{simulated}: {}", benchmark.row.name, leaderboard.metric.label())
}

fn score_cell(
    urls: &Urls,
    RankedBenchmark { benchmark, leaderboard }: &RankedBenchmark,
    run: Option<&Standing>,
) -> Cell {
    let Some(run) = run else { return Cell::number(None, words::score) };
    let ranked = leaderboard.ranked().count();
    let rank = match run.rank_range {
        None => "unranked".into(),
        Some(_) if ranked == 1 => "the only ranked run".into(),
        Some([best, worst]) if best == worst => format!("rank {best} of {ranked}"),
        Some([best, worst]) => format!("rank {best}–{worst} of {ranked}"),
    };
    let href = urls.run(&benchmark.row.slug, &run.run.id, &Params::default());
    Cell::number(run.metrics[&leaderboard.metric].mean, words::score).note(rank).link(href)
}
