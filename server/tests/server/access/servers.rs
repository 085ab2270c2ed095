//! Several servers on one database, and a database that goes away.

use std::{
    io,
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::json;

use super::{
    bearer, cookie,
    running::{Running, eventually},
    stocked, text, token,
};
use crate::app::{lines, record};

const JSON: (&str, &str) = ("content-type", "application/json");

#[test]
fn two_servers_share_imports_sign_ins_and_links() {
    let app = stocked();
    let (one, other) = (Running::start(&app, &[]), Running::start(&app, &[]));
    let made = one.call("POST", "/api/v1/tokens", &[JSON], r#"{"name": "me", "role": "admin"}"#).expect(201).json();
    other.get("/", &[]).expect(401);

    let session = cookie(&one.call("POST", "/sign-in", &[], &format!("token={}", text(&made["secret"]))));
    let signed_in = [("cookie", session.as_str()), JSON];
    other.get("/b/b", &signed_in).expect(200);

    one.call("POST", "/api/v1/benchmarks/b/runs?name=third", &signed_in, &lines([record("s2", &[])])).expect(201);
    eventually("the run showed", || other.get("/api/v1/benchmarks/b/leaderboard", &signed_in).text.contains("third"));

    let link = one.call("POST", "/api/v1/benchmarks/b/links", &signed_in, "{}").expect(201).json();
    other.get(&text(&link["url"]), &signed_in).expect(303);
    let share = other.call("POST", "/api/v1/benchmarks/b/shares", &signed_in, "{}").expect(201).json();
    let guest = cookie(&one.get(&text(&share["url"]), &[]).expect(303));
    other.get("/b/b", &[("cookie", &guest)]).expect(200);

    other.call("POST", "/sign-out", &signed_in, "").expect(303);
    one.get("/", &signed_in).expect(401);
}

/// Passes connections on to the database. It holds `None` while it is cut.
#[derive(Clone)]
struct Relay(Arc<Mutex<Option<Vec<TcpStream>>>>);

impl Relay {
    /// With the address that it listens on.
    fn to(target: String) -> (Self, String) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (relay, address) = (Self(Arc::new(Mutex::new(Some(Vec::new())))), listener.local_addr().unwrap());
        let shared = relay.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|near| shared.pass(near, &target)));
        (relay, address.to_string())
    }

    fn pass(&self, near: TcpStream, target: &str) {
        let Some(open) = &mut *self.0.lock().unwrap() else { return };
        let far = TcpStream::connect(target).unwrap();
        for (from, to) in [(&near, &far), (&far, &near)] {
            let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
            thread::spawn(move || _ = io::copy(&mut from, &mut to));
        }
        open.extend([near, far]);
    }

    fn cut(&self) {
        self.0.lock().unwrap().take().into_iter().flatten().for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    }

    fn restore(&self) {
        *self.0.lock().unwrap() = Some(Vec::new());
    }
}

#[test]
fn a_server_says_that_postgres_is_down_and_recovers_alone() {
    let Some(postgres) = cascadeboard_testing::postgres() else { return };
    let app = stocked();
    let target = postgres.rsplit('@').next().unwrap();
    let (relay, address) = Relay::to(target.into());
    let authorization = bearer(&token(&app, "write"));
    let server = Running::start(&app, &["--database", &app.database.address.replace(target, &address)]);
    let headers = [("authorization", authorization.as_str()), JSON];
    let note = json!({"run": "good", "author": "me", "text": "a\0b"}).to_string();
    let write = || server.call("POST", "/api/v1/benchmarks/b/notes", &headers, &note);
    server.get("/api/v1/benchmarks/b/leaderboard", &headers).expect(200);

    relay.cut();
    assert!(server.get("/healthz", &[]).expect(503).text.contains("the database is down"));
    assert!(write().expect(503).text.contains("the database is down"));
    server.get("/api/v1/benchmarks/b/leaderboard", &headers).expect(200);
    app.cli(&["edit", "run", "poor", "--benchmark", "b", "--name", "meanwhile"]).expect(0);

    relay.restore();
    eventually("it was healthy again", || server.get("/healthz", &[]).status == 200);
    eventually("it caught up", || server.get("/api/v1/benchmarks/b/runs", &headers).text.contains("meanwhile"));
    write().expect(201);
    assert_eq!(server.get("/api/v1/benchmarks/b/notes", &headers).json()["notes"][0]["text"], "a\0b");
}
