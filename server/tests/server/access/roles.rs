//! Tokens and their roles.

use cascadeboard::AuthConfig;

use super::{bearer, call, request, status_under, stocked, token};
use crate::app::TestApp;

const CALLERS: [&str; 6] = ["none", "share", "public", "read", "write", "admin"];

/// What the OpenAPI document does not list, with the least caller who may use it.
const OUTSIDE_THE_API: [(&str, &str, &str); 33] = [
    ("GET", "/healthz", "none"),
    ("GET", "/favicon.svg", "none"),
    ("GET", "/pkg/cascadeboard.css", "none"),
    ("GET", "/api", "none"),
    ("GET", "/api/v1/openapi.json", "none"),
    ("GET", "/sign-in", "none"),
    ("POST", "/sign-out", "none"),
    ("GET", "/share/x", "none"),
    ("GET", "/", "share"),
    ("GET", "/b/b", "share"),
    ("GET", "/b/b/", "share"),
    ("GET", "/b/b/runs", "share"),
    ("GET", "/s/x", "share"),
    ("GET", "/nowhere", "share"),
    ("GET", "/metrics", "read"),
    ("POST", "/b/b/links", "read"),
    ("GET", "/import", "write"),
    ("POST", "/import", "write"),
    ("POST", "/b/b/notes", "write"),
    ("POST", "/b/b/profiles", "write"),
    ("POST", "/b/b/runs/x/archive", "write"),
    ("GET", "/b/b/notes", "share"),
    ("POST", "/b/b/notes/x/edit", "write"),
    ("POST", "/b/b/notes/x/delete", "write"),
    ("POST", "/b/b/label-samples", "write"),
    ("POST", "/b/b/edit-label", "write"),
    ("POST", "/b/b/save-view", "write"),
    ("POST", "/b/b/views/x/delete", "write"),
    ("POST", "/b/b/save-review", "write"),
    ("POST", "/b/b/reviews/x/delete", "write"),
    ("GET", "/shares", "admin"),
    ("POST", "/b/b/shares", "admin"),
    ("POST", "/shares/x/revoke", "admin"),
];

/// The roles as the documentation states them, said apart from the server's own table.
fn least_caller(method: &str, route: &str) -> &'static str {
    match (method, route.rsplit('/').next().unwrap()) {
        ("DELETE", _) if ["/notes/", "/views/", "/reviews/"].iter().any(|own| route.contains(own)) => "write",
        ("DELETE", _) | (_, "tokens" | "shares" | "backup" | "check" | "restore") => "admin",
        ("GET", "profiles" | "views" | "versions") => "public",
        ("GET", _) if route.contains("/reviews") => "public",
        ("GET", "site") => "read",
        ("GET", _) => "share",
        ("POST", "links") => "read",
        _ => "write",
    }
}

fn every_route(app: &TestApp) -> Vec<(String, String, &'static str)> {
    let mut routes = OUTSIDE_THE_API.map(|(method, path, least)| (method.into(), path.into(), least)).to_vec();
    for (route, methods) in app.get("/api/v1/openapi.json").json()["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys().map(|method| method.to_uppercase()) {
            let least = least_caller(&method, route);
            routes.push((method, route.replace("{b}", "missing").replace("{id}", "x"), least));
        }
    }
    routes
}

#[test]
fn every_route_admits_the_callers_that_it_should_and_no_others() {
    let app = stocked();
    let routes = every_route(&app);
    assert!(routes.len() > 60);
    let link = app.cli(&["share", "create", "--benchmark", "b"]).expect(0).text;
    let share = link.lines().next().unwrap().rsplit('/').next().unwrap().to_owned();
    let secrets =
        [None, Some(share), None].into_iter().chain(["read", "write", "admin"].map(|role| Some(token(&app, role))));

    for (rank, secret) in secrets.collect::<Vec<_>>().into_iter().enumerate() {
        let (caller, authorization) = (CALLERS[rank], secret.as_deref().map(bearer));
        let headers: Vec<_> = authorization.iter().map(|value| ("authorization", value.as_str())).collect();
        for (method, path, least) in &routes {
            let request = request(method, path, &headers, "");
            let status = match caller {
                "public" => status_under(&app, AuthConfig { public_read: true, ..AuthConfig::default() }, request),
                _ => app.send(request).status,
            };
            if CALLERS[..=rank].contains(least) {
                assert!(![401, 403, 405].contains(&status) && status < 500, "{caller}: {method} {path} gave {status}");
            } else {
                assert_eq!(status, if secret.is_some() { 403 } else { 401 }, "{caller}: {method} {path}");
            }
        }
    }
}

#[test]
fn revoking_the_last_token_does_not_open_the_server() {
    let app = stocked();
    let authorization = bearer(&token(&app, "admin"));
    call(&app, "GET", "/api/v1/benchmarks", &[("authorization", &authorization)], "").expect(200);

    app.cli(&["token", "revoke", "admin"]).expect(0);
    let refusal = call(&app, "GET", "/api/v1/benchmarks", &[("authorization", &authorization)], "").expect(401);
    assert_eq!(refusal.header("www-authenticate"), "Bearer");
    app.get("/api/v1/benchmarks").expect(401);
    let no_auth = AuthConfig { no_auth: true, ..AuthConfig::default() };
    assert_eq!(status_under(&app, no_auth, request("GET", "/api/v1/tokens", &[], "")), 200);
}

#[test]
fn only_the_hash_of_a_token_is_stored() {
    let app = TestApp::new();
    let secret = token(&app, "write");
    let stored = format!("{:?}", app.runtime.block_on(app.state.board.store().tokens()).unwrap());
    let listed = app.cli(&["token", "list"]).expect(0).text;
    assert!(listed.contains("write") && stored.contains("write"));
    assert!(!(stored + &listed).contains(&secret[4..]));
}

#[test]
fn a_token_needs_a_printable_name_of_its_own() {
    let app = TestApp::new();
    app.submit("POST", "/tokens", serde_json::json!({"name": "a\0b", "role": "read"})).expect(400);
    token(&app, "read");
    assert!(app.cli(&["token", "create", "read"]).expect(2).text.contains("already there"));
    assert!(app.cli(&["token", "revoke", "other"]).expect(2).text.contains("known values: read"));
}

#[test]
fn public_read_lets_nobody_write_even_before_there_is_a_token() {
    let (app, public) = (stocked(), AuthConfig { public_read: true, ..AuthConfig::default() });
    assert_eq!(status_under(&app, public, request("GET", "/b/b", &[], "")), 200);
    assert_eq!(status_under(&app, public, request("DELETE", "/api/v1/benchmarks/b", &[], "")), 401);
}
