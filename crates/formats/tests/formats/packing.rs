//! Compression, encodings and line ends change nothing of what a file says.

use crate::{examples::*, harness::*};

fn forms(name: &str) -> Vec<(&'static str, Vec<u8>)> {
    let bytes = example(name);
    let (first, second) = bytes.split_at(bytes.len() / 2);
    let mut forms = vec![
        ("gzip", gzip(&bytes)),
        ("two gzip members", [gzip(first), gzip(second)].concat()),
        ("two zstd frames", [zstd(first), zstd(second)].concat()),
        ("gzip twice", gzip(&gzip(&bytes))),
        ("zip", zip(&[("data", &bytes)])),
        ("zip from a Mac", zip(&[(name, &bytes), ("__MACOSX/._x.json", b"\0"), (".DS_Store", b"\0")])),
        ("gzip in a zip", zip(&[("data.gz", &gzip(&bytes))])),
    ];
    if !name.contains(".xls") && !name.ends_with(".eval") {
        let text = example_text(name);
        let marked = format!("\u{feff}{text}");
        forms.extend([
            ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
            ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
            ("UTF-16 with no mark", utf16(&text, u16::to_le_bytes)),
            ("UTF-16 in gzip", gzip(&utf16(&marked, u16::to_le_bytes))),
            ("Windows-1252", text.chars().map(|character| u8::try_from(character).unwrap()).collect()),
            ("BOM", marked.into()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("CR", text.replace('\n', "\r").into()),
            ("blank lines", text.replace('\n', "\n \n\n").into()),
            ("no last line end", text.trim_end().into()),
        ]);
    }
    forms
}

#[test]
fn every_benchmark_reads_the_same_in_every_form() {
    for (name, _) in BENCHMARKS.into_iter().filter(|(name, _)| name.contains('.')) {
        let clean = as_example(name, file(example(name))).benchmark().records;
        for (form, content) in forms(name) {
            let import = as_example(name, file(content)).try_benchmark();
            assert_eq!(
                import.map(|import| (import.records, import.faults)),
                Ok((clean.clone(), vec![])),
                "{name}, {form}"
            );
        }
    }
}

#[test]
fn every_run_reads_the_same_in_every_form() {
    for (name, _) in RUNS.into_iter().filter(|(name, _)| name.contains('.')) {
        let clean = file(example(name)).run().records;
        for (form, content) in forms(name) {
            let import = file(content).try_run();
            assert_eq!(
                import.map(|import| (import.records, import.faults)),
                Ok((clean.clone(), vec![])),
                "{name}, {form}"
            );
        }
    }
}

#[test]
fn a_list_or_indented_objects_can_stand_for_lines() {
    for name in ["run.jsonl", "combined.jsonl", "lm-eval.jsonl", "anthropic-batch.jsonl", "openai-batch/output.jsonl"] {
        let text = example_text(name);
        let lines: Vec<_> = text.lines().collect();
        let indented = |line: &&str| serde_json::from_str::<cascadeboard_model::Json>(line).unwrap().pretty();
        let indented: Vec<_> = lines.iter().map(indented).collect();
        for content in [
            format!("[{}]", lines.join(",")),
            format!("[\n{}\n]", indented.join(",\n")),
            indented.join("\n"),
            lines.concat(),
        ] {
            assert_eq!(file(&content).run().records, file(&text).run().records, "{content}");
        }
    }
}

#[test]
fn a_zipped_folder_reads_as_the_folder() {
    let content = example("wow/my-model/order_k3.json");
    let files =
        [("README.md", &b"notes"[..]), ("out/mine/order_k3.json", &content), ("out/mine/old/order_k3.json", b"{")];
    let import = file(zip(&files)).run();
    assert_eq!((import.header.run_name.as_deref(), import.brief()), (Some("mine"), PREDICTED.map(String::from).into()));
    let two_runs = zip(&[("a/order_k3.json", &content), ("b/order_k3.json", &content)]);
    assert_says(file(two_runs).run_refusal(), "several folders");
}

#[test]
fn a_cut_or_damaged_archive_is_refused() {
    let content = example("run.jsonl");
    for packed in [gzip(&content), zstd(&content), zip(&[("run.jsonl", &content)])] {
        assert_says(file(&packed[..packed.len() - 30]).run_refusal(), "cut off");
    }
    let mut packed = zip(&[("run.jsonl", &content)]);
    let directory = memchr::memmem::find(&packed, b"PK\x01\x02").unwrap();
    packed[directory + 16] ^= 1;
    assert_says(file(packed).run_refusal(), "checksum");
}
