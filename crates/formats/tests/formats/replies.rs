//! Tool calls, stop reasons and generations, in each format that holds a model's reply.

use cascadeboard_model::Task;
use serde_json::{Value, json};

use crate::harness::*;

fn openai(body: Value) -> Value {
    json!({"custom_id": "a", "response": {"status_code": 200, "body": body}})
}

fn anthropic(message: Value) -> Value {
    json!({"custom_id": "a", "result": {"type": "succeeded", "message": message}})
}

/// A line of each format, in which the model calls `name`.
fn calls(name: &str, arguments: &Value) -> Vec<Value> {
    let text = arguments.to_string();
    let function = json!({"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": text}}]});
    let custom = json!({"tool_calls": [{"type": "custom", "custom": {"name": name, "input": text}}]});
    let parts = json!([{"type": "text", "text": "Here."}, {"type": "tool_use", "name": name, "input": arguments}]);
    let tagged = format!("<tool_call>\n{}\n</tool_call>", json!({"name": name, "arguments": arguments}));
    vec![
        openai(json!({"choices": [{"message": function, "finish_reason": "tool_calls"}]})),
        openai(json!({"choices": [{"message": custom}]})),
        openai(json!({"output": [{"type": "function_call", "name": name, "arguments": text}]})),
        openai(json!({"output": [{"type": "custom_tool_call", "name": name, "input": text}]})),
        anthropic(json!({"content": parts, "stop_reason": "tool_use"})),
        json!({"id": "a", "output": function}),
        json!({"id": "a", "output": {"choices": [{"message": function}]}}),
        json!({"id": "a", "output": parts}),
        json!({"id": "a", "output": tagged}),
        json!({"doc_id": "a", "filtered_resps": [tagged]}),
    ]
}

#[test]
fn a_tool_call_is_an_answer_in_every_format() {
    for (task, arguments, answer) in [
        (Task::Cascade, json!({"changes": [{"table": "t", "field": "f", "old": "", "new": "1"}]}), "t.f:>1"),
        (Task::Label, json!({"label": "noisy"}), "noisy"),
        (Task::Action, json!({"to": "ann"}), r#"{"tool":"assign","parameters":{"to":"ann"}}"#),
        (Task::Action, json!({"tool": "close"}), r#"{"tool":"close"}"#),
    ] {
        for line in calls("assign", &arguments) {
            assert_eq!(file(line.to_string()).task(task).run().answers(), [format!("a#1 {answer}")], "{line}");
        }
    }
    for line in calls("query", &json!({"table": "incident"})) {
        assert!(file(line.to_string()).run().records[0].failed(), "{line}");
    }
}

#[test]
fn an_answer_that_looks_like_a_message_is_still_read() {
    let line = json!({"id": "a", "output": {"role": "assistant", "content": "It repeats.", "label": "noisy"}});
    assert_eq!(file(line.to_string()).task(Task::Label).run().answers(), ["a#1 noisy"]);
}

#[test]
fn a_reply_that_did_not_end_normally_is_failed() {
    let failed = |reason: &str| {
        let said = json!({"type": "message", "content": [{"type": "output_text", "text": "[]"}]});
        [
            anthropic(json!({"content": [{"type": "text", "text": "[]"}], "stop_reason": reason})),
            openai(json!({"choices": [{"message": {"content": "[]"}, "finish_reason": reason}]})),
            openai(json!({"status": reason, "output": [said]})),
            json!({"id": "a", "output": {"role": "assistant", "content": "[]", "stop_reason": reason}}),
        ]
        .map(|line| file(line.to_string()).run().records[0].failed())
    };
    for reason in ["pause_turn", "compaction", "content_filter: RECITATION", "error", "cancelled", "MAX_TOKENS"] {
        assert_eq!(failed(reason), [true; 4], "{reason}");
    }
    for reason in ["", "STOP", "end_turn", "stop_sequence", "completed"] {
        assert_eq!(failed(reason), [false; 4], "{reason}");
    }
}

#[test]
fn choices_are_trials_that_share_the_request_s_tokens() {
    let choice = |finish| json!({"message": {"content": "[]"}, "finish_reason": finish});
    // 40 tokens of thinking are only in the total.
    let usage = json!({"prompt_tokens": 11, "completion_tokens": 20, "total_tokens": 71});
    let run = file(openai(json!({"choices": [choice("stop"), choice("length")], "usage": usage})).to_string()).run();
    assert_eq!(run.answers(), ["a#1 ", "a#2 the answer is cut off"]);
    let tokens: Vec<_> = run.records.iter().map(|it| (it.usage.input_tokens, it.usage.output_tokens)).collect();
    assert_eq!(tokens, [(Some(6), Some(30)), (Some(5), Some(30))]);
    assert_says(file(openai(json!({"choices": vec![json!({}); 10_001]})).to_string()).run_refusal(), "limit of 10,000");
}

#[test]
fn the_choices_of_a_stored_response_are_trials() {
    let choice = |finish| json!({"message": {"content": "[]"}, "finish_reason": finish});
    let mut line = json!({"id": "a", "cost_usd": 1, "output": {"choices": [choice("stop"), choice("length")]}});
    let run = file(line.to_string()).run();
    assert_eq!(run.answers(), ["a#1 ", "a#2 the answer is cut off"]);
    assert!(run.records.iter().all(|trial| trial.usage.cost_usd == Some(0.5)));

    line["trial"] = 0.into();
    let run = file(line.to_string()).run();
    assert_eq!((run.answers(), run.warned("the first was taken")), (vec!["a#0 ".into()], 1));
}

#[test]
fn a_stop_reason_beside_an_output_fails_it_only_if_it_is_known_to_be_bad() {
    for (reason, is_failed) in
        [("length", true), ("MAX_TOKENS", true), ("SAFETY", true), ("stop", false), ("</answer>", false)]
    {
        for key in ["finish_reason", "stop_reason"] {
            for content in [
                json!({"id": "a", "output": "[]", key: reason}).to_string(),
                format!("id,output,{key}\na,[],{reason}\n"),
            ] {
                assert_eq!(file(&content).run().records[0].failed(), is_failed, "{content}");
            }
        }
    }
}

#[test]
fn reasoning_is_passed_over_in_any_case_of_its_markers() {
    let draft = json!([{"table": "t", "field": "f", "old": "", "new": "1"}]);
    for output in [format!("<THINK>{draft}"), format!("<Thinking>{draft}</Thinking>"), format!("{draft}</THINK>")] {
        assert!(file(json!({"id": "a", "output": output}).to_string()).run().records[0].failed(), "{output}");
    }
}
