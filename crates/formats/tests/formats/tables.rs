use cascadeboard_model::{Task, Tier};

use crate::harness::*;

const HEADER: &str = "id,table,field,old,new\n";

fn rows(rows: &str) -> Given {
    file(format!("{HEADER}{rows}"))
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for content in [
        "id,table,field,old,new\n1,t,f,,\"a,b\"\n2,,,,\n",
        "id;table;field;old;new\n1;t;f;;a,b\n2;;;;\n",
        "id\ttable\tfield\told\tnew\n1\tt\tf\t\ta,b\n2\t\t\t\t\n",
        "id|table|field|old|new\n1|t|f||a,b\n2\n",
        "sep=;\nid;table;field;old;new\n1;t;f;;a,b\n2;;;;\n",
        "Audit, March\n\"Exported by\",me,,,\n\nid,table,field,old,new\n1,t,f,,\"a,b\"\n,,,,\n2,,,,\n,,,,\n",
        " Sample ,Table Name,FIELD,Old Value,new_value\n1, t ,f,,\"a,b\"\n2,,,,\n",
        "id, table, field, old, new\n1, t, f, , \"a,b\"\n2, , , , \n",
        "new,old,field,table,id,\n\"a,b\",,f,t,1,\n,,,,2,\n",
        ",id,table,field,old,new\n0,1.0,t,f,,\"a,b\"\n1,2.0,,,,\n",
        "id,table,field,old,new\n1,t,f,,\"a,b\"\n\u{feff}id,table,field,old,new\n2,,,,\n",
        r#"[{"id":1,"table":"t","field":"f","old":NaN,"new":"a,b"},{"id":2}]"#,
    ] {
        assert_eq!(file(content).benchmark().brief(), ["1 [t.f:>a,b]", "2 []"], "{content}");
    }
}

#[test]
fn values_are_kept_to_the_letter() {
    let import = rows("a,t,f, 007 ,\"say \"\"hi\"\"\r\nthen 5\"\"\"\na,t,g,'-1,5\" disk\na,t,h,1.0,NaN\n").benchmark();
    assert_eq!(import.brief(), ["a [t.f: 007 >say \"hi\"\r\nthen 5\" t.g:'-1>5\" disk t.h:1.0>NaN]"]);
}

#[test]
fn a_sample_s_rows_may_lie_anywhere() {
    let content: String = (0..900).map(|row| format!("{},t,f,,{row}\n", row % 300)).collect();
    let expected: Vec<_> = (0..300).map(|id| format!("{id} [t.f:>{id} t.f:>{} t.f:>{}]", id + 300, id + 600)).collect();
    assert_eq!(rows(&content).benchmark().brief(), expected);
}

#[test]
fn the_other_columns_fill_the_sample_and_its_changes() {
    let content = "id,world,step,tags.industry,action,table,field,old,new,tier,cause,note\n\
        a,w,2.0,retail,\"{\"\"tool\"\": \"\"x\"\"}\",t,f,,1,1,,hi\na,,,,,t,g,,2,2,0,\n";
    let sample = file(content).benchmark().records.remove(0);
    assert_eq!((sample.world.as_deref(), sample.step, sample.tool().as_deref()), (Some("w"), Some(2), Some("x")));
    assert_eq!((sample.tags["industry"].as_str(), sample.changes[0].extra["note"].text().as_str()), ("retail", "hi"));
    assert_eq!((sample.changes[1].tier, sample.changes[1].cause), (Some(Tier::Rules), Some(0)));
}

#[test]
fn trials_errors_and_outputs_make_predictions() {
    let import =
        file("id,trial,table,field,old,new,error,cost_usd\na,1,t,f,,1,,0.5\na,2,,,,,timeout,\na,1.0,t,g,,2,NaN,0.5\n")
            .run();
    assert_eq!(import.brief(), ["a [t.f:>1 t.g:>2]", "a failed"]);
    assert_eq!((import.records[0].usage.cost_usd, import.records[1].trial), (Some(0.5), 2));
    let usage =
        file("id;table;field;new;latency_ms;cost_usd;input_tokens\na;;;;512,5;0,012;3.1E+03\n").run().records[0].usage;
    assert_eq!((usage.latency_ms, usage.cost_usd, usage.input_tokens), (Some(512.5), Some(0.012), Some(3100)));
    assert_eq!(file("id,output\na,Nothing: []\nb,\n").run().brief(), ["a []", "b failed"]);
}

