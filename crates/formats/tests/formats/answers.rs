use cascadeboard_formats::{NoAnswer, answer_from_text};

use crate::harness::*;

/// In a case, `FINAL` and `DRAFT` stand for two lists of one change.
fn read(case: &str) -> Result<(String, bool), NoAnswer> {
    let list = |new| format!(r#"[{{"table": "t", "field": "f", "old": "", "new": "{new}"}}]"#);
    let text = case.replace("FINAL", &list("final")).replace("DRAFT", &list("draft"));
    answer_from_text(&text).map(|answer| (brief(&answer.changes), answer.repaired))
}

#[test]
fn the_last_answer_outside_the_reasoning_is_taken() {
    for case in [
        "FINAL",
        r#"{"changes": FINAL, "alternatives": DRAFT}"#,
        r#"{"sysauditrecord": FINAL, "additional_information": {"tables": []}}"#,
        r#"{"answer": {"changes": FINAL}}"#,
        "Sure {see below}\n```json\nFINAL\n```\nThe user [a/2] is locked out.",
        "It's [probably] this :-[ so FINAL and [1] [\"x\"] {\"confidence\": 0.9}",
        "First DRAFT, but on reflection FINAL",
        "```\nDRAFT\n```\nCorrection: FINAL",
        "<think>DRAFT or [{\"table\": ...</think>FINAL",
        "Maybe DRAFT, or [\"unclosed {</think>\nFINAL",
        "Maybe [{\"table\": oops </think> FINAL",
        "```json\nFINAL\n```\nOtherwise I would return [].",
        "FINAL\n[] would mean no change.\n- [ ] check\nIts type is Change[]",
        "```json\nFINAL\n```\nEach has the form {\"table\": ..., \"field\": ...}",
        "The form is [{\"table\": <name>}]. So: FINAL",
        "FINAL <think>and on and on",
        "FINAL See [",
        "{\"why\": \"two\nlines\", \"changes\": FINAL, \"doubts\": []}",
    ] {
        assert_eq!(read(case), Ok(("t.f:>final".into(), false)), "{case}");
    }
}

#[test]
fn tags_and_fences_inside_a_value_are_only_text() {
    let case = r#"Here: [{"table":"t","field":"f","old":"<think>```","new":"</think> []"}]"#;
    assert_eq!(read(case), Ok(("t.f:<think>```></think> []".into(), false)));
}

#[test]
fn an_empty_list_is_an_answer() {
    for case in [
        "[]",
        "```json\n[ ]\n```",
        "```json[]```",
        r#"{"changes": []}"#,
        "Nothing changes: []",
        "<think>DRAFT</think>[]",
        "DRAFT No, wait: []",
    ] {
        assert_eq!(read(case), Ok((String::new(), false)), "{case}");
    }
}

#[test]
fn near_json_is_repaired_and_says_so() {
    for (case, changes) in [
        (r#"[{"table":"t","field":"f","old":",]","new":1.50,},]"#, "t.f:,]>1.50"),
        (r#"[{'table': 't', 'field': 'f', 'old': 'it\'s "x"\xa0', 'new': "None"}]"#, "t.f:it's \"x\"\u{a0}>None"),
        (r#"DRAFT, or rather [{"table":"t","field":"f","old":None,"new":True}]"#, "t.f:>true"),
    ] {
        assert_eq!(read(case), Ok((changes.into(), true)), "{case}");
    }
}

#[test]
fn an_answer_that_stops_anywhere_is_cut_off() {
    let answer = r#"{"changes": [{"table": "t", "field": "f", "old": [], "new": true}], "note": "a \"b\" \u00e9"}"#;
    for before in ["", "Sure:\n```json\n", "DRAFT\nBetter:\n", "<think>DRAFT</think>"] {
        for length in 1..answer.len() {
            assert_eq!(read(&format!("{before}{}", &answer[..length])), Err(NoAnswer::CutOff), "{before}{length}");
        }
    }
    assert_eq!(read("<think>so DRAFT"), Err(NoAnswer::CutOff));
}

#[test]
fn a_part_of_something_else_is_never_taken_for_the_answer() {
    for case in [
        "",
        "I cannot tell.",
        "DRAFT</think>I cannot tell.",
        r#"{"error": "overloaded", "details": []}"#,
        r#"[{"table": "t", "field": oops, "new": []}]"#,
        r#"[{table: "t", field: "f", old: [], new: "x"}]"#,
        r#"{changes: [{table: "t"}], warnings: []}"#,
        r#"[{"table": "t", "field": "f", "new": "x"}, {"table": "t"}]"#,
        "DRAFT\nBetter:\n```json\n[{\"table\": \"t\", \"field\": \"f\n```",
        r#"{"changes": null}"#,
        "- [ ] look it up",
    ] {
        assert!(read(case).is_err(), "{case}");
    }
}

#[test]
fn a_bad_answer_is_a_failed_prediction_with_its_text() {
    let import = file(r#"{"id":"a","output":"[{\"table\": \"inc"}"#).run();
    let prediction = &import.records[0];
    assert_eq!(
        (prediction.error.as_deref(), prediction.output.as_deref()),
        (Some("the answer is cut off"), Some("[{\"table\": \"inc"))
    );
}

#[test]
fn an_empty_list_that_ends_a_sentence_does_not_replace_an_answer() {
    let answer = r#"[{"table":"t","field":"f","old":"","new":"1"}]"#;
    let changes =
        |after: &str| cascadeboard_formats::answer_from_text(&format!("{answer}\n{after}")).unwrap().changes.len();
    assert_eq!([changes("If it were closed, the result would be []."), changes("No, wait. Final answer: []")], [1, 0]);
}

/// Each opening marker, with its closing one.
pub const REASONING: [(&str, &str); 9] = [
    ("<think>", "</think>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("<|channel>thought\n", "<channel|>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysisWe need ", "assistantfinal"),
];

#[test]
fn a_draft_is_never_scored_whatever_marks_the_reasoning() {
    for (open, close) in REASONING {
        for case in [format!("{open}DRAFT{close}FINAL<|end|>"), format!("DRAFT or [{{\"table\": oops {close}FINAL")] {
            assert_eq!(read(&case), Ok(("t.f:>final".into(), false)), "{case}");
        }
        assert_eq!(read(&format!("{open}DRAFT, but")), Err(NoAnswer::CutOff), "{open}");
        assert_eq!(read(&format!("{open}DRAFT{close}I cannot tell.")), Err(NoAnswer::NotFound), "{open}");
        assert_eq!(read(&format!("DRAFT{close}I cannot tell.")), Err(NoAnswer::NotFound), "{close}");
    }
}

#[test]
fn a_list_inside_a_string_is_repaired() {
    let list = r#"[{"table":"t","field":"f","old":"","new":"1"}]"#;
    let quoted = serde_json::to_string(list).unwrap();
    for case in [format!(r#"So: {{"changes": {quoted}}}"#), format!(r#"{{"answer": {quoted}}}"#), quoted.clone()] {
        assert_eq!(read(&case), Ok(("t.f:>1".into(), true)), "{case}");
    }
    assert!(read(r#"{"changes": "none"}"#).is_err() && read(r#"{"details": "[]"}"#).is_err());
    let run = file(format!(r#"{{"id":"a","changes":{quoted},"trial":1}}"#)).run();
    assert_eq!((run.answers(), run.records[0].repaired, run.warned("repaired")), (vec!["a#1 t.f:>1".into()], true, 1));
    assert_says(file(r#"{"id":"a","changes":"none","trial":1}"#).run_refusal(), "is a string, not a list");
}
