//! Tests that need a whole board, and reach into it where no public call can.

use std::sync::Arc;

use cascadeboard_formats::Input;
use cascadeboard_model::{Task, Trials, ViewQuery};
use cascadeboard_score::{Measure, Profile, SCORER_VERSION, stats::ColumnBuilder};
use cascadeboard_store::ScoresKey;
use cascadeboard_testing::ScratchDatabase;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::{
    Board, Urls,
    data::ScoreParts,
    import::{BenchmarkImport, RunImport, Settings},
};

/// The benchmark `b` has three samples, each with the change `t.a = 1`. The runs `one` and `two` both get the first
/// right, the second's field but not its value, and nothing of the third.
struct Fixture {
    database: ScratchDatabase,
    runtime: Runtime,
}

impl Fixture {
    fn new() -> Self {
        let fixture = Self { database: ScratchDatabase::create(), runtime: Runtime::new().unwrap() };
        let (board, settings) = (fixture.open(), Settings::default());
        let inputs = vec![(fixture.file("b", [("a", "1"); 3]), None)];
        board.import_benchmark(&BenchmarkImport { revises: None, name: None, inputs }, &settings).unwrap();
        let inputs = ["one", "two"].map(|name| fixture.file(name, [("a", "1"), ("a", "2"), ("z", "1")])).into();
        board.import_runs(&RunImport { benchmark: "b".into(), inputs, ..RunImport::default() }, &settings).unwrap();
        fixture
    }

    fn file(&self, name: &str, changes: [(&str, &str); 3]) -> Input {
        let line = |(id, (field, new)): (usize, _)| {
            format!(
                "{}\n",
                json!({"id": id.to_string(), "changes": [{"table": "t", "field": field, "old": "", "new": new}]})
            )
        };
        let path = self.database.folder.path().join(format!("{name}.jsonl"));
        std::fs::write(&path, changes.into_iter().enumerate().map(line).collect::<String>()).unwrap();
        Input::at(path)
    }

    /// A board with nothing in memory.
    fn open(&self) -> Board {
        Board::open(&self.database.address, self.runtime.handle().clone(), Urls::default()).unwrap()
    }

    fn mean(&self) -> Option<f64> {
        let board = self.open();
        board.scope(&board.benchmark("b").unwrap(), &ViewQuery::default()).unwrap().estimates()[0].mean
    }

    /// Stores other scores for the run `one`.
    fn store_scores(&self, bytes: &[u8]) {
        let board = self.open();
        let benchmark = board.benchmark("b").unwrap();
        let run = &benchmark.find_run("one").unwrap().id;
        let key = ScoresKey { benchmark: &benchmark.row.id, run, profile: "raw", scorer_version: SCORER_VERSION };
        board.database.wait(board.store().put_scores(key, bytes)).unwrap();
    }
}

/// Every sample scores 1 in each of `measures`.
fn perfect_scores(measures: &[Measure]) -> Vec<u8> {
    let mut column = ColumnBuilder::new(3);
    (0..3).for_each(|sample| column.set(sample, [(1.0, false)].into_iter()));
    let mut parts = ScoreParts { columns: vec![column.finish(); measures.len()], ..ScoreParts::default() };
    parts.outline.columns = measures.iter().map(|&measure| parts.outline.key(measure, Trials::Mean, false)).collect();
    parts.to_bytes().unwrap()
}

#[test]
fn stored_scores_that_lack_one_of_the_tasks_metrics_or_are_damaged_are_rebuilt() {
    let (fixture, measures) = (Fixture::new(), Measure::all(Task::Cascade));
    let mut whole = perfect_scores(&measures);
    fixture.store_scores(&whole);
    assert_eq!(fixture.mean(), Some(1.0), "complete scores are loaded, whatever they say");
    *whole.last_mut().unwrap() ^= 1;
    for faulty in [perfect_scores(&measures[..1]), whole] {
        fixture.store_scores(&faulty);
        assert_eq!(fixture.mean(), Some(2.0 / 3.0));
    }
}

#[test]
fn only_the_columns_in_use_are_loaded_and_a_budget_changes_no_figure() {
    let fixture = Fixture::new();
    let (roomy, tight) = (fixture.open(), fixture.open());
    tight.set_score_memory(1);
    let scope = |board: &Board| board.scope(&board.benchmark("b").unwrap(), &ViewQuery::default()).unwrap();
    scope(&roomy).estimates();
    let for_one_metric = roomy.score_memory_held();
    let [with_room, without] = [&roomy, &tight].map(|board| json!(scope(board).leaderboard().unwrap()));
    assert_eq!(with_room, without);
    assert!(for_one_metric > 0 && roomy.score_memory_held() > 4 * for_one_metric);
    assert_eq!(tight.score_memory_held(), 0);
}

#[test]
fn the_least_recently_used_profile_is_evicted_and_raw_never() {
    let fixture = Fixture::new();
    let cache = fixture.open().benchmark("b").unwrap().cache.clone();
    let ask = |number: usize| {
        let profile = Profile { ignore: vec![format!("t{number}")], ..Profile::default() };
        Arc::downgrade(&cache.profile_scores(None, &profile).unwrap())
    };
    let raw = Arc::downgrade(&cache.raw().unwrap());
    // Nine profiles fit, `raw` among them. The first is used again, so the tenth displaces the second.
    let tried: Vec<_> = (0..8).map(ask).collect();
    ask(0);
    ask(8);
    let evicted: Vec<_> = (0..8).filter(|&number| tried[number].strong_count() == 0).collect();
    assert_eq!((evicted, raw.strong_count()), (vec![1], 1));
}
