//! Labelling, and what becomes of a label.

use serde_json::{Value, json};

use super::listed;
use crate::{
    app::{TestApp, assert_close, named, record, with},
    questions::board,
    truthful::{finding, page},
};

#[track_caller]
fn label(app: &TestApp, request: Value) -> Value {
    app.submit("POST", "/benchmarks/b/labels", request).expect(200).json()
}

fn note(app: &TestApp, sample: &str, text: &str, label: &str) {
    app.submit(
        "POST",
        "/benchmarks/b/notes",
        json!({"sample": sample, "author": "a", "text": text, "labels": [label]}),
    )
    .expect(201);
}

#[test]
fn a_whole_list_is_labelled_only_as_it_was_seen() {
    let app = board();
    let refused = [
        json!({"query": "splt=shift"}),
        json!({"samples": ["p/1"], "query": ""}),
        json!({}),
        json!({"samples": ["p/1"], "label": " "}),
    ];
    for request in refused {
        app.submit("POST", "/benchmarks/b/labels", with(json!({"label": "x"}), request)).expect(400);
    }
    app.submit("POST", "/benchmarks/b/labels", json!({"label": "x", "samples": ["p/1", "nowhere"]})).expect(404);
    app.submit("POST", "/benchmarks/b/labels", json!({"label": "x", "query": "split=shift", "expected": 3}))
        .expect(409);
    assert_eq!(app.ask("b/labels")["labels"], json!([]));

    label(&app, json!({"label": "Slow", "query": "focus=poor&status=failed"}));
    assert_eq!(
        label(&app, json!({"label": " sLOW", "query": "step=2"})),
        json!({"label": "Slow", "samples": 2, "changed": 1})
    );
    assert_eq!(listed(&app, "label=slow"), ["p/2", "q/2"]);
    assert_eq!(app.ask("b/notes")["notes"], json!([]));
}

#[test]
fn taking_a_label_off_reaches_notes_and_keeps_their_text() {
    let app = board();
    note(&app, "p/1", "keep this", "odd");
    note(&app, "p/2", "", "ODD");
    note(&app, "q/1", "", "odd");
    label(&app, json!({"label": "odd", "samples": ["q/2"]}));
    assert_eq!(label(&app, json!({"label": "Odd", "samples": ["p/1", "p/2", "q/2"], "remove": true}))["changed"], 3);
    assert_eq!(listed(&app, "label=odd"), ["q/1"]);
    let notes = app.ask("b/notes")["notes"].as_array().unwrap().clone();
    assert_eq!(
        Value::from_iter(notes.iter().map(|note| json!([note["text"], note["labels"]]))),
        json!([["keep this", []], ["", ["odd"]]])
    );
}

#[test]
fn a_label_is_renamed_and_merged_with_its_notes() {
    let app = board();
    let edit = |request| app.submit("PATCH", "/benchmarks/b/labels", request);
    note(&app, "p/1", "", "timezone");
    label(&app, json!({"label": "timezone", "samples": ["p/2"]}));
    label(&app, json!({"label": "clock", "samples": ["p/2", "q/1"]}));
    edit(json!({"label": "TIMEZONE", "name": "tz", "owner": "platform"})).expect(200);
    edit(json!({"label": "clock", "state": "accepted", "name": "Clock"})).expect(200);
    assert_eq!([listed(&app, "label=tz").len(), listed(&app, "label=timezone").len()], [2, 0]);

    edit(json!({"label": "tz", "name": "clock"})).expect(409);
    let merged = edit(json!({"label": "tz", "name": "clock", "merge": true})).expect(200).json();
    assert_eq!(
        json!([merged["name"], merged["state"], merged["owner"], merged["samples"]]),
        json!(["Clock", "accepted", "platform", 3])
    );
    assert_eq!(app.ask("b/labels")["labels"].as_array().unwrap().len(), 1);
    assert_eq!(app.ask("b/notes")["notes"][0]["labels"], json!(["Clock"]));
    edit(json!({"label": "tz", "state": "fixed"})).expect(404);
}

#[test]
fn labels_given_at_once_are_all_kept() {
    let app = TestApp::new();
    app.benchmark((0..24).map(|id| record(&id.to_string(), &[])));
    std::thread::scope(|threads| {
        for id in 0..24 {
            let app = &app;
            threads
                .spawn(move || label(app, json!({"label": (["busy", "Busy"][id % 2]), "samples": [id.to_string()]})));
        }
    });
    assert_eq!(listed(&app, "label=busy").len(), 24);
}

#[test]
fn a_newer_run_is_counted_against_the_run_that_a_label_was_found_in() {
    let app = board();
    label(&app, json!({"label": "all", "query": "", "run": "poor"}));
    // `poor` scores 1/2, 0, 1/3 and 0, and this 1, absent, 0 and 1/2.
    app.run("newer", [record("p/1", &["t.a", "t.b"]), record("q/1", &[]), record("q/2", &["t.a"])]);
    let progress = &app.ask("b/labels")["labels"][0]["progress"];
    assert_eq!([&progress["base"]["name"], &progress["candidate"]["name"]], ["poor", "newer"]);
    assert_eq!(["fixed", "better", "same", "worse", "unscored"].map(|count| progress[count].clone()), [1, 1, 0, 1, 1]);
    for (progress, id) in [("fixed", "p/1"), ("better", "q/2"), ("worse", "q/1")] {
        assert_eq!(listed(&app, &format!("label=all&base=poor&candidate=newer&progress={progress}")), [id]);
    }
    assert_eq!(app.ask("b/labels?base=good")["labels"][0]["progress"]["same"], 2);
    assert!(
        finding(&page(&app, "/b/b/labels"))
            .ends_with("with 4 samples: against poor, newer fixes 1, is better on 1 more, and is worse on 1.")
    );
}

#[test]
fn slices_by_label_may_overlap() {
    let app = board();
    label(&app, json!({"label": "a", "samples": ["p/1", "q/1"]}));
    label(&app, json!({"label": "b", "samples": ["q/1", "q/2"]}));
    let slices = app.ask("b/slices?by=label");
    let slices = &named(&slices["runs"], "good")["slices"];
    assert_close(&slices[0]["metrics"]["iou"]["mean"], 0.75, 1e-12);
    assert_close(&slices[1]["metrics"]["iou"]["mean"], 0.5, 1e-12);
    assert_eq!(
        finding(&page(&app, "/b/b/slices?by=label")),
        "Of 2 labels, good does worst on \"b\": IoU 0.500 on 2 samples."
    );
}
