//! Exports as instances and their users really make them.

use cascadeboard_formats::{DateOrder, Skipping};
use cascadeboard_model::InstanceConfiguration;

use crate::harness::*;

const ACTIONS: &str = r#"[{"id":"a","start":"2026-03-04 10:00:00","end":"2026-03-04 10:00:30"},
    {"id":"b","start":"2026-03-04 11:00:00","end":"2026-03-04 11:00:30"}]"#;
/// 1,772,618,405,000 ms, which is 2026-03-04 10:00:05 UTC, and a counter.
const CHECKPOINT: &str = "19cb84a54880000001";
const ROW: &str = r#"{"id":"a","tablename":"t","fieldname":"f","oldvalue":"1","newvalue":"2"}"#;
const XML_ROW: &str =
    "<result><id>a</id><tablename>t</tablename><fieldname>f</fieldname><newvalue>2</newvalue></result>";

fn at(time: &str) -> Given {
    let header = "tablename,fieldname,oldvalue,newvalue,sys_created_on,internal_checkpoint";
    file(format!("{header}\nt,f,1,2,{time},{CHECKPOINT}\n")).actions(ACTIONS)
}

fn in_zone(given: Given, zone: &str) -> Given {
    given.with(|options| options.clock.zone = Some(zone.parse().unwrap()))
}

fn with_value(value: &str) -> Import<cascadeboard_model::Sample> {
    file(format!("id,table,field,old,new\na,t,f,,{value}\n")).benchmark()
}

