use std::collections::BTreeSet;

use cascadeboard_formats::fold_id;
use cascadeboard_model::{Change, Prediction, Usage};
use serde_json::{Value, json};

use crate::{examples::PREDICTED, harness::*};

const ANSWER: &str = r#"{"changes":[{"table":"t","field":"f","old":"","new":9007199254740993}]}"#;
const DRAFT: &str = r#"[{"table":"draft","field":"f","old":"","new":""}]"#;
const READ: &str = "t.f:>9007199254740993";

fn only(line: Value) -> Prediction {
    let mut import = file(line.to_string()).run();
    assert_eq!(import.records.len(), 1);
    import.records.remove(0)
}

fn outcome(line: Value) -> String {
    let prediction = only(line);
    prediction.error.unwrap_or_else(|| brief(&prediction.changes))
}

fn overlap(truth: &[Change], predicted: &[Change], strict: bool) -> f64 {
    let key = |change: &Change| {
        if strict { brief(std::slice::from_ref(change)) } else { format!("{}.{}", change.table, change.field) }
    };
    let (truth, predicted): (BTreeSet<_>, BTreeSet<_>) =
        (truth.iter().map(key).collect(), predicted.iter().map(key).collect());
    truth.intersection(&predicted).count() as f64 / truth.union(&predicted).count() as f64
}

#[test]
fn the_real_inspect_logs_give_the_scores_that_inspect_gave() {
    for (name, latency_ms) in [("samples/inspect.eval", 735.0), ("samples/inspect.json", 885.0)] {
        let Some(log) = shared(name) else { return };
        let (truth, run) = (path(&log).benchmark(), path(&log).run());
        let mut scores = Vec::new();
        for (sample, prediction) in truth.records.iter().zip(&run.records) {
            assert_eq!(format!("{}/{}", sample.trajectory.as_ref().unwrap(), sample.step.unwrap()), prediction.id);
            let score = |strict| overlap(&sample.changes, &prediction.changes, strict);
            scores.push((
                prediction.id.as_str(),
                prediction.trial,
                (!prediction.failed()).then(|| (score(false), score(true))),
            ));
        }
        scores.sort_by_key(|&(id, trial, _)| (id, trial));
        let expected = [
            ("a/1", 1, Some((1.0, 1.0))),
            ("a/1", 2, Some((0.5, 0.5))),
            ("a/2", 1, Some((1.0, 1.0 / 3.0))),
            ("a/2", 2, Some((0.0, 0.0))),
            ("b/1", 1, Some((0.5, 0.5))),
            ("b/1", 2, None),
        ];
        assert_eq!(
            (scores, run.combined, run.header.run.model.as_deref()),
            (expected.into(), true, Some("mockllm/model"))
        );
        let usage =
            Usage { latency_ms: Some(latency_ms), input_tokens: Some(20), output_tokens: Some(30), cost_usd: None };
        let fenced = run.records.iter().find(|prediction| prediction.id == "a/2" && prediction.trial == 1).unwrap();
        assert_eq!((fenced.usage, run.warnings.len()), (usage, 0));
    }
}

#[test]
fn inspect_s_parts_attachments_and_tools_are_followed() {
    let prediction = only(json!({"eval": {}, "samples": [{
        "id": 7,
        "output": {"choices": [{"message": {"content": [{"type": "text", "text": "attachment://k"}, {"type": "reasoning", "text": DRAFT}]}}]},
        "attachments": {"k": ANSWER},
        "messages": [
            {"role": "assistant", "content": "", "tool_calls": [{"id": "c", "arguments": {"q": 1}}]},
            {"role": "tool", "tool_call_id": "c", "function": "query", "content": "rows"},
        ],
        "model_usage": {
            "a": {"input_tokens": 1, "input_tokens_cache_read": 10, "output_tokens": 2, "total_tokens": 13},
            "b": {"input_tokens": 100, "input_tokens_cache_read": 50, "output_tokens": 3, "total_tokens": 103},
        },
    }]}));
    assert_eq!((prediction.id.as_str(), brief(&prediction.changes).as_str()), ("7", READ));
    assert_eq!((prediction.usage.input_tokens, prediction.usage.output_tokens), (Some(111), Some(5)));
    assert_says(
        prediction.trace.unwrap().as_str(),
        r#"{"role":"tool","name":"query","input":{"q":1},"content":"rows"}"#,
    );
}

