use cascadeboard_model::{Json, Keyword, Metric, Task};
use cascadeboard_score::{Agreement, CompiledProfile, Evidence, Measure};

use crate::{changes, score};

/// A right answer to `task`.
fn perfect(task: Task) -> Evidence {
    if task.scores_changes() {
        let truth = changes(&["t.a=0>1"]);
        return Evidence::Changes(score(&truth, &truth, &CompiledProfile::default()).tallies);
    }
    let examples = ["1", r#"{"tool":"t"}"#, r#"[{"step":1,"policy":"p"}]"#];
    let answer = examples.iter().find_map(|json| task.read(&Json::from_compact((*json).into())).ok());
    assert!(answer.is_some(), "add an example of an answer to the {} task", task.key());
    Evidence::Answer(Agreement::of_answer(answer.as_ref().filter(|_| task.has_truth()), answer.as_ref()))
}

#[test]
fn a_right_answer_scores_one_in_every_metric_of_its_task() {
    for &task in Task::ALL {
        for &metric in task.metrics() {
            assert_eq!(perfect(task).score(&Measure::Overall(metric)), Some(1.0), "{task:?} {metric:?}");
        }
    }
}

#[test]
fn every_built_in_metric_belongs_to_a_task() {
    for metric in Metric::BUILT_IN {
        assert!(Task::ALL.iter().any(|task| task.metrics().contains(metric)), "{metric:?}");
    }
}

#[test]
fn a_metric_that_cannot_be_computed_has_no_score() {
    for metric in [Metric::Tool, Metric::Score, Metric::named("bleu").unwrap()] {
        assert_eq!(perfect(Task::Cascade).score(&Measure::Overall(metric)), None, "{metric:?}");
    }
}

#[test]
fn a_third_metric_has_a_score_of_its_own() {
    let tallies =
        score(&changes(&["t.a=0>1", "t.b=0>1"]), &changes(&["t.a=0>1", "t.b=0>2"]), &Default::default()).tallies;
    let scores = [Metric::Iou, Metric::Strict, Metric::Exact]
        .map(|metric| Evidence::Changes(tallies).score(&Measure::Overall(metric)));
    assert_eq!(scores, [Some(1.0), Some(1.0 / 3.0), Some(0.0)]);
}

#[test]
fn precision_and_recall_count_fields_and_an_empty_side_scores_only_if_both_are() {
    let scores = |truth: &[&str], predicted: &[&str]| {
        let tallies = score(&changes(truth), &changes(predicted), &Default::default()).tallies;
        [Metric::Precision, Metric::Recall]
            .map(|metric| Evidence::Changes(tallies).score(&Measure::Overall(metric)).unwrap())
    };
    assert_eq!(scores(&["t.a=0>1", "t.b=0>1"], &["t.a=0>2", "t.c=0>1", "u.a=0>1", "u.b=0>1"]), [0.25, 0.5]);
    assert_eq!(
        [scores(&[], &[]), scores(&["t.a=0>1"], &[]), scores(&[], &["t.a=0>1"])],
        [[1.0; 2], [0.0; 2], [0.0; 2]]
    );
}

/// An import holds one for each prediction of a run.
#[test]
fn evidence_is_no_larger_than_the_scores_that_it_stands_for() {
    assert!(size_of::<Evidence>() <= Measure::all(Task::Cascade).len() * size_of::<f64>());
}
