//! The binary as a server on a port of its own, and a client for it.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use axum::http::Request;
use tempfile::NamedTempFile;

use super::Headers;
use crate::app::{TestApp, TestResponse};

pub struct Running {
    /// Without the last slash.
    pub url: String,
    child: Child,
    log: NamedTempFile,
}

impl Running {
    pub fn start(app: &TestApp, flags: &[&str]) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut command = app.command(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut greeting = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut greeting).unwrap();
        let server =
            Self { url: greeting.trim_start_matches("Serving on ").trim_end_matches(['/', '\n']).into(), child, log };
        assert!(!server.url.is_empty(), "{}", server.log());
        server
    }

    pub fn call(&self, method: &str, path: &str, headers: Headers, body: &str) -> TestResponse {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent: ureq::Agent = cascadeboard_agent::http_client("127.0.0.1").build().into();
        let answer =
            if method == "GET" { agent.run(request.body(()).unwrap()) } else { agent.run(request.body(body).unwrap()) };
        let (head, mut body) = answer.unwrap().into_parts();
        let text = String::from_utf8_lossy(&body.read_to_vec().unwrap()).into();
        TestResponse { status: head.status.as_u16(), headers: head.headers, text }
    }

    pub fn get(&self, path: &str, headers: Headers) -> TestResponse {
        self.call("GET", path, headers, "")
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn terminate(&self) {
        assert!(Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came about that {what}");
        thread::sleep(Duration::from_millis(50));
    }
}
