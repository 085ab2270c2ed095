//! Who may do what, and how a server behaves for those who run it.

mod authors;
mod controls;
mod operations;
mod origins;
pub mod outsiders;
mod remote;
mod roles;
mod running;
mod servers;
mod shares;
mod sign_in;

use axum::{body::Body, http::Request};
use cascadeboard::{AuthConfig, router};
use serde_json::Value;
use tower::ServiceExt;

use crate::app::{TestApp, TestResponse, record};

type Headers<'a> = &'a [(&'a str, &'a str)];

fn request(method: &str, path: &str, headers: Headers, body: &str) -> Request<Body> {
    let mut request = Request::builder().method(method).uri(path).body(Body::from(body.to_owned())).unwrap();
    for (name, value) in [("host", "localhost"), ("content-type", "application/json")].iter().chain(headers) {
        request.headers_mut().insert(name.parse::<axum::http::HeaderName>().unwrap(), value.parse().unwrap());
    }
    request
}

pub fn call(app: &TestApp, method: &str, path: &str, headers: Headers, body: &str) -> TestResponse {
    app.send(request(method, path, headers, body))
}

/// The status that a server with these flags would answer with.
fn status_under(app: &TestApp, auth_config: AuthConfig, request: Request<Body>) -> u16 {
    let mut state = app.state.clone();
    state.auth_config = auth_config;
    // On another runtime, which then ends, it could leave a dead connection in the pool.
    app.runtime.block_on(router(state).oneshot(request)).unwrap().status().as_u16()
}

/// The benchmark `b`, with the runs `good` and `poor`.
fn stocked() -> TestApp {
    let app = TestApp::new();
    app.benchmark([record("s1", &["user.active"]), record("s2", &["user.name"])]);
    app.run("good", [record("s1", &["user.active"]), record("s2", &["user.name"])]);
    app.run("poor", [record("s1", &["user.other"])]);
    app
}

/// The secret of a new token, which is named for its role.
pub fn token(app: &TestApp, role: &str) -> String {
    app.cli(&["token", "create", role, "--role", role]).expect(0).text.lines().next().unwrap().into()
}

pub fn bearer(secret: &str) -> String {
    format!("Bearer {secret}")
}

/// What a browser would send back.
fn cookie(reply: &TestResponse) -> String {
    reply.header("set-cookie").split(';').next().unwrap().into()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}
