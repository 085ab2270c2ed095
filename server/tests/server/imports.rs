//! Data in, and out again.

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};

use crate::app::{TestApp, assert_close, lines, named, record, with};

fn two_samples() -> TestApp {
    let app = TestApp::new();
    app.benchmark([record("a", &["t.x", "t.y"]), record("b", &["t.x"])]);
    app
}

fn run_names(app: &TestApp) -> Vec<Value> {
    app.ask("b/runs")["runs"].as_array().unwrap().iter().map(|run| run["name"].clone()).collect()
}

#[test]
fn the_same_content_again_does_nothing_whatever_its_order() {
    let app = TestApp::new();
    let (first, second) = (r#"{"id":1,"state":{"a":"é","b":[1.50]},"changes":[]}"#, r#"{"id":"2","changes":[]}"#);
    let id = app.upload("/benchmarks?name=b", format!("{first}\n{second}\n")).expect(201).json()["id"].clone();
    let reordered = format!("{second}\r\n{}", r#"{"changes":[],"state":{"b":[1.50], "a":"\u00e9"},"id":"1"}"#);
    assert_eq!(app.upload("/benchmarks?name=b", reordered).expect(200).json()["id"], id);

    let other = app.upload("/benchmarks?name=b", format!("{}\n{second}", first.replace("1.50", "1.51"))).expect(409);
    assert_eq!(other.header("content-type"), "application/problem+json");
    assert!(other.json()["help"].as_str().unwrap().contains("--revises"));
}

#[test]
fn a_run_under_a_name_in_use_must_be_the_same() {
    let app = two_samples();
    app.run("r", [record("a", &["t.x"]), record("b", &[])]);
    app.upload(
        "/benchmarks/b/runs?name=r",
        lines([json!({"id": "a", "error": "x"}), record("b", &[]), record("a", &["t.x"])]),
    )
    .expect(200);
    app.upload("/benchmarks/b/runs?name=r", lines([record("a", &["t.x"])])).expect(409);
    assert_eq!(run_names(&app), ["r"]);
}

#[test]
fn faults_refuse_the_whole_import_and_the_first_ten_are_named() {
    let app = two_samples();
    let file =
        lines([record("a", &["t.x"])].into_iter().chain((0..12).map(|number| record(&format!("z{number}"), &[]))));
    let problem = app.upload("/benchmarks/b/runs?name=r&filename=r.jsonl", file.clone()).expect(400).json();
    let faults: Vec<_> = problem["detail"].as_str().unwrap().lines().collect();
    assert_eq!(
        (faults[0], faults.len(), faults[10]),
        (r#"r.jsonl line 2: sample "z0" is not in benchmark "b""#, 11, "and 2 more")
    );
    assert_eq!(problem["help"], "check --benchmark, or pass --skip-bad to import the other 1");
    assert!(run_names(&app).is_empty());

    let id = app.upload("/benchmarks/b/runs?name=r&skip_bad=true", file).expect(201).json()["id"].clone();
    assert!(app.get(&format!("/b/b/runs/{}", id.as_str().unwrap())).text.contains("skipped 12 records of its file"));
}

#[test]
fn an_id_twice_in_a_benchmark_is_a_fault() {
    let (app, file) = (TestApp::new(), lines([record("a", &["t.x"]), record("b", &[]), record("a", &["t.y"])]));
    let problem = app.upload("/benchmarks?name=b&filename=f", file.clone()).expect(400).json();
    assert_eq!(problem["detail"], r#"f line 3: sample "a" is also at f line 1"#);
    app.upload("/benchmarks?name=b&skip_bad=true", file).expect(201);
    assert_eq!(app.ask("b/sample?sample=a")["sample"]["changes"][0]["field"], "x");
}

#[test]
fn the_last_answer_of_a_retry_stands_and_an_error_never_replaces_one() {
    let app = two_samples();
    let file = [
        record("a", &["t.x", "t.y"]),
        record("a", &["t.x"]),
        json!({"id": "a", "error": "late"}),
        json!({"id": "b", "error": "down"}),
    ];
    let summary = app.upload("/benchmarks/b/runs?name=r", lines(file)).expect(201).json();
    assert_eq!(summary["warnings"][0]["count"], 1);
    assert_eq!(
        json!([summary["retries"], summary["coverage"]["failed"], summary["metrics"]["iou"]["mean"]]),
        json!([2, 1, 0.25])
    );
}

#[test]
fn a_sample_fails_only_if_all_its_trials_do() {
    let app = two_samples();
    app.run("r", [record("a", &["t.x"]), json!({"id": "a", "trial": 2, "error": "down"})]);
    let run = &app.ask("b/leaderboard")["runs"][0];
    assert_eq!(
        json!([run["answered"], run["failed"], run["absent"], run["trials"], run["failed_trials"]]),
        json!([1, 0, 1, 2, 1])
    );
    assert_close(&run["metrics"]["iou"]["mean"], 0.25, 0.0);
    assert_close(&app.ask("b/leaderboard?failed=skip")["runs"][0]["metrics"]["iou"]["mean"], 0.5, 0.0);
    assert_eq!(app.ask("b/diff?run=r&sample=a&trial=2")["status"], "failed");
    app.get("/api/v1/benchmarks/b/diff?run=r&sample=a&trial=3").expect(400);
}

#[test]
fn a_combined_file_makes_its_benchmark_and_later_ones_must_agree() {
    let app = TestApp::new();
    let line = |truth: &str, trial: u32| json!({"id": "a", "trial": trial, "expected": record("", &[truth])["changes"], "predicted": record("", &["t.x"])["changes"]});
    let made = app.upload("/benchmarks/b/runs?name=one", lines([line("t.x", 1), line("t.x", 2)])).expect(201).json();
    assert_eq!(
        json!([made["records"], made["others"][0]["kind"], made["others"][0]["records"]]),
        json!([2, "benchmark", 1])
    );
    app.upload("/benchmarks/b/runs?name=two", lines([line("t.x", 1)])).expect(201);
    let refused = app.upload("/benchmarks/b/runs?name=three&skip_bad=true", lines([line("t.y", 1)])).expect(400);
    assert!(refused.text.contains("is not the one in benchmark"));
    app.upload("/benchmarks/nowhere/runs?name=r", lines([record("a", &[])])).expect(404);
}

#[test]
fn another_benchmarks_run_is_named_as_such() {
    let app = two_samples();
    app.upload("/benchmarks?name=other", lines([record("z", &[])])).expect(201);
    let problem = app.upload("/benchmarks/b/runs?name=r", lines([record("z", &[])])).expect(400).json();
    assert!(problem["detail"].as_str().unwrap().ends_with(r#"this looks like a run of benchmark "other""#));
}

#[test]
fn a_run_that_is_the_truth_itself_gets_a_warning() {
    let (app, file) = (TestApp::new(), [record("a", &["t.a", "t.b", "t.c", "t.d", "t.e"])]);
    app.benchmark(file.clone());
    assert!(
        app.upload("/benchmarks/b/runs?name=r", lines(file))
            .expect(201)
            .text
            .contains("every prediction equals the truth")
    );
}

#[test]
fn a_batch_id_finds_the_one_sample_that_it_can_stand_for() {
    let app = TestApp::new();
    app.benchmark([record("w/1", &["t.x"]), record("a/b", &[]), record("a.b", &[])]);
    let result = |id: &str| json!({"custom_id": id, "result": {"type": "succeeded", "message": {"content": [{"type": "text", "text": "[]"}]}}});
    app.run("r", [result("w_1")]);
    assert_eq!(app.ask("b/diff?run=r&sample=w%2F1")["status"], "answered");
    assert!(
        app.upload("/benchmarks/b/runs?name=s", lines([result("w_1"), result("a_b")]))
            .expect(400)
            .text
            .contains("could be several samples")
    );
}

#[test]
fn a_dry_run_shows_what_it_understood_and_stores_nothing() {
    let app = two_samples();
    let summary = app
        .upload("/benchmarks/b/runs?name=r&dry_run=true&column=field%3Dattr", "id,table,attr,old,new\na,t,x,,1\n")
        .expect(200)
        .json();
    assert_eq!(
        json!([summary["columns"]["mapped"]["field"], summary["preview"][0]["changes"][0]["field"]]),
        json!(["attr", "x"])
    );
    assert!(run_names(&app).is_empty());
}

#[test]
fn awkward_values_are_kept_and_shown() {
    let app = TestApp::new();
    let truth = r#"{"id":1,"note":{"k":[1]},"changes":[{"table":"t","field":"n","old":"","new":9007199254740993},{"table":"t","field":"s","old":"","new":"a\u0000b"}]}"#;
    app.upload("/benchmarks?name=b", truth).expect(201);
    app.upload(
        "/benchmarks/b/runs?name=r",
        r#"{"id":"1","latency_ms":NaN,"changes":[{"table":"t","field":"n","old":"","new":9007199254740992}]}"#,
    )
    .expect(201);
    let rows = &app.ask("b/diff?run=r&sample=1")["rows"];
    assert_eq!(
        json!([rows[0]["kind"], rows[0]["truth"]["new"], rows[1]["truth"]["new"]]),
        json!(["wrong_value", "9007199254740993", "a\0b"])
    );
    assert!(app.get("/b/b/diff?run=r&sample=1").expect(200).text.contains("a␀b"));
    assert!(app.get("/api/v1/benchmarks/b/export").text.contains(r#""note":{"k":[1]}"#));
    assert_eq!(app.ask("b/leaderboard")["runs"][0]["usage"]["latency_ms"], Value::Null);
}

#[test]
fn a_name_that_is_no_slug_gets_one() {
    let app = TestApp::new();
    let summary =
        app.upload("/benchmarks?name=org%2Fmod%C3%A8le+50%25%231", lines([record("a", &[])])).expect(201).json();
    let slug = summary["slug"].as_str().unwrap();
    assert!(slug.starts_with("org-modele-50-1-"));
    assert_eq!(app.ask(slug)["name"], "org/modèle 50%#1");
}

#[test]
fn export_then_import_gives_the_same_scores() {
    let change = || {
        ("[tu]", "[ab\"]", "[01\u{0}\u{2028}]?", "[01é\n]{0,2}")
            .prop_map(|(table, field, old, new)| json!({"table": table, "field": field, "old": old, "new": new}))
    };
    let changes = || prop::collection::vec(change(), 0..5);
    let prediction = (0..300_u32, 1..3_u32, changes(), prop::bool::weighted(0.2));
    let case = (prop::collection::vec((changes(), 0..4_u32), 300), prop::collection::vec(prediction, 1..700));
    let mut runner = TestRunner::deterministic();
    for _ in 0..4 {
        let (truth, predictions) = case.new_tree(&mut runner).unwrap().current();
        let (app, again) = (TestApp::new(), TestApp::new());
        app.benchmark(
            truth.into_iter().enumerate().map(
                |(id, (changes, world))| json!({"id": id, "world": world, "split": world % 2, "changes": changes}),
            ),
        );
        let line = |(id, trial, changes, failed)| {
            with(
                json!({"id": id, "trial": trial}),
                if failed { json!({"error": "x"}) } else { json!({"changes": changes}) },
            )
        };
        let id = app.run("r", predictions.into_iter().map(line));

        let [benchmark, run] = ["export".into(), format!("runs/{id}/export")]
            .map(|route| app.get(&format!("/api/v1/benchmarks/b/{route}")).expect(200).text);
        again.upload("/benchmarks", benchmark.clone()).expect(201);
        again.upload("/benchmarks/b/runs", run.clone()).expect(201);
        for (route, key) in [
            ("leaderboard?failed=skip", "metrics"),
            ("leaderboard?profile=content", "metrics"),
            ("slices?by=tier", "slices"),
            ("shift", "splits"),
            ("failures", "classes"),
        ] {
            let [before, after] =
                [&app, &again].map(|app| named(&app.ask(&format!("b/{route}"))["runs"], "r")[key].clone());
            assert!(!before.is_null() && before == after, "{route}: {before} became {after}");
        }
        app.upload("/benchmarks", benchmark).expect(200);
        app.upload("/benchmarks/b/runs", run).expect(200);
    }
}
