//! A pull that stopped goes on, and never mixes with other files.

use std::fs;

use cascadeboard_testing::servicenow::{Faults, Reply, StandIn};

use crate::harness::{BASIC, DAY, Out, assert_says, id, instance};

fn stopping_at(number: usize) -> StandIn {
    let faults = Faults { hidden_rows: vec![id(5), id(95)], ..Faults::default() };
    StandIn::intercepting(instance(faults), move |request, _| (request.number == number).then(|| Reply::new(401, "")))
}

#[test]
fn a_pull_that_stopped_at_any_request_goes_on_from_there() {
    // Ten pages of the log, and five tables of configuration.
    for stop in 1..=15 {
        let (stand_in, out) = (stopping_at(stop), Out::new());
        assert!(out.pull(&stand_in).is_err());
        assert_eq!(out.manifest()["complete"], false);
        // What a kill in the middle of either write leaves.
        fs::write(out.path("sys_audit.jsonl"), out.read("sys_audit.jsonl") + "{\"sys_id\":\"x\"}\n{\"sys").unwrap();
        fs::write(out.path(".unfinished"), "{").unwrap();

        assert_eq!(out.pull(&stand_in).unwrap().hidden_rows, 2);
        out.assert_has((0..100).filter(|number| ![5, 95].contains(number)));
        let pages = stand_in.requests().iter().filter(|request| request.table() == Some("sys_audit")).count();
        assert_eq!(pages, if stop <= 10 { 11 } else { 10 });
    }
}

#[test]
fn another_instance_or_period_is_refused_once_a_row_is_saved() {
    let (stand_in, other, out) = (stopping_at(3), stopping_at(1), Out::new());
    assert_says(out.pull(&other), "refused the credentials");
    assert_says(out.pull(&stand_in), "refused the credentials");
    let before = (out.manifest(), out.rows());
    assert_eq!(before.1.len(), 19);
    assert_says(out.pull(&other), "another instance or period");
    assert_says(out.pull_with(&stand_in, BASIC, [DAY, "2026-03-03"]), "2026-03-02 00:00:00 to 2026-03-02 23:59:59");
    assert_eq!((out.manifest(), out.rows()), before);
}

#[test]
fn a_complete_pull_reads_only_a_configuration_that_was_deleted() {
    let (stand_in, out) = (StandIn::start(instance(Faults::default())), Out::new());
    out.pull(&stand_in).unwrap();
    assert!(out.pull(&stand_in).unwrap().configuration.is_none());
    assert_eq!(stand_in.requests().len(), 15);
    fs::remove_file(out.path("configuration.json")).unwrap();
    out.pull(&stand_in).unwrap();
    assert_eq!(stand_in.requests().len(), 20);
    out.assert_has(0..100);
}

#[test]
fn a_folder_that_is_foreign_damaged_or_in_use_is_left_alone() {
    let (stand_in, foreign, out) = (stopping_at(3), Out::new(), Out::new());
    fs::write(foreign.path("sys_audit.jsonl"), "theirs").unwrap();
    assert_says(foreign.pull(&stand_in), "not a pull's");
    assert_eq!((foreign.files().len(), foreign.read("sys_audit.jsonl")), (1, "theirs".into()));

    assert!(out.pull(&stand_in).is_err());
    let held = fs::File::open(out.path("sys_audit.jsonl")).unwrap();
    held.lock().unwrap();
    assert_says(out.pull(&stand_in), "another pull is writing");
    drop(held);
    fs::write(out.path("sys_audit.jsonl"), "").unwrap();
    assert_says(out.pull(&stand_in), "not as a pull left it");
}
