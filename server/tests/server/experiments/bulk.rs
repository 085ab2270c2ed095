//! Archiving, tagging and deleting by filter.

use serde_json::{Value, json};

use super::{FIELDS, assert_says, each};
use crate::app::{TestApp, lines, record};

fn runs_left(app: &TestApp) -> usize {
    app.ask("b/runs")["runs"].as_array().unwrap().len()
}

#[test]
fn one_command_archives_and_tags_all_that_its_filters_pick() {
    let app = TestApp::with_sweep();
    let edit = "edit runs --benchmark b --run-tag recipe:A --except-tag epoch:2 --archive --tag why=old";
    assert_says(&app.words(&format!("{edit} --dry-run")).expect(0).text, "  A-s3-e10\nWould edit 6 runs");
    assert_eq!(app.ask("b/leaderboard")["total"], 18);
    assert_says(&app.words(edit).expect(0).text, "Edited 6 runs");
    assert_eq!(app.ask("b/leaderboard")["total"], 12);
    let back = app.submit(
        "PATCH",
        "/benchmarks/b/runs?run_tag=why:old&run_tag=seed:1",
        json!({"archived": false, "tags": {"why": ""}}),
    );
    assert_eq!(each(&back.expect(200).json()["runs"], "/name"), ["A-s1-e1", "A-s1-e10"]);
    assert_eq!(app.ask("b/runs/A-s1-e1")["about"]["tags"], json!({"epoch": "1", "recipe": "A", "seed": "1"}));
}

#[test]
fn deleting_says_what_will_go_and_asks() {
    let app = TestApp::with_sweep();
    app.submit("POST", "/benchmarks/b/notes", json!({"run": "A-s1-e10", "author": "a", "text": "diverged"}))
        .expect(201);
    let refused = app.words("delete runs --benchmark b --run-tag epoch:10").expect(2).text;
    assert_says(&refused, "  B-s3-e10\nThis deletes 6 runs of benchmark \"b\", with 1 note, for good.");
    assert_eq!(runs_left(&app), 18);
    app.words("delete runs --benchmark b --run-tag epoch:10 --yes").expect(0);
    assert_eq!((runs_left(&app), &app.ask("b")["notes"]), (12, &json!(0)));
}

#[test]
fn a_missing_or_mistyped_filter_deletes_nothing() {
    let app = TestApp::with_sweep();
    for query in [
        "",
        "run_tag=",
        "q=+",
        "run_tag=recipe:A&except_tags=epoch:2",
        "run_tag=recipe:A&except_tag=epoch:3",
        "run=nobody",
    ] {
        app.submit("DELETE", &format!("/benchmarks/b/runs?{query}"), Value::Null).expect(400);
    }
    assert_eq!(runs_left(&app), 18);
}

#[test]
fn a_run_that_arrives_after_the_listing_is_not_deleted_unseen() {
    let app = TestApp::with_sweep();
    let listed =
        app.submit("DELETE", "/benchmarks/b/runs?run_tag=recipe:A&dry_run=true", Value::Null).expect(200).json();
    app.checkpoint("A", 1, 11, [9, 9]);
    let query = format!("run_tag=recipe:A&if_match={}", listed["fingerprint"].as_str().unwrap());
    app.submit("DELETE", &format!("/benchmarks/b/runs?{query}"), Value::Null).expect(409);
    app.request("POST", "/b/b/delete-runs", "application/x-www-form-urlencoded", query).expect(409);
    assert_eq!(runs_left(&app), 19);
}

#[test]
fn importing_a_run_again_says_that_its_other_tags_are_not_stored() {
    let app = TestApp::with_two_splits();
    let body = lines((0..24).map(|id| record(&id.to_string(), &FIELDS)));
    let warnings = |tag: &str| {
        let answer = app.upload(&format!("/benchmarks/b/runs?name=r&tag={tag}"), body.clone()).json();
        answer["warnings"].to_string().contains("was there already, and keeps its own tags")
    };
    assert_eq!(["seed=1", "seed=1", "seed=2"].map(warnings), [false, false, true]);
}

#[test]
fn the_runs_page_offers_to_delete_only_what_its_state_and_exception_leave() {
    let app = TestApp::with_sweep();
    app.words("edit runs --benchmark b --run-tag recipe:A --archive").expect(0);
    assert_says(&app.page_text("/runs?state=archived&except_tag=epoch:2&delete=true"), "Delete these 6 runs?");
}
