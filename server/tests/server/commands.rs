//! The command line.

use std::{io::Write, process::Stdio};

use cascadeboard_testing::in_repository;
use serde_json::{Value, json};

use crate::{
    app::{TestApp, TestResponse, lines, record, with},
    questions::board,
};

impl TestApp {
    fn shell(&self, line: &str) -> TestResponse {
        self.cli(&line.split(' ').collect::<Vec<_>>())
    }
}

#[test]
fn the_leaderboards_json_is_the_apis() {
    let app = board();
    assert_eq!(
        app.shell("leaderboard --benchmark b --metric strict --split shift --format json").expect(0).json(),
        app.ask("b/leaderboard?metric=strict&split=shift")
    );
    assert!(
        app.shell("leaderboard --benchmark b --format markdown").expect(0).text.contains("| 1 | 1 to 2 | good | 0.750")
    );
    assert_eq!(
        app.shell("leaderboard --benchmark c").expect(2).text,
        "error: there is no benchmark \"c\"\n  help: known values: b\n"
    );
}

#[test]
fn reading_a_mistyped_database_does_not_make_it() {
    let app = TestApp::new();
    for command in ["leaderboard --benchmark b", "backup copy"] {
        assert!(app.shell(&format!("{command} --database typo.db")).expect(2).text.contains("there is no database"));
    }
    assert!(!app.database.folder.path().join("typo.db").exists());
}

