//! A server with no tokens, and the pages of other sites.

use cascadeboard::AuthConfig;
use cascadeboard_board::Urls;
use cascadeboard_testing::ScratchDatabase;

use super::{call, request, status_under, stocked};
use crate::app::TestApp;

#[test]
fn with_no_tokens_only_our_own_hosts_are_answered() {
    let app = TestApp::on(ScratchDatabase::create(), Urls::new("https://board.example", ""));
    for host in ["localhost:3000", "127.0.0.1:8", "[::1]:3000", "Board.example"] {
        call(&app, "GET", "/", &[("host", host)], "").expect(200);
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example", "other.example@localhost"] {
        let refusal = call(&app, "GET", "/api/v1/benchmarks", &[("host", host)], "").expect(403);
        assert!(refusal.text.contains("--public-url"));
    }
}

#[test]
fn the_pages_of_other_sites_can_change_nothing() {
    let app = stocked();
    let delete = |headers| call(&app, "DELETE", "/api/v1/benchmarks/b", headers, "");
    delete(&[("origin", "https://other.example")]).expect(403);
    delete(&[("origin", "http://localhost:8080")]).expect(403);
    delete(&[("origin", "null")]).expect(403);
    delete(&[("sec-fetch-site", "cross-site")]).expect(403);
    call(&app, "GET", "/b/b", &[("sec-fetch-site", "cross-site")], "").expect(200);
    delete(&[("origin", "http://localhost")]).expect(204);
}

#[test]
fn another_address_needs_a_token_or_no_auth() {
    let app = TestApp::new();
    assert!(app.cli(&["serve", "--listen", "0.0.0.0:0"]).expect(2).text.contains("--no-auth"));
    let exposed = AuthConfig { is_exposed: true, ..AuthConfig::default() };
    let status =
        |auth_config, path| status_under(&app, auth_config, request("GET", path, &[("host", "board.example")], ""));
    assert_eq!([status(exposed, "/"), status(exposed, "/healthz")], [401, 200]);
    assert_eq!(status(AuthConfig { no_auth: true, ..exposed }, "/"), 200);
}

#[test]
fn every_answer_has_a_strict_policy() {
    let app = stocked();
    for path in ["/", "/b/b", "/api", "/nowhere", "/api/v1/benchmarks", "/api/v1/benchmarks/b/report", "/favicon.svg"] {
        let reply = app.get(path);
        let policy = reply.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("'unsafe-"), "{path}: {policy}");
    }
}
