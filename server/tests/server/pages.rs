//! Pages as the server renders them. `end2end/` has what needs a browser.

use std::collections::BTreeSet;

use cascadeboard_board::{Page, Urls};
use cascadeboard_model::{Keyword, Task};
use cascadeboard_testing::{ScratchDatabase, in_repository};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, encoded, record, with},
    questions::board,
    snapshots::PageText,
};

const NASTY: &str = "<b>x</b>\"'&=1 50%#1/é";

/// The targets of a page's links, and its stylesheet and icon.
fn links(html: &str) -> impl Iterator<Item = String> {
    let addresses = html.split(" href=\"").skip(1).filter_map(|rest| rest.split(['"', '#']).next());
    addresses.filter(|address| !address.is_empty()).map(|address| address.replace("&amp;", "&"))
}

/// Every page of the benchmark `b`, and every address that those link to, with its text.
fn crawl(app: &TestApp, base: &str) -> Vec<(String, String)> {
    let task = Task::parse("task", app.ask("b")["task"].as_str().unwrap()).unwrap();
    let query = if task.scores_changes() { "?baselines=true" } else { "" };
    let pages =
        Page::ALL.iter().filter(|page| task.has_page(**page)).map(|page| format!("{base}/b/b/{}{query}", page.key()));
    let pages: Vec<_> = pages.chain([format!("{base}/"), format!("{base}/import")]).collect();
    let linked: BTreeSet<_> = pages.iter().flat_map(|page| links(&app.get(page).text).collect::<Vec<_>>()).collect();
    let fetch = |address: String| {
        let reply = app.get(&address);
        assert!(
            reply.status == 200 && address.starts_with(base),
            "{address} gives {}: {}",
            reply.status,
            reply.text.split("<main").last().unwrap()
        );
        (address, reply.text)
    };
    pages.into_iter().chain(linked).map(fetch).collect()
}

#[test]
fn every_link_of_every_page_leads_somewhere() {
    let found = crawl(&board(), "");
    for download in ["leaderboard.csv", "shift.svg", "samples.md", "differences.svg"] {
        assert!(found.iter().any(|(address, _)| address.contains(download)), "{download}");
    }
}

/// A task's truth or answer, with `text` wherever it holds text.
fn answer(task: &str, text: &str) -> Value {
    let change = json!({"table": text, "record": text, "field": text, "old": text, "new": text, "rule": text});
    let action = json!({"tool": text, "parameters": {text: text}});
    match task {
        "cascade" => json!({"changes": [change]}),
        "action" => json!({"action": action}),
        "constraint" => json!({"violations": [{"step": 1, "policy": text}]}),
        "label" => json!({"label": text}),
        _ => json!({"score": if text == NASTY { 1 } else { 0 }}),
    }
}

/// What a task's sample shows beside its truth.
fn context(task: &str) -> Value {
    let step = with(answer("cascade", NASTY), answer("action", NASTY));
    match task {
        "cascade" | "action" => step,
        "constraint" => json!({"steps": [step]}),
        "label" => json!({"messages": [{"role": NASTY, "content": NASTY}]}),
        _ => json!({"goal": NASTY}),
    }
}

fn with_users_text_everywhere(task: &str) -> TestApp {
    let app = TestApp::on(ScratchDatabase::create(), Urls::new("", "/tools/board"));
    let line = |id: &str, text: &str| with(json!({"id": id}), answer(task, text));
    let sample = |id: &str| if task == "outcome" { json!({"id": id}) } else { line(id, id) };
    let keys = json!({"split": NASTY, "world": NASTY, "trajectory": NASTY, "step": 1, "tags": {NASTY: NASTY}, "state": NASTY, NASTY: NASTY});
    app.benchmark([
        json!({"benchmark": {"task": task, "description": NASTY, "simulated": true}}),
        with(with(sample(NASTY), context(task)), keys),
        with(sample("plain"), json!({"split": "in_distribution"})),
    ]);
    let header = json!({"run": {"model": NASTY, "tags": {NASTY: NASTY}}});
    app.run(
        NASTY,
        [header, json!({"id": NASTY, "error": NASTY, "output": NASTY, "cost_usd": 1}), line("plain", NASTY)],
    );
    let trace = json!({"trace": [{"role": NASTY, "content": NASTY}]});
    app.run("other", [with(line(NASTY, NASTY), trace), line("plain", "plain")]);
    let note = json!({"sample": NASTY, "author": NASTY, "text": NASTY, "labels": [NASTY]});
    app.submit("POST", "/benchmarks/b/notes", note).expect(201);
    app
}

