//! A reference line can be named wherever a run can, and is never changed or ranked.

use serde_json::json;

use super::{listed, text};
use crate::{
    app::{TestApp, assert_close, named, record, with},
    truthful::{finding, links_to, page},
};

/// Lookup predicts t.a and t.b for 1 and 2, and t.a for 3: it scores 1/2 on each. The run scores 1, 1 and 0.
fn looked_up() -> TestApp {
    let app = TestApp::new();
    let sample = |id: &str, changes: &[&str]| with(record(id, changes), json!({"action": {"tool": "edit"}}));
    app.benchmark([sample("1", &["t.a", "t.b"]), sample("2", &["t.a", "t.b"]), sample("3", &["t.a"])]);
    app.run("run", [record("1", &["t.a", "t.b"]), record("2", &["t.a", "t.b"]), record("3", &[])]);
    app
}

#[test]
fn lookup_is_compared_listed_and_opened() {
    let app = looked_up();
    let comparison = app.ask("b/compare?base=lookup&candidate=run");
    assert_close(&comparison["metrics"]["iou"]["mean"], 2.0 / 3.0 - 0.5, 1e-12);
    assert_eq!(listed(&app, "base=lookup&candidate=run&progress=worse"), ["3"]);
    let rows = app.ask("b/diff?run=lookup&sample=3")["rows"].as_array().unwrap().clone();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| text(&row["field"]) + " " + &text(&row["kind"]))),
        ["a match", "b extra"]
    );
    assert_close(&app.ask("b/gains?run=no-change")["items"][0]["gain"], 1.0, 1e-12);

    assert!(finding(&page(&app, "/b/b/runs/lookup")).contains("This is a reference line"));
    assert!(!finding(&page(&app, "/b/b/runs/run?base=lookup")).contains("rank"));
    for address in
        ["/b/b?baselines=true", "/b/b/compare?base=lookup", "/b/b/runs/lookup", "/b/b/diff?run=lookup&run=run"]
    {
        links_to("/b/b", &page(&app, address)).iter().for_each(|link| _ = page(&app, link));
    }
    let link =
        app.submit("POST", "/benchmarks/b/links", json!({"page": "compare", "query": "base=lookup&candidate=run"}));
    assert!(
        page(&app, app.get(&text(&link.expect(201).json()["url"])).header("location")).contains("run against lookup")
    );
}

#[test]
fn a_reference_line_is_not_ranked_changed_or_noted() {
    let app = looked_up();
    let leaderboard = app.ask("b/leaderboard?run=lookup&run=run");
    assert_eq!(named(&leaderboard["runs"], "lookup")["unranked"], "a reference line");
    app.submit("PATCH", "/benchmarks/b/runs/lookup", json!({"archived": true})).expect(400);
    app.submit("DELETE", "/benchmarks/b/runs/lookup", json!({})).expect(400);
    app.submit("POST", "/benchmarks/b/notes", json!({"run": "lookup", "author": "a", "text": "t"})).expect(400);
}

#[test]
fn a_run_named_lookup_keeps_its_name() {
    let app = looked_up();
    let id = app.run("lookup", ["1", "2", "3"].map(|id| record(id, &[])));
    assert_eq!(app.ask("b/compare?base=lookup&candidate=run")["base"]["id"], id);
    assert!(links_to("/b/b", &page(&app, "/b/b?baselines=true")).iter().all(|link| !link.contains("lookup")));
}
