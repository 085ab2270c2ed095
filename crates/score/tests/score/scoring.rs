use cascadeboard_model::{Change, Json, Sample, Tier};
use cascadeboard_score::{
    BaseProfile, ChangeTallies, CompiledProfile, DiffKind, FailureClass, Retrieval, RulesMet, Tally, diff, infer_tiers,
};

use crate::{changes, clock_fields, profile, score};

fn tally(truth: u32, predicted: u32, common: u32) -> Tally {
    Tally { truth, predicted, common }
}

fn class_of(truth: &[&str], predicted: &[&str]) -> FailureClass {
    score(&changes(truth), &changes(predicted), &CompiledProfile::default()).classes[0]
}

#[test]
fn a_true_field_takes_the_first_class_that_fits() {
    let id = "t.a=>0123456789abcdef0123456789abcdef";
    let cases: [(&[&str], &[&str], _); 9] = [
        (&["t.a=0>1"], &["u.a=0>1"], FailureClass::MissedTable),
        (&["t.a=0>1"], &["t.b=0>1"], FailureClass::MissedField),
        (&["t.a=0>1", "t.a=0>1"], &["t.a=0>1"], FailureClass::Exact),
        (&["t.a=0>1"], &["t.a=0>1", "t.a=1>2"], FailureClass::PartlyRight),
        (&["t.a=0>1"], &["t.a=false>TRUE"], FailureClass::SpellingOnly),
        (&["t.a=0>1"], &["t.a=>1"], FailureClass::WrongOld),
        (&[id, "t.a=>2026-01-01 00:00:00"], &["t.a=>x"], FailureClass::WrongIdOrTime),
        (&[id, "t.a=>y"], &["t.a=>x"], FailureClass::WrongValue),
        (&["t.a=1>0"], &["t.a=0>1"], FailureClass::WrongValue),
    ];
    for (truth, predicted, class) in cases {
        assert_eq!(class_of(truth, predicted), class, "{truth:?} against {predicted:?}");
    }
}

#[test]
fn parts_of_a_change_do_not_run_together() {
    let score =
        score(&changes(&["ab.c=x>y", "t.f=ab>c"]), &changes(&["a.bc=x>y", "t.f=a>bc"]), &CompiledProfile::default());
    assert_eq!(score.tallies.overall(), ChangeTallies { fields: tally(2, 2, 1), changes: tally(2, 2, 0) });
}

#[test]
fn a_predicted_change_takes_its_fields_tier_or_its_tables_lowest_or_the_samples_highest() {
    let mut truth = changes(&["t.a=>1", "t.b=>1", "u.c=>1", "u.c=1>2", "u.d=>1"]);
    truth.iter_mut().zip([1, 2, 2, 3, 2]).for_each(|(change, tier)| change.tier = Tier::from_number(tier));
    let score =
        score(&truth, &changes(&["t.a=>1", "t.x=>1", "u.c=>1", "u.x=>1", "v.x=>1"]), &CompiledProfile::default());
    // Tier 1 has t.a and the invented t.x; tier 2 has t.b, u.d and u.x; tier 3 has both changes of u.c, and v.x.
    assert_eq!(
        Tier::ALL.map(|tier| score.tallies.of_tier(tier).fields),
        [tally(1, 2, 1), tally(2, 1, 0), tally(1, 2, 1)]
    );
    assert_eq!(score.tallies.of_tier(Tier::Execution).changes, tally(2, 2, 1));
    assert_eq!((score.invented_tables, score.invented_fields), (1, 2));
}

#[test]
fn content_respells_and_drops_on_both_sides() {
    let truth = changes(&[
        "T.Price=1.50>2.0",
        "t.sys_id=>x",
        "wf_log.a=>1",
        "t.seen=>2026-01-01 00:00:00",
        "t.due=soon>2026-01-01 00:00:00",
    ]);
    let content = profile(BaseProfile::Content, &[], &truth);
    let score = score(&truth, &changes(&["t.price=1.5> 2", "T.SEEN=>now"]), &content);
    assert_eq!(score.tallies.overall().changes, tally(2, 1, 1));
}

#[test]
fn a_pattern_without_a_dot_names_tables_only() {
    let truth = changes(&["sys_user.a=>1", "t.sys_id=>1", "T.Last_Login=>1", "u.last_login=>1"]);
    let own = profile(BaseProfile::Raw, &["sys_*", "t.last_*"], &truth);
    assert_eq!(truth.iter().map(|change| own.apply(change).is_some()).collect::<Vec<_>>(), [false, true, false, true]);
}

