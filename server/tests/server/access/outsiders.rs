//! What a scores-only link, a link without notes and a published site withhold.

use std::{collections::BTreeSet, fs};

use cascadeboard_board::Page;
use cascadeboard_model::Keyword;
use serde_json::{Value, json};

use super::{call, cookie, text, token};
use crate::{
    app::{TestApp, lines, with},
    truthful::links_to,
};

/// In every sample id, name, value, action and raw output.
const OF_SAMPLES: &str = "zqsample";
/// In every note, label, saved view and review.
const OF_NOTES: &str = "zqnote";

/// Background noise makes `noisy` the leader, so that a finding wants to name the field.
fn planted(task: &str) -> TestApp {
    let app = TestApp::new();
    let mark = |what: &str| format!("{OF_SAMPLES}_{what}");
    let change = |field: &str| json!({"table": mark("table"), "record": mark("record"), "field": mark(field), "old": mark("old"), "new": mark("new"), "rule": mark("rule")});
    let answer = |id: usize, fields: &[&str]| match task {
        "label" => {
            json!({"id": mark(&id.to_string()), "label": mark(["common", "rare"][usize::from(id < fields.len())])})
        }
        _ => json!({"id": mark(&id.to_string()), "changes": Vec::from_iter(fields.iter().map(|field| change(field)))}),
    };
    let sample = |id: usize| {
        let keys = json!({"split": (["in_distribution", "shift"][id % 2]), "world": mark(&format!("world{}", id % 3)), "trajectory": mark(&format!("t{}", id / 2)),
            "step": 1 + id % 2, "tags": {mark("tag"): mark(&format!("value{}", id % 2))}, "state": {mark("key"): mark("state")},
            "action": {"tool": mark(&format!("tool{}", id % 4)), "parameters": {mark("name"): mark("parameter")}}});
        with(answer(id, &[&format!("own{id}"), "noise1", "noise2"]), keys)
    };
    app.benchmark(
        [json!({"benchmark": {"task": task, "example": mark("header")}})].into_iter().chain((0..24).map(sample)),
    );
    let raw = json!({"output": mark("output"), "trace": [{"role": "tool", "content": mark("trace")}], "cost_usd": 0.1});
    let noisy = (0..24).map(|id| with(answer(id, &["noise1", "noise2"]), raw.clone()));
    let header = json!({"run": {"example": mark("header")}});
    app.upload("/benchmarks/b/runs?name=noisy&filename=zqsample.jsonl", lines([header].into_iter().chain(noisy)))
        .expect(201);
    let honest = (0..24).filter(|id| *id != 1).map(|id| with(answer(id, &[&format!("own{id}")]), raw.clone()));
    app.run("honest", honest.chain([json!({"id": mark("1"), "error": mark("error")})]));

    let note = |run: Option<&str>, sample: Option<String>| json!({"run": run, "sample": sample, "author": OF_NOTES, "text": OF_NOTES, "labels": [OF_NOTES]});
    for note in [note(Some("noisy"), None), note(Some("noisy"), Some(mark("0"))), note(None, Some(mark("1")))] {
        app.submit("POST", "/benchmarks/b/notes", note).expect(201);
    }
    app.submit("POST", "/benchmarks/b/labels", json!({"label": format!("{OF_NOTES} 2"), "query": ""})).expect(200);
    app.submit("POST", "/benchmarks/b/views", json!({"name": OF_NOTES})).expect(201);
    app.submit(
        "POST",
        "/benchmarks/b/reviews",
        json!({"title": OF_NOTES, "author": "a", "base": "honest", "candidate": "noisy"}),
    )
    .expect(201);
    app
}

pub fn share(app: &TestApp, settings: Value) -> (String, String) {
    let made = app.submit("POST", "/benchmarks/b/shares", settings).expect(201).json();
    (cookie(&app.get(&text(&made["url"])).expect(303)), text(&made["link"]))
}

/// Every route and page under many queries, and then each link that those answers have.
pub fn everything_seen(app: &TestApp, held: &str, mut look: impl FnMut(&str, u16, &str)) {
    let document = call(app, "GET", "/api/v1/openapi.json", &[], "").json();
    let routes =
        document["paths"].as_object().unwrap().keys().map(|route| route.replace("{b}", "b").replace("{id}", "noisy"));
    let pages = Page::ALL.iter().map(|page| format!("/b/b/{}", page.key()));
    let others = ["/", "/find", "/b/b/runs/noisy", "/b/b/runs/lookup", "/b/b/x"].map(String::from);
    let queries = [
        "q=zq&benchmark=b&baselines=true&notes=true",
        "base=honest&candidate=noisy&all=true",
        "base=honest&candidate=noisy&format=markdown&criterion=beats+lookup+on+every+world",
        "run=noisy&sample=x",
        "run=noisy&by=tool",
        "by=label",
        "trajectory=x",
        "not_world=x",
        "tag=x:y",
        "download=x",
    ];
    let paths: Vec<_> = routes.chain(pages).chain(others).collect();
    let mut linked = BTreeSet::new();
    let mut visit = |address: &str| {
        let seen = call(app, "GET", address, &[("cookie", held)], "");
        assert!(seen.status < 500, "{address}: {}", seen.text);
        look(address, seen.status, &seen.text);
        seen
    };
    for path in &paths {
        linked.extend(
            links_to("/b/", &visit(path).text).into_iter().map(|link| link.split('#').next().unwrap().to_owned()),
        );
        queries.iter().for_each(|query| _ = visit(&format!("{path}?{query}")));
    }
    for link in
        linked.iter().filter(|link| !link.contains("/diff?") && !link.contains("/samples?") && !link.contains("order="))
    {
        assert_eq!(visit(link).status, 200, "a page links to {link}");
    }
}

