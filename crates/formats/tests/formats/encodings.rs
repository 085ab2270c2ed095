//! Every kind of text gives the letters that were written, with `--encoding` and without.

use cascadeboard_formats::TextEncoding;
use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, KOI8_U, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253};

use crate::harness::*;

const HEADER: &str = "id,table,field,old,new\n";

fn table(value: &str) -> String {
    format!("{HEADER}1,t,f,,{value}\n")
}

fn table_of_bytes(value: &[u8]) -> Vec<u8> {
    [HEADER.as_bytes(), b"1,t,f,,", value, b"\n"].concat()
}

fn named(given: Given, label: &str) -> Given {
    given.with(|options| options.encoding = Some(label.parse().unwrap()))
}

#[track_caller]
fn assert_reads(given: Given, value: &str, warnings: &[&str]) {
    let import = given.benchmark();
    assert_eq!(import.records[0].changes[0].new, value);
    assert_eq!(import.warnings.len(), warnings.len(), "{value}: {:?}", import.warnings);
    warnings.iter().for_each(|warning| assert_eq!(import.warned(warning), 1, "{value}: {warning}"));
}

#[test]
fn utf8_and_utf16_are_read_with_or_without_a_byte_order_mark() {
    let value = "é 注文 🙂";
    let json = format!(r#"{{"id":"1","changes":[{{"table":"t","field":"f","old":"","new":"{value}"}}]}}"#);
    for text in [table(value), json].into_iter().flat_map(|text| [format!("\u{feff}{text}"), text]) {
        for content in [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into()] {
            assert_reads(file(content), value, &[]);
        }
    }
}

#[test]
fn a_few_accents_are_read_as_windows_1252() {
    let cases: [(&[u8], &str); 6] = [
        (b"caf\xE9", "café"),
        (b"it\x92s \x80", "it’s €"),
        (b"\xA35", "£5"),
        (b"na\xEFve", "naïve"),
        (b"\xB5m", "µm"),
        (b"\xB12", "±2"),
    ];
    for (bytes, value) in cases {
        assert_reads(file(table_of_bytes(bytes)), value, &["read as windows-1252"]);
    }
}

#[test]
fn the_encoding_is_chosen_wherever_the_first_accent_lies() {
    for padding in [0, 65_490, 65_491, 65_492, 65_493, 65_494, 65_495, 300_000] {
        let text = format!("{HEADER}1,t,f,{},€ é\n", "x".repeat(padding + 10));
        assert_reads(file(&text), "€ é", &[]);
        assert_reads(file(WINDOWS_1252.encode(&text).0), "€ é", &["read as windows-1252"]);
    }
}

#[test]
fn another_script_s_encoding_is_detected_and_named() {
    for (encoding, value) in [
        (WINDOWS_1251, "Заказ передан на склад"),
        (KOI8_U, "Заказ передан на склад"),
        (WINDOWS_1253, "Η παραγγελία στάλθηκε στην αποθήκη"),
        (SHIFT_JIS, "注文は保留されています"),
        (EUC_JP, "注文は保留されています"),
        (EUC_KR, "주문이 창고로 전달되었습니다"),
        (GBK, "订单已经发送到仓库等待处理"),
        (BIG5, "訂單已經發送到倉庫等待處理"),
    ] {
        assert_reads(file(encoding.encode(&table(value)).0), value, &[encoding.name()]);
    }
}

#[test]
fn a_bad_byte_in_utf8_fails_only_its_own_line() {
    for mark in [&b""[..], b"\xEF\xBB\xBF"] {
        let json = [mark, b"{\"id\":\"\xC3\xA9\",\"changes\":[]}\n{\"id\":\"\xE9\",\"changes\":[]}\n"].concat();
        let csv = [mark, HEADER.as_bytes(), b"\xC3\xA9,,,,\n2,t,f,,\xE9\n"].concat();
        for (content, says) in [(json, "line 2: byte"), (csv, "line 3: the row is not UTF-8")] {
            let given = file(content);
            assert_says(given.benchmark_refusal(), says);
            assert_eq!(given.try_benchmark().unwrap().brief(), ["é []"]);
        }
    }
}

#[test]
fn an_invalid_sequence_in_another_encoding_is_replaced_with_a_warning() {
    let half_a_pair =
        [utf16(&format!("\u{feff}{HEADER}1,t,f,,a"), u16::to_le_bytes), vec![0x00, 0xD8, b'\n', 0]].concat();
    assert_reads(file(half_a_pair), "a\u{FFFD}", &["not valid UTF-16LE"]);
    let cut_off = [HEADER.as_bytes(), b"1,t,f,,a\x92"].concat();
    assert_reads(named(file(cut_off), "shift_jis"), "a\u{FFFD}", &["not valid Shift_JIS"]);
}

#[test]
fn a_named_encoding_replaces_the_guess_however_the_file_is_packed() {
    let content = table_of_bytes(b"\xA3\xF3d\x9F");
    assert_reads(file(&content), "£ódŸ", &["read as windows-1252"]);
    let zipped = zip(&[("a.csv", &content)]);
    for given in [file(&content), file(gzip(&content)), file(zipped), folder(&[("a.csv", &content)])] {
        assert_reads(named(given, "CP1250"), "Łódź", &[]);
    }
    assert_says(named(file(&content), "utf-8").benchmark_refusal(), "line 2: the row is not UTF-8");
    assert_says(named(file(&content), "utf-16").benchmark_refusal(), "the encoding that you named");
}

#[test]
fn a_byte_order_mark_overrides_a_named_encoding() {
    let text = format!("\u{feff}{}", table("é"));
    for content in [utf16(&text, u16::to_be_bytes), text.into()] {
        assert_reads(named(file(content), "latin1"), "é", &[]);
    }
}

#[test]
fn a_named_encoding_does_not_apply_to_the_list_of_actions() {
    let log = utf16("sys_created_on,table,field,old,new\n2026-01-31 14:05:09,t,f,,é\n", u16::to_le_bytes);
    let actions = r#"[{"id": "é", "start": "2026-01-31 14:05:00", "end": "2026-01-31 14:06:00"}]"#;
    assert_eq!(named(file(log), "utf-16le").actions(actions).benchmark().brief(), ["é [t.f:>é]"]);
}

#[test]
fn an_unknown_label_is_refused_with_examples_that_work() {
    let unknown = "klingon".parse::<TextEncoding>().unwrap_err();
    assert_eq!(unknown.to_string(), "unknown encoding \"klingon\"");
    let examples = unknown.help().split_once("such as ").unwrap().1.replace(" or ", ", ");
    assert_eq!(examples.split(", ").filter(|label| label.parse::<TextEncoding>().is_ok()).count(), 6);
}
