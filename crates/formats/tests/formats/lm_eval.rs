//! lm-evaluation-harness's choices, repeats, metrics and output folders.

use cascadeboard_model::Task;
use serde_json::{Value, json};

use crate::{examples::PREDICTED, harness::*};

/// By character, -4 over 11 is more than -3 over 2.
fn multiple_choice(metric: &str) -> Value {
    json!({
        "doc_id": 0, "target": "1", "metrics": [metric], metric: 1.0,
        "arguments": {"gen_args_0": {"arg_0": "Q", "arg_1": " no"}, "gen_args_1": {"arg_0": "Q", "arg_1": " yes, indeed"}},
        "filtered_resps": [["-3.0", "False"], ["-4.0", "False"]],
    })
}

#[test]
fn the_likeliest_choice_is_the_label() {
    let given = |metric| file(multiple_choice(metric).to_string());
    assert_eq!(given("acc").task(Task::Label).run().answers(), ["0#1 no"]);
    assert_eq!(given("acc_norm").task(Task::Label).run().answers(), ["0#1 yes, indeed"]);
    assert_eq!(given("acc").classes(&["0", "1"]).run().answers(), ["0#1 0"]);
    assert_eq!(given("acc").task(Task::Outcome).run().answers(), ["0#1 1.0"]);
    let benchmark = given("acc").task(Task::Label).benchmark();
    assert_eq!(benchmark.records[0].truth.as_ref().unwrap().json().text(), "yes, indeed");
    assert_says(given("acc").run_refusal(), "no answer to the cascade task");

    let older = json!({"doc_id": 0, "arguments": [["Q", " a"], ["Q", " b"], ["", " a"], ["", " b"]],
        "filtered_resps": [[-2.0, false], [-1.0, true], [-0.1, true], [-9.0, false]]});
    assert_eq!(file(older.to_string()).task(Task::Label).run().answers(), ["0#1 b"]);
}

#[test]
fn repeats_are_trials() {
    let line =
        json!({"doc_id": 0, "filtered_resps": [["[]", r#"[{"table":"t","field":"f","old":"","new":"1"}]"#, "Hm"]]});
    assert_eq!(file(line.to_string()).run().answers(), ["0#1 ", "0#2 t.f:>1", "0#3 the text holds no list of changes"]);
}

#[test]
fn several_metrics_are_kept_and_nan_is_absent() {
    let lines = r#"{"doc_id":0,"filtered_resps":["x"],"metrics":["bleu","acc","f1"],"bleu":["x","y"],"acc":0.0,"f1":0.5}
        {"doc_id":1,"filtered_resps":["x"],"metrics":["acc","f1"],"acc":NaN,"f1":1.0}"#;
    let run = file(lines).task(Task::Outcome).run();
    assert_eq!((run.answers(), run.warned("no score")), (vec!["0#1 0.0".into()], 1));
    assert_eq!(run.records[0].extra["metrics"].as_str(), r#"{"acc":0.0,"f1":0.5}"#);
}

#[test]
fn an_output_folder_is_one_run() {
    let (summary, samples) = (br#"{"results":{},"configs":{},"model_name":"m"}"#, example("lm-eval.jsonl"));
    let run = folder(&[("results_1.json", summary), ("samples_a_1.jsonl", &samples)]).run();
    assert_eq!((run.brief(), run.header.run.model.as_deref()), (PREDICTED.map(String::from).into(), Some("m")));
    assert_says(file(summary).run_refusal(), "--log_samples");
    let two = folder(&[("results_1.json", summary), ("samples_a_1.jsonl", &samples), ("samples_b_1.jsonl", &samples)]);
    assert_says(two.run_refusal(), "import each by itself");
}