pub fn published(app: &TestApp, flags: &[&str]) -> Vec<(String, String)> {
    app.cli(&[&["publish", "--benchmark", "b", "--out", "site"], flags].concat()).expect(0);
    let files = fs::read_dir(app.database.folder.path().join("site")).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())).collect()
}

#[test]
fn scores_only_holds_no_sample_and_no_note_in_any_file_or_route() {
    for task in ["cascade", "label"] {
        let app = planted(task);
        let whole = published(&app, &["--notes"]);
        assert!([OF_SAMPLES, OF_NOTES].iter().all(|mark| whole.iter().any(|(_, content)| content.contains(mark))));
        let files = published(&app, &["--scores-only"]);
        assert!(files.iter().filter(|(name, _)| name.starts_with("run-")).count() == 2);
        for (name, content) in files {
            assert!(!(name.clone() + &content).contains("zq"), "{name}: {}", around("zq", &content));
        }

        let (held, _) = share(&app, json!({"shows": "scores"}));
        token(&app, "admin");
        let mut opened = 0;
        everything_seen(&app, &held, |address, status, seen| {
            opened += usize::from(status == 200 && seen.contains("noisy"));
            assert!(!seen.contains(OF_SAMPLES) && !seen.contains(OF_NOTES), "{address}: {}", around("zqs", seen));
        });
        assert!(opened > 50, "{opened}");
        let leaderboard = call(&app, "GET", "/api/v1/benchmarks/b/leaderboard?format=table", &[("cookie", &held)], "")
            .expect(200)
            .text;
        assert_eq!(
            leaderboard.contains("without some fields, which look like noise, it trails"),
            task == "cascade",
            "{leaderboard}"
        );
    }
}

fn around<'a>(mark: &str, text: &'a str) -> &'a str {
    text.find(mark)
        .map_or(text, |at| &text[text.floor_char_boundary(at.saturating_sub(200))..text.ceil_char_boundary(at + 50)])
}

#[test]
fn without_notes_a_link_and_a_site_have_the_samples_and_no_note() {
    let app = planted("cascade");
    let files = published(&app, &["--diff", "zqsample_0"]);
    assert!(files.iter().any(|(name, content)| name == "diff-1.html" && content.contains("zqsample_own0")));
    for (name, content) in &files {
        assert!(!content.contains(OF_NOTES), "{name}");
        for target in content.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
            assert!(
                target.starts_with('#') || files.iter().any(|(name, _)| name == target),
                "{name} links to {target}"
            );
        }
    }
    let [(held, _), (as_released, _)] = [json!({"shows": "no_notes"}), json!({})].map(|settings| share(&app, settings));
    token(&app, "admin");
    everything_seen(&app, &held, |address, _, seen| {
        assert!(!seen.contains(OF_NOTES), "{address}: {}", around(OF_NOTES, seen))
    });
    assert!(
        call(&app, "GET", "/api/v1/benchmarks/b/export", &[("cookie", &held)], "")
            .expect(200)
            .text
            .contains(OF_SAMPLES)
    );
    assert!(
        call(&app, "GET", "/api/v1/benchmarks/b/notes", &[("cookie", &as_released)], "")
            .expect(200)
            .text
            .contains(OF_NOTES)
    );
}

#[test]
fn a_link_keeps_the_figures_of_a_view_that_filters_by_what_it_withholds() {
    let app = planted("cascade");
    let query = format!("not_label={OF_NOTES}&world=zqsample_world0");
    let figures = app.ask(&format!("b/leaderboard?{query}"));
    assert_eq!(figures["excluded_samples"], 1);
    app.submit("POST", "/benchmarks/b/shares", json!({"shows": "scores", "page": "samples"})).expect(400);
    let (held, _) = share(&app, json!({"shows": "scores", "query": query}));
    token(&app, "admin");
    let ask =
        |query: &str| call(&app, "GET", &format!("/api/v1/benchmarks/b/leaderboard?{query}"), &[("cookie", &held)], "");
    assert_eq!(ask(&query).expect(200).json(), figures);
    ask("world=zqsample_world1").expect(403);
}

#[test]
fn a_wider_link_in_the_same_browser_does_not_open_the_runs_of_a_scores_only_one() {
    let app = planted("cascade");
    let (narrow, link) = share(&app, json!({"shows": "scores", "query": "run=noisy"}));
    let held = format!("{narrow}; {}", share(&app, json!({"query": "run=honest"})).0);
    token(&app, "admin");
    let get = |address: &str| call(&app, "GET", address, &[("cookie", &held)], "");
    assert!(get(&format!("/b/b?pin={link}")).expect(200).text.contains("noisy"));
    get("/api/v1/benchmarks/b/runs/honest/export").expect(200);
    for address in [
        "/api/v1/benchmarks/b/runs/noisy/export?",
        "/b/b/diff?run=noisy&",
        "/api/v1/benchmarks/b/diff?run=noisy&sample=zqsample_0&",
    ] {
        for pin in [String::new(), format!("pin={link}")] {
            assert_ne!(get(&format!("{address}{pin}")).status, 200, "{address}{pin}");
        }
    }
}

#[test]
fn publishing_overwrites_nothing_but_an_earlier_site() {
    let app = planted("cascade");
    published(&app, &[]);
    let folder = app.database.folder.path().join("site");
    fs::write(folder.join("CNAME"), "kept").unwrap();
    assert!(published(&app, &["--scores-only"]).iter().any(|(name, _)| name == "CNAME"));
    fs::write(folder.join("diff-1.html"), "theirs").unwrap();
    assert!(app.cli(&["publish", "--benchmark", "b", "--out", "site"]).expect(2).text.contains("diff-1.html"));
    assert_eq!(fs::read_to_string(folder.join("diff-1.html")).unwrap(), "theirs");
}
