//! Criteria, in a review and in the gate, and the report.

use serde_json::{Value, json};

use super::text;
use crate::{
    app::{TestApp, encoded, record, with},
    truthful::{finding, page},
};

/// Two splits of 20 samples, each with two fields of its own. `old` scores 1/2 on all. `new` scores 1 on `home`, and on
/// `shift` 0 for three samples in four and else 1/2. One call of `new` fails.
fn pair() -> TestApp {
    let app = TestApp::new();
    let line = |id: usize, fields: usize| {
        let fields: Vec<_> = (0..fields).map(|field| format!("t.f{id}_{field}")).collect();
        record(&id.to_string(), &Vec::from_iter(fields.iter().map(String::as_str)))
    };
    app.benchmark((0..40).map(|id| {
        with(
            line(id, 2),
            json!({"split": (["home", "shift"][id / 20]), "tags": {"team": if id < 3 { "few" } else { "many" }}}),
        )
    }));
    app.run("old", (0..40).map(|id| line(id, 1)));
    let answer = |id: usize| line(id, if id < 20 { 2 } else { usize::from(id.is_multiple_of(4)) });
    app.run("new", (0..39).map(answer).chain([json!({"id": "39", "error": "timeout"})]));
    app
}

fn gate(app: &TestApp, criterion: &str) -> Value {
    app.ask(&format!("b/gate?base=old&candidate=new&criterion={}", encoded(criterion)))
}

#[test]
fn each_form_of_criterion_passes_and_fails() {
    let app = pair();
    for (criterion, outcome, slice) in [
        ("not worse than the base", "passed", None),
        ("not worse than the base on any split", "failed", Some("split shift")),
        ("not worse than old by more than 0.5 on any split", "passed", Some("split shift")),
        ("not worse than the base on tag:team few", "undecided", Some("tag team:few")),
        ("not worse than the base on any tag:team", "passed", Some("tag team:many")),
        ("beats lookup", "passed", None),
        ("beats the base", "failed", None),
        ("beats the base on split home in Strict", "passed", Some("split home")),
        ("beats the base by 0.6 on split home", "failed", Some("split home")),
        ("beats lookup on every tag:team", "undecided", Some("tag team:few")),
        ("at least 0.5625", "passed", None),
        ("at least 0.2 on every split", "failed", Some("split shift")),
        ("at most 0.6", "passed", None),
        ("fails on at most 2.5%", "passed", None),
        ("fails on at most 2.5% on every split", "failed", Some("split shift")),
    ] {
        let verdict = gate(&app, criterion);
        let result = &verdict["criteria"][0];
        assert_eq!(
            json!([result["outcome"], result["slice"], verdict["passed"]]),
            json!([outcome, slice, outcome == "passed"]),
            "{criterion}"
        );
    }
    assert_eq!(gate(&app, "not worse than the base on any split")["criteria"][0]["difference"]["mean"], -0.375);
}

#[test]
fn the_gate_takes_a_file_and_cannot_be_passed_by_leaving_samples_out() {
    let app = pair();
    app.run("partial", (0..20).map(|id| record(&id.to_string(), &[&format!("t.f{id}_0")])));
    let gate = |candidate: &str, criteria: &str, more: &[&str]| {
        app.file("criteria.txt", criteria);
        app.cli(&[&["compare", "old", candidate, "--benchmark", "b", "--criteria", "criteria.txt"], more].concat())
    };
    assert!(
        gate("new", "\u{feff}# Ours\r\nbeats lookup\r\n", &[])
            .expect(0)
            .text
            .contains("Gate passed: every criterion is met")
    );
    assert!(
        gate("new", "beats lookup\nnot worse than the base on any split", &[]).expect(1).text.contains("split shift")
    );
    assert!(gate("partial", "at least 0.5", &[]).expect(1).text.contains("The candidate lacks 20 samples"));
    gate("new", "at least 0.1", &["--split", "shift"]).expect(0);
    gate("new", "at least 0.1", &["--split", "shift", "--fail-if-worse"]).expect(1);
    for (criteria, cause) in [
        ("\nbeets lookup", "criteria.txt: line 2"),
        ("# None", "no criterion"),
        ("beats nobody", "nobody"),
        ("at most 60", "goes from 0 to 1"),
        ("at least 1 on split x", "shift"),
    ] {
        assert!(gate("new", criteria, &[]).expect(2).text.contains(cause), "{criteria}");
    }
    gate("new", "at least 0.1", &["--failed", "skip"]).expect(2);
}

