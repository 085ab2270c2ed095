use cascadeboard_model::{OnFailure, Trials};
use cascadeboard_score::stats::{Cluster, Column, ColumnBuilder, NO_UNIT, Series, means_up_to};

use crate::{column, ranges_of, samples};

fn series(column: &Column) -> Series<'_> {
    column.values(OnFailure::Zero).into()
}

#[track_caller]
fn assert_close(actual: Option<f64>, expected: f64) {
    assert!(actual.is_some_and(|actual| (actual - expected).abs() < 1e-8), "{actual:?} is not {expected}");
}

#[test]
fn the_standard_error_is_clustered() {
    let estimate = series(&column(&[1.0, 0.0, 0.5, 0.5, 0.0, 1.0])).estimate(&samples(6, &[0, 1, 2, 0, 1, 2], &[]));
    assert_eq!((estimate.n, estimate.cluster, estimate.clusters), (6, Cluster::World, 3));
    assert_close(estimate.mean, 0.5);
    assert_close(estimate.se, 0.25);
    assert_close(estimate.high, 0.5 + 4.302_652_730 * 0.25);
}

#[test]
fn a_cluster_is_the_first_unit_that_all_scored_samples_have_and_that_they_span_two_of() {
    let cluster = |scores: &[f64], worlds: &[u32], trajectories: &[u32]| {
        series(&column(scores)).estimate(&samples(3, worlds, trajectories)).cluster
    };
    let (all, first_two) = ([1.0, 0.0, 1.0], [1.0, 0.0, f64::NAN]);
    assert_eq!(cluster(&all, &[0, 0, 0], &[0, 1, 1]), Cluster::Trajectory);
    assert_eq!(cluster(&all, &[0, 1, NO_UNIT], &[0, 0, 0]), Cluster::Sample);
    assert_eq!(cluster(&first_two, &[0, 1, NO_UNIT], &[]), Cluster::World);
    assert_eq!(cluster(&first_two, &[0, 0, 1], &[0, 1, 2]), Cluster::Trajectory);
}

#[test]
fn one_sample_has_no_interval_and_none_has_no_mean() {
    let [one, none] =
        [[0.5, f64::NAN], [f64::NAN; 2]].map(|scores| series(&column(&scores)).estimate(&samples(2, &[], &[])));
    assert_eq!((one.mean, one.se, one.low, none.mean, none.n), (Some(0.5), None, None, None, 0));
}

#[test]
fn each_trial_is_treated_before_the_mean_is_taken() {
    let mut builder = ColumnBuilder::new(3);
    builder.set(0, [(0.5, false), (1.0, true)].into_iter());
    builder.set(1, [(1.0, true)].into_iter());
    let column = builder.finish();
    let scores = |failed| [0, 1, 2].map(|sample| column.values(failed).get(sample));
    assert_eq!(scores(OnFailure::Zero), [Some(0.25), Some(0.0), None]);
    assert_eq!(scores(OnFailure::Skip), [Some(0.5), None, None]);
    assert_eq!(scores(OnFailure::Empty), [Some(0.75), Some(1.0), None]);
}

#[test]
fn a_column_holds_more_distinct_scores_than_a_short_code_can_name() {
    let scores: Vec<_> = (0..70_000).map(|step| f64::from(step) / 70_000.0).collect();
    let column = column(&scores);
    assert!((0..).zip(&scores).all(|(sample, score)| column.values(OnFailure::Zero).get(sample) == Some(*score)));
}

#[test]
fn three_of_three_is_no_proof() {
    let (none, three, all) = (column(&[0.0; 3]), column(&[1.0; 3]), samples(3, &[], &[]));
    let estimate = series(&three).estimate(&all);
    // Wilson's lower end for n of n is n / (n + z²).
    assert_close(estimate.low, 3.0 / (3.0 + 3.841_458_821));
    assert_close(estimate.high, 1.0);
    let lead = series(&three).minus(series(&none), &all);
    assert_eq!(lead.p, Some(0.25));
    assert!(lead.estimate.low < Some(0.0));
}

#[test]
fn yes_or_no_scores_get_the_interval_of_agresti_and_coull() {
    // The centre is (7 + z² / 2) / (10 + z²) = 0.644493, and the reach z · sqrt(0.644493 · 0.355507 / 13.841459).
    let estimate = series(&column(&[&[1.0; 7][..], &[0.0; 3]].concat())).estimate(&samples(10, &[], &[]));
    let (low, high) = estimate.interval().unwrap();
    assert!((low - 0.392_325).abs() < 1e-5 && (high - 0.896_662).abs() < 1e-5, "{estimate:?}");
}

#[test]
fn a_few_yes_or_no_scores_get_the_exact_interval() {
    // For two of three the ends solve 3p²(1 - p) + p³ = 0.025 and 1 - p³ = 0.025.
    let (low, high) = series(&column(&[1.0, 1.0, 0.0])).estimate(&samples(3, &[], &[])).interval().unwrap();
    assert!((low - 0.094_299).abs() < 1e-5 && (high - 0.975_f64.cbrt()).abs() < 1e-5, "{low} to {high}");
}

