//! The action, constraint, label and outcome tasks, on the examples in `examples/tasks`.

mod labels;
mod outside;
mod reading;
mod shared_views;

use cascadeboard_testing::in_repository;
use serde_json::Value;

use crate::app::{TestApp, named};

const TASKS: [&str; 4] = ["action", "constraint", "label", "outcome"];

fn example(task: &str, name: &str) -> String {
    std::fs::read_to_string(in_repository(&format!("examples/tasks/{task}/{name}.jsonl"))).unwrap()
}

/// Each task's example as a benchmark named after the task, with the runs `strong` and `weak`.
fn loaded(tasks: &[&str]) -> TestApp {
    let app = TestApp::new();
    for task in tasks {
        app.upload(&format!("/benchmarks?name={task}"), example(task, "benchmark")).expect(201);
        for run in ["strong", "weak"] {
            app.upload(&format!("/benchmarks/{task}/runs"), example(task, run)).expect(201);
        }
    }
    app
}

fn standing(app: &TestApp, benchmark: &str, run: &str) -> Value {
    let standing = named(&app.ask(&format!("{benchmark}/leaderboard"))["runs"], run).clone();
    // Tests compare two runs' metrics, and two missing values would be equal.
    assert!(standing["metrics"].as_object().is_some_and(|metrics| !metrics.is_empty()), "{standing}");
    standing
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} does not say {part:?}");
}