#[test]
fn a_review_keeps_its_runs_and_views_and_says_what_it_can_no_longer_check() {
    let app = pair();
    let rival = app.run("rival", (0..40).map(|id| record(&id.to_string(), &[])));
    let view = app
        .submit(
            "POST",
            "/benchmarks/b/views",
            json!({"name": "Under shift", "page": "shift", "query": "run=old&run=new"}),
        )
        .expect(201)
        .json();
    let review = json!({"title": "Ship?", "author": "a", "summary": "**Mostly** better", "verdict": "ship", "base": "old", "candidate": "new",
        "criteria": ["beats rival", "not worse than the base on any split"], "views": [view["link"]]});
    for fault in
        [json!({"title": " "}), json!({"base": "new"}), json!({"criteria": ["wins"]}), json!({"query": "failed=skip"})]
    {
        app.submit("POST", "/benchmarks/b/reviews", with(review.clone(), fault)).expect(400);
    }
    let made = app.submit("POST", "/benchmarks/b/reviews", review).expect(201).json();
    let (id, url) = (text(&made["id"]), text(&made["url"]));
    app.submit("DELETE", &format!("/benchmarks/b/views/{}", text(&view["id"])), json!({})).expect(204);
    app.submit("PATCH", &format!("/benchmarks/b/runs/{rival}"), json!({"name": "renamed"})).expect(200);
    app.run("rival", (0..40).map(|id| record(&id.to_string(), &[&format!("t.f{id}_0"), &format!("t.f{id}_1")])));

    for html in [page(&app, &url), page(&app, &format!("/api/v1/benchmarks/b/report?review={id}"))] {
        assert!(finding(&html).starts_with("The verdict is to ship new. Criteria met: 1 of 2."), "{}", finding(&html));
        assert!(
            ["though not every criterion is met", "Under shift · Shift", "Mostly better"]
                .iter()
                .all(|said| html.contains(said))
        );
    }
    app.submit("DELETE", &format!("/benchmarks/b/runs/{rival}"), json!({})).expect(204);
    let result = &app.ask(&format!("b/reviews/{id}"))["results"][0];
    assert!(result["outcome"] == "undecided" && text(&result["remark"]).contains("was deleted"), "{result}");
    app.submit("DELETE", "/benchmarks/b/runs/new", json!({})).expect(204);
    assert!(finding(&page(&app, &url)).starts_with("The verdict is to ship a deleted run. Criteria met: 0 of 2."));
    app.submit("DELETE", "/benchmarks/b", json!({})).expect(204);
}

#[test]
fn a_report_has_the_notes_only_if_they_are_chosen() {
    let app = pair();
    for sample in ["21", "0"] {
        let note = json!({"sample": sample, "author": "a", "text": format!("planted on {sample}"), "labels": ["planted label"]});
        app.submit("POST", "/benchmarks/b/notes", note).expect(201);
    }
    assert!(page(&app, "/b/b").contains(r#"action="/api/v1/benchmarks/b/report""#));
    assert!(!page(&app, "/api/v1/benchmarks/b/report").contains("planted"));
    let with_notes = page(&app, "/api/v1/benchmarks/b/report?notes=true");
    assert!(["planted on 21", "planted on 0", "planted label"].iter().all(|said| with_notes.contains(said)));
}

#[test]
fn a_loss_that_is_spread_over_thin_slices_fails() {
    let app = TestApp::new();
    let ids = || (0..40).map(|id: usize| (id, id.to_string()));
    app.benchmark(
        ids().map(|(id, name)| with(record(&name, &["t.a"]), json!({"tags": {"team": (id.max(9) - 9).to_string()}}))),
    );
    app.run("old", ids().map(|(_, name)| record(&name, &["t.a"])));
    app.run("new", ids().map(|(id, name)| record(&name, &[if id < 10 { "t.a" } else { "t.b" }])));
    let result = &gate(&app, "not worse than the base on any tag:team")["criteria"][0];
    assert_eq!(
        json!([result["outcome"], result["slice"], result["difference"]["mean"]]),
        json!(["failed", null, -0.75])
    );
}

#[test]
fn against_a_reference_line_a_candidate_needs_the_samples_that_other_runs_have() {
    let app = TestApp::new();
    let first = |samples: usize| (0..samples).map(|id| record(&id.to_string(), &["t.a"]));
    app.benchmark(first(30));
    let reasons = |run: &str| {
        ["", "&criterion=at+least+0.5"]
            .map(|more| app.ask(&format!("b/gate?base=no-change&candidate={run}{more}"))["reasons"][0].clone())
    };
    app.run("part", first(10));
    assert_eq!(reasons("part")[0], "the candidate lacks 20 samples that the base has");
    app.run("most", first(28));
    assert_eq!(
        reasons("part"),
        ["the candidate lacks 18 samples that another run has", "\"has every sample that another run has\" is not met"]
    );
    assert_eq!(reasons("most"), [Value::Null, Value::Null]);
}

#[test]
fn a_report_without_notes_has_no_label_and_no_link_to_the_server() {
    let app = pair();
    app.submit("POST", "/benchmarks/b/labels", json!({"label": "our secret", "query": ""})).expect(200);
    let views = [("slices", "by=label"), ("samples", "after=1")].map(|(page, query)| {
        let view = json!({"name": page, "page": page, "query": query});
        app.submit("POST", "/benchmarks/b/views", view).expect(201).json()["link"].clone()
    });
    let review = json!({"title": "Ship?", "author": "a", "base": "old", "candidate": "new", "views": views});
    let id = text(&app.submit("POST", "/benchmarks/b/reviews", review).expect(201).json()["id"]);
    let report = |query: &str| app.get(&format!("/api/v1/benchmarks/b/report?{query}")).expect(200).text;
    let without = report(&format!("review={id}"));
    assert!(!without.contains("our secret") && !without.contains("href=\"/b/"));
    assert!(report(&format!("review={id}&notes=true")).contains("our secret"));
    // `old` is the worse run, and scores a half on every sample.
    assert_eq!(report("candidate=old").matches("IoU 0.500: 1 of 2 fields").count(), 5);
}
