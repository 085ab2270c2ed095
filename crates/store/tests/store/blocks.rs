//! The stored form, on seeded random records.

use std::fmt::Debug;

use cascadeboard_model::{Answer, Change, Extra, Json, Prediction, Sample, Task, Text, Tier, Usage};
use cascadeboard_store::{
    Error,
    block::{Block, Record},
};
use proptest::{
    collection::{btree_map, vec},
    option::of,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

/// Often a repeat, since those are interned.
fn text() -> impl Strategy<Value = Text> {
    let any_text = vec(any::<char>(), 0..40).prop_map(Text::from_iter);
    prop_oneof![select(&["", "\0", "state", "é"][..]).prop_map(Text::from), any_text].boxed()
}

fn json() -> impl Strategy<Value = Json> {
    (text(), any::<i64>()).prop_map(|pair| Json::of(&pair))
}

fn extra() -> impl Strategy<Value = Extra> {
    btree_map(text(), json(), 0..2)
}

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let parts = ([text(), text(), text(), text()], of(text()), of(text()), 0..4u64, any::<Option<u32>>(), extra());
    let change = parts.prop_map(|([table, field, old, new], record, rule, tier, cause, extra)| Change {
        table,
        record,
        field,
        old,
        new,
        tier: Tier::from_number(tier),
        rule,
        cause,
        extra,
    });
    vec(change, 0..4).boxed()
}

prop_compose! {
    fn sample()(
        id in text(), world in of(text()), split in of(text()), trajectory in of(text()),
        step in of(prop_oneof![Just(0), Just(u32::MAX), any::<u32>()]), tags in btree_map(text(), text(), 0..3),
        action in of(json()), state in of(json()), changes in changes(), extra in extra(),
    ) -> Sample {
        Sample { id, world, split, trajectory, step, tags, action, state, changes, truth: None, extra }
    }
}

prop_compose! {
    fn usage()(
        latency_ms in of(0.0..1e9), cost_usd in of(0.0..1.0),
        input_tokens in any::<Option<u64>>(), output_tokens in any::<Option<u64>>(),
    ) -> Usage {
        Usage { latency_ms, input_tokens, output_tokens, cost_usd }
    }
}

prop_compose! {
    fn prediction()(
        id in text(), trial in any::<u32>(), changes in changes(), error in of(text()), output in of(text()),
        repaired in any::<bool>(), trace in of(json()), usage in usage(), extra in extra(),
    ) -> Prediction {
        let (error, output) = (error.map(Into::into), output.map(Into::into));
        Prediction { id, trial, changes, answer: None, error, output, repaired, trace, usage, extra }
    }
}

fn is_damaged<T: Record + Debug>(block: &Block) -> bool {
    matches!(block.decode::<T>(Task::Cascade), Err(Error::Damaged(_)))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn samples_come_back(samples in vec(sample(), 0..6)) {
        let block = Block::encode(&samples).unwrap();
        prop_assert_eq!(&block.decode::<Sample>(Task::Cascade).unwrap(), &samples);
        let cores: Vec<_> = samples.into_iter().map(|one| Sample { state: None, extra: Extra::new(), ..one }).collect();
        prop_assert_eq!(Block { detail: Vec::new(), ..block }.decode::<Sample>(Task::Cascade).unwrap(), cores);
    }

    #[test]
    fn predictions_come_back(predictions in vec(prediction(), 0..6)) {
        prop_assert_eq!(Block::encode(&predictions).unwrap().decode::<Prediction>(Task::Cascade).unwrap(), predictions);
    }

    #[test]
    fn a_block_that_is_cut_short_is_an_error(samples in vec(sample(), 1..4), place: Index, in_core: bool) {
        let mut block = Block::encode(&samples).unwrap();
        let part = if in_core { &mut block.core } else { &mut block.detail };
        // No detail at all is how a block is read without it.
        part.truncate(place.index(part.len()).max(usize::from(!in_core)));
        prop_assert!(is_damaged::<Sample>(&block));
    }

    #[test]
    fn a_flipped_bit_never_gives_other_records(
        predictions in vec(prediction(), 1..4), place: Index, bit in 0..8u8, in_core: bool,
    ) {
        let mut block = Block::encode(&predictions).unwrap();
        *place.get_mut(if in_core { &mut block.core } else { &mut block.detail }) ^= 1u8 << bit;
        // A zstd frame has a few bits that mean nothing.
        prop_assert!(is_damaged::<Prediction>(&block) || block.decode::<Prediction>(Task::Cascade).unwrap() == predictions);
    }
}

#[test]
fn an_answer_is_stored_among_the_unknown_keys() {
    let extra: Extra = serde_json::from_str(r#"{"a": 1, "label": " x ", "z": 2}"#).unwrap();
    let unread = Prediction { extra, ..Prediction::default() };
    let block = Block::encode(&[unread]).unwrap();
    let read = block.decode::<Prediction>(Task::Label).unwrap();
    assert_eq!(read[0].answer_to(Task::Label), Ok(Some(&Answer::Label("x".into()))));
    assert_eq!(Vec::from_iter(read[0].extra.keys()), ["a", "z"]);
    assert_eq!(Block::encode(&read).unwrap(), block);
}

#[test]
fn a_block_of_a_later_version_is_an_error() {
    let mut block = Block::encode(&[Sample::default()]).unwrap();
    block.core[0] += 1;
    assert!(block.decode::<Sample>(Task::Cascade).unwrap_err().to_string().contains("version"));
}
