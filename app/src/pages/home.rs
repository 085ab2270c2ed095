//! What is here?

use std::{collections::BTreeMap, sync::Arc};

use cascadeboard_board::{
    Benchmark, Board, Page, Result,
    questions::{Leaderboard, Standing},
};
use cascadeboard_model::{Params, ViewQuery, count};
use leptos::prelude::*;

use super::verdict;
use crate::{
    Document,
    components::{Card, SimulatedBadge},
    document::Renewal,
    legacy::ShowTable,
    table::{Cell, Table},
    words::{self, sanitize},
};

pub fn home(board: &Board) -> Result<Document> {
    let of_benchmark =
        |benchmark: Arc<Benchmark>| Ok((board.scope(&benchmark, &ViewQuery::default())?.leaderboard()?, benchmark));
    let all = board.benchmarks().into_iter().map(of_benchmark).collect::<Result<Vec<_>>>()?;
    let runs = all.iter().map(|(leaderboard, _)| leaderboard.runs.len()).sum();
    let (finding, body) = match all.len() {
        0 => ("Nothing has been imported yet.".into(), first_steps(board)),
        benchmarks => {
            let cards: Vec<_> =
                all.iter().map(|(leaderboard, benchmark)| card(board, benchmark, leaderboard)).collect();
            let body = view! { <div class="grid gap-4 md:grid-cols-2">{cards}</div>{models(board, &all)} };
            (format!("{} with {}.", count(benchmarks, "benchmark"), count(runs, "run")), body.into_any())
        }
    };
    let body =
        view! { <h1>"Benchmarks"</h1><p class="finding mb-4">{finding.clone()}</p><div class="stack">{body}</div> };
    Ok(Document { renewal: Renewal::OnChange, ..Document::plain("Benchmarks", finding, body.into_any()) })
}

fn card(board: &Board, benchmark: &Benchmark, leaderboard: &Leaderboard) -> AnyView {
    let row = &benchmark.row;
    let size =
        format!("{} · {} · {}", row.task.label(), count(row.samples, "sample"), count(leaderboard.runs.len(), "run"));
    view! {
        <article class="card p-4">
            <h2 class="flex flex-wrap items-center gap-2 text-base">
                <a class="wrap-anywhere" href=board.urls.page(&row.slug, Page::Leaderboard, &Params::default())>{sanitize(&row.name)}</a>
                {row.about.simulated.then(SimulatedBadge)}
            </h2>
            <p class="text-muted">{size}</p>
            <p class="mt-2 wrap-anywhere">{verdict::finding(leaderboard)}</p>
        </article>
    }
    .into_any()
}

/// Each model's best run on each benchmark. A run with no model stands under its own name.
fn models(board: &Board, all: &[(Leaderboard, Arc<Benchmark>)]) -> Option<AnyView> {
    let mut models: BTreeMap<&str, Vec<Option<&Standing>>> = BTreeMap::new();
    for (column, (leaderboard, _)) in all.iter().enumerate() {
        for run in &leaderboard.runs {
            let model = run.model.as_deref().unwrap_or(&run.run.name);
            models.entry(model).or_insert_with(|| vec![None; all.len()])[column].get_or_insert(run);
        }
    }
    let label = |(leaderboard, benchmark): &(Leaderboard, Arc<Benchmark>)| {
        format!(
            "{}{}: {}",
            benchmark.row.name,
            if leaderboard.simulated { " (simulated)" } else { "" },
            leaderboard.metric.label()
        )
    };
    let cell = |(run, (leaderboard, benchmark)): (Option<&Standing>, &(Leaderboard, Arc<Benchmark>))| match run {
        None => Cell::number(None, words::score),
        Some(run) => {
            let ranked = leaderboard.runs.iter().filter(|run| run.rank.is_some()).count();
            let rank = match run.rank_range {
                None => "unranked".into(),
                Some([best, worst]) if best == worst => format!("rank {best} of {ranked}"),
                Some([best, worst]) => format!("rank {best}–{worst} of {ranked}"),
            };
            let href = board.urls.run(&benchmark.row.slug, &run.run.id, &Params::default());
            Cell::number(run.metrics[&leaderboard.metric].mean, words::score).note(rank).link(href)
        }
    };
    let mut models: Vec<_> = models.into_iter().collect();
    let best_rank =
        |runs: &[Option<&Standing>]| runs.iter().flatten().filter_map(|run| run.rank).min().unwrap_or(usize::MAX);
    models.sort_by_key(|(_, runs)| (std::cmp::Reverse(runs.iter().flatten().count()), best_rank(runs)));
    let rows = models
        .into_iter()
        .map(|(model, runs)| [Cell::text(model)].into_iter().chain(runs.into_iter().zip(all).map(cell)));
    let table = Table::new("models", "Models")
        .columns(["Model"])
        .columns(all.iter().map(label))
        .rows(rows)
        .without_empty_columns();
    let caption = "Each model's best run on each benchmark, with the ranks that it could have within the noise. Scores of different benchmarks are not comparable.";
    (!table.rows.is_empty())
        .then(|| view! { <Card id="models" title="Models" caption=caption>{table.grid(None, None)}</Card> }.into_any())
}

fn first_steps(board: &Board) -> AnyView {
    let commands = "cascadeboard import benchmark samples.jsonl --name mine\ncascadeboard import run predictions.jsonl --benchmark mine";
    let sample = r#"{"id": "t1/1", "changes": [{"table": "incident", "field": "state", "old": "1", "new": "2"}]}"#;
    let import = board.urls.path("/import");
    view! {
        <Card id="start" title="Get something in">
            <div class="grid gap-3 p-4">
                <p>"A benchmark is what really changed after each action. A run is what one predictor said would change. Both can be a file with one line a sample:"</p>
                <pre tabindex="0">{sample}</pre>
                <p>"ServiceNow exports, spreadsheets, Inspect logs and batch results work as they are."</p>
                <p><a class="button primary" href=import>"Import files"</a></p>
                <p>"Or use the command line. This page follows within two seconds."</p>
                <pre tabindex="0">{commands}</pre>
                <p>"To look around first, run "<code>"cascadeboard demo"</code>"."</p>
            </div>
        </Card>
    }
    .into_any()
}
