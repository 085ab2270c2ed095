use crate::{examples::TRUTH, harness::*};

fn by_record(content: impl AsRef<[u8]>) -> Given {
    file(content).with(|options| options.group_by = Some("documentkey".into()))
}

/// A log with one row at each time, cut by one action that lasts from 14:05:09 to 14:05:10 on 31 January 2026.
fn at_times(times: &[&str]) -> Given {
    let rows: String = times.iter().map(|time| format!("t,f,,x,\"{time}\"\n")).collect();
    file(format!("tablename,fieldname,oldvalue,newvalue,sys_created_on\n{rows}"))
        .actions(r#"{"id":"a","step":3,"start":"2026-01-31T15:05:09.700+01:00","end":1769868310.2}"#)
}

#[test]
fn every_kind_of_export_gives_the_very_same_samples() {
    let expected = by_record(example("sys_audit.json")).benchmark();
    assert_eq!(expected.brief()[0], "c9 [u_stock.u_reserved:4>0 u_stock.u_delta:0>-4]");
    let processor = example_text("sys_audit.json").replace("result", "records");
    for content in [
        example("sys_audit.csv"),
        example("sys_audit.xml"),
        example("sys_audit.xlsx"),
        example("sys_audit.xls"),
        processor.into(),
    ] {
        assert_eq!(by_record(content).benchmark().records, expected.records);
    }
}

#[test]
fn with_no_way_to_group_rows_the_three_are_named() {
    for name in ["sys_audit.json", "sys_audit.csv", "sys_audit.xml", "sys_audit.xlsx"] {
        let refusal = file(example(name)).benchmark_refusal();
        ["\"id\" or \"sample\"", "--group-by", "--actions"].iter().for_each(|way| assert_says(&refusal, way));
    }
}

#[test]
fn the_value_is_taken_and_not_its_display() {
    let json = r#"{"result":[{"sample":"a","tablename":{"display_value":"Task","value":"task"},"fieldname":"state",
        "oldvalue":{"value":null,"display_value":"-"},"newvalue":{"display_value":"Open","value":"1"}}]}"#;
    let xml = "<response><result><sample>a</sample><tablename display_value='Task'>t&#97;sk</tablename><fieldname><![CDATA[state]]></fieldname>
        <oldvalue/><newvalue>\n <display_value>Open</display_value>\n <value>1</value>\n</newvalue></result></response>";
    for content in [json, xml] {
        assert_eq!(file(content).benchmark().brief(), ["a [task.state:>1]"]);
    }
}

#[test]
fn xml_values_keep_their_spaces_and_entities() {
    let xml = "<?xml version='1.0' encoding='UTF-16'?><unload><sys_audit><id>a</id><tablename>t</tablename><fieldname>f</fieldname>
        <oldvalue> é </oldvalue><newvalue>a &amp; &lt;b&gt;&#13;\n</newvalue></sys_audit><sys_user><id>b</id></sys_user></unload>";
    let import = file(xml).benchmark();
    assert_eq!((import.brief(), import.warned("not a sys_audit row")), (vec!["a [t.f: é >a & <b>\r\n]".into()], 1));
}

#[test]
fn pages_are_joined_without_their_repeats() {
    let page = example_text("sys_audit.json");
    for given in [
        file(page.repeat(2)),
        file(format!("[{page},{page}]")),
        folder(&[("1.json", page.as_bytes()), ("2.json", page.as_bytes())]),
    ] {
        let import = given.actions(example("actions.json")).benchmark();
        assert_eq!((import.brief(), import.warned("same sys_id")), (TRUTH.map(String::from).into(), 4));
    }
    assert_says(by_record(format!("{page}{{\"error\":{{}}}}")).benchmark_refusal(), "has no list \"result\"");
}

#[test]
fn an_export_that_stops_early_is_refused() {
    for name in ["sys_audit.json", "sys_audit.xml"] {
        let content = example(name);
        for length in (content.len() / 2..content.len() - 1).step_by(3) {
            assert_says(by_record(&content[..length]).benchmark_refusal(), "cut off");
        }
    }
}

#[test]
fn exactly_ten_thousand_rows_are_warned_of() {
    for (rows, warned) in [(9_999, 0), (10_000, 1), (10_001, 0)] {
        let import =
            by_record(format!("documentkey,tablename,fieldname,oldvalue,newvalue\n{}", "r,t,f,,x\n".repeat(rows)))
                .benchmark();
        assert_eq!(import.warned("exactly 10,000 rows"), warned);
    }
}

#[test]
fn deletions_journals_and_guarded_cells_are_read_in_write_order() {
    let import = file(
        "id,Table name,Field name,Old value,New value,Record internal checkpoint\n\
         a,t,DELETED,DELETED,DELETED,\na,t,notes,JOURNAL FIELD ADDITION,'=1,0b\na,t,f,'tis,'@me,0a\n",
    )
    .benchmark();
    assert_eq!(import.brief(), ["a [t.f:'tis>@me t.notes:JOURNAL FIELD ADDITION>=1 t.DELETED:DELETED>DELETED]"]);
}

#[test]
fn a_time_is_read_in_any_clear_spelling() {
    let times = [
        "2026-01-31 14:05:09",
        "2026-01-31T14:05:10.999",
        "2026-01-31T09:05:09-05:00",
        "2026-01-31 14:05:09 UTC",
        "2026/01/31 14:05:09",
        "31/01/2026 14:05:09",
        "1/31/2026 2:05:09 PM",
        "31.01.2026 14:05:09",
        "31 Jan 2026 14:05:09",
        "January 31, 2026, 14:05:09",
    ];
    let import = at_times(&[&times[..], &["2026-01-31 14:05:08", "2026-01-31 14:05:11"]].concat()).benchmark();
    assert_eq!(
        (import.records[0].changes.len(), import.records[0].step, import.warned("no action's time")),
        (times.len(), Some(3), 2)
    );
}

#[test]
fn an_unclear_time_is_refused() {
    for (time, says) in [
        ("01/02/2026 14:05:09", "day or its month first"),
        ("1/31/2026 14:05", "no seconds"),
        ("2026-01-31T14:05+01:00", "no seconds"),
        ("2026-01-31T1405Z", "no seconds"),
        ("46053.587", "serial date"),
        ("2026-01-31", "time of day"),
        ("31/01/26 14:05:09", "no date that can be read"),
        ("2026-01-31 15:05:09", "check the time zone"),
    ] {
        assert_says(at_times(&[time]).benchmark_refusal(), says);
    }
}

#[test]
fn actions_may_touch_and_not_overlap() {
    let actions = |end| {
        format!(
            r#"[{{"id":"b","start":"2026-03-14 09:00:02","end":"2026-03-14 10:00:00"}},{{"id":"a","start":"2026-03-14 09:00:00","end":"2026-03-14 {end}"}}]"#
        )
    };
    let import = file(example("sys_audit.json")).actions(actions("09:00:02")).benchmark();
    assert_eq!(
        (import.brief()[1].as_str(), import.warned("one action ends and the next starts")),
        ("a [u_order.u_state:open>held]", 1)
    );
    assert_says(
        file(example("sys_audit.json")).actions(actions("09:00:03")).benchmark_refusal(),
        "\"a\" and \"b\" overlap",
    );
}