#[test]
fn one_bad_path_keeps_all_of_them_out() {
    let app = board();
    app.file("fine.jsonl", lines([record("p/1", &[])]));
    app.file("cut.jsonl", lines([record("p/1", &[])]) + r#"{"id":"c"#);
    assert!(
        app.shell("import run fine.jsonl cut.jsonl --benchmark b")
            .expect(2)
            .text
            .starts_with("error: cut.jsonl line 2:")
    );
    assert_eq!(app.ask("b")["runs"], 2);
    app.shell("import run fine.jsonl cut.jsonl --benchmark b --skip-bad --tag commit=4f2a").expect(0);
    assert_eq!(app.ask("b/leaderboard?run_tag=commit:4f2a")["runs"][1]["name"], "cut");
}

#[test]
fn an_encoding_can_be_named_to_the_command_and_to_the_api() {
    let (app, table) = (TestApp::new(), &b"id,world,table,field,old,new\na,\xA3\xF3d\x9F,t,f,,1\n"[..]);
    app.file("cities.csv", table);
    app.shell("import benchmark cities.csv --name typed --encoding windows-1250").expect(0);
    app.upload("/benchmarks?name=sent&encoding=windows-1250", table).expect(201);
    for benchmark in ["typed", "sent"] {
        assert_eq!(app.ask(&format!("{benchmark}/sample?sample=a"))["sample"]["world"], "Łódź");
    }
    let problem = app.upload("/benchmarks/sent/runs?encoding=klingon", table).expect(400).json();
    assert_eq!(problem["detail"], "unknown encoding \"klingon\"");
    assert!(problem["help"].as_str().unwrap().contains("windows-1252"));
}

#[test]
fn splits_can_come_from_separate_files_and_standard_input() {
    let app = TestApp::new();
    app.file("seen.jsonl", lines([record("a", &[])]));
    let mut import =
        app.command(&["import", "benchmark", "--split", "seen=seen.jsonl", "--split", "new=-", "--name", "b"]);
    let mut child = import.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(lines([record("b", &[])]).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(app.ask("b/sample?sample=b")["sample"]["split"], "new");
}

#[test]
fn a_run_can_be_edited_archived_and_copied_to_a_corrected_benchmark() {
    let app = board();
    app.shell("edit run poor --benchmark b --name old --model m --tag size= --archive").expect(0);
    assert!(app.shell("list --benchmark b --format csv").expect(0).text.lines().nth(1).unwrap().ends_with(",archived"));
    assert!(app.shell("edit run old --benchmark b --name good").expect(2).text.contains("already there"));

    app.upload("/benchmarks?name=fixed", lines([record("p/1", &["t.a"])])).expect(201);
    assert!(
        app.shell("copy run old --benchmark b --to fixed").expect(2).text.contains("--skip-bad to import the other 1")
    );
    app.shell("copy run old --benchmark b --to fixed --skip-bad").expect(0);
    let copy = &app.ask("fixed/leaderboard")["runs"][0];
    assert_eq!(
        json!([copy["name"], copy["model"], copy["tags"], copy["metrics"]["iou"]["mean"]]),
        json!(["old", "m", {}, 1.0])
    );
}

#[test]
fn the_gate_fails_a_worse_or_incomplete_candidate_and_refuses_what_it_cannot_judge() {
    let app = TestApp::new();
    let all = |changes: &'static [&str]| (0..6).map(move |id| record(&id.to_string(), changes));
    app.benchmark(
        (0..).zip(all(&["t.a", "t.b"])).map(|(world, sample): (u32, Value)| with(sample, json!({"world": world}))),
    );
    app.run("base", all(&["t.a", "t.b"]));
    app.run("half", all(&["t.a"]));
    app.run("partial", all(&["t.a", "t.b"]).skip(1));
    let gate = |rest: &str| app.shell(&format!("compare --benchmark b --fail-if-worse {rest}"));
    assert!(
        gate("base half")
            .expect(1)
            .text
            .starts_with("### Gate failed: the 95% interval of the difference in IoU lies wholly below 0\n")
    );
    assert!(gate("base partial").expect(1).text.contains("the candidate lacks 1 sample"));
    for (rest, status) in [
        ("half base", 0),
        ("partial base", 0),
        // Six worlds all lose 0.5, and 1.96² / (6 + 1.96²) of all worlds may gain it: the interval ends at -0.1097.
        ("base half --margin 0.11", 0),
        ("base half --margin 0.109 --format json", 1),
    ] {
        gate(rest).expect(status);
    }
    for rest in [
        "base half --failed skip",
        "base partial --common",
        "base half --world 0",
        "base half --margin -1",
        "base nowhere",
    ] {
        gate(rest).expect(2);
    }
    app.shell("compare --benchmark b base half").expect(0);
}

#[cfg(unix)]
#[test]
fn the_documented_ci_recipe_works() {
    let guide = std::fs::read_to_string(in_repository("docs/reviewing.md")).unwrap();
    let recipe = guide
        .split("  run: |\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
        .replace("    cascadeboard", env!("CARGO_BIN_EXE_cascadeboard"));
    for (candidate, status) in [("t.a", 0), ("t.b", 1)] {
        let app = TestApp::new();
        for (file, change) in [("benchmark", "t.a"), ("base", "t.a"), ("candidate", candidate)] {
            app.file(&format!("{file}.jsonl"), lines((0..8).map(|id| record(&id.to_string(), &[change]))));
        }
        let mut bash = std::process::Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", &recipe])
            .current_dir(app.database.folder.path())
            .env("GITHUB_STEP_SUMMARY", "summary.md");
        assert_eq!(bash.output().unwrap().status.code(), Some(status));
        assert!(
            std::fs::read_to_string(app.database.folder.path().join("summary.md")).unwrap().starts_with("### Gate")
        );
    }
}

#[test]
fn a_report_needs_nothing_but_itself() {
    let app = board();
    app.file("patterns.txt", "# noise\r\n*.sys_*\r\n");
    app.shell("profile save quiet --file patterns.txt").expect(0);
    app.shell("report --benchmark b --profile quiet --out report.html").expect(0);
    let report = std::fs::read_to_string(app.database.folder.path().join("report.html")).unwrap();
    assert!(report.contains("profile quiet") && report.contains("<svg") && report.contains("Among the worst: q/1"));
    assert!([" href=", " src=", "<script", "<form"].iter().all(|outside| !report.contains(outside)));
}

#[test]
fn a_gym_goes_from_generation_to_a_leaderboard() {
    let app = TestApp::new();
    app.shell("gym generate --out g --worlds 2 --transitions 60").expect(0);
    app.shell("import benchmark g/benchmark.jsonl --name b").expect(0);
    for method in ["schema", "rules"] {
        app.shell(&format!("predict --gym g --method {method} --out {method}.jsonl --import b")).expect(0);
    }
    assert!(
        app.shell("predict --gym g --method schema --out rules.jsonl")
            .expect(2)
            .text
            .contains("is not a run of schema")
    );
    assert!(
        app.shell("predict --gym g --method rules --limit 5 --out rules.jsonl --import b")
            .expect(0)
            .text
            .contains("rules (2)")
    );
    let again = app.shell("predict --gym g --method rules --limit 5 --out rules.jsonl --import b").expect(0);
    assert!(again.text.contains(r#"Already imported run "rules (2)""#));
    let leaderboard = app.ask("b/leaderboard");
    assert_eq!(
        json!([leaderboard["simulated"], leaderboard["runs"][0]["name"], leaderboard["runs"][1]["answered"]]),
        json!([true, "rules", 60])
    );
    assert!(
        app.shell("predict --benchmark b --method prompted --out p.jsonl").expect(2).text.contains("no default host")
    );
}

#[test]
fn one_command_asks_a_model_and_imports_its_run() {
    let (app, runtime) = (board(), tokio::runtime::Runtime::new().unwrap());
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let endpoint = format!("http://{}/v1", listener.local_addr().unwrap());
    let reply = json!({"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": record("", &["t.a"]).to_string()}}]});
    let mock = axum::Router::new().route("/v1/chat/completions", axum::routing::post(async move || axum::Json(reply)));
    runtime.spawn(async { axum::serve(listener, mock).await });

    app.shell(&format!(
        "predict --benchmark b --method prompted --endpoint {endpoint} --model mock --out p.jsonl --import b"
    ))
    .expect(0);
    assert_eq!(app.ask("b/leaderboard?model=mock")["runs"][0]["metrics"]["iou"]["mean"], 0.625);
}
