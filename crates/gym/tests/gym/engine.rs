//! Cascades that were worked out on paper.

use std::collections::BTreeSet;

use cascadeboard_gym::world::World;
use cascadeboard_model::Change;

use crate::fixtures::{SHOP, action, world};

/// One line a change: its record and field, its values, its tier, its rule, and after `<` the index of its cause.
fn log(world: &World, tool: &str, parameters: &str) -> Vec<String> {
    let changes = world.perform(&mut world.records.clone(), &action(world, tool, parameters), 1);
    let line = |Change { record, field, old, new, tier, rule, cause, .. }| {
        let rule = rule.map(|rule| format!(" {rule}")).unwrap_or_default();
        let cause = cause.map(|cause| format!(" <{cause}")).unwrap_or_default();
        format!("{}.{field} {old}>{new} T{}{rule}{cause}", record.unwrap(), tier.unwrap().number())
    };
    changes.into_iter().map(line).collect()
}

/// One record, `A`, with the given rules and further keys.
fn counter(rules: &str, more: &str) -> World {
    world(&format!(
        r#"{{"tables": {{"u_count": {{"u_n": {{"type": "integer"}}, "u_m": {{"type": "integer"}},
                                     "u_level": {{"type": "choice", "choices": ["low", "high"]}},
                                     "u_parent": {{"type": "reference", "table": "u_count"}}}}}},
            "records": {{"u_count": {{"A": {{"u_n": 0, "u_level": "low"}}}}}}, "rules": [{rules}] {more}}}"#
    ))
}

#[test]
fn an_insert_takes_defaults_and_rolls_up() {
    let parameters = r#""id": "L", "u_order": "ORD002", "u_product": "mug", "u_quantity": 3"#;
    assert_eq!(
        log(&world(SHOP), "create_line", parameters),
        [
            "L.u_order >ORD002 T1",
            "L.u_product >mug T1",
            "L.u_quantity >3 T1",
            "L.u_state >open T1",
            "L.u_amount >15 T2 Price the line <2",
            "ORD002.u_total 20>35 T2 Total the order <4",
            "mug.u_reserved 4>7 T2 Reserve stock <2",
        ]
    );
}

