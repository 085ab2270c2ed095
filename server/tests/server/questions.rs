//! The API's figures on a benchmark small enough to score on paper.

use serde_json::{Value, json};

use crate::app::{TestApp, assert_close, named, record, with};

/// Two trajectories of two steps. `good` scores 1, 1, 1/2, 1/2 and `poor` 1/2, failed, 1/3, 0.
pub fn board() -> TestApp {
    let app = TestApp::new();
    let sample = |id: &str, split: &str, changes: &[&str]| {
        let (trajectory, step) = id.split_once('/').unwrap();
        let keys = json!({"trajectory": trajectory, "step": step.parse::<u32>().unwrap(), "split": split, "action": {"tool": "edit"}, "tags": {"team": trajectory}});
        with(record(id, changes), keys)
    };
    app.benchmark([
        sample("p/1", "in_distribution", &["t.a", "t.b"]),
        sample("p/2", "in_distribution", &["t.a=2"]),
        sample("q/1", "shift", &["t.a", "u.c"]),
        sample("q/2", "shift", &["t.a=2", "t.sys_x"]),
    ]);
    let paid = |cost: f64| move |line: Value| with(line, json!({"cost_usd": cost}));
    let good =
        [record("p/1", &["t.a", "t.b"]), record("p/2", &["t.a=2"]), record("q/1", &["t.a"]), record("q/2", &["t.a=3"])];
    let poor = [
        record("p/1", &["t.a"]),
        json!({"id": "p/2", "error": "timeout\nat line 3"}),
        record("q/1", &["t.a", "v.d"]),
        record("q/2", &[]),
    ];
    app.run(
        "poor",
        [json!({"run": {"method": "prompted", "tags": {"size": "s"}}})].into_iter().chain(poor.map(paid(0.01))),
    );
    app.run(
        "good",
        [json!({"run": {"method": "agent", "tags": {"size": "l"}}})].into_iter().chain(good.map(paid(0.05))),
    );
    app
}

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn the_leaderboard_has_the_best_first() {
    let runs = &board().ask("b/leaderboard")["runs"];
    assert_eq!(
        [each(runs, "/name"), each(runs, "/rank"), each(runs, "/failed")],
        [json!(["good", "poor"]), json!([1, 2]), json!([0, 1])]
    );
    let estimate = &runs[0]["metrics"]["iou"];
    assert_eq!(
        json!([estimate["mean"], estimate["n"], estimate["cluster"], estimate["clusters"]]),
        json!([0.75, 4, "trajectory", 2])
    );
    assert_close(&estimate["se"], 0.25, 1e-12);
    assert_close(&runs[1]["metrics"]["iou"]["mean"], 5.0 / 24.0, 1e-12);
}

#[test]
fn a_run_on_other_samples_is_unranked_until_the_view_takes_the_common_ones() {
    let app = board();
    app.run("partial", [record("p/2", &["t.a=2"])]);
    let runs = &app.ask("b/leaderboard")["runs"];
    assert_eq!(json!([runs[2]["name"], runs[2]["rank"], runs[2]["absent"]]), json!(["partial", null, 3]));
    assert_eq!(runs[2]["unranked"], "scored on 1 sample, and the ranked runs on 4");
    assert_eq!(each(&app.ask("b/leaderboard?common=true")["runs"], "/rank"), json!([1, 1, 3]));
}

#[test]
fn repeats_of_a_filter_are_or_and_different_filters_are_and() {
    let app = board();
    let n = |query: &str| app.ask(&format!("b/leaderboard?{query}"))["samples"].clone();
    assert_eq!(
        ["step=1&step=2", "step=1&split=shift", "tag=team:p&tag=team:q", "tag=team:p&split=shift"].map(n),
        [4, 1, 4, 0]
    );
    let names = |query: &str| each(&app.ask(&format!("b/leaderboard?{query}"))["runs"], "/name");
    assert_eq!(
        ["method=agent", "run_tag=size:s", "run=poor&method=agent"].map(names),
        [json!(["good"]), json!(["poor"]), json!([])]
    );
    assert_eq!(each(&app.ask("b/groups?by=tag:size")["groups"], "/key"), json!(["l", "s"]));
}

