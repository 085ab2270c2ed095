//! Metrics that runs report, and the ways to score a sample's trials.

use serde_json::{Value, json};

use super::{FIELDS, assert_says, each};
use crate::app::{TestApp, assert_close, named, record, with};

impl TestApp {
    fn reporting(&self, name: &str, header: Value, metrics: impl Fn(usize) -> Value) {
        let prediction = |id: usize| match metrics(id) {
            Value::Null => json!({"id": id.to_string(), "error": "timed out"}),
            metrics => with(record(&id.to_string(), &FIELDS[..5]), json!({"metrics": metrics})),
        };
        self.run(name, [json!({"run": header})].into_iter().chain((0..24).map(prediction)));
    }

    /// `low` has a loss of 2 to 4 and a mean of 3. `high` has 3 or 4 more on each sample, and does not say which is better.
    fn with_losses() -> Self {
        let app = Self::with_two_splits();
        app.reporting("high", json!({}), |id| json!({"loss": 5 + id % 3 + id % 2}));
        app.reporting("low", json!({"lower_is_better": ["loss"]}), |id| json!({"loss": 2 + id % 3}));
        app
    }
}

#[test]
fn a_lower_loss_ranks_first_wins_its_comparison_and_passes_the_gate() {
    let app = TestApp::with_losses();
    let leaderboard = app.ask("b/leaderboard?metric=loss");
    assert_eq!(each(&leaderboard["runs"], "/name"), ["low", "high"]);
    assert_eq!(each(&leaderboard["runs"], "/rank_range"), [&json!([1, 1]), &json!([2, 2])]);
    let difference = &app.ask("b/compare?metric=loss&base=high&candidate=low")["metrics"]["loss"];
    assert_eq!([&difference["better"], &difference["worse"]], [24, 0]);
    assert_close(&difference["mean"], -3.5, 1e-9);

    let gate = |pair: &str| app.words(&format!("compare {pair} --benchmark b --metric loss --fail-if-worse"));
    assert_says(&gate("high low").expect(0).text, "**low** is better than **high** on loss: -3.500 (-3.");
    assert_says(&gate("low high").expect(1).text, "lies wholly above 0");
    gate("low high --margin 5").expect(0);
}

