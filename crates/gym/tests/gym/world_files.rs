//! Worlds that users write, and the slips that they make.

use std::{collections::BTreeSet, fs, path::Path};

use cascadeboard_gym::{GenerateOptions, Gym, PredictOptions, generate, world::World};
use tempfile::TempDir;

use crate::fixtures::{SHOP, TestGym, text, world};

/// The message and its help, for the shop with one edit.
fn refusal(right: &str, wrong: &str) -> String {
    assert!(SHOP.contains(right), "{right}");
    let error = World::parse(&SHOP.replacen(right, wrong, 1), Path::new("shop.json")).unwrap_err();
    assert!(error.is_bad_input());
    format!("{error} / {}", error.help().unwrap())
}

#[test]
fn an_error_names_the_place_the_cause_and_the_way_out() {
    assert_eq!(
        refusal("u_product.u_price", "u_product.u_cost"),
        r#"shop.json rule "Price the line": unknown u_product field "u_cost" / known values: u_price, u_reserved"#
    );
}

#[test]
fn each_kind_of_slip_is_told() {
    for (right, wrong, told) in [
        (r#""tags""#, r#""tag""#, "line 2: unknown field `tag`"),
        (r#""retail"},"#, r#""retail"}"#, "line 3: expected `,`"),
        (r#""default": 0"#, r#""default": 0.5"#, "line 6: invalid type: floating point"),
        (r#""ORD002": {"#, r#""ORD001": {"#, r#""ORD001" is there twice"#),
        ("u_quantity above 10", "u_quantity > 10", r#"unknown test ">" (known values: is, is_not"#),
        ("u_quantity above 10", "u_quantity above", "needs a value after above"),
        ("u_quantity above 10", "u_state above 10", "compares a field that is no integer"),
        ("=u_quantity * u_product", "=u_quantity * * u_product", r#"needs a field or a number before "* u_product"#),
        ("=sum(", "=total(", "the functions are count, sum"),
        ("=u_quantity * u_product", "u_quantity * u_product", r#"a formula starts with "=""#),
        ("changes_to held", "changes_to hold", r#"unknown u_state choice "hold" / known values: open, held"#),
        (r#""u_subject": "Ask why""#, r#""u_subject": "=target.u_subject""#, r#"there is no "target" here"#),
        (r#""children": "u_line.u_order""#, r#""children": "u_line.u_product""#, "known values: u_line.u_order"),
        (r#""before", "order": 10"#, r#""after", "order": 10"#, "only a before rule can reject"),
        (r#""after", "order": 10"#, r#""before", "order": 10"#, "a before rule can only set or reject"),
        (r#""name": "Reserve stock""#, r#""name": "Release stock""#, "the name is used twice"),
        (r#"["Release stock"]"#, r#"["Free stock"]"#, r#"key "access": unknown rule "Free stock""#),
        (r#""u_product": "mug""#, r#""u_product": "cup""#, r#"u_line record "LIN002": unknown u_product record "cup""#),
        (r#""range": [5, 50]"#, r#""range": [50, 5]"#, r#"field "u_product.u_price": its range ends before"#),
        (r#""u_minutes": {"#, r#""u_hours": {"#, r#"unknown u_clock field "u_minutes""#),
        (r#""fields": ["u_state"], "#, "", r#"action 2 on "u_order": it updates no field"#),
        (r#""tags""#, r#""depth_limit": 99, "tags""#, "give a number from 1 to 32"),
    ] {
        let refusal = refusal(right, wrong);
        assert!(refusal.contains(told), "{wrong}: {refusal}");
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_gym() {
    let windows = format!("\u{feff}{}", SHOP.replace('\n', "\r\n"));
    assert_eq!(TestGym::of(&windows, 50).benchmark(), TestGym::of(SHOP, 50).benchmark());
}

#[test]
fn a_world_without_actions_gets_one_for_each_operation_and_field() {
    let world = world(
        r#"{"tables": {"u_full": {"u_a": {"type": "text"}, "u_b": {"type": "boolean"}}, "u_bare": {"u_c": {"type": "text"}}},
            "records": {"u_full": {"F": {}}}}"#,
    );
    // Of the table with records: an insert, two updates and a delete. Of the other: an insert.
    assert_eq!(world.habits.len(), 5);
}

#[test]
fn written_worlds_give_the_same_benchmark_again() {
    // With more worlds than industries, the order of the names is not the order of invention.
    let first = TestGym::invented(8, 450);
    let again = GenerateOptions { from: Some(first.path("worlds")), transitions: 450, ..GenerateOptions::default() };
    let again = TestGym::new(again).benchmark();
    let held_out = again.iter().filter(|sample| sample["split"] == "world_shift").map(|sample| text(sample, "world"));
    let numbers: BTreeSet<_> = held_out.map(|name| &name[name.len() - 2..]).collect();
    assert_eq!(numbers, ["07", "08"].into());
    assert!(again == first.benchmark());
}

#[test]
fn generating_in_place_leaves_the_users_file_as_it_is() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("worlds/shop.json");
    fs::create_dir(dir.path().join("worlds")).unwrap();
    fs::write(&file, SHOP).unwrap();
    let options = GenerateOptions { from: Some(dir.path().join("worlds")), transitions: 50, ..Default::default() };
    generate(dir.path(), &options).unwrap();
    assert_eq!(fs::read_to_string(file).unwrap(), SHOP);
    assert_eq!(Gym::open(dir.path()).unwrap().rollouts(&PredictOptions::default()).unwrap().len(), 10);
}

#[test]
fn empty_folders_and_counts_are_bad_input() {
    let dir = TempDir::new().unwrap();
    let refuse = |options| generate(dir.path(), &options).unwrap_err();
    for (error, told) in [
        (refuse(GenerateOptions { worlds: 0, ..Default::default() }), "a gym cannot have 0 worlds"),
        (refuse(GenerateOptions { transitions: 0, ..Default::default() }), "a gym cannot have 0 transitions"),
        (refuse(GenerateOptions { from: Some(dir.path().into()), ..Default::default() }), "no world file here"),
        (Gym::open(dir.path()).err().unwrap(), "this is not a gym: it has no benchmark.jsonl"),
    ] {
        assert!(error.to_string().contains(told) && error.is_bad_input() && error.help().is_some(), "{error}");
    }
}

#[test]
fn a_benchmark_with_a_step_missing_is_refused_at_its_line() {
    let gym = TestGym::of(SHOP, 10);
    let text = fs::read_to_string(gym.path("benchmark.jsonl")).unwrap();
    let kept: Vec<_> = text.lines().filter(|line| !line.contains(r#""step":2"#)).collect();
    fs::write(gym.path("benchmark.jsonl"), kept.join("\n")).unwrap();
    let error = Gym::open(&gym.path("")).err().unwrap().to_string();
    assert!(error.ends_with("benchmark.jsonl line 3: step 3 stands where step 2 should"), "{error}");
}

#[test]
fn a_configuration_has_the_keys_of_the_file() {
    let shown = serde_json::json!(world(SHOP).configuration());
    let keys: BTreeSet<_> = shown.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(keys, ["depth_limit", "rules", "slas"].into());
}
