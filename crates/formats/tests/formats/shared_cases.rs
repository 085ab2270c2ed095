//! Files that the tools themselves wrote, or that follow their source, beside the results that they must give.

use cascadeboard_model::{Answer, Prediction, Task};

use crate::harness::*;

/// The predictions, the failed ones, and those that equal the truth or score 1.
fn counts(benchmark: &str, run: &str, task: Task) -> Option<([usize; 3], Import<Prediction>)> {
    let cases = shared("cases")?;
    let truth = path(cases.join(benchmark)).task(task).benchmark();
    let run = path(cases.join(run)).task(task).try_run_of(&truth).unwrap();
    assert_eq!(run.faults, []);
    let is_right = |prediction: &&Prediction| {
        let sample = truth.records.iter().find(|sample| sample.id == prediction.id).unwrap();
        match prediction.answer_to(task).unwrap() {
            Some(Answer::Score(score)) => *score == 1.0,
            Some(answer) => sample.truth_for(task).unwrap().as_ref() == Some(answer),
            None => !prediction.failed() && brief(&prediction.changes) == brief(&sample.changes),
        }
    };
    let failed = run.records.iter().filter(|prediction| prediction.failed()).count();
    Some(([run.records.len(), failed, run.records.iter().filter(is_right).count()], run))
}

#[test]
fn each_case_gives_its_right_result() {
    use Task::*;
    for (benchmark, run, task, expected, warning) in [
        ("inspect/cascade.jsonl", "inspect/limit.eval", Cascade, [3, 3, 0], ""),
        ("inspect/cascade.jsonl", "inspect/tool-answer.eval", Cascade, [3, 0, 3], ""),
        ("inspect/cascade.jsonl", "inspect/error.eval", Cascade, [2, 1, 1], "cancelled"),
        ("inspect/cascade.jsonl", "inspect/invalidated.eval", Cascade, [5, 0, 5], "invalid"),
        ("inspect/outcome.jsonl", "inspect/yes-no.eval", Outcome, [3, 0, 2], ""),
        ("inspect/outcome.jsonl", "inspect/unscored.eval", Outcome, [2, 0, 2], "no score"),
        ("inspect/outcome.jsonl", "inspect/reducer-max.eval", Outcome, [6, 0, 3], "trials=any"),
        ("inspect/outcome.jsonl", "inspect/two-scorers.eval", Outcome, [3, 0, 3], "several scores"),
        ("inspect/label.jsonl", "inspect/choice.eval", Label, [3, 0, 2], ""),
        ("lm-eval/label.jsonl", "lm-eval/samples_multiple-choice.jsonl", Label, [3, 0, 3], ""),
        ("lm-eval/cascade.jsonl", "lm-eval/samples_repeats.jsonl", Cascade, [9, 0, 6], ""),
        ("lm-eval/cascade.jsonl", "lm-eval/output-folder", Cascade, [3, 0, 3], ""),
        ("batch/benchmark.jsonl", "batch/anthropic-unfinished.jsonl", Cascade, [2, 2, 0], ""),
        ("batch/benchmark.jsonl", "batch/openai-custom-tool.jsonl", Cascade, [2, 0, 2], ""),
        ("text/reasoning-markers.benchmark.jsonl", "text/reasoning-markers.jsonl", Cascade, [6, 3, 3], ""),
        ("text/list-as-string.benchmark.jsonl", "text/list-as-string.jsonl", Cascade, [6, 0, 6], "repaired"),
        ("wow/capped/trajectories", "wow/capped/model", Action, [2, 0, 2], ""),
    ] {
        let Some((counts, import)) = counts(benchmark, run, task) else { return };
        assert_eq!(counts, expected, "{run}");
        assert_eq!(import.warned(warning) > 0, !warning.is_empty(), "{run}: {:?}", import.warnings);
    }
}

#[test]
fn the_grader_s_tokens_and_the_numbered_policies_come_out() {
    let Some(cases) = shared("cases") else { return };
    let graded = path(cases.join("inspect/grader.eval")).run();
    assert_eq!(graded.records.iter().map(|it| it.usage.input_tokens).collect::<Vec<_>>(), [Some(100); 3]);
    let second = path(cases.join("wow/constraints")).benchmark().records.remove(1).truth.unwrap();
    assert_eq!(second.json().as_str(), r#"[{"step":1,"policy":"Policy B"},{"step":3,"policy":"Policy B"}]"#);
}
