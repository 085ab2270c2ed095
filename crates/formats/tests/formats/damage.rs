//! Whatever is done to a file, it is refused or gives records that an export can carry.

use std::cell::Cell;

use cascadeboard_formats::native::write_line;
use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{RngSeed, TestRunner},
};

use crate::{examples::*, harness::*};

const CASES_AN_EXAMPLE: u32 = 40;

fn exported<T: serde::Serialize>(header: &str, records: &[T]) -> Given {
    let mut out = format!("{{\"{header}\":{{}}}}\n").into_bytes();
    records.iter().for_each(|record| write_line(&mut out, record).unwrap());
    file(out)
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum ReadResult {
    Refused,
    /// Some records were read, and others were reported as bad.
    Partial,
    Whole,
}

fn read_and_export<T: serde::Serialize + PartialEq + std::fmt::Debug>(
    given: &Given,
    header: &str,
    read: Read<T>,
) -> ReadResult {
    let Some(import) = read(given).ok().filter(|import| !import.records.is_empty()) else { return ReadResult::Refused };
    let again = read(&exported(header, &import.records)).unwrap();
    assert_eq!((again.records, again.faults), (import.records, vec![]));
    if import.faults.is_empty() { ReadResult::Whole } else { ReadResult::Partial }
}

type Read<T> = fn(&Given) -> Result<Import<T>, cascadeboard_formats::LocatedError>;

/// Each edit replaces one byte with up to 11 from elsewhere in the file.
fn damaged(mut content: Vec<u8>, edits: Vec<(Index, Index, Index)>) -> Vec<u8> {
    for (to, from, length) in edits {
        let piece: Vec<_> = content[from.index(content.len())..].iter().copied().take(length.index(12)).collect();
        let at = to.index(content.len());
        content.splice(at..=at, piece);
    }
    content
}

/// Fails too if a reader refuses every damaged copy of a text file, or notices the damage in none.
fn check_damaged_copies(name: &str, read: impl Fn(&Given) -> ReadResult) {
    assert_eq!(read(&as_example(name, file(example(name)))), ReadResult::Whole, "{name}, undamaged");
    let config = ProptestConfig {
        cases: CASES_AN_EXAMPLE,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let (exported, noticed) = (Cell::new(0), Cell::new(0));
    let outcome = TestRunner::new(config).run(&vec(any::<(Index, Index, Index)>(), 1..4), |edits| {
        let result = read(&as_example(name, file(damaged(example(name), edits))));
        exported.update(|count| count + u32::from(result != ReadResult::Refused));
        noticed.update(|count| count + u32::from(result != ReadResult::Whole));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{name}: {failure}"));
    // Almost any edit breaks a binary file's offsets or checksums.
    let is_binary = name.contains(".xls") || name.ends_with(".eval");
    assert!(exported.get() > 0 || is_binary, "{name}: every damaged copy was refused");
    assert!(noticed.get() > 0, "{name}: no damage was noticed");
}

#[test]
fn a_damaged_benchmark_is_refused_or_survives_an_export() {
    for (name, _) in BENCHMARKS.into_iter().filter(|(name, _)| name.contains('.')) {
        check_damaged_copies(name, |given| {
            read_and_export(given, "run", Given::try_run);
            read_and_export(given, "benchmark", Given::try_benchmark)
        });
    }
}

#[test]
fn a_damaged_run_is_refused_or_survives_an_export() {
    for (name, _) in RUNS.into_iter().filter(|(name, _)| name.contains('.')) {
        check_damaged_copies(name, |given| {
            read_and_export(given, "benchmark", Given::try_benchmark);
            read_and_export(given, "run", Given::try_run)
        });
    }
}