#[test]
fn other_headers_are_offered_and_can_be_mapped() {
    let content = "Report\ncase;entity;attribute;before;after;table\n1;t;f;a;b;x\n";
    let refused = file(content).try_benchmark().err().unwrap();
    assert_eq!(refused.headers, ["case", "entity", "attribute", "before", "after", "table"]);
    assert_says(refused.help.unwrap(), "--column field=HEADER");
    let mapping = [("id", "case"), ("table", "entity"), ("field", "attribute"), ("old", "before"), ("new", "after")];
    let import = mapping.iter().fold(file(content), |given, (ours, theirs)| given.column(ours, theirs)).benchmark();
    assert_eq!(
        (import.brief()[0].as_str(), import.records[0].changes[0].extra["source_table"].as_str()),
        ("1 [t.f:a>b]", "\"x\"")
    );
    assert_eq!(import.columns.unwrap().mapped, mapping.map(|(ours, theirs)| (ours.into(), theirs.into())));
    assert_says(rows("1,t,f,,\n").column("record", "key").benchmark_refusal(), "\"key\", which is not a column");
    assert_says(rows("1,t,f,,\n").column("key", "id").benchmark_refusal(), "not one of our columns");
}

#[test]
fn a_missing_old_column_is_warned_of() {
    let import = file("id,table,field,before,new\n1,t,f,a,b\n").benchmark();
    assert_eq!(import.warned("no \"old\""), 1);
}

#[test]
fn point_zero_is_dropped_unless_ids_are_decimals() {
    let import = rows("1.0,t,f,,a\n1,t,g,,b\n2.0,,,,\n").benchmark();
    assert_eq!((import.brief(), import.warned("1.0")), (vec!["1 [t.f:>a t.g:>b]".into(), "2 []".into()], 2));
    assert_eq!(rows("1.0,,,,\n1.1,,,,\n").benchmark().brief(), ["1.0 []", "1.1 []"]);
    assert_says(rows("1.0,,,,\n1.1,,,,\n1,,,,\n").benchmark_refusal(), "may or may not be one sample");
}

#[test]
fn a_spreadsheet_s_spelling_of_a_value_is_warned_of() {
    let import = rows("a,t,f,,TRUE\na,t,f,,1/31/2026 10:00\na,t,f,1.2E+15,\na,t,f,true,2026-01-31\n").benchmark();
    assert_eq!(import.warned("respelled"), 3);
}

