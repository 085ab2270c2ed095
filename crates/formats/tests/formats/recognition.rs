//! The wrong file gets a message that says what it is.

use cascadeboard_formats::Format;

use crate::{examples::*, harness::*};

#[test]
fn a_benchmark_is_not_taken_for_a_run() {
    for name in
        ["benchmark.jsonl", "wow/trajectories", "sys_audit.json", "sys_audit.csv", "sys_audit.xml", "sys_audit.xlsx"]
    {
        assert_says(path(example_path(name)).run_refusal(), "this is a benchmark, not a run");
    }
    assert_says(path(example_path("benchmark.csv")).run_refusal(), "this is a benchmark, not a run");
    let headless = file(example_text("benchmark.jsonl").split_once('\n').unwrap().1);
    assert_says(headless.run_refusal(), "by its keys or columns this is a benchmark");
    assert_eq!(headless.with(|options| options.format = Some(Format::Native)).run().brief(), TRUTH);
}

#[test]
fn a_run_is_not_taken_for_a_benchmark() {
    for name in ["run.jsonl", "run.csv", "wow/my-model", "openai-batch", "anthropic-batch.jsonl"] {
        assert_says(path(example_path(name)).benchmark_refusal(), "this is a run, not a benchmark");
    }
    assert_says(file(example_text("run.jsonl").split_once('\n').unwrap().1).benchmark_refusal(), "this is a run");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let word = zip(&[("[Content_Types].xml", b"<a/>"), ("word/document.xml", b"<a/>")]);
    let cases: [(&[u8], &str); 18] = [
        (b"", "the file is empty"),
        (b"\xEF\xBB\xBF \r\n", "the file is empty"),
        (&gzip(b""), "the file is empty"),
        (&zip(&[]), "no data files"),
        (b"[]", "no records"),
        (b"{\"result\": []}", "no records"),
        (b"id,table,field,old,new\n", "no records"),
        (b"%PDF-1.7\n", "a PDF"),
        (&gzip(b"%PDF-1.7\n"), "a PDF"),
        (b"PAR1\0", "Parquet"),
        (b"\x7FELF\x02\x01\x01\0\0", "binary"),
        (&word, "office document"),
        (b"<!DOCTYPE html><html><body>Log in", "a web page"),
        (b"Dear reader\nhello\n", "no known format"),
        (b"```json\n{}\n```", "code fence"),
        (b"// mine\n{}", "comment"),
        (br#"{"error":{"message":"User Not Authenticated"},"status":"failure"}"#, "error message"),
        (br#"{"custom_id":"a","method":"POST","body":{}}"#, "requests, not its results"),
    ];
    for (content, says) in cases {
        assert_says(file(content).run_refusal(), says);
        assert_says(file(content).benchmark_refusal(), says);
    }
    assert_says(path("no/such/file").run_refusal(), "no/such/file: there is no such file");
}

#[test]
fn the_runs_of_a_folder_are_not_merged() {
    for name in ["run.jsonl", "run.csv", "inspect.json"] {
        let content = example(name);
        assert_says(
            folder(&[(&format!("a-{name}"), &content), (&format!("b-{name}"), &content)]).run_refusal(),
            "import each by itself",
        );
    }
    let one = example_text("anthropic-batch.jsonl");
    let other = one.replace("my-model", "other");
    assert_says(
        folder(&[("a.jsonl", one.as_bytes()), ("b.jsonl", other.as_bytes())]).run_refusal(),
        "both \"my-model\" and \"other\"",
    );
}

#[test]
fn keys_that_define_a_format_outrank_keys_that_only_suggest_another() {
    let cases = [
        (r#"{"id":"x","custom_id":"a","result":{"type":"expired"}}"#, Format::AnthropicBatch),
        (r#"{"id":"x","custom_id":"a","error":{"message":"late"}}"#, Format::OpenAiBatch),
        (r#"{"id":"a","custom_id":"x","result":{},"changes":[]}"#, Format::Native),
        (r#"{"id":"x","doc_id":0,"filtered_resps":["[]"]}"#, Format::LmEval),
        (r#"{"id":"a","table":"t","field":"f","old":"","new":"n"}"#, Format::Table),
        (r#"{"id":"x","sample_id":"a","pred_action_type":"noisy"}"#, Format::ActionJudge),
        (r#"{"id":"a","sample_id":"x","content":"","output":"[]"}"#, Format::Native),
        (r#"{"sample_id":"a","content":"noisy","records":[],"samples":[]}"#, Format::ActionJudge),
        (r#"{"samples":[],"records":[{"id":"a","table":"t","field":"f","old":"","new":"n"}]}"#, Format::Table),
    ];
    for (content, format) in cases {
        assert_eq!(file(content).run().format, format, "{content}");
    }
}

#[test]
fn an_option_that_would_do_nothing_is_refused() {
    assert_says(file(example("benchmark.jsonl")).column("id", "key").benchmark_refusal(), "--column is for tables");
    let forced = file(example("inspect.eval")).with(|options| options.format = Some(Format::Native));
    assert_says(forced.run_refusal(), "not in the format \"native\"");
}
