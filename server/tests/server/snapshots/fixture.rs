//! A server that holds one folder of `fixtures/` as the benchmark `b`, and what reviewers added to it.

use std::fs;

use axum::{body::Body, http::Request};
use cascadeboard_board::Urls;
use cascadeboard_testing::ScratchDatabase;
use serde_json::{Value, json};

use super::{in_snapshots, redaction::Redactions};
use crate::app::{TestApp, TestResponse};

const BENCHMARK: &str = "/benchmarks/b";

pub struct Fixture {
    pub app: TestApp,
    pub redactions: Redactions,
    admin_token: String,
}

impl Fixture {
    /// Every fixture has the runs `weak`, `strong` and `old`, and the samples `t1/1` and `t1/2`.
    pub fn load(name: &str, urls: Urls) -> Self {
        let app = TestApp::on(ScratchDatabase::create(), urls);
        let mut redactions = Redactions::default();
        let mut name_id = |name: &str, reply: TestResponse| {
            let made = reply.expect(201).json();
            redactions.name(name, made["id"].as_str().unwrap());
            made
        };
        let read = |file: &str| fs::read(in_snapshots(&format!("fixtures/{name}/{file}"))).unwrap();
        name_id("benchmark", app.upload("/benchmarks?name=b&filename=benchmark.jsonl", read("benchmark.jsonl")));

        let files = fs::read_dir(in_snapshots(&format!("fixtures/{name}/runs"))).unwrap();
        let mut files: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        files.sort();
        for file in &files {
            let imported = app.upload(&format!("{BENCHMARK}/runs?filename={file}"), read(&format!("runs/{file}")));
            name_id(file.trim_end_matches(".jsonl"), imported);
        }
        app.submit("PATCH", &format!("{BENCHMARK}/runs/old"), json!({"archived": true})).expect(200);
        for (name, path, body) in additions() {
            name_id(name, app.submit("POST", &format!("{BENCHMARK}/{path}"), body));
            // Notes are listed by their time, which counts milliseconds.
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        let profile = json!({"name": "no-stock", "base": "content", "ignore": ["stock"]});
        app.submit("POST", "/profiles", profile).expect(201);
        let token = name_id("token", app.submit("POST", "/tokens", json!({"name": "owner", "role": "admin"})));
        Self { app, redactions, admin_token: token["secret"].as_str().unwrap().into() }
    }

    /// Asks as an admin, who is offered every control, and waits for a page that is still being scored.
    pub fn get(&self, address: &str) -> TestResponse {
        for _ in 0..600 {
            let request = Request::get(address).header("host", "localhost");
            let request = request.header("authorization", format!("Bearer {}", self.admin_token));
            let reply = self.app.send(request.body(Body::empty()).unwrap());
            if !reply.text.contains("http-equiv=\"refresh\"") {
                return reply;
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        panic!("{address} is never ready");
    }
}

/// The name that stands for each one's id, the route that makes it, and its body.
fn additions() -> [(&'static str, &'static str, Value); 6] {
    let pinned = json!({"page": "slices", "query": "run=weak&run=strong&failed=skip&by=split", "anchor": "slices"});
    [
        (
            "note-1",
            "notes",
            json!({"sample": "t1/1", "author": "Ana", "text": "Is <this> right?\nAsk.", "labels": ["bad truth"]}),
        ),
        ("note-2", "notes", json!({"run": "weak", "author": "Bo", "text": "An early prompt.", "labels": ["draft"]})),
        ("note-3", "notes", json!({"run": "weak", "sample": "t1/2", "author": "Bo", "text": "It timed out."})),
        ("pin", "links", pinned),
        ("pin-all", "links", json!({})),
        ("share", "shares", json!({})),
    ]
}
