//! Every row of the period is saved once, or counted as hidden.

use std::time::Duration;

use cascadeboard_servicenow::{Filter, Notice, Query};
use cascadeboard_testing::servicenow::{Faults, Reply, StandIn};
use serde_json::json;

use crate::harness::{BASIC, Out, assert_says, audit_row, client, id, instance};

const SECONDS_2_TO_4: [&str; 2] = ["2026-03-02 09:00:02", "2026-03-02T10:00:04+01:00"];

#[test]
fn both_ends_of_the_period_are_included() {
    let (stand_in, out) = (StandIn::start(instance(Faults::default())), Out::new());
    assert_eq!(out.pull_with(&stand_in, BASIC, SECONDS_2_TO_4).unwrap().warnings, [""; 0]);
    out.assert_has(6..15);
    let said = ["instance", "from", "to", "hidden_rows"].map(|key| out.manifest()[key].clone());
    assert_eq!(json!(said), json!([stand_in.url(), "2026-03-02 09:00:02", "2026-03-02 09:00:04", 0]));
}

#[test]
fn short_and_empty_pages_are_not_the_end_whatever_headers_there_are() {
    let is_hidden = |number: &usize| (15..40).contains(number) || *number == 99;
    // With no count, a hidden row at the very end leaves no trace.
    for (no_count, no_links, noticed) in [(false, false, 26), (false, true, 26), (true, false, 25), (true, true, 25)] {
        let hidden_rows = (0..100).filter(is_hidden).map(id).collect();
        let stand_in = StandIn::start(instance(Faults { hidden_rows, no_count, no_links, ..Faults::default() }));
        let out = Out::new();
        let warnings = out.pull(&stand_in).unwrap().warnings.join("\n");
        out.assert_has((0..100).filter(|number| !is_hidden(number)));
        assert_eq!(out.manifest()["hidden_rows"], noticed);
        assert!(warnings.contains(&format!("hid {noticed} rows")), "{warnings}");
        assert_eq!(warnings.contains("does not count"), no_count);
        assert_eq!(warnings.contains("goes on after 2026-03-02 09:00:32 UTC"), no_count && no_links);
    }
}

#[test]
fn a_page_that_is_cut_off_is_asked_for_again_smaller() {
    let (stand_in, out) = (StandIn::start(instance(Faults { cut_after: Some(4), ..Faults::default() })), Out::new());
    assert_eq!(out.pull(&stand_in).unwrap().hidden_rows, 0);
    out.assert_has(0..100);
    assert_eq!(out.notices()[..2], [5, 3].map(|rows| Notice::SmallerPages { rows }));

    stand_in.instance().faults.cut_after = Some(0);
    assert_says(Out::new().pull(&stand_in), "even for one row");
}

#[test]
fn an_instance_that_allows_only_small_pages_loses_no_row() {
    for (no_links, hidden) in [(false, 0), (true, 0), (true, 5)] {
        let is_hidden = |number: &usize| number % 10 < hidden;
        let hidden_rows = (0..100).filter(is_hidden).map(id).collect();
        let (faults, out) = (Faults { largest_page: Some(7), no_links, hidden_rows, ..Faults::default() }, Out::new());
        assert_eq!(out.pull(&StandIn::start(instance(faults))).unwrap().hidden_rows, hidden * 10);
        out.assert_has((0..100).filter(|number| !is_hidden(number)));
    }
}

#[test]
fn a_rate_limit_is_waited_out_unless_it_is_too_long() {
    let (stand_in, out) =
        (StandIn::start(instance(Faults { rate_limit: Some((4, 90)), ..Faults::default() })), Out::new());
    out.pull(&stand_in).unwrap();
    out.assert_has(0..100);
    // Ten pages and five tables of configuration succeed, three between two refusals.
    assert_eq!(out.notices(), vec![Notice::RateLimited { wait: Duration::from_secs(90) }; 4]);

    stand_in.instance().faults.rate_limit = Some((1, 86_400));
    assert_says(Out::new().pull(&stand_in), "the next 86400 s");
}

#[test]
fn passing_failures_are_retried() {
    let stand_in = StandIn::intercepting(instance(Faults::default()), |request, _| match request.number {
        2 | 3 => Some(Reply::new(503, "<html>Busy</html>")),
        6 => Some(Reply::new(200, r#"{"result": [{"sys_id": "0"#)),
        9 => Some(Reply::new(504, "")),
        _ => None,
    });
    let out = Out::new();
    assert_eq!(out.pull(&stand_in).unwrap().hidden_rows, 0);
    out.assert_has(0..100);
}

#[test]
fn rows_outside_a_dropped_filter_are_left_out() {
    let faults = Faults { ignored_conditions: vec!["sys_created_on".into()], ..Faults::default() };
    let out = Out::new();
    let pulled = out.pull_with(&StandIn::start(instance(faults)), BASIC, SECONDS_2_TO_4).unwrap();
    out.assert_has(6..15);
    assert!(pulled.hidden_rows == 0 && pulled.warnings[0].starts_with("left out 91 rows"), "{pulled:?}");
}

#[test]
fn rows_that_go_during_the_pull_push_no_other_out_of_it() {
    let stand_in = StandIn::intercepting(instance(Faults::default()), |request, instance| {
        if request.number == 4 {
            instance.tables.get_mut("sys_audit").unwrap().retain(|row| row["sys_id"] >= id(13));
        }
        None
    });
    let out = Out::new();
    assert_eq!(out.pull(&stand_in).unwrap().hidden_rows, 0);
    out.assert_has(0..100);
}

#[test]
fn a_row_that_comes_late_doubles_no_other_and_is_counted_as_missing() {
    let stand_in = StandIn::intercepting(instance(Faults::default()), |request, instance| {
        if request.number == 4 {
            instance.add("sys_audit", audit_row(2).into_iter().filter(|(column, _)| column != "sys_id").collect());
        }
        None
    });
    let out = Out::new();
    assert_eq!(out.pull(&stand_in).unwrap().hidden_rows, 1);
    out.assert_has(0..100);
}

#[test]
fn a_change_is_never_saved_without_its_values() {
    let (stand_in, out) = (StandIn::start(instance(Faults::default())), Out::new());
    // The second stored row is number 37.
    stand_in.instance().tables.get_mut("sys_audit").unwrap()[1].remove("newvalue");
    assert_eq!(out.pull(&stand_in).unwrap().hidden_rows, 1);
    out.assert_has((0..37).chain(38..100));

    for column in ["oldvalue", "sys_created_on"] {
        stand_in.instance().faults.hidden_columns = vec![format!("sys_audit.{column}")];
        assert_says(Out::new().pull(&stand_in), &format!("these columns of sys_audit: {column}"));
    }
}

#[test]
fn a_server_that_repeats_one_page_ends_the_pull() {
    let page = json!({"result": [audit_row(0)]});
    let stand_in = StandIn::intercepting(instance(Faults::default()), move |_, _| Some(Reply::new(200, &page)));
    assert_says(Out::new().pull(&stand_in), "the same rows");
}

#[test]
fn a_small_page_that_is_wholly_hidden_takes_no_other_rows_with_it() {
    for no_count in [false, true] {
        let hidden_rows = (0..60).map(id).collect();
        let faults = Faults { largest_page: Some(50), no_links: true, no_count, hidden_rows, ..Faults::default() };
        let stand_in = StandIn::start(instance(faults));
        let read =
            client(&stand_in, BASIC).rows(&Query { table: "sys_audit", columns: &[], filter: Filter::default() });
        assert_eq!(read.unwrap().rows, Vec::from_iter((60..100).map(audit_row)));
    }
}
