//! The pages that stand in while runs are scored, searched or ranked.
//!
//! That work reads the database, so a test stops it for as long as it likes by keeping it from reading.

use std::{any::Any, time::Duration};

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
    // A profile needs the clock fields before its scoring starts.
    app.ask("b/health");
    (app, second)
}

/// Until the result is dropped.
fn hold_reads(app: &TestApp) -> Box<dyn Any> {
    if postgres().is_some() {
        let mut sql = Sql::connect(&app.database.address);
        sql.rows("BEGIN");
        sql.rows("LOCK TABLE scores, blocks IN ACCESS EXCLUSIVE MODE");
        return Box::new(sql);
    }
    // Nothing locks a SQLite reader out, so this takes every connection of the pool.
    let (store, runtime) = (app.state.board.store().clone(), app.runtime.handle());
    let (release, released) = tokio::sync::oneshot::channel::<()>();
    let held = runtime.block_on(async {
        let mut held = Vec::new();
        while let Ok(snapshot) = tokio::time::timeout(Duration::from_secs(3), store.snapshot()).await {
            held.push(snapshot);
        }
        held
    });
    runtime.spawn(async move { drop((released.await, held)) });
    Box::new(release)
}

/// Polls the page, as a browser does, until it is no longer the progress page.
fn page_after_progress(app: &TestApp, page: &str) -> TestResponse {
    let mut last = None;
    wait_until("the scoring ends", || !last.insert(app.get(page)).text.contains("http-equiv=\"refresh\""));
    last.unwrap()
}

#[test]
fn the_page_shows_the_progress_and_then_the_figures() {
    let (app, _) = two_runs();
    let page = format!("{PAGE}&metric=strict");
    let held = hold_reads(&app);
    // The first request starts the scoring, and the second finds it under way.
    for _ in 0..2 {
        let text = app.get(&page).expect(200).text;
        assert!(text.contains(&format!("{PROGRESS}: 0 of 2 runs done.")) && text.contains("<progress"), "{text}");
    }
    drop(held);
    let text = page_after_progress(&app, &page).expect(200).text;
    assert!(text.contains("1.000") && text.contains("0.500"), "{text}");
}

#[test]
fn a_failure_replaces_the_progress_and_a_later_request_tries_again() {
    let (app, second) = two_runs();
    let mut sql = Sql::connect(&app.database.address);
    sql.rows(&format!("CREATE TEMPORARY TABLE intact AS SELECT core FROM blocks WHERE owner = '{second}'"));
    sql.rows(&format!("UPDATE blocks SET core = substr(core, 1, 9) WHERE owner = '{second}'"));
    let held = hold_reads(&app);
    assert!(app.get(PAGE).expect(200).text.contains(PROGRESS));
    drop(held);
    let text = page_after_progress(&app, PAGE).expect(500).text;
    assert!(text.contains("damaged"), "{text}");

    sql.rows(&format!("UPDATE blocks SET core = (SELECT core FROM intact) WHERE owner = '{second}'"));
    assert!(page_after_progress(&app, PAGE).expect(200).text.contains("second"));
}

#[test]
fn a_search_for_an_invented_field_shows_its_progress_and_is_remembered() {
    let (app, _) = two_runs();
    app.run("third", [record("a", &["t.x=1", "t.made_up"]), record("b", &["t.other"])]);
    app.get("/b/b/samples").expect(200);
    let (page, held) = ("/b/b/samples?class=invented_field&table=t&field=made_up", hold_reads(&app));
    assert!(app.get(page).expect(200).text.contains("for this field: 0 of 3 runs done."));
    drop(held);
    assert!(page_after_progress(&app, page).expect(200).text.contains(">1 sample"));
}

#[test]
fn the_home_page_does_not_wait_for_a_slow_benchmark() {
    let (app, _) = two_runs();
    page_after_progress(&app, "/");
    app.upload("/benchmarks?name=slow", crate::app::lines([record("a", &["t.x"])])).expect(201);
    app.get("/api/v1/revision").expect(200);
    let held = hold_reads(&app);
    let home = app.get("/").expect(200).text;
    assert!(home.contains("Its runs are being ranked.") && home.contains(">second<"), "{home}");
    drop(held);
    assert!(!page_after_progress(&app, "/").text.contains("being ranked"));
}
