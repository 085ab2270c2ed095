//! A model's raw text as the answer to a task other than `cascade`.

use cascadeboard_formats::{AnswerSpec, Warnings};
use cascadeboard_model::Task;
use serde_json::json;

use crate::harness::*;

/// The answer's JSON, or why the prediction failed.
fn read(task: Task, text: &str) -> String {
    let spec = AnswerSpec {
        task,
        classes: ["critical", "noisy"].map(String::from).into_iter().collect::<std::collections::BTreeSet<_>>().into(),
    };
    let prediction = spec.prediction(text.into(), &mut Warnings::default());
    assert_eq!(prediction.output.as_deref(), Some(text));
    prediction.error.unwrap_or_else(|| prediction.answer.unwrap().json().as_str().into())
}

#[test]
fn the_last_answer_outside_reasoning_is_taken() {
    for (task, text, answer) in [
        (Task::Action, r#"{"tool": "draft"} No: {'action': {'tool': 'é',}} [sic]"#, r#"{"tool":"é"}"#),
        (Task::Action, r#"{"tool": "draft"}</think>{"answer": {"tool_name": "a"}}"#, r#"{"tool_name":"a"}"#),
        (Task::Constraint, "```json\n[]\n```\nNothing was broken.", "[]"),
        (Task::Constraint, r#"[{"step": 2, "policy": 4}] and not []."#, r#"[{"step":2,"policy":4}]"#),
        (Task::Constraint, r#"{"violations": [], "reason": "none"}"#, "[]"),
        (Task::Label, "<think>noisy</think> <label> CRITICAL </label>", r#""critical""#),
        (Task::Outcome, r#"Verdict: {"score": True}"#, "true"),
    ] {
        assert_eq!(read(task, text), answer, "{text}");
    }
}

#[test]
fn a_bad_answer_is_a_failed_prediction() {
    for (task, text, cause) in [
        (Task::Action, r#"{"tool": "draft"} {"tool": "a", "parameters": {"#, "cut off"),
        (Task::Action, r#"{"tool": "a", oops, "parameters": {"tool": "inner"}}"#, "not valid JSON"),
        (Task::Constraint, r#"[{"step": 0, "policy": "p"}]"#, "steps from 1"),
        (Task::Constraint, "An empty list [] would be wrong.", "holds no violations"),
        (Task::Label, "<think>critical", "cut off"),
        (Task::Label, "Not critical.", "holds no label"),
        (Task::Label, r#"{"tool": "a"}"#, "it answers the action task"),
        // An agent's own reply is not its score.
        (Task::Outcome, "1", "holds no score"),
    ] {
        assert_says(read(task, text), cause);
    }
}

#[test]
fn constraint_folders_are_read_from_a_zip() {
    let steps = br#"[{"action": {"tool_name": "open"}, "audits": []}]"#;
    let packed = zip(&[
        ("cases/a/answer.json", br#"{"invalid_action_idxs": [0, -1], "invalid_policy_names": ["p", "none"]}"#),
        ("cases/a/trajectory.json", steps),
        ("cases/b/trajectory.json", steps),
    ]);
    let import = file(packed).try_benchmark().unwrap();
    assert_eq!(import.header.task, Some(Task::Constraint));
    assert_eq!(import.records[0].truth.as_ref().unwrap().json().as_str(), r#"[{"step":1,"policy":"p"}]"#);
    assert_says(import.faults[0].to_string(), "no answer.json beside it");
}

#[test]
fn a_call_keeps_its_parameters_under_any_usual_name() {
    let call = |json: &str| Task::Action.read(&serde_json::from_str(json).unwrap()).map(|answer| json!(answer));
    let assigned = Ok(json!({"action": {"tool": "assign", "parameters": {"to": "ann"}}}));
    for parameters in [
        r#""parameters": {"to": "ann"}, "input": "Assign it."}"#,
        r#""parameters": null, "arguments": {"to": "ann"}}"#,
        r#""arguments": "{\"to\": \"ann\"}"}"#,
        r#""args": {"to": "ann"}}"#,
        r#""input": {"to": "ann"}}"#,
    ] {
        assert_eq!(call(&format!(r#"{{"tool": "assign", {parameters}"#)), assigned);
        assert_eq!(call(&read(Task::Action, &format!(r#"So: {{"action": "assign", {parameters}"#))), assigned);
    }
    assert_says(call(r#"{"tool": "assign", "args": ["ann"]}"#).unwrap_err(), "an object of \"parameters\"");
}

#[test]
fn violations_one_after_another_are_one_answer() {
    let [one, two] = [r#"{"step":1,"policy":"p"}"#, r#"{"step":2,"policy":"q"}"#];
    for text in [format!("{one}\n{two}"), format!("{one}, {two}"), format!("Broken:\n1. {one}\n2. {two}\nThat is all.")]
    {
        assert_eq!(read(Task::Constraint, &text), format!("[{one},{two}]"));
    }
    for text in [format!("{one}\nNo, rather:\n{two}"), format!("{one}\n[{two}]"), format!("[{one}]\n{two}")] {
        assert_eq!(read(Task::Constraint, &text), format!("[{two}]"));
    }
    for broken in [r#"{"step":0,"policy":"p"}"#, r#"{"step":1,"policy":oops}"#] {
        assert_says(read(Task::Constraint, &format!("{one}\n{broken}\n{two}")), "cannot be read");
    }
}

#[test]
fn a_score_beside_the_truth_does_not_make_an_outcome_benchmark() {
    let import = file(r#"{"id":"a","split":"s","action":{"tool":"open"},"score":0.5}"#).benchmark();
    assert_eq!(import.header.task, Some(Task::Action));
    assert_says(file(r#"{"id":"a","score":0.5}"#).benchmark_refusal(), "this is a run");
}

#[test]
fn reasoning_is_passed_over_in_every_task() {
    for (open, close) in crate::answers::REASONING {
        assert_eq!(read(Task::Label, &format!("{open}<label>noisy</label>{close}critical<|return|>")), r#""critical""#);
        assert_says(read(Task::Action, &format!(r#"{open}{{"tool": "draft"}}"#)), "cut off");
    }
    assert_eq!(read(Task::Label, "<label>noisy</label><reasoning>It repeats.</reasoning>"), r#""noisy""#);
    assert_eq!(read(Task::Label, "It repeats a search.\nANSWER: Noisy"), r#""noisy""#);
    let call = r#"{"tool":"note","parameters":{"text":"<think>"}}"#;
    assert_eq!(read(Task::Action, call), call);
}

#[test]
fn an_answer_inside_a_string_is_read() {
    let list = r#"[{"step":2,"policy":"p"}]"#;
    assert_eq!(read(Task::Constraint, &json!({"violations": list}).to_string()), list);
    let run = file(json!({"id": "a", "violations": list}).to_string()).task(Task::Constraint).run();
    assert_eq!((run.answers(), run.records[0].repaired), (vec![format!("a#1 {list}")], true));
}
