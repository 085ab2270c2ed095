//! Mapping paths into nested JSON.

use cascadeboard_model::Task;

use crate::harness::*;

const EPISODES: &str = r#"{"name":"e1","meta":{"sector":"retail"},"turns":[{"call":{"tool":"open"},"log":[{"on":"order","key":"state","diff":{"from":"a","to":"b"}},{"on":"stock","key":"held","diff":{"from":0,"to":1.50}}]},{"call":{"tool":"look"},"log":[]}]}
{"name":"e2","meta":{"sector":"bank"},"turns":"[{\"call\":{\"tool\":\"shut\"},\"log\":\"[{\\\"on\\\":\\\"order\\\",\\\"key\\\":\\\"state\\\",\\\"diff\\\":{\\\"from\\\":null,\\\"to\\\":\\\"c\\\"}}]\"}]"}
"#;
const PARTS: &str =
    "table=turns[].log[].on field=turns[].log[].key old=turns[].log[].diff.from new=turns[].log[].diff.to";
const CHANGE: &str = r#"{"table":"t","field":"f","old":"","new":"x"}"#;

fn mapped(content: impl AsRef<[u8]>, mapping: &str) -> Given {
    mapping
        .split(' ')
        .filter_map(|pair| pair.split_once('='))
        .fold(file(content), |given, (ours, theirs)| given.column(ours, theirs))
}

#[test]
fn steps_and_changes_are_found_in_lists_and_in_strings() {
    let import =
        mapped(EPISODES, &format!("{PARTS} trajectory=name action=turns[].call tags.sector=meta.sector")).benchmark();
    assert_eq!(import.brief(), ["e1/1 [order.state:a>b stock.held:0>1.50]", "e1/2 []", "e2/1 [order.state:>c]"]);
    let last = &import.records[2];
    assert_eq!((last.trajectory.as_deref(), last.step, last.tool().as_deref()), (Some("e2"), Some(1), Some("shut")));
    assert_eq!((last.tags["sector"].as_str(), &import.warnings[..]), ("bank", &[][..]));
}

#[test]
fn what_is_not_mapped_is_kept_once() {
    let import = mapped(EPISODES, PARTS).benchmark();
    let first = &import.records[0];
    assert_eq!(
        (first.id.as_str(), first.extra["name"].text(), import.warned("named by its position")),
        ("1/1", "e1".into(), 2)
    );
    assert!(first.extra.contains_key("call") && !first.changes[0].extra.contains_key("call"));
}

#[test]
fn a_file_that_is_refused_offers_its_paths() {
    let unmapped = file(EPISODES).try_benchmark().unwrap().faults.remove(0);
    let misspelt = mapped(EPISODES, "field=turns[].logs[].key").try_benchmark().unwrap_err();
    assert_says(&misspelt.cause, "\"turns[].logs[]\", which is not a list");
    for fault in [unmapped, misspelt] {
        assert!(
            ["name", "meta.sector", "turns[].log[].diff.to"]
                .iter()
                .all(|path| fault.headers.contains(&path.to_string()))
        );
        assert_says(fault.help.unwrap(), "\"turns[].log[].key\"");
    }
}