#[test]
fn in_an_unfinished_eval_the_last_member_of_a_name_stands() {
    let mut log = zip(&[
        ("_journal/start.json", br#"{"eval":{"model":"m"}}"#),
        ("samples/a_epoch_1.json", br#"{"id":"a","error":{"message":"first try"}}"#),
        ("samples/Z_epoch_1.json", br#"{"id":"a","target":"C","output":{"completion":"[]"},"total_time":NaN}"#),
    ]);
    // The writer refuses a name twice.
    while let Some(at) = memchr::memmem::find(&log, b"Z_epoch") {
        log[at] = b'a';
    }
    let import = file(&log).run();
    assert_eq!((import.brief(), import.combined, import.warned("did not finish")), (vec!["a []".into()], false, 1));
    assert_says(file(&log).benchmark_refusal(), "targets are not lists of changes");
}

#[test]
fn lm_eval_counts_a_document_once() {
    let lines = example_text("lm-eval.jsonl");
    let import = file(lines.clone() + &lines.replace("\"none\"", "\"other\"")).run();
    assert_eq!((import.brief(), import.warned("\"none\" was taken")), (PREDICTED.map(String::from).into(), 3));
    let prediction = only(json!({"doc_id": 0, "doc": {}, "filtered_resps": [[ANSWER]]}));
    assert_eq!((prediction.id.as_str(), brief(&prediction.changes).as_str()), ("0", READ));
}

#[test]
fn each_shape_of_openai_result_is_read() {
    let line = |status: u16, body: Value| json!({"custom_id": "a", "response": {"status_code": status, "body": body}, "error": null});
    let chat =
        |message: Value, finish: &str| line(200, json!({"choices": [{"message": message, "finish_reason": finish}]}));
    let reasoning = json!({"type": "reasoning", "content": [{"type": "text", "text": DRAFT}]});
    let said = json!({"type": "message", "content": [{"type": "output_text", "text": ANSWER}]});
    for (line, expected) in [
        (chat(json!({"content": DRAFT, "tool_calls": [{"function": {"arguments": ANSWER}}]}), "tool_calls"), READ),
        (
            chat(json!({"content": ANSWER, "tool_calls": [{"function": {"arguments": "{\"q\":1}"}}]}), "tool_calls"),
            READ,
        ),
        (chat(json!({"content": null, "refusal": "no"}), "stop"), "the model refused: no"),
        (chat(json!({"content": "Let me see"}), "length"), "the answer is cut off"),
        (chat(json!({"content": format!("{DRAFT} But wait")}), "length"), "the answer is cut off"),
        (line(200, json!({"status": "incomplete", "output": [said]})), "the answer is cut off"),
        (line(200, json!({"error": null, "output": [said, reasoning]})), READ),
        (line(200, json!({"output": [{"type": "function_call", "arguments": ANSWER}]})), READ),
        (line(429, json!({"error": {"message": "slow down"}})), "status 429: slow down"),
        (line(500, json!({})), "status 500"),
    ] {
        assert_eq!(outcome(line), expected);
    }
    let usage = only(line(200, json!({"output": [], "usage": {"input_tokens": 3, "output_tokens": 4}}))).usage;
    assert_eq!((usage.input_tokens, usage.output_tokens), (Some(3), Some(4)));
    assert_eq!(
        folder(&[("errors.jsonl", b""), ("out.jsonl", &example("openai-batch/output.jsonl"))]).run().records.len(),
        2
    );
}

#[test]
fn each_shape_of_anthropic_result_is_read() {
    let line = |content: Value, stop: &str| {
        let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 4});
        json!({"custom_id": "a", "result": {"type": "succeeded", "message": {"content": content, "stop_reason": stop, "usage": usage}}})
    };
    let call = json!({"type": "tool_use", "input": serde_json::from_str::<Value>(ANSWER).unwrap()});
    let errored = json!({"type": "errored", "error": {"type": "error", "error": {"message": "overloaded"}}});
    for (line, expected) in [
        (line(json!([{"type": "text", "text": ANSWER}, {"type": "thinking", "thinking": DRAFT}]), "end_turn"), READ),
        (line(json!([{"type": "text", "text": DRAFT}, call]), "tool_use"), READ),
        (line(json!([{"type": "text", "text": DRAFT}]), "max_tokens"), "the answer is cut off"),
        (line(json!([call]), "max_tokens"), "the answer is cut off"),
        (line(json!([{"type": "thinking", "thinking": DRAFT}]), "end_turn"), "the answer is empty"),
        (json!({"custom_id": "a", "result": errored}), "errored: overloaded"),
    ] {
        assert_eq!(outcome(line), expected);
    }
    assert_eq!(only(line(json!([]), "end_turn")).usage.input_tokens, Some(321));
}

#[test]
fn an_id_folds_a_character_at_a_time() {
    assert_eq!(fold_id("w3/t-7_é 😀"), "w3_t-7____");
}

#[test]
fn every_reader_agrees_on_what_is_no_error() {
    let shapes = [
        r#"{"id":"a","changes":[],"error":@}"#,
        r#"[{"id":"a","table":"t","field":"f","new":"","error":@}]"#,
        r#"{"sample_id":"a","pred_action_type":"noisy","error":@}"#,
        r#"{"eval":{},"samples":[{"id":"a","error":@,"output":{"completion":"[]"}}]}"#,
        r#"{"eval":{},"samples":[{"id":"a","output":{"completion":"[]","error":@}}]}"#,
        r#"{"custom_id":"a","error":@,"response":{"body":{"choices":[{"message":{"content":"[]"}}]}}}"#,
        r#"{"predicted_states":[{"sysauditrecord":[],"additional_information":{"error":@}}]}"#,
    ];
    for shape in shapes {
        let failed = |error: &str| file(shape.replace('@', error)).run().records[0].failed();
        for error in ["null", "false", "0", "0.0", "-0e0", "NaN", "{}", "[]"] {
            assert!(!failed(error), "{error} in {shape}");
        }
        for error in ["true", "429", r#""timeout""#, r#"{"code":429}"#] {
            assert!(failed(error), "{error} in {shape}");
        }
        assert_eq!(failed(r#""""#), shape.contains("predicted_states"), "{shape}");
    }
}
