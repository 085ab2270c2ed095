use cascadeboard_model::{Json, Keyword, Metric, OnFailure, Task, Tier};
use cascadeboard_score::{Agreement, CompiledProfile, Evidence, Measure, MeasureColumns, stats::Series};

use crate::{changes, column, samples, score};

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
fn each_measure_reads_its_own_column_or_none() {
    let [bleu, rouge] = ["bleu", "rouge"].map(|name| Metric::named(name).unwrap());
    let overall = [Metric::Iou, Metric::Strict, Metric::Exact, bleu].map(Measure::Overall);
    let measures = [&overall[..], &[Measure::Tier(Tier::Schema, Metric::Exact)]].concat();
    let mut columns = MeasureColumns::default();
    (0..)
        .zip(&measures)
        .for_each(|(number, &measure)| columns.insert(measure, column(&[0.0, f64::from(number) / 4.0])));

    let all = samples(2, &[], &[]);
    let mean = |measure| Series::from(columns.get(measure)?.values(OnFailure::Zero)).estimate(&all).mean;
    assert_eq!(measures.iter().map(mean).collect::<Vec<_>>(), [0.0, 0.125, 0.25, 0.375, 0.5].map(Some));
    assert!([rouge, Metric::Tool].iter().all(|&metric| columns.get(&Measure::Overall(metric)).is_none()));
    assert_eq!(Vec::from_iter(columns.custom_metrics()), [bleu]);
}

/// An import holds one for each prediction of a run.
#[test]
fn evidence_is_no_larger_than_the_scores_that_it_stands_for() {
    assert!(size_of::<Evidence>() <= Measure::all(Task::Cascade).len() * size_of::<f64>());
}