#[test]
fn a_cascade_goes_depth_first_and_asynchronous_rules_come_last() {
    assert_eq!(
        log(&world(SHOP), "update_order", r#""id": "ORD001", "u_state": "cancelled""#),
        [
            "ORD001.u_state open>cancelled T1",
            "LIN001.u_state open>cancelled T2 Cancel the lines <0",
            "kettle.u_reserved 3>1 T2 Release stock <1",
            "LIN002.u_state open>cancelled T2 Cancel the lines <0",
            "mug.u_reserved 4>0 T2 Release stock <3",
            "CLO001.u_stage running>stopped T2 Fulfil in a day <0",
            "TAS1001.u_order >ORD001 T2 Follow up a cancellation <0",
            "TAS1001.u_subject >Ask why T2 Follow up a cancellation <0",
        ]
    );
}

#[test]
fn a_refused_or_idle_write_changes_nothing() {
    let shop = world(SHOP);
    for (tool, parameters) in [
        ("update_line", r#""id": "LIN001", "u_quantity": 11"#),
        ("update_line", r#""id": "LIN001", "u_quantity": 2"#),
        ("update_line", r#""id": "LIN001", "u_state": "lost""#),
        ("update_line", r#""id": "gone", "u_quantity": 1"#),
        ("create_line", r#""id": "L", "u_order": "ORD001", "u_quantity": 1"#),
        ("delete_product", r#""id": "mug""#),
    ] {
        let mut records = shop.records.clone();
        assert_eq!(shop.perform(&mut records, &action(&shop, tool, parameters), 1), [], "{tool} {parameters}");
        assert_eq!(records, shop.records);
    }
}

#[test]
fn the_dictionary_carries_a_deletion_to_children() {
    assert_eq!(
        log(&world(SHOP), "delete_order", r#""id": "ORD002""#),
        ["ORD002.DELETED DELETED>DELETED T1", "LIN003.DELETED DELETED>DELETED T1 <0", "TAS001.u_order ORD002> T1 <0"]
    );
}

#[test]
fn an_sla_starts_pauses_and_resumes_its_clock() {
    let shop = world(SHOP);
    let mut records = shop.records.clone();
    let steps = [("create_order", "open"), ("update_order", "held"), ("update_order", "open")];
    let stages = steps.map(|(tool, state)| {
        shop.perform(&mut records, &action(&shop, tool, &format!(r#""id": "O", "u_state": "{state}""#)), 1);
        records.get("u_clock", "CLO1001").unwrap().get("u_stage").to_owned()
    });
    assert_eq!(stages, ["running", "paused", "running"]);
    assert_eq!(records.of("u_clock").count(), 2);
}

#[test]
fn rules_of_equal_order_collide_in_tier_3_and_the_engine_seed_settles_it() {
    let hold = |engine_seed| {
        log(&World { engine_seed, ..world(SHOP) }, "update_order", r#""id": "ORD001", "u_state": "held""#)
    };
    let outcome = |queue: &str| {
        ["ORD001.u_state open>held T1", queue, "CLO001.u_stage running>paused T2 Fulfil in a day <0"]
            .map(String::from)
            .to_vec()
    };
    let possible = [
        outcome("ORD001.u_queue >sales T3 Send held orders to sales <0"),
        outcome("ORD001.u_queue >finance T3 Send large held orders to finance <0"),
    ];
    assert_eq!((0..20).map(hold).collect::<BTreeSet<_>>(), possible.into());
}

#[test]
fn nothing_collides_where_one_rule_applies_or_the_order_is_given() {
    let small = log(&world(SHOP), "update_order", r#""id": "ORD002", "u_state": "held""#);
    assert_eq!(small[1], "ORD002.u_queue >sales T2 Send held orders to sales <0");
    let ordered = world(&SHOP.replace(r#"to sales", "table""#, r#"to sales", "order": 101, "table""#));
    let large = log(&ordered, "update_order", r#""id": "ORD001", "u_state": "held""#);
    assert_eq!(large[1], "ORD001.u_queue >sales T2 Send held orders to sales <0");
}

#[test]
fn colliding_jobs_both_write_in_tier_3() {
    let job = |name, value| {
        format!(
            r#"{{"name": "{name}", "table": "u_count", "when": "async", "if": ["u_n changes"],
                 "then": [{{"do": "set", "values": {{"u_m": {value}}}}}]}}"#
        )
    };
    let log = log(&counter(&[job("one", 1), job("two", 2)].join(","), ""), "update_count", r#""id": "A", "u_n": 5"#);
    let orders = [["A.u_m >1 T3 one <0", "A.u_m 1>2 T3 two <0"], ["A.u_m >2 T3 two <0", "A.u_m 2>1 T3 one <0"]];
    assert!(orders.iter().any(|order| log[1..] == *order), "{log:?}");
}

#[test]
fn a_loop_ends_at_the_depth_limit() {
    for when in ["after", "async"] {
        let rule = format!(
            r#"{{"name": "again", "table": "u_count", "when": "{when}",
                 "then": [{{"do": "set", "values": {{"u_n": "=u_n + 1"}}}}]}}"#
        );
        assert_eq!(
            log(&counter(&rule, r#", "depth_limit": 3"#), "update_count", r#""id": "A", "u_n": 1"#),
            ["A.u_n 0>1 T1", "A.u_n 1>2 T2 again <0", "A.u_n 2>3 T2 again <1", "A.u_n 3>4 T2 again <2"]
        );
    }
}

#[test]
fn a_loop_that_branches_ends_after_2000_writes() {
    let step = r#"{"do": "set", "values": {"u_n": "=target.u_n + 1"}}"#;
    let rule = format!(r#"{{"name": "twice", "table": "u_count", "when": "after", "then": [{step}, {step}]}}"#);
    assert_eq!(log(&counter(&rule, r#", "depth_limit": 32"#), "update_count", r#""id": "A", "u_n": 1"#).len(), 2000);
}

#[test]
fn a_rule_deletes_only_the_children_that_it_names() {
    let rule = r#"{"name": "prune", "table": "u_count", "when": "after", "on": ["update"],
                   "then": [{"do": "delete_children", "children": "u_count.u_parent", "where": ["u_n below =u_n"]}]}"#;
    let mut world = counter(rule, "");
    for (id, n) in [("B", "4"), ("C", "5")] {
        world.records.put("u_count", id, std::sync::Arc::new([("u_parent", "A"), ("u_n", n)].into_iter().collect()));
    }
    assert_eq!(
        log(&world, "update_count", r#""id": "A", "u_n": 5"#),
        ["A.u_n 0>5 T1", "B.DELETED DELETED>DELETED T2 prune <0"]
    );
}

#[test]
fn formulas_follow_arithmetic() {
    for (field, formula, value) in [
        ("u_m", "2 + u_n * 3", ">23"),
        ("u_m", "(2 + u_n) * 3", ">27"),
        ("u_m", "20 - u_n - 3", ">10"),
        ("u_m", "u_n / 2 + u_n / previous.u_n", ">3"),
        ("u_m", "max(-u_n, min(u_n, -2))", ">-2"),
        ("u_m", "count(u_count.u_parent) + u_parent.u_n", ">0"),
        ("u_m", "9223372036854775807 * u_n", ">9223372036854775807"),
        ("u_level", "next(u_level)", "low>high"),
    ] {
        let rule = format!(
            r#"{{"name": "f", "table": "u_count", "when": "before",
                 "then": [{{"do": "set", "values": {{"{field}": "={formula}"}}}}]}}"#
        );
        let log = log(&counter(&rule, ""), "update_count", r#""id": "A", "u_n": 7"#);
        assert_eq!(log[1], format!("A.{field} {value} T2 f <0"), "{formula}");
    }
}

#[test]
fn a_rule_that_inserts_into_its_own_table_numbers_2000_writes_in_order() {
    let insert = r#"{"do": "insert", "table": "u_count", "values": {"u_n": "1"}}"#;
    let rule =
        format!(r#"{{"name": "spawn", "table": "u_count", "when": "after", "then": [{insert}, {insert}, {insert}]}}"#);
    let lines = log(&counter(&rule, ""), "update_count", r#""id": "A", "u_n": 1"#);
    let records: Vec<_> = lines.iter().skip(1).map(|line| line.split('.').next().unwrap()).collect();
    assert_eq!(records, (1001..3000).map(|serial| format!("COU{serial}")).collect::<Vec<_>>());
}
