//! The files of World of Workflows, the Action Judge and other tools.

use cascadeboard_testing::{in_repository, shared};
use serde_json::json;

use super::{assert_says, loaded, standing};
use crate::app::{TestApp, assert_close, lines};

#[test]
fn the_real_constraint_data_comes_out() {
    let Some(wow) = shared("wow") else { return };
    let (app, path) = (TestApp::new(), |below: &str| wow.join(below).to_string_lossy().into_owned());
    let made = app.cli(&["import", "benchmark", &path("constraints")]).expect(0).text;
    assert_says(&made, "26 samples");
    assert_says(&made, "\"perturbed_trajectory_3\" is empty");
    // Its answer.json has the index 5.
    assert_says(&app.ask("constraints/sample?sample=constraint1").to_string(), r#""step":6"#);

    app.cli(&["import", "run", &path("constraint-predictions.json"), "--benchmark", "results"]).expect(0);
    let metrics = &standing(&app, "results", "constraint-predictions")["metrics"];
    assert_close(&metrics["exact"]["mean"], 0.7, 1e-12);
    // The three wrong answers have 1 of 3, 1 of 2 and 0 of 1 violations in common with the truth.
    assert_close(&metrics["iou"]["mean"], (7.0 + 1.0 / 3.0 + 0.5) / 10.0, 1e-12);
}

#[test]
fn a_stored_non_answer_does_not_say_that_nothing_was_broken() {
    let result = |indices, policies, reason| json!({"gt_answer_idxs": [-1], "gt_constraint_nums": [-1], "llm_answer_idxs": indices, "llm_constraint_nums": policies, "llm_reason": reason});
    let results = json!([
        result(json!([-1]), json!([-1]), "none"),
        result(json!([]), json!([]), ""),
        result(json!([-1]), json!([3]), "half a pair"),
        result(json!([-1, 2]), json!([-1]), "unpaired"),
    ]);
    let app = TestApp::new();
    app.upload("/benchmarks/b/runs?name=r", results.to_string()).expect(201);
    let run = standing(&app, "b", "r");
    assert_eq!(json!([run["failed"], run["metrics"]["exact"]["mean"]]), json!([3, 0.25]));
}

#[test]
fn a_folder_of_predicted_calls_is_a_run() {
    let app = loaded(&["action", "label"]);
    std::fs::create_dir(app.database.folder.path().join("calls")).unwrap();
    let calls = json!([
        {"tool_name": "create_incident", "parameters": {"number": " INC1", "urgency": 2}},
        {"tool_name": "assign_incident", "parameters": {}},
        {"tool_name": ""},
        {"tool_name": "one_too_many"},
    ]);
    let file = json!({"trajectory_file": "t1.json", "total_steps": 3, "valid_state_diffs": 2, "predictions": calls});
    app.file("calls/t1_action_predictions.json", file.to_string());
    app.file("calls/action_predictions_summary.json", json!({"model_used": "m", "results": []}).to_string());

    let said = app.cli(&["import", "run", "calls", "--benchmark", "action"]).expect(0).text;
    // Every step of t1 changed something, so the model was only stopped after two.
    assert!(!said.contains("shown fewer steps"), "{said}");
    assert_says(&said, "past its trajectory's last step");
    let run = standing(&app, "action", "calls");
    assert_eq!(json!([run["model"], run["answered"], run["failed"], run["absent"]]), json!(["m", 2, 1, 9]));
    assert_close(&run["metrics"]["tool"]["mean"], 2.0 / 3.0, 1e-12);
    assert_close(&run["metrics"]["exact"]["mean"], 1.0 / 3.0, 1e-12);

    let states = in_repository("examples/formats/wow/my-model");
    let refused = |path, benchmark| app.cli(&["import", "run", path, "--benchmark", benchmark]).expect(2).text;
    assert_says(&refused("calls", "label"), "a run of the action task");
    assert_says(&refused(states.to_str().unwrap(), "action"), "a run of the cascade task");
}

#[test]
fn the_action_judge_is_read_by_its_own_rules() {
    let app = TestApp::new();
    let file = |name| std::fs::read(in_repository(&format!("examples/formats/action-judge/{name}.jsonl"))).unwrap();
    assert_says(&app.upload("/benchmarks?name=b", file("predictions")).text, "this is a run");
    assert_eq!(app.upload("/benchmarks?name=b", file("gold")).expect(201).json()["task"], "label");
    assert_says(&app.upload("/benchmarks/b/runs?name=r", file("gold")).text, "this is a benchmark");
    app.upload("/benchmarks/b/runs?name=r", file("predictions")).expect(201);
    let run = standing(&app, "b", "r");
    assert_eq!(run["failed"], 2);
    // F1 is 1 for critical, and 2/3 for each of the others, which lose one of two samples to a failure.
    assert_close(&run["metrics"]["macro_f1"]["mean"], (1.0 + 4.0 / 3.0) / 3.0, 1e-12);
    assert_eq!(app.ask("b/samples?tag=domain:search")["total"], 3);
}

#[test]
fn other_tools_answer_the_task_of_the_benchmark() {
    let app = loaded(&["label", "outcome"]);
    let reply = |id, text| json!({"custom_id": id, "result": {"type": "succeeded", "message": {"content": [{"type": "text", "text": text}]}}});
    app.upload("/benchmarks/label/runs?name=batch", lines([reply("e1_1", "Critical."), reply("e1_2", "noisy")]))
        .expect(201);
    assert_close(&standing(&app, "label", "batch")["metrics"]["accuracy"]["mean"], 0.5, 1e-12);

    let scored =
        |id, value| json!({"id": id, "epoch": 1, "output": {"completion": "1"}, "scores": {"judge": {"value": value}}});
    let samples = [scored("offboard", "C"), scored("promote", "P"), scored("retire", "I")];
    let log = json!({"status": "success", "eval": {"model": "m"}, "samples": samples});
    app.upload("/benchmarks/outcome/runs?name=inspect", log.to_string()).expect(201);
    assert_close(&standing(&app, "outcome", "inspect")["metrics"]["score"]["mean"], 0.5, 1e-12);
}

#[test]
fn result_folders_make_their_benchmark_and_a_run() {
    let app = TestApp::new();
    // The means of each task's trials, with 0 for a failure: 1 and 0; 0.75, 0.625 and 0.
    for (name, score, metric, value) in
        [("enterpriseops-gym", 0.5, "verifier_pass_rate", 0.625), ("aewm", 1.375 / 3.0, "success", 1.0 / 3.0)]
    {
        let folder = in_repository("examples/formats").join(name);
        app.cli(&["import", "run", folder.to_str().unwrap(), "--benchmark", name]).expect(0);
        let metrics = &standing(&app, name, name)["metrics"];
        assert_close(&metrics["score"]["mean"], score, 1e-12);
        assert_close(&metrics[metric]["mean"], value, 1e-12);
    }
}

#[test]
fn one_line_may_hold_more_trials_than_a_block() {
    let app = loaded(&["label"]);
    let choice = |trial| json!({"message": {"content": if trial < 450 { "critical" } else { "noisy" }}});
    let choices: Vec<_> = (0..600).map(choice).collect();
    let line = json!({"custom_id": "e1_1", "response": {"body": {"choices": choices}}});
    assert_eq!(app.upload("/benchmarks/label/runs?name=r", line.to_string()).expect(201).json()["records"], 600);
    assert_close(&standing(&app, "label", "r")["metrics"]["accuracy"]["mean"], 0.75, 1e-12);
}

#[test]
fn skipping_is_advised_only_where_it_works_and_does_no_harm() {
    let app = loaded(&["outcome"]);
    let advises = |path: &str, body: &str| app.upload(path, body.to_owned()).text.contains("--skip-bad");
    let (run, good) = ("/benchmarks/outcome/runs?name=r", r#"{"id": "offboard", "score": 1}"#);
    assert!(advises(run, &format!("{good}\n{{\"id\": ")));
    assert!(!advises(run, r#"{"id": "offboard", "score": oops}"#));
    assert!(!advises(run, &format!("{good}\n{}", json!({"id": "promote", "score": 7}))));
    let sample = r#"{"id": "a", "changes": []}"#;
    assert!(!advises("/benchmarks?name=twice", &format!("{sample}\n{sample}")));
}
