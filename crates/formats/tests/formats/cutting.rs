//! Cutting a log at its pauses.

use std::collections::BTreeSet;

use cascadeboard_model::{Json, Sample};

use crate::harness::*;

/// Each row is `second user record field new`, and the log is cut after 5 s.
fn log(rows: &[&str]) -> Given {
    let row = |row: &&str| {
        let [second, user, record, field, new] = row.split(' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
        format!("2026-03-04 10:00:{second:0>2},{user},{record},task,{field},,{new}\n")
    };
    let rows: String = rows.iter().map(row).collect();
    file(format!("sys_created_on,user,documentkey,tablename,fieldname,oldvalue,newvalue\n{rows}"))
        .with(|options| options.cut_after = Some(5))
}

/// Each sample's fields, and a `?` if it is unsure.
fn cuts(given: Given) -> Vec<String> {
    let cut = |sample: &Sample| {
        let fields: String = sample.changes.iter().map(|change| change.field.as_str()).collect();
        fields + if sample.tags["cut"] == "unsure" { "?" } else { "" }
    };
    given.benchmark().records.iter().map(cut).collect()
}

#[test]
fn only_a_longer_pause_cuts_whatever_the_order_of_rows() {
    let mut rows = ["0 ann r1 a x", "5 ann r2 b x", "10 ann r3 c x", "16 ann r1 d x"];
    for _ in 0..rows.len() {
        rows.rotate_left(1);
        assert_eq!(cuts(log(&rows)), ["abc", "d"]);
    }
}

#[test]
fn an_ignored_user_bridges_no_pause() {
    let rows = ["0 ann r1 a x", "4 Guest r9 b x", "8 ann r1 c x"];
    let ignoring = |name: &str| log(&rows).with(|options| options.ignored_users = vec![name.into()]);
    assert_eq!(cuts(ignoring("guest")), ["a", "c"]);
    assert_eq!(ignoring("guest").benchmark().warned("by \"guest\" was left out"), 1);
    assert_eq!(ignoring("gust").benchmark().warned("no row is by"), 1);
    let nameless = file("id,table,field,new\na,t,f,x\n").with(|options| options.ignored_users = vec!["guest".into()]);
    assert_says(nameless.benchmark_refusal(), "no column \"user\"");
}

#[test]
fn users_who_overlap_are_cut_apart() {
    let import = log(&["0 ann r1 a x", "0 bob r2 b x", "1 ann r3 c x", "2 bob r2 d x"]).benchmark();
    let found: BTreeSet<_> = import.records.iter().map(|sample| brief(&sample.changes)).collect();
    assert_eq!(found, ["task.a:>x task.c:>x", "task.b:>x task.d:>x"].map(String::from).into());
    assert_eq!(
        import.records.iter().map(|sample| &*sample.id).collect::<Vec<_>>(),
        ["20260304T100000Z", "20260304T100000Z-2"]
    );
}

#[test]
fn the_systems_rows_follow_their_record_and_else_the_time() {
    let both = ["0 ann r1 a r7", "1 bob r2 b x"];
    for (system, expected) in [
        ("2 system r1 s x", ["as", "b"]),
        ("2 system r7 s x", ["as", "b"]),
        ("2 system r8 s r1", ["as", "b"]),
        ("2 system r8 s x", ["a?", "bs?"]),
        ("2 system r1 s r2", ["a?", "bs?"]),
        ("6 system r8 s x", ["a", "bs"]),
    ] {
        assert_eq!(cuts(log(&[&both[..], &[system]].concat())), expected, "{system}");
    }
}

#[test]
fn a_sample_that_only_the_system_starts_or_holds_together_is_unsure() {
    assert_eq!(cuts(log(&["0 system r1 s x", "9 ann r1 a x"])), ["s?", "a"]);
    assert_eq!(cuts(log(&["0 system r8 s x", "1 ann r1 a x"])), ["sa?"]);
    assert_eq!(cuts(log(&["0 ann r1 a x", "4 system r1 s x", "8 ann r1 b x"])), ["asb?"]);
    let with_flow = log(&["0 ann r1 a x", "1 flow r1 s x"]).with(|options| options.system_users = vec!["flow".into()]);
    assert_eq!(cuts(with_flow), ["as"]);
}

#[test]
fn the_first_write_of_a_user_is_the_action() {
    let import = log(&["0 system r8 s x", "1 ann r1 b 2", "1 ann r1 a 1", "1 ann r2 c 3", "1 ann r1 d 4"]).benchmark();
    assert_eq!(
        import.records[0].action.as_ref().unwrap().as_str(),
        r#"{"tool":"update_task","parameters":{"table":"task","record":"r1","fields":{"a":"1","b":"2"}},"inferred":true}"#
    );
    assert_eq!(import.warned("inferred from its first write"), 1);
}

#[test]
fn grouping_by_record_is_warned_of() {
    let by = |column: &str| file(example("sys_audit.json")).with(|options| options.group_by = Some(column.into()));
    assert_eq!([by("documentkey"), by("sys_id")].map(|given| given.benchmark().warned("splits a cascade")), [1, 0]);
    assert_eq!(file(example("sys_audit.json")).column("id", "documentkey").benchmark().warned("splits a cascade"), 1);
}

#[test]
fn fractions_of_a_second_order_the_rows_and_lengthen_a_pause() {
    assert_eq!(cuts(log(&["00.9 ann r1 b x", "00.1 ann r2 a x", "05.95 ann r1 c x"])), ["ab", "c"]);
    let sample = log(&["00.999 ann r1 a 1", "01.002 ann r1 b 2", "02.5 ann r1 c 3"]).benchmark().records.remove(0);
    assert_eq!(sample.parameters().unwrap().get("fields").unwrap().as_str(), r#"{"a":"1","b":"2"}"#);
}

#[test]
fn a_log_with_no_users_is_warned_of_and_a_row_with_no_place_cannot_be_skipped() {
    let cut = |content: &str| file(content).with(|options| options.cut_after = Some(5));
    let row = r#"{"sys_created_on":"2026-03-04 10:00:00","by":"ann","table":"t","field":"f","old":"","new":"x"}"#;
    assert_eq!([cut(row), cut(row).column("user", "by")].map(|it| it.benchmark().warned("--column user=")), [1, 0]);
    let faults = cut(&format!("{row}\n{{\"table\":}}\n{row}")).try_benchmark().unwrap().faults;
    assert_eq!(faults[0].skipping, cascadeboard_formats::Skipping::Refused);
}

#[test]
fn a_record_that_had_values_was_not_created() {
    let tool = |old: &str| {
        let header = "sys_created_on,record_checkpoint,tablename,fieldname,oldvalue,newvalue";
        let given = file(format!("{header}\n2026-03-04 10:00:00,0,task,f,{old},x\n"));
        given.with(|options| options.cut_after = Some(5)).benchmark().records[0].tool().unwrap()
    };
    assert_eq!([tool(""), tool("a")], ["create_task", "update_task"]);
}

#[test]
fn most_real_steps_come_back_whole_from_one_shuffled_export() {
    let Some(trajectories) = shared("wow/trajectories") else { return };
    let (mut rows, mut steps) = (Vec::new(), Vec::new());
    for entry in std::fs::read_dir(trajectories).unwrap() {
        let trajectory: Json = serde_json::from_slice(&std::fs::read(entry.unwrap().path()).unwrap()).unwrap();
        for step in trajectory.items().unwrap() {
            let audits = step.get("audits").or_else(|| step.get("ground_truth_state")?.get("sysauditrecord"));
            let audits = audits.and_then(|audits| audits.items()).unwrap_or_default();
            let own = audits.iter().filter(|row| row.get("user").unwrap().text() != "guest");
            steps.push(own.map(|row| row.get("sys_id").unwrap().text()).collect::<BTreeSet<_>>());
            rows.extend(audits);
        }
    }
    steps.retain(|step| !step.is_empty());
    rows.sort_by_cached_key(|row| xxhash_rust::xxh3::xxh3_64(row.as_str().as_bytes()));
    let export = file(format!("{{\"result\":{}}}", Json::of(&rows).as_str()));
    let import =
        export.with(|options| (options.cut_after, options.ignored_users) = (Some(5), vec!["guest".into()])).benchmark();
    let ids =
        |sample: &Sample| sample.changes.iter().map(|change| change.extra["sys_id"].text()).collect::<BTreeSet<_>>();
    let samples: Vec<_> = import.records.iter().map(ids).collect();
    // A plain cut of the same rows in Python gives these.
    assert_eq!(
        (steps.len(), samples.len(), steps.iter().filter(|step| samples.contains(step)).count()),
        (151, 160, 142)
    );
    assert_eq!(import.warned("checkpoint"), 0);
}