fn on(record: &str, text: &str) -> Change {
    Change { record: Some(record.into()), ..changes(&[text]).remove(0) }
}

#[test]
fn equal_changes_pair_first_and_copies_share_a_kind() {
    let truth = [on("r1", "t.a=>1"), on("r1", "t.a=>2"), on("r1", "t.a=>2"), on("r2", "t.a=>1"), on("r2", "t.a=>3")];
    let rows = diff(&truth, &changes(&["t.a=>9", "t.a=>2", "t.b=>1"]), &CompiledProfile::default()).rows;
    let summary: Vec<_> =
        rows.iter().map(|row| (row.kind, row.count, row.predicted.as_ref().map(|side| side.new.as_str()))).collect();
    let wrong = (DiffKind::WrongValue, 1, Some("9"));
    assert_eq!(
        summary,
        [wrong, (DiffKind::Match, 2, Some("2")), wrong, (DiffKind::Missed, 1, None), (DiffKind::Extra, 1, Some("1"))]
    );
}

fn inferred(parameters: &str, changes: Vec<Change>) -> Vec<u8> {
    let action = Json::from_compact(format!(r#"{{"tool":"x","parameters":{parameters}}}"#));
    let mut sample = Sample { action: Some(action), changes, ..Sample::default() };
    let clock_fields = clock_fields(&sample.changes);
    infer_tiers(&mut sample, &clock_fields);
    sample.changes.iter().map(|change| change.tier.unwrap().number()).collect()
}

#[test]
fn tiers_are_inferred_from_the_record_acted_on_and_from_collisions() {
    let log = || {
        let seen = ["u.seen=>2026-01-01 00:00:00", "u.seen=>2026-01-01 00:00:01"].map(|text| on("guest", text));
        [&seen[..], &[on("a1", "t.a=>1"), on("b2", "t.a=>1"), on("b2", "t.b=>1"), on("b2", "t.b=1>2")]].concat()
    };
    assert_eq!(inferred(r#"{"id":"b2"}"#, log()), [2, 2, 2, 1, 3, 3]);
    assert_eq!(inferred(r#"{"id":"b22"}"#, log()), [2, 2, 1, 2, 3, 3]);
    assert_eq!(inferred("{}", changes(&["t.a=>1", "t.a=1>2", "u.a=>1"])), [1, 1, 2]);
}

#[test]
fn a_trace_tells_what_became_of_a_rule() {
    let entries = r#"[{"role":"tool","content":"Listed","rules_read":["Read"],"rules_refused":["Hidden"],"tables_refused":["locked"]},{"role":"tool","content":{"name":"Quoted"}},{"role":"assistant","content":"Guessed"}]"#;
    let trace = Json::from_compact(entries.into());
    let met = RulesMet::in_trace(&trace).unwrap();
    let found =
        [("Read", "t"), ("Quoted", "t"), ("Hidden", "t"), ("Other", "locked"), ("Listed", "t"), ("Guessed", "t")];
    let (read, refused, never) = (Retrieval::Read, Retrieval::Refused, Retrieval::NeverRead);
    let blame = |missed_cause: fn(usize) -> Option<usize>| {
        met.blame(&[0, 1, 2, 3, 4, 5], missed_cause, |miss| Some(found[miss]))
    };
    assert_eq!(blame(|_| None), [read, read, refused, refused, never, never].map(Some));
    assert_eq!(blame(|miss| miss.checked_sub(1)), [read, read, refused, refused, refused, refused].map(Some));
    assert_eq!(blame(|miss| (miss < 5).then_some(miss + 1)), [Some(never); 6]);
}

#[test]
fn a_chain_of_causes_is_followed_once() {
    let (trace, steps) = (Json::from_compact("[]".into()), std::cell::Cell::new(0));
    let missed_cause = |miss: usize| {
        steps.set(steps.get() + 1);
        miss.checked_sub(1)
    };
    let misses: Vec<_> = (0..2000).collect();
    let blames = RulesMet::in_trace(&trace).unwrap().blame(&misses, missed_cause, |_| Some(("rule", "t")));
    assert_eq!(blames, [Some(Retrieval::NeverRead); 2000]);
    assert!(steps.get() <= 3 * 2000, "{} steps", steps.get());
}
