//! What the holder of a share link sees.

use cascadeboard_board::Page;
use cascadeboard_model::Keyword;
use regex::Regex;
use serde_json::{Value, json};

use super::{bearer, call, cookie, running::eventually, stocked, text, token};
use crate::app::{TestApp, encoded, lines, record};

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
    let its_page = call(&app, "GET", &format!("/b/b?pin={}", text(&first["link"])), &[("cookie", &held)], "");
    assert!(its_page.expect(401).text.contains("was revoked"));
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
    let held = open(&app, &made);
    app.submit("DELETE", "/benchmarks/b", json!({})).expect(204);
    app.benchmark([record("s9", &["user.active"])]);
    token(&app, "admin");
    assert!(app.get(&text(&made["url"])).expect(410).text.contains("was deleted"));
    for path in ["/b/b".into(), format!("/s/{}", text(&made["link"]))] {
        assert!(call(&app, "GET", &path, &[("cookie", &held)], "").expect(401).text.contains("was deleted"));
    }
}

#[test]
fn a_link_lets_in_exactly_while_it_is_listed_as_active() {
    let app = stocked();
    let settings = [
        json!({"query": "run=good"}),
        json!({}),
        json!({"query": "run=good"}),
        json!({"query": "run=good", "seconds": 2}),
    ];
    let made = settings.map(|settings| share(&app, settings));
    app.submit("DELETE", "/benchmarks/b/runs/poor", json!({})).expect(204);
    app.submit("DELETE", &format!("/shares/{}", text(&made[2]["id"])), json!({})).expect(204);
    let admin = bearer(&token(&app, "admin"));
    let list = || call(&app, "GET", "/api/v1/shares", &[("authorization", &admin)], "").json()["shares"].clone();
    eventually("one expired", || list().to_string().contains("expired"));

    for (share, (state, status)) in
        made.iter().zip([("active", 200), ("deleted", 401), ("revoked", 401), ("expired", 401)])
    {
        assert_eq!(list().as_array().unwrap().iter().find(|one| one["id"] == share["id"]).unwrap()["state"], state);
        let secret = text(&share["url"]).rsplit('/').next().unwrap().to_owned();
        for held in [("authorization", bearer(&secret)), ("cookie", format!("cascadeboard_share_x={secret}"))] {
            for path in ["/api/v1/benchmarks/b/runs/good/export", "/b/b/runs/good"] {
                let seen = call(&app, "GET", path, &[(held.0, &held.1)], "").expect(status);
                assert!(
                    status == 200 || seen.text.contains(state) && !seen.text.contains("type=\"password\""),
                    "{}",
                    seen.text
                );
                assert!(status != 200 || seen.header("cache-control").contains("no-store"));
            }
        }
    }
}

#[test]
fn a_link_pins_only_the_runs_that_its_page_is_about() {
    let app = stocked();
    app.run("third", [record("s1", &[])]);
    for (page, query, runs) in [
        ("", "", json!(["good", "poor", "third"])),
        ("runs/poor", "base=good", json!(["poor"])),
        ("runs/poor", "run=good&run=poor", json!(["poor"])),
        ("compare", "base=poor&candidate=good", json!(["poor", "good"])),
        ("samples", "base=poor&candidate=good", json!(["poor", "good"])),
        ("failures", "focus=third", json!(["third"])),
        ("diff", "sample=s1&run=good&among=all", json!(["good"])),
        ("health", "", json!([])),
        // The third run decides which samples are compared.
        ("compare", "base=poor&candidate=good&common=true", json!(["good", "poor", "third"])),
    ] {
        let made = share(&app, json!({"page": page, "query": query}));
        assert_eq!(made["runs"], runs, "{page}?{query}");
        app.get(app.get(&format!("/s/{}", text(&made["link"]))).header("location")).expect(200);
    }
}

#[test]
fn the_form_lists_the_runs_and_makes_one_link_however_often_it_is_sent() {
    let app = stocked();
    let admin = token(&app, "admin");
    let session = cookie(&call(&app, "POST", "/sign-in", &[], &format!("token={admin}")));
    let send = |method, path: &str, body: &str| call(&app, method, path, &[("cookie", &session)], body);
    let form_of = |path| {
        let page = send("GET", path, "").expect(200).text;
        let form = page.split("/b/b/shares").nth(1).unwrap().split("</form>").next().unwrap().to_owned();
        let field = Regex::new(r#"type="hidden" name="(\w+)" value="([^"]*)""#).unwrap();
        let fields = field
            .captures_iter(&form)
            .map(|found| format!("{}={}&", &found[1], encoded(&found[2].replace("&amp;", "&"))));
        (fields.collect::<String>() + "name=For+the+review", form)
    };
    let link_in = |page: &str| Regex::new("cbs_[0-9a-f]{48}").unwrap().find(page).unwrap().as_str().to_owned();

    let (fields, form) = form_of("/b/b/runs/good");
    assert!(form.contains("<li>good</li>") && !form.contains("poor"), "{form}");
    let [first, again] = [(); 2].map(|()| link_in(&send("POST", "/b/b/shares", &fields).expect(200).text));
    assert_eq!(first, again);
    let listed = send("GET", "/api/v1/shares", "").json()["shares"].clone();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["name"]), (1, &json!("For the review")));
    assert_ne!(link_in(&send("POST", "/b/b/shares", &form_of("/b/b/runs/good").0).text), first);

    let (fields, _) = form_of("/b/b");
    send("POST", "/api/v1/benchmarks/b/runs?name=unlisted", &lines([record("s1", &[])])).expect(201);
    assert!(send("POST", "/b/b/shares", &fields).expect(400).text.contains("no link was made"));
}