#[test]
fn no_interval_has_zero_width() {
    let (base, higher, all) = (column(&[0.1, 0.2, 0.7]), column(&[0.2, 0.3, 0.8]), samples(3, &[], &[]));
    let [same, better] = [&base, &higher].map(|candidate| series(candidate).minus(series(&base), &all));
    assert_eq!((same.p, same.same, better.p, better.better), (Some(1.0), 3, Some(0.25), 3));
    for estimate in [same.estimate, better.estimate, series(&column(&[0.5; 3])).estimate(&all)] {
        assert!(estimate.interval().is_some_and(|(low, high)| high - low > 0.2), "{estimate:?}");
    }
}

#[test]
fn p_is_never_below_what_the_differing_clusters_allow() {
    let (base, all) = (column(&[0.2; 6]), samples(6, &[], &[]));
    let lead = |scores: &[f64]| series(&column(scores)).minus(series(&base), &all);
    let (five, six) = (lead(&[0.2, 0.8, 0.8, 0.8, 0.8, 0.81]), lead(&[0.79, 0.8, 0.8, 0.8, 0.8, 0.81]));
    assert_eq!((five.p, five.estimate.low, six.p), (Some(1.0 / 16.0), Some(0.0), Some(1.0 / 32.0)));
    assert!(six.estimate.low > Some(0.5));
}

#[test]
fn splits_that_share_worlds_are_clustered_together() {
    // Each world scores 0.2 less in the split, so the worlds' own levels cancel.
    let (scores, all) = (column(&[0.9, 0.3, 0.7, 0.1]), samples(4, &[0, 1, 0, 1], &[]));
    let [reference, split] = [all.filter(|sample| sample < 2), all.filter(|sample| sample >= 2)];
    let shared = series(&scores).gap(&split, &reference).estimate;
    assert_close(shared.mean, -0.2);
    assert_close(shared.se, 0.0);

    // In four separate worlds each u is ±0.15, so se = sqrt(4/3 · 4 · 0.0225).
    let apart = samples(4, &[0, 1, 2, 3], &[]);
    assert_close(
        series(&scores).gap(&apart.filter(|sample| sample >= 2), &apart.filter(|sample| sample < 2)).estimate.se,
        0.12_f64.sqrt(),
    );
}

#[test]
fn a_split_within_one_world_is_not_taken_as_certain() {
    let all = samples(4, &[0, 0, 1, 1], &[]);
    let gap = series(&column(&[0.9, 0.3, 0.7, 0.1]))
        .gap(&all.filter(|sample| sample >= 2), &all.filter(|sample| sample < 2))
        .estimate;
    assert_eq!(gap.cluster, Cluster::Sample);
    assert_close(gap.se, 0.12_f64.sqrt());
}

#[test]
fn only_real_gaps_narrow_a_rank_range() {
    let alternating = |low: f64, high: f64| column(&[low, high].repeat(10));
    let (columns, all) = ([alternating(0.8, 1.0), alternating(1.0, 0.8), alternating(0.1, 0.2)], samples(20, &[], &[]));
    let figures = columns.each_ref().map(|column| series(column).figure(&all));
    assert_eq!(ranges_of(&figures.each_ref()), [[1, 2], [1, 2], [3, 3]]);
}

#[test]
fn a_gap_that_passes_alone_can_fail_among_three() {
    // The differences have mean 0.1 and se 0.0408: t(9) = 2.45 and p = 0.037, which is over Holm's first bar of 0.05 / 2.
    let (base, all) = (column(&[0.5; 10]), samples(10, &[], &[]));
    let candidate = column(&[0.6 - 0.122_474, 0.6 + 0.122_474].repeat(5));
    let [base, candidate] = [&base, &candidate].map(|column| series(column).figure(&all));
    assert_eq!(ranges_of(&[&candidate, &base])[0], [1, 1]);
    assert_eq!(ranges_of(&[&candidate, &base, &base])[0], [1, 3]);
}

#[test]
fn up_to_k_weighs_each_trajectory_once() {
    let (scores, all) = (column(&[1.0, 0.0, 0.2]), samples(3, &[], &[0, 0, 1]));
    let points = means_up_to(
        scores.values(OnFailure::Zero),
        &[all.filter(|sample| sample != 1), all.filter(|sample| sample == 1)],
    );
    assert_close(points[0].mean, 0.6);
    assert_close(points[1].mean, 0.35);
    assert_close(points[1].se, 0.15);
    assert_eq!(points[1].n, 2);
}

#[test]
fn any_takes_the_best_trial_and_all_the_worst_whichever_end_is_good() {
    let scores = |trials, lower_is_better| {
        let mut builder = ColumnBuilder::combining(1, trials, lower_is_better);
        builder.set(0, [(0.5, false), (0.75, false), (0.25, true)].into_iter());
        let column = builder.finish();
        [OnFailure::Zero, OnFailure::Skip, OnFailure::Empty].map(|failed| column.values(failed).or_nan(0))
    };
    assert_eq!([Trials::Any, Trials::All].map(|trials| scores(trials, false)), [[0.75; 3], [0.0, 0.5, 0.25]]);
    assert_eq!([Trials::Any, Trials::All, Trials::Mean].map(|trials| scores(trials, true)[1]), [0.5, 0.75, 0.625]);
}
