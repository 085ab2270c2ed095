//! No input may panic a reader, and whatever is read must come back equal from an export.
//! Formats are told by content, so the corpus decides which reader is fuzzed.

#![no_main]

use std::{fmt::Debug, io::Write};

use cascadeboard_formats::*;

type Reader<T> = fn(&Input, &Options) -> Result<Reading<T>, LocatedError>;

fn records<T>(read: Reader<T>, content: &[u8], options: &Options) -> Vec<T> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(content).unwrap();
    let batches = read(&Input::at(file.path()), options).into_iter().flat_map(|reading| reading.batches);
    batches.flatten().flat_map(|pending| pending.parse().records).flatten().map(|(_, record)| record).collect()
}

fn check<T: serde::Serialize + PartialEq + Debug>(read: Reader<T>, header: &str, content: &[u8], options: &Options) {
    let imported = records(read, content, options);
    if !imported.is_empty() {
        let mut export = format!("{{\"{header}\":{{}}}}\n").into_bytes();
        imported.iter().for_each(|record| native::write_line(&mut export, record).unwrap());
        assert_eq!(records(read, &export, &Options::default()), imported);
    }
}

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    _ = answer_from_text(&String::from_utf8_lossy(content));
    let actions = std::env::var_os("ACTIONS").map(Input::at);
    let options = Options { max_bytes: 1 << 20, actions, ..Options::default() };
    check(read_samples, "benchmark", content, &options);
    check(read_predictions, "run", content, &options);
});