#[test]
fn an_answer_that_the_instance_cancelled_cannot_be_skipped() {
    let error = r#""error":{"message":"out of time"}"#;
    for (content, says) in [
        (format!(r#"{{"result":[{ROW},""],{error},"status":"failure"}}"#), "out of time"),
        (format!(r#"{{{error},"result":[{ROW}]}}"#), "out of time"),
        (format!(r#"{{"result":[{ROW}]}}{{"result":[{ROW}],{error}}}"#), "out of time"),
        (format!(r#"{{"records":[{ROW},"out of time"]}}"#), "out of time"),
        (
            format!("<response>{XML_ROW}<error><detail>x</detail><message>out of time</message></error></response>"),
            "out of time",
        ),
        (format!("<response>{XML_ROW}<error>out of time</error></response>"), "out of time"),
        (format!("<response>{XML_ROW}<status>failure</status></response>"), "cut off"),
        ("id,tablename,fieldname,newvalue\na,t,f,2\nTransaction cancelled: out of time\n".into(), "out of time"),
    ] {
        let refusal = file(&content).try_benchmark().expect_err(&content).to_string();
        ["cut off", says].iter().for_each(|part| assert_says(&refusal, part));
    }
    assert_eq!(file(format!(r#"{{"result":[{ROW}],"error":null}}"#)).benchmark().brief(), ["a [t.f:1>2]"]);
}

#[test]
fn a_hibernating_instance_is_named() {
    assert_says(
        file("<!DOCTYPE html><html><title>Instance Hibernating</title></html>").benchmark_refusal(),
        "hibernating",
    );
}

#[test]
fn a_zone_moves_the_rows_to_their_action() {
    let right = ["a [t.f:1>2]", "b []"];
    for (time, zone) in [
        ("2026-03-04 11:00:05", "+01:00"),
        ("2026-03-04 11:00:05", "Europe/Berlin"),
        ("2026-03-04 04:30:05", "-05:30"),
        ("2026-03-04T10:00:05Z", "+01:00"),
        ("2026-03-04 10:00:05 UTC", "+01:00"),
    ] {
        let import = in_zone(at(time), zone).benchmark();
        assert_eq!((import.brief(), import.warned("checkpoint")), (right.map(String::from).into(), 0), "{time} {zone}");
    }
    assert_says(in_zone(at("2026-10-25 02:30:00"), "Europe/Berlin").benchmark_refusal(), "as the clocks change");
    assert!("UTC+1".parse::<cascadeboard_formats::Zone>().is_err());
}

#[test]
fn checkpoints_give_a_wrong_zone_away() {
    assert_eq!(at("2026-03-04 11:00:05").benchmark().warned("--time-zone +01:00"), 1);
    assert_says(at("2026-03-04 04:30:05").benchmark_refusal(), "--time-zone -05:30");
}

#[test]
fn the_order_of_day_and_month_can_be_given() {
    let ordered = |time, order| at(time).with(|options| options.clock.date_order = Some(order));
    assert_says(at("04-03-2026 10:00:05").benchmark_refusal(), "--date-order dmy or mdy");
    assert_eq!(ordered("04-03-2026 10:00:05", DateOrder::DayFirst).benchmark().brief()[0], "a [t.f:1>2]");
    assert_eq!(ordered("03/04/2026 10:00:05", DateOrder::MonthFirst).benchmark().brief()[0], "a [t.f:1>2]");
    assert_says(ordered("04-03-2026 10:00:05", DateOrder::MonthFirst).benchmark_refusal(), "order of day and month");
    assert_says(ordered("13/03/2026 10:00:05", DateOrder::MonthFirst).benchmark_refusal(), "in the order given");
}

#[test]
fn a_record_that_comes_as_a_link_is_its_id() {
    let (link, change) =
        ("https://example.invalid/api/now/table/t/r7", r#""tablename":"t","fieldname":"f","newvalue":"2""#);
    let record = format!(r#""documentkey":{{"display_value":"T: 7","link":"{link}"}}"#);
    let parts = format!("<documentkey><display_value>T: 7</display_value><link>{link}</link></documentkey></result>");
    for content in [
        format!(r#"{{"result":[{{"id":"a",{change},{record}}}]}}"#),
        format!(r#"{{"id":"a","changes":[{{{change},{record}}}]}}"#),
        format!("<response>{}</response>", XML_ROW.replace("</result>", &parts)),
    ] {
        assert_eq!(file(content).benchmark().records[0].changes[0].record.as_deref(), Some("r7"));
    }
}

#[test]
fn a_deletion_takes_its_place_by_its_time() {
    let import = file(
        "id,tablename,fieldname,oldvalue,newvalue,sys_created_on,internal_checkpoint\n\
         a,t,late,,x,2026-03-04 10:00:06,0c\na,u,DELETED,DELETED,DELETED,2026-03-04 10:00:02,\n\
         a,t,early,,x,2026-03-04 10:00:02,0a\n",
    )
    .benchmark();
    assert_eq!(import.brief(), ["a [t.early:>x u.DELETED:DELETED>DELETED t.late:>x]"]);
}

#[test]
fn values_that_an_export_may_have_altered_are_kept_with_a_warning() {
    let guarded = with_value("'-5");
    assert_eq!((guarded.brief(), guarded.warned("guard against formulas")), (vec!["a [t.f:>'-5]".into()], 1));
    for (length, warned) in [(31_999, 0), (32_000, 1), (32_001, 0), (32_767, 1)] {
        assert_eq!(with_value(&"é".repeat(length)).warned("crop"), warned);
    }
    for (word, warned) in
        [("NULL", 1), ("null", 1), ("(null)", 1), ("None", 1), ("nan", 1), ("<NA>", 1), ("nullable", 0)]
    {
        assert_eq!(with_value(word).warned("may mean empty"), warned, "{word}");
    }
}

#[test]
fn values_that_are_also_our_names_do_not_make_a_row_the_header() {
    let content = "Case,Entity,Attribute,Before,After\nc1,task,state,,1\nc1,task,state,new,closed\n";
    assert_eq!(file(content).try_benchmark().unwrap_err().headers, ["Case", "Entity", "Attribute", "Before", "After"]);
}

#[test]
fn a_log_of_one_table_needs_no_column_for_it() {
    let of_cases = |content: &str| {
        file(content).with(|options| (options.table, options.group_by) = (Some("Case".into()), Some("CaseId".into())))
    };
    let csv = "Id,CaseId,Field,OldValue,NewValue\nh1,c1,Status,a,b\nh2,c2,Status,a,c\nh3,c1,Owner,,d\n";
    assert_eq!(of_cases(csv).benchmark().brief(), ["c1 [Case.Status:a>b Case.Owner:>d]", "c2 [Case.Status:a>c]"]);
    let json = r#"{"Id":"h1","CaseId":"c1","Field":"Status","OldValue":"a","NewValue":"b"}"#;
    assert_eq!(of_cases(json).benchmark().brief(), ["c1 [Case.Status:a>b]"]);
    assert_says(file(csv).benchmark_refusal(), "--table NAME");
    assert_says(of_cases("CaseId,table,field,new\nc1,t,f,x\n").benchmark_refusal(), "this has one");
}

#[test]
fn a_pulled_folder_imports_as_it_is_with_its_rules() {
    let log =
        r#"{"tablename":"t","fieldname":"f","oldvalue":"","newvalue":"x","sys_created_on":"2026-03-04 10:00:05"}"#;
    let files = |manifest: &'static str| {
        let configuration = r#"{"sys_script":[{"name":"Close tasks"}]}"#;
        [("pull.json", manifest), ("configuration.json", configuration), ("sys_audit.jsonl", log)]
            .map(|(name, content)| (name, content.as_bytes()))
    };
    let whole = files(r#"{"complete":true,"warnings":["access rules hid 3 rows"]}"#);
    for given in [folder(&whole), file(zip(&whole))] {
        let import = given.benchmark();
        assert_eq!((import.brief(), import.warned("hid 3 rows")), (vec!["20260304T100005Z [t.f:>x]".into()], 1));
        assert_says(import.header.benchmark.extra[InstanceConfiguration::KEY].as_str(), "Close tasks");
    }
    assert_says(folder(&files(r#"{"complete":false}"#)).benchmark_refusal(), "did not finish");
}

#[test]
fn the_shared_cases_come_out_right() {
    let Some(cases) = shared("cases") else { return };
    let log = |name| {
        path(cases.join("servicenow").join(name)).actions(std::fs::read(cases.join("servicenow/actions.json")).unwrap())
    };
    let whole = ["first [incident.state:1>2 incident.priority:3>1]", "second [change_request.state:-5>-4]"];
    for given in [log("escaped.xlsx"), log("display-true-link.json"), in_zone(log("user-zone.csv"), "+01:00")] {
        let import = given.benchmark();
        assert_eq!((import.brief(), import.warnings), (whole.map(String::from).into(), Vec::new()));
    }
    for name in ["timed-out.xml", "timed-out-empty-string.json"] {
        assert_says(log(name).try_benchmark().unwrap_err().cause, "maximum execution time exceeded");
    }
    assert_eq!(log("cropped-32000.csv").benchmark().warned("crop"), 1);
    assert_eq!(log("deletion-order.json").benchmark().records[0].changes[0].field, "DELETED");
}

#[test]
fn a_row_whose_sample_is_not_known_is_never_safe_to_skip() {
    let content = format!("{}\n{{broken\n", ROW.replace('}', r#","sys_created_on":"2026-03-04 10:00:05"}"#));
    let skipping = |given: Given| given.try_benchmark().unwrap().faults[0].skipping;
    assert_eq!([file(&content), file(&content).actions(ACTIONS)].map(skipping), [Skipping::Harmful, Skipping::Refused]);
}

#[test]
fn a_score_of_nan_in_a_table_is_absent() {
    let import = file("id,score\na,1\nb,NaN\nc,\n").run();
    assert_eq!((import.brief(), import.warned("counts as absent")), (vec!["a []".into(), "c failed".into()], 1));
}
