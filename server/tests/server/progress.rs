//! The page that stands in while runs are scored under a new profile.
//!
//! A run counts as done only once its scores are stored, so holding the database's write lock stops the scoring for as
//! long as a test likes.

use cascadeboard_testing::postgres;

use crate::{
    app::{TestApp, TestResponse, record},
    durability::harness::{Sql, wait_until},
};

const PAGE: &str = "/b/b?profile=content";
const PROGRESS: &str = "Scoring under this profile for the first time";

/// With the id of the second run. Strict IoU is 0 under `raw`, and under `content` 1 for `first` and 0.5 for `second`.
fn two_runs() -> (TestApp, String) {
    let app = TestApp::new();
    app.benchmark([record("a", &["t.x=true"]), record("b", &["t.x=true"])]);
    app.run("first", [record("a", &["t.x=1"]), record("b", &["t.x=1"])]);
    let second = app.run("second", [record("a", &["t.x=1"]), record("b", &["t.x=2"])]);
    (app, second)
}

fn hold_write_lock(app: &TestApp) -> Sql {
    let mut sql = Sql::connect(&app.database.address);
    sql.rows("BEGIN");
    sql.rows(if postgres().is_some() { "LOCK TABLE scores IN EXCLUSIVE MODE" } else { "UPDATE scores SET run = run" });
    sql
}

/// Polls the page, as a browser does, until it is no longer the progress page.
fn page_after_progress(app: &TestApp, page: &str) -> TestResponse {
    let mut last = None;
    wait_until("the scoring ends", || !last.insert(app.get(page)).text.contains(PROGRESS));
    last.unwrap()
}

#[test]
fn the_page_shows_the_progress_and_then_the_figures() {
    let (app, _) = two_runs();
    let page = format!("{PAGE}&metric=strict");
    let mut sql = hold_write_lock(&app);
    // The first request starts the scoring, and the second finds it under way.
    for _ in 0..2 {
        let text = app.get(&page).expect(200).text;
        assert!(text.contains(&format!("{PROGRESS}: 0 of 2 runs done.")) && text.contains("<progress"), "{text}");
    }
    sql.rows("ROLLBACK");
    let text = page_after_progress(&app, &page).expect(200).text;
    assert!(text.contains("1.000") && text.contains("0.500"), "{text}");
}

#[test]
fn a_failure_replaces_the_progress_and_a_later_request_tries_again() {
    let (app, second) = two_runs();
    let mut sql = hold_write_lock(&app);
    assert!(app.get(PAGE).expect(200).text.contains(PROGRESS));
    // The scoring waits at the first run, and will read the second's block only after this.
    sql.rows(&format!("CREATE TEMPORARY TABLE intact AS SELECT core FROM blocks WHERE owner = '{second}'"));
    sql.rows(&format!("UPDATE blocks SET core = substr(core, 1, 9) WHERE owner = '{second}'"));
    sql.rows("COMMIT");
    let text = page_after_progress(&app, PAGE).expect(500).text;
    assert!(text.contains("damaged"), "{text}");

    sql.rows(&format!("UPDATE blocks SET core = (SELECT core FROM intact) WHERE owner = '{second}'"));
    assert!(page_after_progress(&app, PAGE).expect(200).text.contains("second"));
}
