//! What an Inspect log says besides its outputs. Each case is read as `.json` and as `.eval`.

use cascadeboard_model::{Prediction, Task};
use serde_json::{Value, json};

use crate::harness::*;

const LIST: &str = r#"[{"table":"t","field":"f","old":"","new":"1"}]"#;

fn both(eval: Value, samples: &[Value]) -> [Given; 2] {
    let header = json!({"status": "success", "eval": eval}).to_string();
    let members: Vec<_> =
        samples.iter().enumerate().map(|(at, it)| (format!("samples/{at}.json"), it.to_string())).collect();
    let members = members.iter().map(|(name, content)| (name.as_str(), content.as_bytes()));
    let packed = zip(&members.chain([("header.json", header.as_bytes())]).collect::<Vec<_>>());
    [file(json!({"status": "success", "eval": eval, "samples": samples}).to_string()), file(packed)]
}

fn run(set: impl Fn(Given) -> Given, eval: Value, samples: &[Value]) -> Import<Prediction> {
    let [plain, packed] = both(eval, samples).map(|given| set(given).run());
    assert_eq!((&plain.records, &plain.warnings), (&packed.records, &packed.warnings));
    plain
}

fn cascades(samples: &[Value]) -> Import<Prediction> {
    run(|given| given, json!({"model": "m"}), samples)
}

fn outcomes(eval: Value, samples: &[Value]) -> Import<Prediction> {
    run(|given| given.task(Task::Outcome), eval, samples)
}

fn scored(id: &str, value: Value) -> Value {
    json!({"id": id, "scores": {"judge": {"value": value}}})
}

#[test]
fn only_a_sample_that_ran_to_its_end_is_answered() {
    let output = json!({"completion": LIST});
    let run = cascades(&[
        json!({"id": "done", "output": output}),
        json!({"id": "draft", "output": output, "limit": {"type": "token", "limit": 10}}),
        json!({"id": "crash", "error": {"message": "ValueError('x')"}}),
        json!({"id": "cancelled", "error": {"message": "CancelledError('by the scope')"}}),
        json!({"id": "invalid", "output": output, "invalidation": {"reason": "leak"}}),
    ]);
    assert_eq!(
        run.answers(),
        ["done#1 t.f:>1", "draft#1 the sample was stopped by its token limit", "crash#1 ValueError('x')"]
    );
    assert_eq!((run.warned("cancelled"), run.warned("invalid")), (1, 1));
}