#[test]
fn every_page_takes_a_reported_metric_and_says_what_it_is() {
    let app = TestApp::with_losses();
    app.run("silent", (0..24).map(|id| record(&id.to_string(), &[])));
    for page in ["", "/shift", "/slices", "/compare", "/runs/low", "/curves"] {
        assert_says(&app.page_text(&format!("{page}?metric=loss")), "not checked here. Lower is better.");
    }
    for page in [
        "/tiers?",
        "/table?",
        "/compare/groups?",
        "/horizon?",
        "/samples?",
        "/failures?",
        "/runs?",
        "/runs/silent?",
        "/profile?",
        "/diff?sample=0&run=silent&run=low&",
    ] {
        assert_says(&app.page_text(&format!("{page}metric=loss")), "loss (reported)");
    }
    assert_says(&app.page_text("?metric=loss"), "low is best, with loss 3.000 (2.");
    assert_eq!(app.ask("b/samples?metric=loss&run=high&limit=1")["samples"][0]["mean"], 8.0, "the worst comes first");

    let compare = app.get("/b/b/compare?metric=loss&base=high&candidate=low").text;
    let better = regex::Regex::new(r#"href="/b/b(/samples\?[^"]*difference=-8\.\.0[^"]*)""#)
        .unwrap()
        .captures(&compare)
        .unwrap()[1]
        .replace("&amp;", "&");
    assert_says(&app.page_text(&better), "24 samples on which low is better than high");
}

#[test]
fn neither_failing_nor_leaving_out_a_loss_wins_or_passes_the_gate() {
    let app = TestApp::with_losses();
    app.reporting("failing", json!({}), |id| if id < 12 { Value::Null } else { json!({"loss": 0.25, "f1": 0.5}) });
    app.reporting("selective", json!({}), |id| if id < 12 { json!({}) } else { json!({"loss": 0.5}) });
    let runs = &app.ask("b/leaderboard?metric=loss")["runs"];
    assert_eq!(each(runs, "/name"), ["low", "high", "failing", "selective"]);
    for name in ["failing", "selective"] {
        assert_eq!(
            (&named(runs, name)["rank"], &named(runs, name)["metrics"]["loss"]["n"]),
            (&Value::Null, &json!(12))
        );
        assert_eq!(
            app.ask(&format!("b/gate?metric=loss&base=low&candidate={name}"))["reasons"],
            json!(["the candidate lacks 12 samples that the base has"])
        );
    }
    let page = app.page_text("?metric=loss");
    assert_says(&page, "has no value to give a failure");
    assert_says(&page, "failing is not ranked, and has 0.250 on its own 12 samples.");
    // Half of its samples have 0.5, and the others 0.
    assert_eq!(named(runs, "failing")["metrics"]["f1"]["mean"], 0.25);
    let beside = &app.ask("b/compare?base=low&candidate=failing")["metrics"];
    assert_eq!(
        [&beside["iou"]["n"], &beside["loss"]["n"], &beside["loss"]["mean"]],
        [&json!(24), &json!(12), &json!(-2.75)]
    );
}

#[test]
fn an_import_warns_of_answers_with_no_number() {
    let app = TestApp::with_two_splits();
    let file = r#"{"id": "0", "changes": [], "metrics": {"loss": 1}}
{"id": "1", "changes": [], "metrics": {"loss": NaN}}"#;
    let answer = app.upload("/benchmarks/b/runs?name=r", file).expect(201).json();
    assert_says(&answer["warnings"].to_string(), "some answers have no number for");
    let diverged = app.upload("/benchmarks/b/runs?name=diverged", file.lines().last().unwrap()).expect(201).json();
    assert_says(&diverged["warnings"].to_string(), "a metric is null, NaN");
}

#[test]
fn a_run_cannot_forge_a_built_in_metric_and_other_shapes_are_only_kept() {
    let app = TestApp::with_two_splits();
    app.reporting("forger", json!({}), |id| json!({"iou": 1, "passed": id < 6, "note": "text", "x".repeat(41): 1}));
    app.reporting("listing", json!({}), |_| json!(["acc"]));
    let runs = &app.ask("b/leaderboard")["runs"];
    let metrics = named(runs, "forger")["metrics"].as_object().unwrap();
    let means: Value = metrics.iter().map(|(name, estimate)| (name.clone(), estimate["mean"].clone())).collect();
    assert_eq!(
        means,
        json!({"iou": 0.5, "strict": 0.5, "exact": 0.0, "precision": 1.0, "recall": 0.5, "passed": 0.25, "reported_iou": 1.0})
    );
    assert_says(&app.ask("b/runs/forger")["provenance"]["warnings"].to_string(), "over 40 bytes");
    assert_says(&app.get("/api/v1/benchmarks/b/runs/listing/export").text, r#""metrics":["acc"]"#);
    assert_says(&app.get("/api/v1/benchmarks/b/leaderboard?metric=f1").expect(400).text, "exact, passed, reported_iou");
}

#[test]
fn the_leaderboards_csv_has_the_later_metrics_last() {
    let csv = TestApp::with_losses().get("/api/v1/benchmarks/b/leaderboard?format=csv").text;
    assert_says(&csv, "Strict IoU n,Answered,Failed,Absent,Precision,");
    assert_says(&csv, "loss (reported) n\n");
}

#[test]
fn any_is_pass_at_k_and_all_is_pass_to_the_k() {
    let app = TestApp::with_two_splits();
    // Of its three trials, sample `id` gets `id % 4` right.
    let trial = |(id, trial): (usize, usize)| {
        with(record(&id.to_string(), &FIELDS[..if trial <= id % 4 { 10 } else { 0 }]), json!({"trial": trial}))
    };
    app.run("thrice", (0..24).flat_map(|id| (1..=3).map(move |trial| (id, trial))).map(trial));
    for (trials, expected) in [("mean", 0.5), ("any", 0.75), ("all", 0.25)] {
        assert_close(
            &app.ask(&format!("b/leaderboard?trials={trials}"))["runs"][0]["metrics"]["exact"]["mean"],
            expected,
            1e-12,
        );
    }
    assert_says(&app.page_text("?trials=any"), "best trial (pass@k), with k = 3");
    app.run("once", [record("0", &[])]);
    assert_says(&app.page_text("?trials=any"), "from 1 to 3 trials");
}

#[test]
fn a_pooled_metric_has_no_best_trial() {
    let app = TestApp::new();
    app.benchmark([json!({"id": "1", "label": "a"}), json!({"id": "2", "label": "b"})]);
    app.run(
        "r",
        [("1", 1, "a"), ("1", 2, "b"), ("2", 1, "a")]
            .map(|(id, trial, label)| json!({"id": id, "trial": trial, "label": label})),
    );
    let leaderboard = app.ask("b/leaderboard?trials=any");
    assert_eq!(
        (&leaderboard["metric"], &leaderboard["runs"][0]["metrics"]["accuracy"]["mean"]),
        (&json!("accuracy"), &json!(0.5))
    );
    assert_says(
        &app.get("/api/v1/benchmarks/b/leaderboard?trials=any&metric=macro_f1").expect(400).text,
        "use metric=accuracy",
    );
    for page in ["", "/classes", "/samples", "/runs/r", "/diff?sample=1&run=r&"] {
        app.get(&format!("/b/b{page}{}trials=all", if page.ends_with('&') { "" } else { "?" })).expect(200);
    }
}

#[test]
fn a_metric_that_only_some_seeds_report_says_so() {
    let app = TestApp::with_two_splits();
    for (recipe, seed) in [("A", 1), ("B", 1), ("B", 2)] {
        let metrics = |_| if seed == 1 { json!({"f1": 0.5}) } else { json!({}) };
        app.reporting(&format!("{recipe}{seed}"), json!({"tags": {"recipe": recipe, "seed": seed}}), metrics);
    }
    let warnings = app.ask("b/compare/groups?by=tag:recipe&base=A&candidate=B")["warnings"].to_string();
    assert_says(&warnings, "rests on 1 of the 2 seeds");
}

#[test]
fn failing_some_trials_does_not_lower_a_loss() {
    let app = TestApp::with_losses();
    let trials = |id: usize| {
        let answer = with(record(&id.to_string(), &FIELDS), json!({"trial": 0, "metrics": {"loss": 1}}));
        [answer, json!({"id": id.to_string(), "trial": 1, "error": "out of memory"})]
    };
    app.run("crashing", (0..24).flat_map(trials));
    let scored = |trials: &str| {
        let answer = app.ask(&format!("b/leaderboard?metric=loss&trials={trials}"));
        named(&answer["runs"], "crashing")["metrics"]["loss"]["n"].clone()
    };
    assert_eq!(["mean", "all", "any"].map(scored), [0, 0, 24]);
    assert_eq!(app.ask("b/gate?metric=loss&base=low&candidate=crashing")["passed"], false);
    assert_says(&app.page_text("?metric=loss"), "crashing failed on 24 calls");
}

#[test]
fn one_failed_call_does_not_cost_a_checkpoint_its_place_and_many_do() {
    let app = TestApp::with_two_splits();
    for (epoch, loss, failed) in [(1, 5, 0), (2, 2, 1), (3, 1, 6)] {
        let header = json!({"tags": {"seed": 1, "epoch": epoch}, "lower_is_better": "loss"});
        app.reporting(&format!("e{epoch}"), header, |id| if id < failed { Value::Null } else { json!({"loss": loss}) });
    }
    let curves = app.ask("b/curves?metric=loss&best_on=validation");
    assert_eq!(curves["best"][0]["runs"][0]["name"], "e2");
    assert_says(&curves["warnings"].to_string(), "Passed over");
}