#[test]
fn links_lead_somewhere_and_users_text_stays_text_in_every_task_under_a_base_path() {
    for task in ["cascade", "action", "constraint", "label", "outcome"] {
        let app = with_users_text_everywhere(task);
        let mut found = crawl(&app, "/tools/board");
        let profile = (task == "cascade").then(|| format!("/b/b/profile?ignore={}", encoded("</textarea><b>x</b>")));
        for path in profile.into_iter().chain(["/api/v1/benchmarks/b/report".into()]) {
            found.push((path.clone(), app.get(&path).expect(200).text));
        }
        found.retain(|(_, text)| text.starts_with('<'));
        let shows_it =
            |(address, text): &(String, String)| address.contains("/diff") && PageText::of(text).text.contains(NASTY);
        assert!(found.iter().any(shows_it), "no diff of the {task} task shows the text");
        for (address, text) in found {
            assert!(!text.contains("<b>"), "{task}: {address}");
            assert!(
                !address.contains("/b/b") || text.contains("simulated"),
                "{address} does not say that it is simulated"
            );
        }
    }
}

#[test]
fn pages_hold_up_with_no_runs_no_samples_and_no_keys() {
    let app = TestApp::new();
    assert!(app.get("/").expect(200).text.contains("Get something in"));
    app.benchmark([record("a", &[])]);
    crawl(&app, "");
    app.run("r", [json!({"id": "a", "error": "down"})]);
    crawl(&app, "");
    assert!(app.get("/b/b/shift").text.contains("its samples need a \"split\""));

    let app = board();
    for page in Page::ALL.iter().filter(|page| Task::Cascade.has_page(**page) && **page != Page::Diff) {
        for view in ["tag=team:p&split=shift", "failed=skip&step=2&split=in_distribution", "run=poor&method=agent"] {
            app.get(&format!("/b/b/{}?baselines=true&{view}", page.key())).expect(200);
        }
    }
}

#[test]
fn a_wrong_link_says_what_is_there() {
    let app = board();
    for (address, status, help) in [
        ("/b/nowhere", 404, "known values: b"),
        ("/b/b/nowhere", 404, "its pages are shift, tiers"),
        ("/b/b/runs/nowhere", 404, "known values: poor, good"),
        ("/b/b/diff?sample=nowhere", 404, "its ids look like \"p/1\""),
        ("/b/b?failed=never", 400, "known values: zero, skip, empty"),
        ("/s/nowhere", 404, "check that all of it was copied"),
        ("/nowhere", 404, "See all benchmarks"),
    ] {
        assert!(app.get(address).expect(status).text.contains(help), "{address}");
    }
}

#[test]
fn a_table_sorts_by_any_column_and_its_download_follows() {
    let csv = board().get("/b/b?order=-leaderboard.Failed&download=leaderboard.csv").expect(200).text;
    assert_eq!(csv.lines().map(|line| line.split(',').nth(2).unwrap()).collect::<Vec<_>>(), ["Run", "poor", "good"]);
}

#[test]
fn a_download_of_the_samples_has_all_its_pages() {
    let app = TestApp::new();
    app.benchmark((0..120).map(|id| record(&format!("={id}"), &[])));
    let csv = app.get("/b/b/samples?after=50&download=samples.csv").expect(200).text;
    assert_eq!(csv.lines().filter(|line| line.starts_with("'=")).count(), 120);
}

#[test]
fn the_two_leptos_configurations_agree() {
    let read = |file| std::fs::read_to_string(in_repository(file)).unwrap().parse::<toml::Table>().unwrap();
    let (ours, of_cargo) = (read("Leptos.toml"), read("Cargo.toml"));
    for (key, value) in ours["package"]["metadata"]["leptos"].as_table().unwrap() {
        assert_eq!(
            &of_cargo["workspace"]["metadata"]["leptos"][0][if key == "output-name" { "name" } else { key }],
            value,
            "{key}"
        );
    }
}
