//! The same view gives the same figures wherever it is asked, and another view never gives those.

use std::{io::Write, process::Stdio};

use serde_json::json;

use crate::{
    app::{TestApp, assert_close, lines, named, record},
    questions::board,
};

#[test]
fn an_answer_is_remembered_only_for_the_very_same_question() {
    let app = board();
    let true_fields =
        |view: &str| named(&app.ask(&format!("b/failures?{view}"))["runs"], "poor")["true_fields"].clone();
    // Of the seven true fields, `poor` failed on one, four are under shift, and one is bookkeeping.
    let views = ["", "failed=skip", "split=shift", "profile=content", "split=shift&profile=content", ""];
    assert_eq!(views.map(true_fields), [7, 6, 4, 6, 3, 7]);

    let total = |asked: &str| app.ask(&format!("b/failures/breakdown?{asked}"))["total"].clone();
    let asked = ["run=good&class=exact", "run=poor&class=exact", "run=good&class=missed_table"];
    assert_eq!(asked.map(total), [4, 2, 1]);
}

#[test]
fn no_answer_outlives_an_edit_or_a_new_run() {
    let app = board();
    let (poor, runs) = (app.ask("b/runs")["runs"][0]["id"].clone(), || app.ask("b/failures")["runs"].clone());
    assert_eq!(runs()[0]["name"], "poor");
    app.submit("PATCH", &format!("/benchmarks/b/runs/{}", poor.as_str().unwrap()), json!({"name": "first"}))
        .expect(200);
    assert_eq!(runs()[0]["name"], "first");
    app.run("late", [record("p/1", &[])]);
    assert_eq!(runs()[2]["name"], "late");
}

#[test]
fn a_list_in_focus_keeps_the_samples_that_all_runs_share() {
    let app = board();
    app.run("partial", [record("p/1", &[]), record("q/2", &[])]);
    // `good` is better than `poor` by a half on both, and by a sixth and by 1 on the two that `partial` lacks.
    let list = app.ask("b/samples?common=true&focus=poor&focus=good&difference=0..1");
    assert_eq!(json!([list["total"], list["samples"][0]["runs"][1]["name"]]), json!([2, "good"]));

    let page = app.get("/b/b/compare?common=true&base=poor&candidate=good").expect(200).text;
    assert!(page.contains("Common samples") && page.contains("candidate="));
}

#[test]
fn a_profile_on_trial_starts_from_the_views() {
    // Without t.b, and without t.sys_x as under `content`, `good` scores 1, 1, 1/2 and 1.
    let runs = &board().ask("b/profile?profile=content&ignore=t.b")["runs"];
    assert_close(&named(runs, "good")["metrics"]["iou"]["mean"], 0.875, 1e-12);
}

#[test]
fn the_one_ranked_run_keeps_its_score_in_the_headline() {
    let app = board();
    app.run("partial", [record("p/1", &[])]);
    let page = app.get("/b/b?run=good&run=partial").expect(200).text;
    assert!(page.contains("good has IoU 0.750") && page.contains("No other run can be ranked with it"));
}

#[test]
fn piped_input_over_the_limit_is_refused_and_never_cut() {
    let app = board();
    let line = lines([record("p/1", &[])]);
    let limit = (line.len() - 1).to_string();
    let mut import = app.command(&["import", "run", "-", "--benchmark", "b", "--name", "cut", "--max-size", &limit]);
    let mut child = import.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(line.repeat(2).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("larger than the limit"));
}

#[test]
fn the_run_that_merely_failed_least_does_not_lead() {
    let app = board();
    let failed = |id: &str| json!({"id": id, "error": "timeout"});
    app.run("picky", [record("p/1", &["t.a", "t.b"]), failed("p/2"), failed("q/1"), failed("q/2")]);
    // `poor` has the most samples left, and so the only rank, though it scores 5/18 on them.
    let page = |below: &str| app.get(&format!("/b/b{below}?run=poor&run=picky&failed=skip")).expect(200).text;
    assert!(page("").contains("On its own samples picky is highest, with IoU 1.000"));
    assert!(page("/failures").contains("picky gets every one of 2 true fields exactly"));
}

#[test]
fn a_download_of_the_samples_has_each_once_and_in_order() {
    let (app, ids) = (TestApp::new(), || (0..4100).map(|number| number.to_string()));
    app.benchmark(ids().map(|id| record(&id, &[])));
    let csv = app.get("/b/b/samples?sort=id&download=samples.csv").expect(200).text;
    assert!(csv.lines().skip(1).map(|line| line.split(',').next().unwrap()).eq(ids()));
}

#[test]
fn samples_with_invented_fields_are_the_same_by_their_number_and_by_their_names() {
    let app = board();
    let ids = |asked: &str| {
        app.ask(&format!("b/samples?{asked}"))["samples"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["id"].clone())
            .collect::<Vec<_>>()
    };
    // Only `poor` invents anything: v.d, in a table that q/1 did not change.
    assert_eq!([ids("class=invented_table"), ids("class=invented_table&table=v")], [["q/1"], ["q/1"]]);
    assert!(ids("class=invented_field").is_empty());
}