#[test]
fn a_list_of_changes_with_our_names_needs_only_its_path() {
    let steps = format!(r#"[{{"id":7,"action":"go","audits":[{CHANGE}]}}]"#);
    let content = format!("{{\"id\":\"a\",\"steps\":{steps}}}\n{{\"id\":\"b\",\"steps\":{steps}}}");
    let import = mapped(&content, "changes=steps[].audits").benchmark();
    assert_eq!(import.brief(), ["a/1 [t.f:>x]", "b/1 [t.f:>x]"]);
    assert_eq!(import.records[1].tool().as_deref(), Some("go"));
    // The steps' own ids repeat, and must not join them.
    assert_says(mapped(&content, "changes=steps[].audits id=steps[].id").benchmark_refusal(), "\"7\" is there twice");
}

#[test]
fn the_items_of_a_wrapper_are_no_trajectory() {
    let content = format!(r#"{{"data":[{{"id":"a","diff":[{CHANGE}]}},{{"id":"b","diff":[]}}]}}"#);
    for given in [mapped(&content, "changes=data[].diff"), mapped(&content, "changes=$.data[*].diff samples=data")] {
        let import = given.benchmark();
        assert_eq!((import.brief(), &import.records[0].trajectory), (vec!["a [t.f:>x]".into(), "b []".into()], &None));
    }
    assert_eq!(mapped(&content, "changes=data[].diff steps=data").benchmark().brief(), ["1/1 [t.f:>x]", "1/2 []"]);
    assert_says(
        mapped(content.replace("\"b\"", "\"a\""), "changes=data[].diff").benchmark_refusal(),
        "\"a\" is there twice",
    );
}

#[test]
fn a_wrapped_list_of_changes_is_not_taken_for_one_sample() {
    let content = format!(
        r#"{{"rows":[{},{}]}}"#,
        CHANGE.replace('{', r#"{"case":"a","#),
        CHANGE.replace('{', r#"{"case":"b","#)
    );
    assert_says(mapped(&content, "changes=rows").benchmark_refusal(), "nothing says which");
    let by_case = mapped(&content, "changes=rows").with(|options| options.group_by = Some("case".into()));
    for given in [by_case, mapped(&content, "changes=rows id=rows[].case")] {
        assert_eq!(given.benchmark().brief(), ["a [t.f:>x]", "b [t.f:>x]"]);
    }
}

#[test]
fn a_step_takes_its_trajectorys_split_but_not_its_state() {
    let content =
        r#"{"id":"a","split":"test","state":{"n":1},"steps":[{"audits":[{"table":"t","field":"f","new":"x"}]}]}"#;
    let step = &mapped(content, "changes=steps[].audits steps=steps").benchmark().records[0];
    assert_eq!((step.id.as_str(), step.split.as_deref(), &step.state), ("a/1", Some("test"), &None));
}

#[test]
fn keys_and_indices_can_be_values() {
    let content = r#"{"id":"a","changes":{"order":{"state":["a","b"],"a.b":[1,2]},"stock":{"held":[0,1]}}}"#;
    let import =
        mapped(content, "table=changes.*.# field=changes.*.*.# old=changes.*.*[0] new=changes.*.*[1]").benchmark();
    assert_eq!(import.brief(), ["a [order.state:a>b order.a.b:1>2 stock.held:0>1]"]);
}

#[test]
fn a_cell_of_a_table_can_hold_the_changes() {
    let cell = |name: &str| format!(r#""{{""list"":[{{""name"":""{name}"",""was"":null,""is"":""1""}}]}}""#);
    let content =
        format!("row,txn,entity,action,data\nr1,x,order,2,{}\nr2,x,task,1,{}\n", cell("state"), cell("subject"));
    assert!(file(&content).try_benchmark().unwrap_err().headers.contains(&"data.list[].name".into()));
    let parts = "table=entity field=data.list[].name old=data.list[].was new=data.list[].is";
    let by_group = |content: &str| mapped(content, parts).with(|options| options.group_by = Some("txn".into()));
    let import = by_group(&content).benchmark();
    assert_eq!(import.brief(), ["x [order.state:>1 task.subject:>1]"]);
    assert_eq!(import.records[0].changes[1].extra["row"].text(), "r2");
    assert_says(mapped(&content, &format!("{parts} id=txn")).benchmark_refusal(), "join them with --group-by");
    let import = by_group(&format!("{content}r3,y,task,1,\"{{\"\"list\"\":[\"\n")).try_benchmark().unwrap();
    assert_eq!((import.records.len(), import.faults[0].place.to_string()), (1, "upload line 4".into()));
}

#[test]
fn a_header_that_looks_like_a_path_is_still_a_header() {
    let mapping = "table=change.table field=fields[] new=change.new";
    for content in [
        "id,change.table,fields[],change.new\na,t,f,x\n",
        r#"{"id":"a","change.table":"t","fields[]":"f","change.new":"x"}"#,
    ] {
        assert_eq!(mapped(content, mapping).benchmark().brief(), ["a [t.f:>x]"]);
    }
    let nested = r#"{"id":"a","change":{"table":"t","a.b":"f","new":"x"}}"#;
    assert_eq!(
        mapped(nested, r#"table=change.table field=change["a.b"] new=change.new"#).benchmark().brief(),
        ["a [t.f:>x]"]
    );
}

#[test]
fn two_lists_side_by_side_are_refused() {
    assert_says(
        mapped(EPISODES, "field=turns[].log[].key new=turns[].after[].value").benchmark_refusal(),
        "different lists",
    );
}

#[test]
fn a_run_keeps_its_failures_and_trials() {
    let content = format!(
        "{{\"id\":\"a\",\"trial\":1,\"guess\":{{\"rows\":[{CHANGE}]}}}}\n{{\"id\":\"a\",\"trial\":2,\"error\":\"timeout\"}}"
    );
    assert_eq!(mapped(content, "changes=guess.rows").run().brief(), ["a [t.f:>x]", "a failed"]);
}

#[test]
fn another_tasks_truth_can_be_nested() {
    let content = r#"{"cases":[{"id":"a","gold":{"class":"noisy"}},{"id":"b","gold":{"class":"critical"}}]}"#;
    let import = mapped(content, "label=cases[].gold.class").benchmark();
    assert_eq!((import.header.task, import.brief()), (Some(Task::Label), vec!["a []".into(), "b []".into()]));
    assert_eq!(
        import.records[1].truth_for(Task::Label),
        Ok(Some(cascadeboard_model::Answer::Label("critical".into())))
    );
}

#[test]
fn a_record_cannot_multiply_past_the_size_limit() {
    let with_long = |key: &str| {
        let steps = vec![format!(r#"{{"audits":[{CHANGE}]}}"#); 1000].join(",");
        let content = format!(r#"{{"{key}":"{}","steps":[{steps}]}}"#, "x".repeat(10_000));
        mapped(content, "changes=steps[].audits").with(|options| options.max_bytes = 1 << 20)
    };
    assert_says(with_long("world").benchmark_refusal(), "limit of 1 MiB");
    let samples = with_long("notes").benchmark().records;
    assert_eq!(Vec::from_iter(samples.iter().take(2).map(|it| it.extra.contains_key("notes"))), [true, false]);
}

#[test]
fn what_is_no_list_of_changes_is_a_fault_of_the_truth_and_a_failure_of_a_run() {
    let mixed = format!(r#"[{CHANGE},{{"error":"boom"}},7]"#);
    let partial = [r#"[{"field":null}]"#, r#"[{"table":"t","field":"f"}]"#, r#"[{"field":"f","new":"x"}]"#];
    for odd in partial.into_iter().chain([
        r#"[{"a":1}]"#,
        r#"["t.f"]"#,
        "[null]",
        r#"{"error":"boom"}"#,
        r#""Sorry, I cannot""#,
        r#""[{""#,
        &mixed,
    ]) {
        let content = format!("{{\"id\":\"a\",\"diff\":[{CHANGE}]}}\n{{\"id\":\"b\",\"diff\":{odd}}}");
        let truth = mapped(&content, "changes=diff").try_benchmark().unwrap();
        assert_eq!((truth.brief(), truth.faults.len()), (vec!["a [t.f:>x]".into()], 1), "{odd}");
        let run = content.replace("\"id\"", "\"error\":false,\"id\"");
        assert_eq!(mapped(run, "changes=diff").run().brief(), ["a [t.f:>x]", "b failed"], "{odd}");
    }
    let fenced = serde_json::json!({"id": "b", "diff": format!("Here:\n```json\n[{CHANGE}]\n```")});
    let run = mapped(format!("{{\"id\":\"a\",\"diff\":[{CHANGE}]}}\n{fenced}"), "changes=diff").run();
    assert_eq!(run.brief(), ["a [t.f:>x]", "b [t.f:>x]"]);
}

#[test]
fn a_record_that_is_there_twice_is_not_joined() {
    for (key, mapping) in [("id", "changes=diff"), ("name", "changes=diff id=name")] {
        let line = |new: &str| format!("{{\"{key}\":\"a\",\"diff\":[{}]}}\n", CHANGE.replace('x', new));
        let content = line("1") + &line("2");
        assert_says(mapped(&content, mapping).benchmark_refusal(), "\"a\" is there twice");
        assert_eq!(mapped(&content, mapping).run().brief(), ["a [t.f:>1]", "a [t.f:>2]"]);
    }
}

#[test]
fn a_record_with_the_id_is_a_sample_even_with_no_steps() {
    let content = format!("{{\"name\":\"a\",\"turns\":[{{\"log\":[{CHANGE}]}}]}}\n{{\"name\":\"b\",\"turns\":[]}}");
    assert_eq!(mapped(content, "id=name changes=turns[].log").benchmark().brief(), ["a [t.f:>x]", "b []"]);
}

#[test]
fn a_score_that_is_null_leaves_its_prediction_out() {
    let line = |id, score| format!("{{\"id\":\"{id}\",\"judged\":{{\"reward\":{score}}}}}\n");
    let content = [line("a", "1"), line("b", "null"), line("c", "NaN")].concat();
    let run = mapped(content, "score=judged.reward").task(Task::Outcome).run();
    assert_eq!((run.records.len(), run.warned("counts as absent")), (1, 2));
}

#[test]
fn a_cancelled_export_is_refused_when_its_rows_are_mapped() {
    let rows = CHANGE.replace('{', r#"{"case":"a","#);
    for error in [r#"{"message":"Cancelled"}"#, r#""Cancelled""#] {
        let given = mapped(format!(r#"{{"result":[{rows}],"error":{error}}}"#), "changes=result");
        let refusal = given.with(|options| options.group_by = Some("case".into())).try_benchmark().unwrap_err();
        assert_says(&refusal.cause, "cut off, and the instance says \"Cancelled\"");
    }
}

#[test]
fn a_second_row_of_a_run_that_lists_no_changes_is_a_retry() {
    let reply = serde_json::json!(format!("[{CHANGE}]"));
    let content = format!("{{\"q\":\"a\",\"r\":null,\"error\":\"timeout\"}}\n{{\"q\":\"a\",\"r\":{reply}}}");
    assert_eq!(mapped(content, "id=q output=r").run().brief(), ["a failed", "a [t.f:>x]"]);
    assert_eq!(file("id,output,error\na,,timeout\na,[],\n").run().brief(), ["a failed", "a []"]);
    let cut = file("id,output,latency_ms,finish_reason\na,[],1,stop\na,,9,length\n");
    assert_eq!(cut.run().brief(), ["a []", "a failed"]);
    let scored = mapped("{\"id\":\"a\",\"s\":null}\n{\"id\":\"a\",\"s\":1}", "score=s").task(Task::Outcome).run();
    assert_eq!(scored.answers(), ["a#1 1.0"]);
}

#[test]
fn a_trajectory_with_no_steps_is_warned_of() {
    let content =
        format!("{{\"id\":\"a\",\"turns\":[{{\"log\":[{CHANGE}]}}]}}\n{{\"id\":\"b\",\"turns\":[],\"error\":\"x\"}}");
    assert_eq!(mapped(content, "changes=turns[].log").run().warned("has no steps"), 1);
}

#[test]
fn a_change_takes_no_value_from_its_record_unasked() {
    let content = r#"{"id":"a","old":{"f":"1"},"diff":[{"table":"t","field":"f","new":"x"}]}"#;
    let import = mapped(content, "changes=diff").benchmark();
    assert_eq!(
        (import.brief(), import.records[0].extra["source_old"].text()),
        (vec!["a [t.f:>x]".into()], r#"{"f":"1"}"#.into())
    );
}

#[test]
fn one_trajectory_has_the_ids_that_it_has_among_others_and_so_has_its_run() {
    let content = format!(r#"{{"id":"a","steps":[{{"step":1,"audits":[{CHANGE}]}},{{"step":2,"audits":[]}}]}}"#);
    let given = mapped(content, "changes=steps[].audits");
    assert_eq!([given.benchmark().brief(), given.run().brief()], [["a/1 [t.f:>x]", "a/2 []"]; 2]);
}

#[test]
fn members_beside_a_path_are_read() {
    let line = |id| format!(r#"{{"why":"outer","row":{{"id":"{id}","why":"inner","steps":[{{"log":[{CHANGE}]}}]}}}}"#);
    let import = mapped(line("a") + "\n" + &line("b"), "changes=row.steps[].log").benchmark();
    assert_eq!(import.brief(), ["a/1 [t.f:>x]", "b/1 [t.f:>x]"]);
    assert_eq!(["why", "row.why"].map(|key| import.records[0].extra[key].text()), ["outer", "inner"]);
}

#[test]
fn flat_records_with_other_keys_need_only_their_mapping() {
    let reply = serde_json::json!(format!("[{CHANGE}]"));
    for (key, mapping) in [("id", "output=reply"), ("case", "id=case output=reply")] {
        assert_eq!(mapped(format!("{{\"{key}\":\"a\",\"reply\":{reply}}}"), mapping).run().brief(), ["a [t.f:>x]"]);
    }
}