#[test]
fn an_unknown_value_is_refused_with_the_known_ones() {
    let app = board();
    for (query, known) in [
        ("split=x", "in_distribution, shift"),
        ("profile=x", "raw, content"),
        ("run=x", "poor, good"),
        ("metric=tool", "iou, strict, precision, recall, exact"),
        ("tag=x", "team:p, team:q"),
    ] {
        assert_eq!(
            app.get(&format!("/api/v1/benchmarks/b/leaderboard?{query}")).expect(400).json()["help"],
            format!("known values: {known}")
        );
    }
}

#[test]
fn each_split_has_its_gap_and_retention() {
    let app = board();
    let splits = &named(&app.ask("b/shift")["runs"], "good")["splits"].clone();
    assert_eq!(
        [each(splits, "/key"), each(splits, "/gap/iou/mean"), each(splits, "/retention/iou")],
        [json!(["in_distribution", "shift"]), json!([null, -0.5]), json!([1.0, 0.5])]
    );
    let reversed = app.ask("b/shift?reference=shift&run=good");
    assert_eq!(
        json!([reversed["reference"], reversed["runs"][0]["splits"][1]["retention"]["iou"]]),
        json!(["shift", 2.0])
    );
}

#[test]
fn tiers_are_inferred_where_none_are_given() {
    let answer = board().ask("b/slices?by=tier&run=good");
    let slices = &answer["runs"][0]["slices"];
    assert_eq!(
        json!([
            answer["inferred"],
            each(slices, "/key"),
            each(slices, "/metrics/iou/mean"),
            each(slices, "/recall/iou/n")
        ]),
        json!([true, ["1", "2"], [0.875, 0.0], [4, 1]])
    );
}

#[test]
fn a_curve_ends_at_its_runs_last_step() {
    let app = board();
    app.run("short", [record("p/1", &["t.a"])]);
    let runs = &app.ask("b/horizon?mode=upto")["runs"];
    assert_eq!(each(&named(runs, "short")["points"], "/k"), json!([1]));
    assert_eq!(each(&named(runs, "good")["points"], "/metrics/iou/n"), json!([2, 2]));
}

#[test]
fn samples_sort_filter_and_page() {
    let app = board();
    let ids = |query: &str| each(&app.ask(&format!("b/samples?{query}"))["samples"], "/id");
    assert_eq!(ids("sort=worst"), json!(["q/2", "q/1", "p/2", "p/1"]));
    assert_eq!(ids("sort=disagreement&limit=1"), json!(["p/2"]));
    assert_eq!(
        ["q=U.C", "status=failed", "error=timeout", "class=invented_table", "class=wrong_value&field=a"].map(ids),
        ["q/1", "p/2", "p/2", "q/1", "q/2"].map(|id| json!([id]))
    );
    let first = app.ask("b/samples?sort=id&limit=3");
    let last = app.ask(&format!("b/samples?sort=id&limit=3&after={}", first["next"].as_str().unwrap()));
    assert_eq!(json!([first["total"], each(&last["samples"], "/id"), last["next"]]), json!([4, ["q/2"], null]));
}

#[test]
fn a_diff_shows_what_the_profile_drops() {
    let diff = board().ask("b/diff?run=good&sample=q%2F2&profile=content");
    assert_eq!(
        json!([each(&diff["rows"], "/kind"), diff["scores"]]),
        json!([["wrong_value", "ignored"], {"iou": 1.0, "strict": 0.0, "precision": 1.0, "recall": 1.0, "exact": 0.0}])
    );
}

#[test]
fn the_fields_effects_add_up_to_the_gap() {
    let app = board();
    let difference = &app.ask("b/compare?base=poor&candidate=good")["metrics"]["iou"];
    assert_eq!(json!([difference["better"], difference["worse"], difference["same"]]), json!([4, 0, 0]));
    let detail = app.ask("b/compare/detail?base=poor&candidate=good");
    let effects: f64 = detail["fields"].as_array().unwrap().iter().map(|field| field["effect"].as_f64().unwrap()).sum();
    assert_close(&json!(effects), 13.0 / 24.0, 1e-12);
    assert_close(&difference["mean"], 13.0 / 24.0, 1e-12);
    assert_eq!(
        json!([detail["gains"][0]["id"], detail["regressions"], detail["fields"][0]["right"]]),
        json!(["p/2", [], [2, 4]])
    );
}

