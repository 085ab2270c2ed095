//! The diff's drawing, its folds and its way back to the list.

use serde_json::{Value, json};

use crate::{
    app::{TestApp, record},
    snapshots::PageText,
    truthful::{links_to, page},
};

const LONG_RULE: &str = "Hold each provisioning task of a request while its approval is outstanding";

fn change(table: &str, record: &str, cause: Option<u32>) -> Value {
    json!({"table": table, "record": record, "field": "f", "old": "", "new": "1", "cause": cause, "rule": cause.map(|_| LONG_RULE)})
}

/// An order sets off a request, that three identical tasks, and the order a mail too.
fn diff(predicted: &[&str]) -> String {
    diff_of(record("s", predicted))
}

fn diff_of(prediction: Value) -> String {
    let mut changes = vec![change("order", "o", None), change("request", "r", Some(0))];
    changes.extend(["a", "b", "c"].map(|record| change("task", record, Some(1))));
    changes.push(change("mail", "m", Some(0)));
    let app = TestApp::new();
    app.benchmark([json!({"id": "s", "changes": changes, "rules": {LONG_RULE: "if <state> is 2"}})]);
    app.run("r", [prediction]);
    PageText::of(&page(&app, "/b/b/diff?sample=s")).text
}

#[test]
fn each_kind_of_node_is_told_apart_and_a_chain_is_folded_below_its_first_miss() {
    let text = diff(&["order.f", "mail.f=2", "ghost.f"]);
    for expected in [
        "[= order 1 of 1 change right ](#row-0)".into(),
        format!(
            "[− request {LONG_RULE} 0 of 1 change right first miss](#row-1)\n3 more rows missed as a result\n[− task ×3"
        ),
        format!("[≠ mail {LONG_RULE} 0 of 1 change right, 1 wrong value ](#row-5)"),
        "[+ ghost 1 change invented ](#extra-0)".into(),
        "2 more records with the same changes".into(),
        format!("## {LONG_RULE}\nif <state> is 2"),
    ] {
        assert!(text.contains(&expected), "no {expected} in {text}");
    }
    // In the drawing and in the rows.
    assert_eq!([text.matches("first miss").count(), text.matches("missed as a result").count()], [2, 2]);
}

#[test]
fn a_miss_with_nothing_missed_after_it_starts_no_chain() {
    let text = diff(&["order.f", "task.f"]);
    assert!(text.contains("[− request") && !text.contains("first miss") && !text.contains("as a result"), "{text}");
}

#[test]
fn a_change_that_three_records_have_is_right_once() {
    let text = diff(&["order.f", "task.f"]);
    for expected in [
        "3 rows (1 distinct)".into(),
        format!("[= task ×3 {LONG_RULE} 1 of 1 change right"),
        "6 rows (4 distinct) in 4 tables".into(),
    ] {
        assert!(text.contains(&expected), "no {expected} in {text}");
    }
}

#[test]
fn a_change_that_is_invented_on_two_records_counts_once() {
    let text = diff_of(json!({"id": "s", "changes": [change("ghost", "a", None), change("ghost", "b", None)]}));
    assert!(text.contains("[+ ghost 1 change invented") && text.contains("1 extra"), "{text}");
}

#[test]
fn a_wrong_old_value_alone_starts_no_chain() {
    let text = diff_of(json!({"id": "s", "changes": [{"table": "order", "field": "f", "old": "0", "new": "1"}]}));
    assert!(text.contains("1 wrong value ](#row-0)") && text.contains("first miss](#row-1)"), "{text}");
}

#[test]
fn a_samples_place_leads_back_to_its_row() {
    let app = TestApp::new();
    app.benchmark((1..=178).map(|n| record(&format!("s{n}"), &["t.a"])));
    let links = links_to("/b/b/samples?", &page(&app, "/b/b/diff?sample=s71&sort=id"));
    let back = links.iter().find(|link| link.ends_with("#row-71")).unwrap();
    let list = page(&app, back);
    assert!(list.split(r#"<tr id="row-71""#).nth(1).unwrap().split("</tr>").next().unwrap().contains(">s71<"));
}
