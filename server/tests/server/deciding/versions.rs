//! A corrected benchmark.

use serde_json::{Value, json};

use super::text;
use crate::{
    app::{TestApp, assert_close, lines, named, record, with},
    truthful::{finding, page},
};

/// `a` scores 1, 1, 0 and 1, and `b` 0, 1, 1 and 0. The next version turns sample 1 to `b`, drops 4 and adds 5.
fn noted() -> TestApp {
    let app = TestApp::new();
    let of = |fields: [&str; 4]| Vec::from_iter((1..).zip(fields).map(|(id, field)| record(&id.to_string(), &[field])));
    app.benchmark(of(["t.a", "t.x", "t.b", "t.a"]));
    let gone = app.run("gone", of(["t.a"; 4]));
    app.run("a", of(["t.a", "t.x", "t.a", "t.a"]));
    app.run("b", of(["t.b", "t.x", "t.b", "t.b"]));
    let old = app.run("old", of(["t.b"; 4]));
    app.run("narrow", [record("4", &[])]);
    app.submit("DELETE", &format!("/benchmarks/b/runs/{gone}"), json!({})).expect(204);
    app.submit("PATCH", &format!("/benchmarks/b/runs/{old}"), json!({"archived": true})).expect(200);
    let note =
        |note: Value| app.submit("POST", "/benchmarks/b/notes", with(note, json!({"author": "a"}))).expect(201).json();
    let first = note(json!({"run": "a", "sample": "1", "text": "first", "labels": ["bad truth"]}));
    note(json!({"reply_to": first["id"], "text": "reply"}));
    note(json!({"sample": "4", "text": "left"}));
    app.submit("POST", "/benchmarks/b/labels", json!({"label": "bad truth", "samples": ["3", "4"], "run": "a"}))
        .expect(200);
    app.submit("PATCH", "/benchmarks/b/labels", json!({"label": "bad truth", "owner": "data"})).expect(200);
    let corrected = [
        record("3", &["t.b"]),
        record("1", &["t.b"]),
        with(record("2", &["t.x"]), json!({"split": "s"})),
        record("5", &[]),
    ];
    app.file("fixed.jsonl", lines(corrected));
    app
}

const REVISE: [&str; 5] = ["import", "benchmark", "fixed.jsonl", "--revises", "b"];

#[test]
fn runs_notes_and_labels_follow_and_the_earlier_version_stays() {
    let app = noted();
    let link = text(&app.submit("POST", "/benchmarks/b/links", json!({})).expect(201).json()["url"]);
    let (before, runs) = (app.ask("b/leaderboard"), app.ask("b/runs")["runs"].clone());
    let said = app.cli(&REVISE).expect(0).text;
    assert!(
        said.contains("the run \"narrow\" has none of the new samples") && said.contains("a note stays on \"b\""),
        "{said}"
    );

    assert_eq!(app.ask("b/leaderboard"), before);
    let old_page = page(&app, app.get(&link).header("location"));
    assert!(finding(&old_page).contains("0.750") && old_page.contains("This is an earlier version"));
    let carried = app.ask("b-v2/runs")["runs"].clone();
    for name in ["a", "b", "old"] {
        let kept = |runs: &Value| ["created", "archived", "provenance"].map(|key| named(runs, name)[key].clone());
        assert_eq!(kept(&carried), kept(&runs));
    }
    let leaderboard = app.ask("b-v2/leaderboard");
    assert_close(&named(&leaderboard["runs"], "a")["metrics"]["iou"]["mean"], 1.0 / 3.0, 1e-12);

    let notes = app.ask("b-v2/notes")["notes"].as_array().unwrap().clone();
    let by_text = |wanted: &str| notes.iter().find(|note| note["text"] == wanted).unwrap();
    assert_eq!(
        (notes.len(), &by_text("reply")["reply_to"], &by_text("first")["run"]),
        (2, &by_text("first")["id"], &named(&carried, "a")["id"])
    );
    let label = &app.ask("b-v2/labels")["labels"][0];
    assert_eq!(json!([label["samples"], label["owner"], label["progress"]["base"]["name"]]), json!([2, "data", "a"]));
    assert_eq!(app.ask("b/notes")["notes"].as_array().unwrap().len(), 3);
}

#[test]
fn a_page_shows_which_samples_changed_and_how_ranks_moved() {
    let app = noted();
    app.cli(&REVISE).expect(0);
    let changes = app.ask("b-v2/versions");
    let samples = changes["samples"]
        .as_array()
        .unwrap()
        .iter()
        .map(|sample| text(&sample["id"]) + " " + &text(&sample["change"]));
    assert_eq!(Vec::from_iter(samples), ["1 truth", "5 added", "4 removed", "2 other"]);
    let ranks = changes["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| json!([run["run"]["name"], run["rank_before"], run["rank_after"]]));
    assert_eq!(Value::from_iter(ranks), json!([["b", 2, 1], ["a", 1, 2]]));
    assert!(finding(&page(&app, "/b/b/versions")).ends_with("first place goes from a to b."));
}

#[test]
fn a_revision_follows_the_latest_version_and_is_made_once() {
    let app = noted();
    app.cli(&[&REVISE[..], &["--dry-run"]].concat()).expect(0);
    app.get("/b/b-v2").expect(404);
    app.cli(&REVISE).expect(0);
    assert!(app.cli(&REVISE).expect(0).text.contains("Already imported benchmark \"b-v2\""));
    app.upload("/benchmarks?revises=b&name=b", lines([record("1", &[])])).expect(409);
    app.upload("/benchmarks?revises=b&task=label", lines([json!({"id": "1", "label": "x"})])).expect(400);
    let third = app.upload("/benchmarks?revises=b", lines([record("1", &[])])).expect(201).json();
    assert_eq!([&third["name"], &app.ask("b-v3")["revises"]], [&json!("b-v3"), &app.ask("b-v2")["id"]]);
    assert!(
        app.upload("/benchmarks/b/runs?name=late", lines([record("1", &[])]))
            .expect(201)
            .text
            .contains("has a later version")
    );

    app.submit("DELETE", "/benchmarks/b-v2", json!({})).expect(204);
    assert_eq!(
        finding(&page(&app, "/b/b-v3/versions")),
        "The later version differs in 4 samples: 1 with another truth and 3 removed. The rank moves for 1 run, and first place goes from a to a and b."
    );
}

#[test]
fn a_revision_says_what_it_loses_and_a_deleted_version_leaves_the_others_joined() {
    let app = noted();
    app.file("other.jsonl", lines([record("x", &[])]));
    let refusal = app.cli(&["import", "benchmark", "other.jsonl", "--revises", "b"]).expect(2).text;
    assert!(refusal.contains("no sample in common"), "{refusal}");
    let said = app.cli(&REVISE).expect(0).text;
    assert!(said.contains("no run has a prediction") && said.contains("the label \"bad truth\" is not in"), "{said}");

    app.file("fixed.jsonl", lines([record("1", &["t.c"])]));
    app.cli(&REVISE).expect(0);
    app.submit("DELETE", "/benchmarks/b-v2", json!({})).expect(204);
    assert!(finding(&page(&app, "/b/b-v3/versions")).contains("1 with another truth and 3 removed"));

    app.cli(&["publish", "--benchmark", "b", "--out", "site", "--run", "a", "--run", "lookup"]).expect(0);
    let run_page = std::fs::read_to_string(app.database.folder.path().join("site/run-lookup.html")).unwrap();
    assert!(run_page.contains("This benchmark has a later version."));
}