#[test]
fn failures_are_counted_by_class_and_by_message() {
    let app = board();
    let failures = app.ask("b/failures");
    let poor = named(&failures["runs"], "poor");
    let counts =
        ["failed_call", "missed_table", "missed_field", "exact", "invented_table"].map(|class| &poor["classes"][class]);
    assert_eq!(
        json!([poor["true_fields"], counts, poor["errors"]]),
        json!([7, [1, 3, 1, 2, 1], [{"message": "timeout", "count": 1, "samples": 1}]])
    );
    assert_close(&poor["precision"], 2.0 / 3.0, 1e-12);
    assert_eq!(failures["missed_by_all"], 2);
    assert_eq!(each(&app.ask("b/failures/breakdown?run=poor&class=missed_table")["tables"], "/count"), json!([2, 1]));
}

#[test]
fn causes_give_depths_and_traces_give_retrieval() {
    let app = TestApp::new();
    let change = |table: &str, rule: &str, cause: Value| json!({"table": table, "field": "f", "old": "", "new": "1", "rule": rule, "cause": cause});
    app.benchmark([json!({"id": "a", "changes": [record("", &["t.f"])["changes"][0], change("u", "Read", json!(0)), change("v", "Locked", json!(1)), change("w", "Unseen", json!(0))]})]);
    app.run(
        "agent",
        [with(
            record("a", &["t.f"]),
            json!({"trace": [{"role": "tool", "rules_read": ["Read"], "tables_refused": ["u"]}]}),
        )],
    );
    let run = &app.ask("b/failures")["runs"][0];
    assert_eq!(
        json!([run["retrieval"], each(&run["depths"], "/true_fields")]),
        json!([{"never_read": 1, "refused": 1, "read": 1}, [1, 2, 1]])
    );
    assert_eq!(
        each(&app.ask("b/diff?run=agent&sample=a")["rows"], "/retrieval"),
        json!([null, "read", "refused", "never_read"])
    );
    assert_eq!(app.ask("b/failures/breakdown?run=agent&retrieval=refused")["rules"][0]["name"], "Locked");
}

#[test]
fn a_miss_below_a_refused_rule_is_not_blamed_on_reasoning() {
    let app = TestApp::new();
    let change = |table: &str, rule: &str, cause: Value| json!({"table": table, "field": "f", "old": "", "new": "1", "rule": rule, "cause": cause});
    app.benchmark([json!({"id": "a", "changes": [change("t", "Hidden", Value::Null), change("u", "Read", json!(0))]})]);
    app.run(
        "agent",
        [with(
            record("a", &[]),
            json!({"trace": [{"role": "tool", "rules_read": ["Read"], "rules_refused": ["Hidden"]}]}),
        )],
    );
    assert_eq!(app.ask("b/failures")["runs"][0]["retrieval"], json!({"never_read": 0, "refused": 2, "read": 0}));
    assert_eq!(each(&app.ask("b/diff?run=agent&sample=a")["rows"], "/retrieval"), json!(["refused", "refused"]));
}

#[test]
fn lookup_never_sees_its_own_trajectory() {
    let app = board();
    // Each side learns only t.a from the other, with 1 winning the tie against 2: IoU 1/2, 1, 1/2, 1/2; strict 1/2, 0, 1/2, 0.
    let baselines = &app.ask("b/leaderboard?baselines=true")["baselines"];
    assert_eq!(
        [each(baselines, "/metrics/iou/mean"), each(baselines, "/metrics/strict/mean"), each(baselines, "/rank")],
        [json!([0.0, 0.625]), json!([0.0, 0.25]), json!([null, null])]
    );
    assert_eq!(app.ask("b/leaderboard")["baselines"], json!([]));
}

#[test]
fn a_dearer_and_worse_run_is_off_the_frontier() {
    let app = board();
    app.run("waste", ["p/1", "p/2", "q/1", "q/2"].map(|id| with(record(id, &["t.a"]), json!({"cost_usd": 0.09}))));
    let runs = &app.ask("b/cost")["runs"];
    assert_eq!(
        [each(runs, "/name"), each(runs, "/frontier")],
        [json!(["poor", "good", "waste"]), json!([true, true, false])]
    );
}
