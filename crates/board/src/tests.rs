//! Tests that need a whole board, and reach into it where no public call can.

use std::sync::Arc;

use cascadeboard_formats::Input;
use cascadeboard_model::{Metric, Task, ViewQuery};
use cascadeboard_score::{Measure, MeasureColumns, Profile, SCORER_VERSION, stats::ColumnBuilder};
use cascadeboard_store::ScoresKey;
use cascadeboard_testing::ScratchDatabase;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::{
    Board, Result, Scope, Urls,
    data::RunScores,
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
        board.import_benchmark(&BenchmarkImport { name: None, inputs }, &settings).unwrap();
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

    fn scope(&self, metric: Metric) -> Result<Scope> {
        let board = self.open();
        board.scope(&board.benchmark("b")?, &ViewQuery { metric: Some(metric), ..ViewQuery::default() })
    }

    fn edit_stored_columns(&self, run: &str, edit: impl FnOnce(&mut MeasureColumns)) {
        let board = self.open();
        let benchmark = board.benchmark("b").unwrap();
        let run = &benchmark.find_run(run).unwrap().id;
        let key = ScoresKey { benchmark: &benchmark.row.id, run, profile: "raw", scorer_version: SCORER_VERSION };
        let bytes = board.database.wait(board.store().scores(key)).unwrap().unwrap();
        let mut scores = RunScores::from_bytes(&bytes, Task::Cascade).unwrap();
        edit(&mut scores.columns);
        board.database.wait(board.store().put_scores(key, &scores.to_bytes().unwrap())).unwrap();
    }
}

fn add_column(columns: &mut MeasureColumns, metric: Metric, scores: [f64; 3]) {
    let mut column = ColumnBuilder::new(3);
    (0..).zip(scores).for_each(|(sample, score)| column.set(sample, [(score, false)].into_iter()));
    columns.insert(Measure::Overall(metric), column.finish());
}

#[test]
fn a_metric_named_at_run_time_goes_from_its_column_to_an_answer() {
    let (fixture, bleu) = (Fixture::new(), Metric::named("bleu").unwrap());
    fixture.edit_stored_columns("two", |columns| add_column(columns, bleu, [0.25, 0.5, 0.75]));

    let leaderboard = fixture.scope(bleu).unwrap().leaderboard().unwrap();
    let json = serde_json::to_value(&leaderboard).unwrap();
    assert_eq!((&json["metric"], &json["runs"][0]["metrics"]["bleu"]["mean"]), (&json!("bleu"), &json!(0.5)));
    let of = |run: &str, metric| leaderboard.runs.iter().find(|one| one.run.name == run).unwrap().metrics[&metric];
    // The standard deviation is 0.25, over three samples.
    assert!((of("two", bleu).se.unwrap() - 0.25 / 3_f64.sqrt()).abs() < 1e-12);
    assert_eq!([Metric::Iou, Metric::Strict].map(|metric| of("two", metric).mean), [Some(2.0 / 3.0), Some(1.0 / 3.0)]);
    assert_eq!(leaderboard.runs.iter().map(|run| run.rank).collect::<Vec<_>>(), [Some(1), None]);
    assert_eq!((of("one", bleu).mean, of("one", bleu).n), (None, 0));

    let unknown = fixture.scope(Metric::named("rouge").unwrap()).err().unwrap();
    assert_eq!(unknown.help().unwrap(), "known values: iou, strict, bleu");
}

#[test]
fn stored_scores_that_lack_one_of_the_tasks_metrics_are_rebuilt() {
    let fixture = Fixture::new();
    let mean = || fixture.scope(Metric::Iou).unwrap().leaderboard().unwrap().runs[0].metrics[&Metric::Iou].mean;
    fixture.edit_stored_columns("one", |columns| add_column(columns, Metric::Iou, [1.0; 3]));
    assert_eq!(mean(), Some(1.0), "complete scores are loaded, whatever they say");
    fixture.edit_stored_columns("one", |columns| {
        *columns = MeasureColumns::default();
        add_column(columns, Metric::Iou, [1.0; 3]);
    });
    assert_eq!(mean(), Some(2.0 / 3.0));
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
