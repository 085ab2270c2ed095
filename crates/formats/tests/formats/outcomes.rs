//! Scores that were judged elsewhere: EnterpriseOps-Gym's, the Agent-Editing World Model's, and those that are missing.

use cascadeboard_formats::Format;
use cascadeboard_model::{Task, Usage};
use serde_json::json;

use crate::harness::*;

const HOLD: &str = "run_1/results_oracle__csm__task_hold.json";

/// The example's folder as it is, and as a zip with and without the folder's own name.
fn packings(name: &str, files: &[&str]) -> [Given; 3] {
    let zipped = |prefix: &str| {
        let members: Vec<_> =
            files.iter().map(|file| (format!("{prefix}{file}"), example(&format!("{name}/{file}")))).collect();
        file(zip(&members.iter().map(|(name, content)| (name.as_str(), &content[..])).collect::<Vec<_>>()))
    };
    [path(example_path(name)), zipped(&format!("{name}/")), zipped("")]
}

#[test]
fn an_enterpriseops_gym_folder_has_a_trial_for_each_repeat() {
    let refund = HOLD.replace("hold", "refund");
    for given in packings("enterpriseops-gym", &[HOLD, &refund, &HOLD.replace("_1", "_2"), &refund.replace("_1", "_2")])
    {
        let (run, benchmark) = (given.run(), given.benchmark());
        assert_eq!(
            run.answers(),
            ["task_hold#1 true", "task_refund#1 false", "task_hold#2 true", "task_refund#2 the gym did not answer"]
        );
        assert_eq!((run.format, run.combined, run.header.task), (Format::EnterpriseOpsGym, true, Some(Task::Outcome)));
        assert_eq!(
            (run.header.run.model.as_deref(), &*run.header.run.tags["mode"]),
            (Some("local/my-model"), "oracle")
        );
        let half = &run.records[1];
        assert_eq!(half.extra["metrics"].as_str(), r#"{"verifier_pass_rate":0.5}"#);
        assert_eq!(
            half.usage,
            Usage { latency_ms: Some(1200.0), input_tokens: Some(230), output_tokens: Some(15), cost_usd: None }
        );
        assert_says(
            half.trace.as_ref().unwrap().as_str(),
            r#""role":"tool","name":"hold_order","input":{"number":"ORD7"}"#,
        );
        assert_eq!((&*benchmark.records[0].tags["domain"], run.warnings.len()), ("csm", 0));
    }
    assert_eq!(path(example_path("enterpriseops-gym/run_2")).run().answers()[0], "task_hold#2 true");
}

#[test]
fn modes_and_runs_of_one_file_never_replace_each_other() {
    let runs = json!([{"overall_success": true}, {"error": "", "overall_success": false}]);
    let result = json!({"benchmark_config": {}, "runs": runs}).to_string();
    let names =
        ["run_1/results_oracle__hr__t.json", "run_2/results_oracle__hr__t.json", "run_2/results_plus__hr__t.JSON"];
    let run = folder(&names.map(|name| (name, result.as_bytes()))).run();
    let trials: Vec<_> = run.records.iter().map(|it| format!("{}#{}", it.id, it.trial)).collect();
    assert_eq!(trials, ["oracle/t#1", "oracle/t#2", "oracle/t#3", "oracle/t#4", "plus/t#3", "plus/t#4"]);
    assert_eq!((run.records[1].error.as_deref(), run.warned("several modes")), (Some("the run failed"), 1));
    assert_says(file(&result).run_refusal(), "only in its file's name");
    let broken = folder(&[(names[0], result.as_bytes()), (names[1], b"{\"runs\": [")]).try_run().unwrap();
    assert_eq!((broken.records.len(), broken.faults[0].place.to_string()), (2, format!("folder/{}", names[1])));
}

#[test]
fn an_aewm_folder_has_a_trial_for_each_rollout() {
    for given in packings("aewm", &["run_config.json", "rollout_0/results.jsonl", "rollout_1/results.jsonl"]) {
        let run = given.run();
        let expected = [
            "parser#1 1.0",
            "cache#1 0.25",
            "queue#1 [OSError] no sandbox",
            "cache#2 1.0",
            "parser#2 0.5",
            "queue#2 timeout",
        ];
        assert_eq!(run.answers(), expected);
        assert_eq!(
            (run.format, run.header.run.model.as_deref(), run.warnings.len()),
            (Format::Aewm, Some("my-model"), 0)
        );
        assert_eq!(run.records[1].extra["metrics"].as_str(), r#"{"success":false}"#);
        assert_eq!(given.benchmark().records[0].tags["task"], "doc2repo");
    }
}

#[test]
fn an_aewm_line_that_cannot_be_taken_as_it_is_gets_a_warning() {
    let line = |score: f64, kind: &str| {
        json!({"instance_id": "a", "success": true, "score": score, "error_kind": kind}).to_string()
    };
    let trajectories = br#"{"instance_id":"a","success":true,"score":1,"finish_reason":"finish","trajectory":[]}"#;
    let results = [line(1.5, "ok"), line(1.0, "timeout")].join("\n");
    let run = folder(&[("results.jsonl", results.as_bytes()), ("trajectories.jsonl", trajectories)]).run();
    assert_eq!(run.answers(), ["a#1 1.0", "a#1 timeout"]);
    assert_eq!((run.warned("outside 0 to 1"), run.warned("counts as failed")), (1, 1));
    assert_says(file(trajectories).run_refusal(), "import its results.jsonl");
    let two = folder(&[("a.jsonl", results.as_bytes()), ("b.jsonl", results.as_bytes())]);
    assert_says(two.run_refusal(), "import each by itself");
}

#[test]
fn a_score_that_is_nan_is_absent() {
    for shape in [
        r#"{"id":"a","score":1} {"id":"b","score":@}"#,
        r#"{"id":"a","score":1} {"id":"b","score":@,"output":"I did it."}"#,
        r#"{"eval":{},"samples":[{"id":"a","scores":{"s":{"value":1}}},{"id":"b","scores":{"s":{"value":@}}}]}"#,
        r#"{"instance_id":"a","success":true,"score":1,"dataset_id":"d"} {"instance_id":"b","score":@}"#,
    ] {
        for nan in ["NaN", "null", "\"nan\""] {
            let run = file(shape.replace('@', nan)).task(Task::Outcome).run();
            assert_eq!((run.answers(), run.warned("no score")), (vec!["a#1 1".into()], 1), "{nan} in {shape}");
        }
    }
    let failed = file(r#"{"id":"a","score":NaN,"error":"down"}"#).task(Task::Outcome).run();
    assert_eq!(failed.answers(), ["a#1 down"]);
}
