use std::collections::BTreeSet;

use cascadeboard_model::{Change, Metric, Tier};
use cascadeboard_score::{BaseProfile, CompiledProfile, DiffKind, DiffRow, FailureClass, diff};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use crate::{profile, score};

/// Few names and values, so that the two sides often meet.
fn cascade() -> impl Strategy<Value = Vec<Change>> {
    let value = || select(&["", "1", "true", "1.0", " a  b", "2026-01-01 00:00:00"][..]);
    let parts = (
        select(&["t", "T", "u", "wf_x"][..]),
        select(&["a", "b", "sys_c"][..]),
        value(),
        value(),
        select(&["r", "s"][..]),
        0..4_u64,
    );
    let change = parts.prop_map(|(table, field, old, new, record, tier)| Change {
        record: Some(record.into()),
        tier: Tier::from_number(tier),
        ..Change::new(table, field, old, new)
    });
    prop::collection::vec(change, 0..14)
}

fn scores(truth: &[Change], predicted: &[Change], profile: &CompiledProfile) -> [f64; 2] {
    let score = score(truth, predicted, profile);
    [Metric::Iou, Metric::Strict].map(|metric| score.tallies.overall().agreement().score(&metric).unwrap())
}

fn iou<T: Ord>(a: BTreeSet<T>, b: BTreeSet<T>) -> f64 {
    if a.is_empty() && b.is_empty() { 1.0 } else { a.intersection(&b).count() as f64 / a.union(&b).count() as f64 }
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn iou_is_symmetric_bounded_and_blind_to_order((a, shuffled) in cascade().prop_flat_map(|a| (Just(a.clone()), Just(a).prop_shuffle())), b in cascade(), content: bool) {
        let profile = profile(if content { BaseProfile::Content } else { BaseProfile::Raw }, &[], &a);
        let found = scores(&a, &b, &profile);
        prop_assert!(found.iter().all(|score| (0.0..=1.0).contains(score)));
        prop_assert_eq!(found, scores(&b, &a, &profile));
        prop_assert_eq!(found, scores(&shuffled, &b, &profile));
        prop_assert_eq!(scores(&a, &shuffled, &profile), [1.0, 1.0]);
    }

    #[test]
    fn scores_are_those_of_plain_sets(a in cascade(), b in cascade()) {
        let fields = |side: &[Change]| side.iter().map(|one| (one.table.clone(), one.field.clone())).collect();
        let wholes = |side: &[Change]| side.iter().map(|one| [&one.table, &one.field, &one.old, &one.new].map(Clone::clone)).collect();
        prop_assert_eq!(scores(&a, &b, &CompiledProfile::default()), [iou::<(_, _)>(fields(&a), fields(&b)), iou::<[_; 4]>(wholes(&a), wholes(&b))]);
    }

    #[test]
    fn the_diffs_rows_agree_with_the_score(a in cascade(), b in cascade(), content: bool) {
        let profile = profile(if content { BaseProfile::Content } else { BaseProfile::Raw }, &[], &a);
        let (diff, score) = (diff(&a, &b, &profile), score(&a, &b, &profile));
        let side = |pick: fn(&DiffRow) -> &Option<_>| {
            let kept = diff.rows.iter().filter(|row| row.kind != DiffKind::Ignored);
            kept.filter_map(|row| pick(row).as_ref().map(|values: &cascadeboard_score::Transition| (&row.table, &row.field, values.old.clone(), values.new.clone()))).collect::<BTreeSet<_>>()
        };
        let (truth, predicted) = (side(|row| &row.truth), side(|row| &row.predicted));
        let [true_fields, predicted_fields] = [&truth, &predicted].map(|side| side.iter().map(|one| (one.0, one.1)).collect::<BTreeSet<_>>());
        prop_assert_eq!(scores(&a, &b, &profile), [iou(true_fields, predicted_fields), iou(truth, predicted)]);
        prop_assert_eq!([diff.fields, diff.changes], [Metric::Iou, Metric::Strict].map(|metric| score.tallies.overall().behind(&metric)));
        prop_assert!(diff.rows.iter().all(|row| (row.kind == DiffKind::Match) == (row.truth == row.predicted)));
        prop_assert_eq!(diff.rows.iter().filter(|row| row.truth.is_some()).map(|row| row.count as usize).sum::<usize>(), a.len());
        prop_assert_eq!(score.classes.iter().filter(|class| FailureClass::is_named(**class)).count() as u32, diff.fields.common);
    }
}