#[test]
fn what_could_be_misread_is_refused_by_line() {
    for (content, says) in [
        ("a,t,f,,1\na,t,fi", "line 3: the row has 3 cells where the header has 5"),
        ("a,t,f,1,5,2\n", "line 2: the row has 6 cells"),
        ("a,t,f,,1\na,t,f,1,5,\n", "line 3: the row has 6 cells"),
        ("a,t,f,\"x\r\ny\",1\r\na,t,f,,\"cut", "line 4: a quoted value is never closed"),
        ("a,t,f,,\"5 inch\nb,t,f,,\"x\"\n", "line 2: a quoted value has text after its closing quote"),
        ("a,t,f,,1\n,t,g,,2\n", "line 3: the row does not say which sample"),
        ("a,t,,,1\n", "line 2: the row: its \"field\" is empty"),
        ("1.23457E+17,t,f,,1\n", "a spreadsheet has rounded"),
        ("a,t,f,,1\nTotal,,,,\n", "line 3: this looks like a row of totals"),
    ] {
        assert_says(rows(content).benchmark_refusal(), says);
    }
    assert_says(
        file("id,sample,table,field,old,new\n1,a,t,f,,\n").benchmark_refusal(),
        "choose one with --column id=HEADER",
    );
    assert_says(
        file("id,world,table,field,old,new\na,w1,t,f,,\na,w2,t,g,,\n").benchmark_refusal(),
        "line 3: \"world\" is \"w2\" here",
    );
    assert_says(rows("a,t,f,,1\nTotal,,,,\n").run_refusal(), "row of totals");
    assert_says(
        file(r#"[{"id":1,"table":"t","field":"f","new":""},{"id":1,"table":"t"}]"#).benchmark_refusal(),
        "upload row 2",
    );
    let outputs = file("id,output\na,[]\n").with(|options| options.format = Some(cascadeboard_formats::Format::Table));
    assert_says(outputs.benchmark_refusal(), "no column for \"table\"");
    for figure in ["1.234,5", "12 ms", "30.000", "30,000"] {
        assert_says(file(format!("id;table;field;old;new;latency_ms\na;;;;;{figure}\n")).run_refusal(), figure);
    }
    assert_says(file("id;table;field;old;new;input_tokens\na;;;;;3.000\n").run_refusal(), "not a whole number");
}

#[test]
fn a_bad_row_takes_its_whole_sample_with_it() {
    let import = rows("a,t,f,,1\nb,t,f,,1\na,t,g\n").try_benchmark().unwrap();
    assert_eq!((import.brief(), import.faults.len()), (vec!["b [t.f:>1]".into()], 1));
}

#[test]
fn a_row_of_missing_values_is_no_change() {
    for mark in ["NA", "NULL", "\\N"] {
        let import =
            file(format!("id,table,field,old,new\na,{mark},{mark},{mark},{mark}\nb,t,f,{mark},4.0\n")).benchmark();
        assert_eq!(import.records.iter().map(|sample| sample.changes.len()).collect::<Vec<_>>(), [0, 1]);
        assert_eq!([import.warned("may mean empty"), import.warned("respelled")], [1, 1]);
    }
}

#[test]
fn what_may_have_been_misread_is_said() {
    assert_eq!(file("id,table,field,old,new\n1, t, f, a, b\n").benchmark().warned("spaces around them"), 1);
    let undated = "id,tablename,fieldname,oldvalue,newvalue,sys_created_on\n1,t,f,a,b,01/02/2026 09:00:05\n";
    assert_eq!(file(undated).benchmark().warned("left in the file's order"), 1);
    assert_says(file("|id|table|field|old|new|\n|---|---|---|---|---|\n|1|t|f|a|b|\n").benchmark_refusal(), "Markdown");
}

#[test]
fn a_sample_s_rows_must_agree_on_its_answer_and_its_tags() {
    let labels = |content| file(content).with(|options| options.task = Some(Task::Label));
    assert_says(labels("id,label\na,x\na,y\n").benchmark_refusal(), r#"line 3: "label" is "y" here and "x""#);
    assert_eq!(labels("id,label\na,x\na,y\n").run().answers(), ["a#1 x", "a#1 y"]);
    assert_eq!(labels("id,label\na,x\na,\na,x\n").run().answers(), ["a#1 x"]);
    let spread = labels("id,label,output,latency_ms\na,,,5\na,x,,\na,,y,\na,x,,\n").run();
    assert_eq!((spread.answers(), spread.records[0].usage.latency_ms), (vec!["a#1 x".into()], Some(5.0)));

    let tagged = |second| file(format!("id,tags.size,table,field,new\na,big,t,f,1\na,{second},t,g,1\n"));
    for refusal in [tagged("small").benchmark_refusal(), tagged("small").run_refusal()] {
        assert_says(refusal, r#"line 3: the tag "size" is both "big" and "small""#);
    }
    assert_eq!(tagged(" ").benchmark().records[0].tags["size"], "big");
    let twice = file(r#"[{"id":"a","tags":{"size":"big"},"tags.size":"small","table":"t","field":"f","new":1}]"#);
    assert_says(twice.benchmark_refusal(), r#"the tag "size" is both"#);
}

#[test]
fn joined_files_are_each_read_by_their_own_header() {
    for second in
        ["id,table,field,new,old\nb,t,f,2,1\n", "\u{feff}New Value,note,Old,fieldname,Table,Sample\n2,,1,f,t,b\n"]
    {
        assert_eq!(rows(&format!("a,t,f,1,2\n{second}")).benchmark().brief(), ["a [t.f:1>2]", "b [t.f:1>2]"]);
    }
    assert_eq!(rows("a,t,new,table,field\n").benchmark().brief(), ["a [t.new:table>field]"]);
    assert_eq!(file("id,output\na,[]\noutput,id\n[],b\n").run().brief(), ["a []", "b []"]);
}

#[test]
fn a_tag_s_header_matches_in_any_case() {
    for header in ["Tags.industry", "TAG: industry"] {
        let import = file(format!("id,{header},table,field,new\na,retail,t,f,1\n")).benchmark();
        assert_eq!(import.records[0].tags["industry"], "retail");
    }
}
