//! What the native writers write reads back equal.

use cascadeboard_formats::native::*;
use cascadeboard_model::*;
use proptest::{
    collection::{btree_map, vec},
    option::of,
    prelude::*,
    test_runner::RngSeed,
};

use crate::harness::*;

fn text() -> impl Strategy<Value = Text> {
    vec(any::<char>(), 0..12).prop_map(Text::from_iter)
}

fn filled() -> impl Strategy<Value = Text> {
    vec(any::<char>(), 1..30).prop_map(Text::from_iter)
}

fn json() -> impl Strategy<Value = Json> {
    let literal = prop::sample::select(vec!["1.50", "9007199254740993", "-1e400", "true", r#"{"z":[],"a":null}"#]);
    prop_oneof![
        literal.prop_map(|text| Json::from_compact(text.into())),
        vec(text(), 0..3).prop_map(|list| Json::of(&list))
    ]
}

fn extra() -> impl Strategy<Value = Extra> {
    btree_map(text().prop_map(|key| format!("x{key}").into()), json(), 0..3)
}

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let change = (filled(), of(text()), filled(), text(), text(), 0..4_u64, of(text()), any::<bool>(), extra());
    vec(change, 0..4).prop_map(|changes| {
        let change = |(index, (table, record, field, old, new, tier, rule, caused, extra)): (u32, _)| {
            let cause = index.checked_sub(1).filter(|_| caused);
            Change { table, record, field, old, new, tier: Tier::from_number(tier), rule, cause, extra }
        };
        (0..).zip(changes).map(change).collect()
    })
}

prop_compose! {
    fn sample()(
        id in filled(), (world, split, trajectory) in (of(filled()), of(filled()), of(filled())), step in of(any::<u32>()),
        tags in btree_map(text(), text(), 0..3), action in of(json()), state in of(json()), changes in changes(), extra in extra(),
    ) -> Sample {
        Sample { id, world, split, trajectory, step, tags, action, state, changes, truth: None, extra }
    }
}

prop_compose! {
    fn prediction()(
        id in filled(), trial in 0..4_u32, changes in changes(), error in of(filled()), output in of(text()),
        repaired in any::<bool>(), trace in of(json()), extra in extra(),
        (latency_ms, cost_usd) in (of(0.0..1e20), of(0.0..1e-6)), (input_tokens, output_tokens) in any::<(Option<u64>, Option<u64>)>(),
    ) -> Prediction {
        let usage = Usage { latency_ms, input_tokens, output_tokens, cost_usd };
        Prediction { id, trial, changes, answer: None, error: error.map(Into::into), output: output.map(Into::into), repaired, trace, usage, extra }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_benchmark_reads_back_equal(
        name in filled(), description in text(), simulated in any::<bool>(), tags in btree_map(text(), text(), 0..3),
        extra in extra(), samples in vec(sample(), 1..4),
    ) {
        let about = BenchmarkAbout { description: description.into(), simulated, tags, extra };
        let mut out = Vec::new();
        write_benchmark_header(&mut out, &name, Task::Cascade, &about).unwrap();
        samples.iter().for_each(|sample| write_line(&mut out, sample).unwrap());
        let Import { header, records, .. } = file(out).benchmark();
        prop_assert_eq!((header.benchmark_name, header.task, header.benchmark), (Some(name.into()), Some(Task::Cascade), about));
        prop_assert_eq!(records, samples);
    }

    #[test]
    fn a_run_reads_back_equal(
        name in filled(), model in of(filled()), rollout in of(prop::sample::select(Rollout::ALL)),
        tags in btree_map(text(), text(), 0..3), extra in extra(), predictions in vec(prediction(), 1..4),
    ) {
        let about = RunAbout { model: model.map(Into::into), method: Some("m".into()), rollout, description: "d".into(), tags, extra };
        let mut out = Vec::new();
        write_run_header(&mut out, &name, &about).unwrap();
        predictions.iter().for_each(|prediction| write_line(&mut out, prediction).unwrap());
        let Import { header, records, .. } = file(out).run();
        prop_assert_eq!((header.run_name, header.run), (Some(name.into()), about));
        prop_assert_eq!(records, predictions);
    }
}

#[test]
fn the_writers_leave_out_what_is_not_set() {
    let mut out = Vec::new();
    write_benchmark_header(&mut out, "b", Task::Cascade, &BenchmarkAbout::default()).unwrap();
    write_run_header(&mut out, "r", &RunAbout::default()).unwrap();
    write_line(
        &mut out,
        &Prediction { id: "1".into(), changes: vec![Change::new("t", "f", "", "\n")], ..Prediction::default() },
    )
    .unwrap();
    let expected = r#"{"benchmark":{"name":"b","task":"cascade"}}
{"run":{"name":"r"}}
{"id":"1","changes":[{"table":"t","field":"f","old":"","new":"\n"}]}
"#;
    assert_eq!(String::from_utf8(out).unwrap(), expected);
}
