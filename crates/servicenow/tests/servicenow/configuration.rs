//! The rules, columns, choices and SLAs that are saved with a log.

use std::fs;

use cascadeboard_gym::{GenerateOptions, generate};
use cascadeboard_model::InstanceConfiguration;
use cascadeboard_servicenow::read_configuration;
use cascadeboard_testing::{
    in_repository,
    servicenow::{Faults, Instance, Row, StandIn, row},
};
use serde_json::Value;

use crate::harness::{BASIC, Out, client, instance};

/// `incident` extends `task`, which extends `base`. Each table has a rule that is named after it.
fn family() -> StandIn {
    let mut instance = instance(Faults::default());
    instance.tables.remove("sys_db_object");
    let mut parent = String::new();
    for table in ["base", "task", "incident", "problem"] {
        parent = instance.add("sys_db_object", row([("name", table), ("super_class", &parent)]));
    }
    for table in ["base", "task", "incident", "problem", "global"] {
        instance.add("sys_script", row([("collection", table), ("name", table), ("script", "run();")]));
    }
    instance.add("sys_script", row([("collection", "problem"), ("sys_updated_on", "2026-03-02 00:00:01")]));
    StandIn::start(instance)
}

fn sorted<'a>(rows: &'a [Row], column: &str) -> Vec<&'a str> {
    let mut values: Vec<_> = rows.iter().map(|row| row[column].as_str()).collect();
    values.sort_unstable();
    values
}

fn of_incident(stand_in: &StandIn) -> InstanceConfiguration {
    read_configuration(&client(stand_in, BASIC), ["incident"]).unwrap()
}

#[test]
fn inherited_and_global_rules_come_along_and_no_others() {
    let stand_in = family();
    for ignored in [&[][..], &["collection", "name", "sys_id"]] {
        stand_in.instance().faults.ignored_conditions = ignored.iter().map(ToString::to_string).collect();
        let configuration = of_incident(&stand_in);
        assert_eq!(sorted(&configuration.sys_script, "name"), ["base", "global", "incident", "task"]);
        assert_eq!(configuration.parents, row([("incident", "task"), ("task", "base")]));
        assert_eq!(configuration.warnings, [""; 0]);
    }
}

#[test]
fn what_cannot_be_read_is_a_warning() {
    let stand_in = family();
    stand_in.instance().tables.remove("sys_db_object");
    stand_in.instance().faults.forbidden_tables.push("contract_sla".into());
    stand_in.instance().faults.hidden_columns.push("sys_script.script".into());
    let configuration = of_incident(&stand_in);
    assert_eq!(sorted(&configuration.sys_script, "name"), ["global", "incident"]);
    let expected =
        ["query of sys_db_object", "inherited rules may be missing", "not read contract_sla", "lack their scripts"];
    let warnings = configuration.warnings;
    assert!(warnings.len() == 4 && warnings.iter().zip(expected).all(|(own, part)| own.contains(part)), "{warnings:?}");
}

#[test]
fn many_tables_are_read_in_several_queries() {
    let (stand_in, tables) = (family(), Vec::from_iter((10..70).map(|number| format!("u_{number}"))));
    for table in &tables {
        stand_in.instance().add("sys_choice", row([("name", table)]));
    }
    let read = read_configuration(&client(&stand_in, BASIC), &tables).unwrap();
    assert_eq!(sorted(&read.sys_choice, "name"), tables);
}

#[test]
fn a_rule_that_changed_after_the_log_began_is_a_warning() {
    let stand_in = family();
    stand_in
        .instance()
        .add("sys_script", row([("collection", "task"), ("script", ""), ("sys_updated_on", "2026-04-01 00:00:00")]));
    let warnings = Out::new().pull(&stand_in).unwrap().warnings;
    assert_eq!(warnings, ["1 of the rules and SLAs changed after --from, and are saved as they are now"]);
}

#[test]
fn a_gym_comes_back_whole_through_several_faults() {
    let (gym, out) = (tempfile::tempdir().unwrap(), Out::new());
    let options =
        GenerateOptions { from: Some(in_repository("examples/gym/worlds")), transitions: 100, ..Default::default() };
    generate(gym.path(), &options).unwrap();
    let mut instance = Instance::of_gym(gym.path());
    (instance.faults.rate_limit, instance.faults.cut_after) = (Some((7, 60)), Some(8));
    let pulled = out.pull(&StandIn::start(instance)).unwrap();

    let mut expected = Vec::new();
    for line in fs::read_to_string(gym.path().join("benchmark.jsonl")).unwrap().lines().skip(1) {
        let sample: Value = serde_json::from_str(line).unwrap();
        let changes = sample["changes"].as_array().unwrap().iter().filter(|_| sample["split"] != "config_shift");
        expected.extend(
            changes.map(|change| ["table", "field", "old", "new"].map(|key| change[key].as_str().unwrap().to_owned())),
        );
    }
    let rows = out.rows().into_iter().filter(|row| row["user"] != "guest");
    let mut saved: Vec<_> =
        rows.map(|row| ["tablename", "fieldname", "oldvalue", "newvalue"].map(|key| row[key].clone())).collect();
    expected.sort();
    saved.sort();
    assert!(saved.len() > 100 && saved == expected, "{} of {}", saved.len(), expected.len());

    // shop.json has nine rules, of which one is denied, and 3 + 2 + 2 + 3 choices.
    let saved: InstanceConfiguration = serde_json::from_str(&out.read("configuration.json")).unwrap();
    assert_eq!([saved.sys_script.len(), saved.contract_sla.len(), saved.sys_choice.len()], [8, 1, 10]);
    assert_eq!(pulled.warnings, ["access rules hid 1 row of sys_script"]);
}
