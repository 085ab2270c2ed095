//! A server in this process on a scratch database, and small builders for its input.

use std::{
    path::PathBuf,
    process::{Command, Output},
};

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{HeaderMap, Request},
};
use cascadeboard::{AppState, router};
use cascadeboard_board::{Board, Urls};
use cascadeboard_testing::ScratchDatabase;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tower::ServiceExt;

pub struct TestApp {
    pub state: AppState,
    pub database: ScratchDatabase,
    router: Router,
    pub runtime: Runtime,
}

pub struct TestResponse {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl TestResponse {
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

impl TestApp {
    pub fn new() -> Self {
        Self::on(ScratchDatabase::create(), Urls::default())
    }

    pub fn on(database: ScratchDatabase, urls: Urls) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let state = AppState::new(Board::open(&database.address, runtime.handle().clone(), urls).unwrap());
        Self { router: router(state.clone()), state, database, runtime }
    }

    pub fn send(&self, request: Request<Body>) -> TestResponse {
        self.runtime.block_on(async {
            let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
            let text = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into();
            TestResponse { status: head.status.as_u16(), headers: head.headers, text }
        })
    }

    pub fn request(&self, method: &str, path: &str, content_type: &str, body: impl Into<Body>) -> TestResponse {
        let request = Request::builder().method(method).uri(path).header("host", "localhost");
        self.send(request.header("content-type", content_type).body(body.into()).unwrap())
    }

    pub fn get(&self, path: &str) -> TestResponse {
        self.request("GET", path, "text/plain", ())
    }

    /// The JSON of a route below `/api/v1/benchmarks/`, which must succeed.
    #[track_caller]
    pub fn ask(&self, route: &str) -> Value {
        self.get(&format!("/api/v1/benchmarks/{route}")).expect(200).json()
    }

    /// `path` is below `/api/v1`.
    pub fn submit(&self, method: &str, path: &str, body: Value) -> TestResponse {
        self.request(method, &format!("/api/v1{path}"), "application/json", body.to_string())
    }

    /// `path` is below `/api/v1`.
    pub fn upload(&self, path: &str, file: impl Into<Body>) -> TestResponse {
        self.request("POST", &format!("/api/v1{path}"), "application/octet-stream", file)
    }

    /// Imports the benchmark `b`.
    #[track_caller]
    pub fn benchmark(&self, samples: impl IntoIterator<Item = Value>) -> &Self {
        self.upload("/benchmarks?name=b", lines(samples)).expect(201);
        self
    }

    /// Imports a run of the benchmark `b`, and gives its id.
    #[track_caller]
    pub fn run(&self, name: &str, predictions: impl IntoIterator<Item = Value>) -> String {
        let answer = self.upload(&format!("/benchmarks/b/runs?name={}", encoded(name)), lines(predictions));
        answer.expect(201).json()["id"].as_str().unwrap().into()
    }

    /// The binary, on this app's database and in its folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cascadeboard"));
        command
            .args(arguments)
            .env("CASCADEBOARD_DATABASE", &self.database.address)
            .current_dir(self.database.folder.path());
        command
    }

    /// Runs the binary, with its exit status as the reply's, and both its outputs as the text.
    pub fn cli(&self, arguments: &[&str]) -> TestResponse {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        self.state.board.refresh().unwrap();
        let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into();
        TestResponse { status: status.code().unwrap() as u16, headers: HeaderMap::new(), text }
    }

    /// Writes a file into the folder in which commands run.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.database.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }
}

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

pub fn encoded(text: &str) -> String {
    text.bytes()
        .map(|byte| if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

/// A sample or a prediction. Each change is `table.field`, `table.field=new` or `table.field=old>new`.
pub fn record(id: &str, changes: &[&str]) -> Value {
    let change = |text: &&str| {
        let (name, values) = text.split_once('=').unwrap_or((text, "1"));
        let ((table, field), (old, new)) =
            (name.split_once('.').unwrap(), values.split_once('>').unwrap_or(("", values)));
        json!({"table": table, "field": field, "old": old, "new": new})
    };
    json!({"id": id, "changes": changes.iter().map(change).collect::<Vec<_>>()})
}

/// `record` with the keys of `more` too.
pub fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

/// The item of a JSON list whose `name` is `name`.
#[track_caller]
pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

#[track_caller]
pub fn assert_close(actual: &Value, expected: f64, tolerance: f64) {
    assert!(actual.as_f64().is_some_and(|actual| (actual - expected).abs() <= tolerance), "{actual} is not {expected}");
}
