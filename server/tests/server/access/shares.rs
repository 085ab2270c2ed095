//! What the holder of a share link sees.

use cascadeboard_board::Page;
use cascadeboard_model::Keyword;
use serde_json::{Value, json};

use super::{bearer, call, cookie, running::eventually, stocked, text, token};
use crate::app::{TestApp, lines, record};

fn share(app: &TestApp, settings: Value) -> Value {
    app.submit("POST", "/benchmarks/b/shares", settings).expect(201).json()
}

fn open(app: &TestApp, share: &Value) -> String {
    cookie(&app.get(&text(&share["url"])).expect(303))
}

#[test]
fn a_share_link_shows_its_runs_and_nothing_else_anywhere() {
    let app = stocked();
    let answers = || lines([record("s1", &["user.active"])]);
    let hidden = app.upload("/benchmarks/b/runs?name=private-run&model=private-model&tag=private=tag", answers());
    let hidden = text(&hidden.expect(201).json()["id"]);
    let deleted = app.run("private-deleted", [record("s2", &[])]);
    app.upload("/benchmarks?name=private-benchmark", answers()).expect(201);
    let note = json!({"run": hidden, "sample": "s1", "author": "private", "text": "private", "labels": ["private"]});
    app.submit("POST", "/benchmarks/b/notes", note).expect(201);
    app.submit("POST", "/profiles", json!({"name": "private", "base": "raw", "ignore": ["private"]})).expect(201);
    let link = text(&app.submit("POST", "/benchmarks/b/links", json!({})).expect(201).json()["id"]);
    app.submit("DELETE", &format!("/benchmarks/b/runs/{deleted}"), json!({})).expect(204);
    let made = share(&app, json!({"query": "run=good&run=poor"}));
    app.run("private-later", [record("s2", &["user.name"])]);
    let document = app.get("/api/v1/openapi.json").json();
    token(&app, "admin");

    let held = open(&app, &made);
    let get = |path: &str| call(&app, "GET", path, &[("cookie", &held)], "");
    let landing = get(get(&format!("/s/{}", text(&made["link"]))).expect(303).header("location")).expect(200).text;
    assert!(landing.contains("good") && landing.contains("poor"));
    assert_eq!(get("/api/v1/benchmarks/b/leaderboard").json()["runs"].as_array().unwrap().len(), 2);
    get("/api/v1/benchmarks/b/runs/good/export").expect(200);
    get("/b/private-benchmark").expect(404);
    get(&format!("/s/{link}")).expect(404);

    let routes = document["paths"].as_object().unwrap().keys().map(|route| route.replace("{b}", "b"));
    let pages = Page::ALL.iter().map(|page| format!("/b/b/{}", page.key()));
    let others =
        ["/", "/b/x", "/b/b/runs/{id}", "/api/v1/benchmarks/x", "/metrics", "/shares", "/import"].map(String::from);
    let paths = routes.chain(pages).chain(others);
    let mut paths: Vec<_> =
        paths.flat_map(|path| ["good", &hidden, &deleted].map(|id| path.replace("{id}", id))).collect();
    paths.dedup();
    let queries = [
        "by=model&base=good&candidate=poor".into(),
        "run=good&sample=s1".into(),
        format!("run={hidden}&sample=s1&base=good&candidate={hidden}"),
        format!("run={deleted}"),
        format!("pin={link}"),
        "model=x".into(),
        "run_tag=x".into(),
        "label=x".into(),
        "profile=x".into(),
    ];
    for (path, query) in paths.iter().flat_map(|path| queries.iter().map(move |query| (path, query))) {
        let seen = get(&format!("{path}?{query}"));
        assert!(seen.status < 500 && !seen.text.contains("private"), "{path}?{query}: {}", seen.text);
    }
}

#[test]
fn two_links_in_one_browser_both_work_until_one_is_revoked() {
    let app = stocked();
    let [first, second] = ["run=good", "run=poor"].map(|query| share(&app, json!({"query": query})));
    let admin = bearer(&token(&app, "admin"));
    let held = format!("{}; {}", open(&app, &first), open(&app, &second));
    let runs = || call(&app, "GET", "/api/v1/benchmarks/b", &[("cookie", &held)], "").json()["runs"].clone();
    assert_eq!(runs(), 2);

    app.cli(&["share", "revoke", &text(&first["id"])]).expect(0);
    assert_eq!(runs(), 1);
    assert!(app.get(&text(&first["url"])).expect(410).text.contains("was revoked"));
    let listed = call(&app, "GET", "/api/v1/shares", &[("authorization", &admin)], "");
    assert!(listed.text.contains(r#""state":"revoked""#) && !listed.text.contains("cbs_"));
}

#[test]
fn a_share_link_expires() {
    let app = stocked();
    app.submit("POST", "/benchmarks/b/shares", json!({"seconds": 0})).expect(400);
    let [url, lasting] = [1, 3600].map(|seconds| text(&share(&app, json!({"seconds": seconds}))["url"]));
    token(&app, "admin");
    eventually("the link expired", || app.get(&url).text.contains("has expired"));
    for (url, status) in [(url, 401), (lasting, 200)] {
        let held = format!("cascadeboard_share_x={}", url.rsplit('/').next().unwrap());
        call(&app, "GET", "/b/b", &[("cookie", &held)], "").expect(status);
    }
}

#[test]
fn a_share_of_a_deleted_benchmark_says_so_and_does_not_open_its_namesake() {
    let app = stocked();
    let made = share(&app, json!({}));
    app.submit("DELETE", "/benchmarks/b", json!({})).expect(204);
    app.benchmark([record("s9", &["user.active"])]);
    token(&app, "admin");
    let held = open(&app, &made);
    for path in ["/b/b".into(), format!("/s/{}", text(&made["link"]))] {
        assert!(call(&app, "GET", &path, &[("cookie", &held)], "").expect(410).text.contains("was deleted"));
    }
}
