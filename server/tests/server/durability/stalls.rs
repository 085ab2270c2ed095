//! A client that stops reading, and a writer that stands still, hold up nobody else.

use std::{io::Read, process::Command, thread};

use cascadeboard_testing::postgres;
use serde_json::json;

use super::harness::{Installation, assert_says, predictions, reply_of, wait_until};

/// An export of this many predictions is far more than a socket's buffers take.
const SIZE: usize = 3000;
const NOISE: usize = 8000;

#[test]
fn a_client_that_stops_reading_is_dropped_and_gives_up_its_place() {
    let installation = Installation::new();
    installation.benchmark(SIZE);
    installation.write("r.jsonl", predictions(SIZE, NOISE));
    installation.run("import run r.jsonl --benchmark b").expect(0);
    let server = installation.serve_with(" --timeout 2");
    for (route, places) in [("/api/v1/benchmarks/b/runs/r/export", 6), ("/api/v1/backup", 2)] {
        let stall = |_| {
            let mut stream = server.begin("GET", route, 0);
            stream.read_exact(&mut [0; 12]).unwrap();
            stream
        };
        let stalled: Vec<_> = (0..places).map(stall).collect();
        server.get("/healthz").expect(200);
        // This one is let in only when another has been dropped.
        let whole = server.get(route).expect(200).text.len();
        let rest = stalled.into_iter().map(|mut stream| {
            let mut bytes = Vec::new();
            _ = stream.read_to_end(&mut bytes);
            String::from_utf8_lossy(&bytes).len()
        });
        assert!(rest.min().unwrap() < whole * 9 / 10, "{route}");
    }
}

#[test]
fn reads_go_on_while_writers_wait_for_the_lock() {
    let installation = Installation::new();
    installation.benchmark(3);
    let server = installation.serve();
    server.post("/benchmarks/b/runs?name=r", predictions(3, 0)).expect(201);
    let mut holder = installation.sql();
    holder.rows("BEGIN");
    holder.rows("UPDATE cascadeboard SET revision = revision");
    thread::scope(|threads| {
        // More than either pool has connections.
        for _ in 0..70 {
            threads.spawn(|| {
                server
                    .post("/benchmarks/b/notes", json!({"run": "r", "author": "a", "text": "t"}).to_string())
                    .expect(201)
            });
        }
        let leaderboard = server.get("/api/v1/benchmarks/b/leaderboard?profile=content").expect(200).json();
        assert_eq!(leaderboard["runs"][0]["metrics"]["iou"]["mean"], 0.5);
        installation.run("leaderboard --benchmark b --profile content").expect(0);
        server.get("/healthz").expect(200);
        holder.rows("ROLLBACK");
    });
    let stored = "SELECT run FROM scores WHERE profile = 'content'";
    wait_until("the scores are stored after all", || !holder.rows(stored).is_empty());
}

#[test]
fn postgres_ends_an_import_that_is_suspended_as_it_publishes() {
    if postgres().is_none() {
        return;
    }
    let installation = Installation::new();
    installation.benchmark(SIZE);
    installation.write("r.jsonl", predictions(SIZE, 100));
    // The import waits here with the write lock, and so is suspended at a known point.
    let (mut gate, mut watch) = (installation.sql(), installation.sql());
    gate.rows("BEGIN");
    gate.rows("LOCK TABLE blocks IN EXCLUSIVE MODE");
    let import =
        installation.command("import run r.jsonl --benchmark b").stderr(std::process::Stdio::piped()).spawn().unwrap();
    let signal =
        |name: &str| assert!(Command::new("kill").args([name, &import.id().to_string()]).status().unwrap().success());
    wait_until("the import publishes", || watch.is_being_written());
    signal("-STOP");
    gate.rows("ROLLBACK");

    let edit = installation.run("edit benchmark b --description meanwhile");
    signal("-CONT");
    edit.expect(0);
    assert_says(&reply_of(import.wait_with_output().unwrap()).expect(3), "try again");
    installation.assert_no_run();
}
