//! Every sample filter has an opposite.

use serde_json::json;

use super::listed;
use crate::{
    app::{TestApp, record, with},
    questions::board,
    truthful::page,
};

#[test]
fn a_filter_and_its_opposite_part_the_samples() {
    let app = board();
    app.submit("POST", "/benchmarks/b/labels", json!({"label": "Bad truth", "samples": ["q/2"]})).expect(200);
    for filter in ["split=shift", "trajectory=p", "step=2", "tool=edit", "size=1-4", "tag=team:q", "label=bad+TRUTH"] {
        let (kept, mut all) = (listed(&app, filter), listed(&app, &format!("not_{filter}")));
        assert!(!kept.is_empty(), "{filter}");
        all.extend(kept);
        all.sort();
        assert_eq!(all, ["p/1", "p/2", "q/1", "q/2"], "{filter}");
    }
    assert_eq!(listed(&app, "not_step=1&not_tag=team:q"), ["p/2"]);
    assert!(app.get("/api/v1/benchmarks/b/leaderboard?not_split=shif").expect(400).text.contains("shift"));
}

#[test]
fn every_form_of_an_answer_says_how_many_are_left_out() {
    let app = board();
    app.submit("POST", "/benchmarks/b/labels", json!({"label": "bad truth", "samples": ["q/2", "p/1"]})).expect(200);
    let view = "split=shift&not_label=bad+truth";
    let leaderboard = app.ask(&format!("b/leaderboard?{view}"));
    assert_eq!([&leaderboard["samples"], &leaderboard["excluded_samples"]], [1, 1]);
    let command =
        app.cli(&["leaderboard", "--benchmark", "b", "--split", "shift", "--not-label", "bad truth"]).expect(0).text;
    let addresses = ["/b/b?", "/b/b/tiers?", "/b/b?download=leaderboard.md&", "/api/v1/benchmarks/b/report?"];
    for said in addresses.map(|address| page(&app, &format!("{address}{view}"))).into_iter().chain([command]) {
        assert!(said.contains("Left out: 1 of 2 samples, for having label"), "{said}");
    }
}

#[test]
fn the_health_checks_point_at_likely_wrong_truth() {
    let app = TestApp::new();
    let sample = |id: &str, changes: &[&str]| with(record(id, changes), json!({"action": {"tool": "edit"}}));
    let many: Vec<_> = (0..50).map(|field| format!("t.f{field}")).collect();
    let odd = [
        sample("noise", &["user.sys_mod_count"]),
        sample("empty", &[]),
        sample("long", &Vec::from_iter(many.iter().map(String::as_str))),
    ];
    app.benchmark((0..9).map(|id| sample(&id.to_string(), &["t.a", "t.sys_mod_count"])).chain(odd));
    for (place, (kind, id)) in
        [("only_noise", "noise"), ("empty", "empty"), ("oversized", "long")].into_iter().enumerate()
    {
        assert_eq!(app.ask("b/health")["suspects"][place], json!({"kind": kind, "samples": 1, "examples": [id]}));
        assert_eq!(listed(&app, &format!("suspect={kind}")), [id]);
    }
    assert!(
        page(&app, "/api/v1/benchmarks/b/report")
            .contains("The truth may be wrong in 1 sample: the log holds nothing but")
    );
}