#[test]
fn a_tool_call_is_an_answer() {
    let calling = |name: &str, arguments: Value| {
        let message = json!({"content": "Calling.", "tool_calls": [{"function": name, "arguments": arguments}]});
        json!({"id": "a", "output": {"choices": [{"message": message, "stop_reason": "tool_calls"}]}, "attachments": {"k": LIST}})
    };
    let list: Value = serde_json::from_str(LIST).unwrap();
    for sample in [calling("report", json!({"changes": list})), calling("submit", json!({"answer": "attachment://k"}))]
    {
        let run = cascades(&[sample]);
        assert_eq!((run.answers(), run.records[0].repaired), (vec!["a#1 t.f:>1".into()], false));
    }
    let action = run(|given| given.task(Task::Action), json!({}), &[calling("assign", json!({"to": "ann"}))]);
    assert_eq!(action.answers(), [r#"a#1 {"tool":"assign","parameters":{"to":"ann"}}"#]);
}

#[test]
fn a_call_that_was_carried_out_stands_unless_the_last_words_answer() {
    let list: Value = serde_json::from_str(LIST).unwrap();
    let call = json!({"role": "assistant", "tool_calls": [{"function": "report", "arguments": {"changes": list}}]});
    let sample = |id: &str, error: Value, said: &str| {
        let messages = json!([call, {"role": "tool", "error": error}, {"role": "assistant", "content": said}]);
        json!({"id": id, "messages": messages, "output": {"completion": said}})
    };
    let rejected = sample("c", json!({"message": "bad"}), "Sorry.");
    let run = cascades(&[sample("a", Value::Null, "Reported."), sample("b", Value::Null, "[]"), rejected]);
    assert_eq!(run.answers(), ["a#1 t.f:>1", "b#1 ", "c#1 the text holds no list of changes"]);
    assert_eq!(run.warned("tool call before"), 1);
}

#[test]
fn each_choice_of_each_epoch_is_a_trial() {
    let choices = json!([{"message": {"content": LIST}}, {"message": {"content": "[]"}}]);
    let run = cascades(&[
        json!({"id": "a", "epoch": 1, "output": {"choices": choices}}),
        json!({"id": "a", "epoch": 2, "error": {"message": "down"}}),
    ]);
    assert_eq!(run.answers(), ["a#1 t.f:>1", "a#2 ", "a#3 down", "a#4 down"]);
}

#[test]
fn a_grader_s_tokens_are_not_the_model_s() {
    let usage = |input: u64| json!({"input_tokens": input, "output_tokens": input / 10});
    let call = |model: &str, span: &str, input| json!({"event": "model", "model": model, "span_id": span, "output": {"usage": usage(input)}});
    let span = |id: &str, parent: &str, kind: &str| json!({"event": "span_begin", "id": id, "parent_id": parent, "type": kind});
    let step = json!({"event": "step", "type": "scorer", "action": "begin"});
    let (own, other) = (json!({"m": usage(5100)}), json!({"m": usage(100), "judge": usage(5000)}));
    for more in [
        json!({"model_usage": own, "events": [call("m", "x", 100), span("s", "", "scorer"), span("t", "s", "tool"), call("m", "t", 5000)]}),
        json!({"model_usage": other, "events": [call("m", "", 100), step, call("judge", "", 5000)]}),
        json!({"model_usage": other}),
        json!({"model_usage": own, "role_usage": {"grader": usage(5000)}}),
    ] {
        let mut sample = more.clone();
        sample["id"] = "a".into();
        let usage = cascades(&[sample]).records[0].usage;
        assert_eq!((usage.input_tokens, usage.output_tokens), (Some(100), Some(10)), "{more}");
    }
}

#[test]
fn scores_are_read_as_inspect_reads_them() {
    let values = [json!("yes"), json!("No"), json!("P"), json!(true), json!(null)];
    let mut samples: Vec<_> = values.into_iter().map(|value| scored("a", value)).collect();
    samples.push(json!({"id": "unjudged", "scores": {}}));
    samples.push(json!({"id": "long", "limit": {"type": "message"}, "scores": {"judge": {"value": "C"}}}));
    let run = outcomes(json!({}), &samples);
    assert_eq!(run.answers(), ["a#1 1", "a#1 0", "a#1 0.5", "a#1 true", "long#1 1"]);
    assert_eq!((run.warned("no score"), run.warned("keeps the score")), (2, 1));
    let [log, _] = both(json!({}), &[json!({"id": "a"})]);
    assert_says(log.task(Task::Outcome).run_refusal(), "no sample of the log has a score");
}

#[test]
fn each_scorer_and_each_key_is_a_metric() {
    let metrics = |run: &Import<Prediction>| run.records[0].extra["metrics"].as_str().to_owned();
    let keyed = outcomes(json!({}), &[scored("a", json!({"calls": 7, "right": "C"}))]);
    assert_eq!((keyed.answers(), metrics(&keyed)), (vec!["a#1 1".into()], r#"{"calls":7,"right":1}"#.into()));
    assert_eq!(keyed.warned("the outcome is \"right\""), 1);

    let samples = [
        json!({"id": "a", "scores": {"exact": {"value": "I"}, "judge": {"value": {"style": 0.25}}}}),
        scored("b", json!({"style": 1})),
    ];
    let first = outcomes(json!({}), &samples);
    assert_eq!((first.answers(), metrics(&first)), (vec!["a#1 0".into()], r#"{"exact":0,"judge.style":0.25}"#.into()));
    let headline = outcomes(json!({"headline_metric": {"scorer": "judge", "score": "style"}}), &samples);
    assert_eq!(headline.answers(), ["a#1 0.25", "b#1 1"]);
}

#[test]
fn a_reducer_other_than_the_mean_is_named_with_its_view() {
    let warnings = |reducer: &str| {
        let run = outcomes(json!({"config": {"epochs": 3, "epochs_reducer": [reducer]}}), &[scored("a", json!("C"))]);
        run.warnings.into_iter().map(|warning| warning.message).collect::<String>()
    };
    assert_eq!(warnings("mean"), "");
    for (reducer, view) in
        [("max", "trials=any"), ("pass_at_3", "trials=any"), ("at_least_3", "trials=all"), ("pass_at_2", "no view")]
    {
        assert_says(warnings(reducer), reducer);
        assert_says(warnings(reducer), view);
    }
}

#[test]
fn a_letter_stands_for_its_choice() {
    let sample =
        |text: &str| json!({"id": "a", "choices": ["keep", "drop"], "target": "B", "output": {"completion": text}});
    let answer = |text: &str, classes: &[&str]| {
        run(|given| given.classes(classes), json!({}), &[sample(text)]).answers().remove(0)
    };
    for text in [
        "ANSWER: A\nNo.\nANSWER: B",
        "**Answer:** (b).",
        "B",
        "ANSWER: B) drop",
        "ANSWER: drop",
        "<think>ANSWER: A</think>B",
    ] {
        assert_eq!(answer(text, &["keep", "drop"]), "a#1 drop", "{text}");
    }
    for text in ["ANSWER: A, B", "ANSWER: C", "ANSWER: A hard one", "A guess: none", "<think>ANSWER: B"] {
        assert!(answer(text, &["keep", "drop"]).starts_with("a#1 the "), "{text}");
    }
    assert_eq!(answer("ANSWER: B", &["A", "B"]), "a#1 B");
    let [log, _] = both(json!({}), &[sample("")]);
    assert_eq!(log.task(Task::Label).benchmark().records[0].truth.as_ref().unwrap().json().text(), "drop");
}
