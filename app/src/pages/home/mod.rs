//! The first page: every benchmark with its finding.

mod models;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use cascadeboard_board::{
    Benchmark, Board, Result, Urls,
    questions::{Detail, Leaderboard},
};
use cascadeboard_model::{Page, Params, ViewQuery, count};
use cascadeboard_present::{table::Table, words::sanitize};
use leptos::prelude::*;

use super::{
    guide::{Guide, GuideCard},
    wording,
};
use crate::{
    Document,
    components::{Card, Sentence, SimulatedBadge, TableGrid},
    context::CHECK_PATIENCE,
    document::Renewal,
    prerender::Prerender,
};

/// How long the page waits for all the benchmarks together. One that takes longer is listed without its finding.
const PATIENCE: Duration = Duration::from_millis(1500);

struct RankedBenchmark {
    benchmark: Arc<Benchmark>,
    leaderboard: Leaderboard,
}

struct BenchmarkSummary {
    name: String,
    href: String,
    is_simulated: bool,
    is_superseded: bool,
    size: String,
    finding: String,
}

pub fn home(board: &Board) -> Result<Document> {
    let (all, deadline) = (board.benchmarks(), Instant::now() + PATIENCE);
    let (mut benchmarks, mut ranked, mut runs, mut renewal) = (Vec::new(), Vec::new(), 0, Renewal::OnChange);
    for (benchmark, is_ready) in all.iter().zip(board.prepare_leaderboards(&all, deadline)) {
        let finding = match is_ready.and_then(|is_ready| is_ready.then(|| rank(board, benchmark, deadline)).transpose())
        {
            Ok(Some((leaderboard, finding))) => {
                ranked.push(RankedBenchmark { benchmark: benchmark.clone(), leaderboard });
                finding
            }
            Ok(None) => {
                renewal = Renewal::Soon;
                "Its runs are being ranked.".into()
            }
            Err(error) => format!(
                "Its runs cannot be ranked: {error}.{}",
                error.help().map(|help| format!(" What to do: {help}.")).unwrap_or_default()
            ),
        };
        let own_runs = board.chosen_runs(benchmark, &ViewQuery::default())?.len();
        runs += own_runs;
        let is_superseded = board.later_version(benchmark).is_some();
        benchmarks.push(BenchmarkSummary { is_superseded, ..summarize(&board.urls, benchmark, own_runs, &finding) });
    }
    let finding = match all.len() {
        0 => "Nothing has been imported yet.".into(),
        benchmarks => format!("{} with {}.", count(benchmarks, "benchmark"), count(runs, "run")),
    };
    let models = models::table(&board.urls, &ranked);
    let guide = all.iter().find_map(|benchmark| Guide::of(board, benchmark, board.urls.path("/")));
    let document = Document::new("Benchmarks", finding.clone(), move || {
        view! { <HomePage finding guide benchmarks models /> }.prerender()
    });
    Ok(Document { renewal, ..document })
}

/// Later runs show their rank alone.
const WITH_RANK_RANGE: usize = 200;

/// The leaderboard and its finding.
fn rank(board: &Board, benchmark: &Arc<Benchmark>, deadline: Instant) -> Result<(Leaderboard, String)> {
    let scope = board.scope(benchmark, &ViewQuery::default())?.in_its_metric();
    let leaderboard = scope.leaderboard_with(Detail::Places(0..WITH_RANK_RANGE))?.without_meaningless_rank();
    let patience = CHECK_PATIENCE.min(deadline.saturating_duration_since(Instant::now()));
    let finding = wording::of_lead(&scope.lead(&leaderboard)?, scope.metric, leaderboard.runs.len())
        .with_reversal(&scope.noise_check(None, Some(patience))?, None);
    Ok((leaderboard, finding.text))
}

fn summarize(urls: &Urls, Benchmark { row, .. }: &Benchmark, runs: usize, finding: &str) -> BenchmarkSummary {
    BenchmarkSummary {
        name: sanitize(&row.name),
        href: urls.page(&row.slug, Page::Leaderboard, &Params::default()),
        is_simulated: row.about.simulated,
        is_superseded: false,
        size: format!("{} · {} · {}", row.task.label(), count(row.samples, "sample"), count(runs, "run")),
        finding: finding.into(),
    }
}

#[component]
fn HomePage(finding: String, guide: Option<Guide>, benchmarks: Vec<BenchmarkSummary>, models: Table) -> impl IntoView {
    let content = if benchmarks.is_empty() {
        view! { <FirstSteps /> }.prerender()
    } else {
        let cards = benchmarks.into_iter().map(|summary| view! { <BenchmarkCard summary /> });
        view! {
            <div class="grid gap-4 md:grid-cols-2">{cards.collect_view()}</div>
            {(!models.rows.is_empty()).then(|| view! { <Models table=models /> })}
        }
        .prerender()
    };
    view! {
        <h1>"Benchmarks"</h1>
        <p class="finding mb-4">{finding}</p>
        <div class="stack">{guide.map(|guide| view! { <GuideCard guide /> })}{content}</div>
    }
    .prerender()
}

#[component]
fn BenchmarkCard(summary: BenchmarkSummary) -> impl IntoView {
    let BenchmarkSummary { name, href, is_simulated, is_superseded, size, finding } = summary;
    view! {
        <article class="card p-4">
            <h2 class="flex flex-wrap items-center gap-2 text-base">
                <a class="wrap-anywhere" href=href>
                    {name}
                </a>
                {is_simulated.then(SimulatedBadge)}
                {is_superseded.then(|| view! { <span class="badge">"earlier version"</span> })}
            </h2>
            <p class="text-muted">{size}</p>
            <p class="mt-2 wrap-anywhere">
                <Sentence text=finding />
            </p>
        </article>
    }
    .prerender()
}

#[component]
fn Models(table: Table) -> impl IntoView {
    let caption = "The best run of each model and method on each benchmark, with the ranks that it could have within the noise. Scores of different benchmarks are not comparable.";
    view! {
        <Card id="models" title="Models" caption>
            <TableGrid table />
        </Card>
    }
}

#[component]
fn FirstSteps() -> impl IntoView {
    let commands = "cascadeboard import benchmark samples.jsonl --name mine\ncascadeboard import run predictions.jsonl --benchmark mine";
    let sample = r#"{"id": "t1/1", "changes": [{"table": "incident", "field": "state", "old": "1", "new": "2"}]}"#;
    let import = expect_context::<Urls>().path("/import");
    view! {
        <Card id="start" title="Get something in">
            <div class="grid gap-3 p-4">
                <p>
                    "A benchmark is what really changed after each action. A run is what one predictor said would change. Both can be a file with one line a sample:"
                </p>
                <pre tabindex="0">{sample}</pre>
                <p>"ServiceNow exports, spreadsheets, Inspect logs and batch results work as they are."</p>
                <p>
                    <a class="button primary" href=import>
                        "Import files"
                    </a>
                </p>
                <p>"Or use the command line. This page follows within two seconds."</p>
                <pre tabindex="0">{commands}</pre>
                <p>"To look around first, run "<code>"cascadeboard demo"</code>"."</p>
            </div>
        </Card>
    }
}
