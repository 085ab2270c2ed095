//! Logs, metrics, caching, time limits and stopping.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use serde_json::Value;

use super::{
    bearer, call, cookie,
    running::{Running, eventually},
    stocked, token,
};
use crate::{
    app::{TestApp, lines, record},
    snapshots::PageText,
};

fn connect(server: &Running) -> TcpStream {
    let stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream
}

/// Returns once the server is waiting for the body.
fn begin_upload(server: &Running, length: usize) -> TcpStream {
    let mut stream = connect(server);
    let head = "POST /api/v1/benchmarks?name=late HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue";
    write!(stream, "{head}\r\nContent-Length: {length}\r\n\r\n").unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    stream
}

#[test]
fn the_log_has_a_line_for_each_request_and_no_secret() {
    let app = stocked();
    let link = app.cli(&["share", "create", "--benchmark", "b"]).text;
    let (secret, server) = (token(&app, "read"), Running::start(&app, &["--log-format", "json"]));
    let session = cookie(&server.call("POST", "/sign-in", &[], &format!("token={secret}")));
    server.get(&format!("/b/b?token={secret}"), &[("cookie", &session)]).expect(200);
    server.get(&format!("/b/{secret}"), &[("authorization", &bearer(&secret))]).expect(404);
    server.get(&link.lines().next().unwrap()[link.find("/share/").unwrap()..], &[]).expect(303);

    let log = server.log();
    assert!(!["cbt_", "cbs_", "cbc_"].iter().any(|prefix| log.contains(prefix)), "{log}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let requests: Vec<_> = lines.iter().filter(|line| line["message"] == "request").collect();
    assert_eq!(requests.len(), 4);
    let fields = ["path", "route", "viewer", "client"].map(|field| requests[1][field].clone());
    assert_eq!(fields, ["/b/b", "/b/{b}", "read", "127.0.0.1"]);
}

#[test]
fn behind_a_proxy_one_callers_wrong_tokens_do_not_stop_another() {
    let app = TestApp::new();
    let (secret, server) = (token(&app, "read"), Running::start(&app, &[]));
    let sign_in =
        |from, secret| server.call("POST", "/sign-in", &[("x-forwarded-for", from)], &format!("token={secret}"));
    (0..10).for_each(|_| drop(sign_in("192.0.2.1", "wrong").expect(401)));
    sign_in("192.0.2.9, 192.0.2.1", "wrong").expect(429);
    sign_in("192.0.2.2", &secret).expect(303);
}

#[test]
fn metrics_count_requests_by_route() {
    let app = stocked();
    app.ask("b/leaderboard");
    let metrics = app.get("/metrics").expect(200).text;
    let counted =
        r#"cascadeboard_http_requests_total{method="GET",route="/api/v1/benchmarks/{b}/leaderboard",status="200"} 1"#;
    for line in [counted, "cascadeboard_runs 2", "cascadeboard_database_up 1"] {
        assert!(metrics.lines().any(|given| given == line), "no {line} in {metrics}");
    }
}

#[test]
fn an_answer_that_has_not_changed_is_not_sent_again() {
    let app = stocked();
    let paths = ["/api/v1/benchmarks/b/leaderboard", "/pkg/cascadeboard.css"];
    let tags = paths.map(|path| app.get(path).header("etag").to_owned());
    let statuses = || [0, 1].map(|one| call(&app, "GET", paths[one], &[("if-none-match", &tags[one])], "").status);
    assert_eq!(statuses(), [304, 304]);
    app.run("third", [record("s2", &[])]);
    assert_eq!(statuses(), [200, 304]);
}

#[test]
fn pages_are_compressed() {
    let app = TestApp::new();
    let reply = Running::start(&app, &[]).get("/api", &[("accept-encoding", "gzip")]).expect(200);
    assert_eq!(reply.header("content-encoding"), "gzip");
}

#[test]
fn a_silent_client_is_dropped() {
    let app = TestApp::new();
    let server = Running::start(&app, &["--timeout", "2"]);
    let (mut idle, mut stalled, mut answer) = (connect(&server), begin_upload(&server, 100), String::new());
    assert_eq!(idle.read(&mut [0]).unwrap(), 0);
    stalled.read_to_string(&mut answer).unwrap();
    assert!(answer.contains("nothing arrived for 2 s"), "{answer}");
}

#[test]
fn sigterm_lets_an_upload_finish() {
    let app = TestApp::new();
    let (mut server, file) = (Running::start(&app, &[]), lines([record("s1", &["user.active"])]));
    let (_idle, mut upload, mut answer) = (connect(&server), begin_upload(&server, file.len()), String::new());
    server.terminate();
    eventually("the server began to stop", || server.log().contains("stopping"));
    upload.write_all(file.as_bytes()).unwrap();
    upload.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 201"), "{answer}");
    assert!(server.wait().success() && !server.log().contains("cut off"));
    app.ask("late");
}

#[test]
fn the_document_spells_keywords_as_answers_do_and_a_body_must_be_an_object() {
    let app = stocked();
    let types = &app.get("/api/v1/openapi.json").json()["components"]["schemas"];
    assert_eq!(types["Role"]["enum"], serde_json::json!(["read", "write", "admin"]));
    app.submit("PATCH", "/benchmarks/b", serde_json::json!([null, null])).expect(400);
}

#[test]
fn the_reference_lists_every_route() {
    let app = TestApp::new();
    let page = PageText::of(&app.get("/api").expect(200).text).text;
    let heading = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [method, route, ..] if route.starts_with("/api/v1/") => Some(format!("{method} {route}")),
        _ => None,
    };
    let listed: BTreeSet<_> = page.lines().filter_map(heading).collect();
    let mut described = BTreeSet::new();
    for (route, methods) in app.get("/api/v1/openapi.json").json()["paths"].as_object().unwrap() {
        described
            .extend(methods.as_object().unwrap().keys().map(|method| format!("{} {route}", method.to_uppercase())));
    }
    assert_eq!(listed, described);
    for known in ["GET /api/v1/benchmarks/{b}/leaderboard", "DELETE /api/v1/tokens/{id}", "POST /api/v1/restore"] {
        assert!(listed.contains(known), "{known}");
    }
}

#[test]
fn static_files_have_their_media_types() {
    let app = TestApp::new();
    for (path, media_type) in [("/pkg/cascadeboard.css", "text/css; charset=utf-8"), ("/favicon.svg", "image/svg+xml")]
    {
        assert_eq!(app.get(path).expect(200).header("content-type"), media_type);
    }
}
