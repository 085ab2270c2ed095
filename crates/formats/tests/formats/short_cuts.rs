//! The short cuts for plain changes read just what the full parser does, however a line is spelled or broken.

use cascadeboard_formats::Format;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::harness::file;

fn change() -> impl Strategy<Value = Vec<(&'static str, &'static str)>> {
    let plain = select(&[r#""""#, r#""a""#, r#""été, long enough for two words""#, r#""}, {""#][..]);
    let odd = select(&[r#""q\"x""#, "\"\t\"", "0", "2", "02", "1.5", "1e2", "12345678901", "null", r#""2""#, "-1"][..]);
    let value = prop_oneof![4 => plain, 1 => odd.clone()];
    let other = (select(&["tier", "cause", "rule", "record", "old", "note"][..]), odd);
    (vec(value, 4), vec(other, 0..2))
        .prop_map(|(values, others)| ["table", "field", "old", "new"].into_iter().zip(values).chain(others).collect())
}

fn line(changes: &[Vec<(&str, &str)>], space: &str, end: &str) -> String {
    let comma = format!(",{space}");
    let object = |members: &Vec<(&str, &str)>| {
        let members: Vec<_> = members.iter().map(|(key, value)| format!("\"{key}\":{space}{value}")).collect();
        format!("{{{}}}", members.join(&comma))
    };
    let list = changes.iter().map(object).collect::<Vec<_>>().join(&comma);
    format!("{{\"id\":\"first\",\"changes\":[]}}\n{{\"id\":\"a\",\"changes\":[{list}{end}\n")
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn spacing_changes_nothing(changes in vec(change(), 1..4), end in select(&["]}", "]}", "]}", ",]}", "]", ""][..])) {
        // No short cut takes two spaces.
        let [compact, spaced, full] = ["", " ", "  "].map(|space| {
            let given = file(line(&changes, space, end)).with(|options| options.format = Some(Format::Native));
            let (samples, predictions) = (given.try_benchmark().unwrap(), given.try_run().unwrap());
            (samples.records, samples.warnings, predictions.records, predictions.warnings)
        });
        prop_assert_eq!(&compact, &full);
        prop_assert_eq!(&spaced, &full);
    }
}
