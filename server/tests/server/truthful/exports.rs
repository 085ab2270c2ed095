//! An export says what its page said.

use serde_json::json;

use super::{links_to, page, tabs, untidy};
use crate::app::{TestApp, record};

fn column(csv: &str, name: &str) -> Vec<String> {
    let place = csv
        .lines()
        .next()
        .unwrap()
        .split(',')
        .position(|own| own == name)
        .unwrap_or_else(|| panic!("no {name}: {csv}"));
    csv.lines().skip(1).map(|line| line.split(',').nth(place).unwrap().into()).collect()
}

#[test]
fn every_download_names_its_benchmark_its_runs_and_its_view() {
    let (app, mut checked) = (untidy("cascade"), 0);
    let pages = tabs(&page(&app, "/b/b?run=flaky&run=retried&profile=content&tag=team:1")).into_iter();
    let view = "profile=content&tag=team:1";
    let pages = pages.filter(|address| !address.contains("/gains")).chain([
        format!("/b/b/runs/flaky?{view}"),
        format!("/b/b/gains?focus=flaky&{view}"),
        format!("/b/b/failures?class=exact&focus=flaky&{view}"),
    ]);
    for address in pages.filter(|address| !address.contains("/health") && !address.contains("/runs?")) {
        let files = links_to("/b/b", &page(&app, &address)).into_iter();
        for file in files.filter(|link| link.contains("download=") && !link.contains("download=profiles.")) {
            let text = app.get(&file).expect(200).text;
            // Their rows are groups of runs.
            let is_of_groups = ["table.csv", "points.csv"].iter().any(|name| file.ends_with(name));
            let wanted: &[_] = if is_of_groups {
                &[]
            } else if file.ends_with(".csv") {
                &["flaky"]
            } else {
                &["flaky", "benchmark=b", "profile=content", "tag=team:1"]
            };
            assert!(text.lines().count() == 1 || wanted.iter().all(|words| text.contains(words)), "{file}: {text}");
            checked += 1;
        }
    }
    assert!(checked > 40, "{checked}");
}

#[test]
fn a_failed_call_is_told_from_a_wrong_answer() {
    let app = TestApp::new();
    app.benchmark(["a", "b", "c"].map(|id| record(id, &["t.x"])));
    app.run("good", ["a", "b", "c"].map(|id| record(id, &["t.x"])));
    app.run("poor", [json!({"id": "a", "error": "down"}), record("b", &[])]);
    let samples = app.get("/b/b/samples?sort=id&download=samples.csv").text;
    assert!(samples.starts_with("Sample,Changes,Mean,good,poor,"), "{samples}");
    assert_eq!(
        [column(&samples, "poor"), column(&samples, "poor status")],
        [["0", "0", ""], ["failed", "answered", "absent"]]
    );
    let regressions =
        |format| app.get(&format!("/b/b/compare?base=good&candidate=poor&download=regressions.{format}")).text;
    assert_eq!(column(&regressions("csv"), "Candidate status"), ["failed", "answered"]);
    assert!(regressions("md").contains("| a | 1.000 | 0.000 (failed) |"));
}

#[test]
fn ranks_and_tags_sort_as_numbers() {
    let app = TestApp::new();
    let fields: Vec<_> = (0..12).map(|field| format!("t.f{field}")).collect();
    let fields: Vec<_> = fields.iter().map(String::as_str).collect();
    let predictions = |named: usize| (0..20).map(|id| record(&id.to_string(), &fields[..named])).collect::<Vec<_>>();
    app.benchmark(predictions(12));
    let values = ["5e-5", "0.001", "0.25", "0.5", "2", "10", "50", "200", "1000", "1e4", "20000"];
    for (named, value) in values.iter().enumerate().rev() {
        app.run(&format!("r{named}"), [json!({"run": {"tags": {"lr": value}}})].into_iter().chain(predictions(named)));
    }
    let ranges = column(&app.get("/b/b?order=leaderboard.Rank+range&download=leaderboard.csv").text, "Rank range");
    assert_eq!(ranges, (1..=11).map(|rank| rank.to_string()).collect::<Vec<_>>());
    assert_eq!(
        column(&app.get("/b/b/runs?order=runs.Tags&download=runs.csv").text, "Tags"),
        values.map(|value| format!("lr:{value}"))
    );
    assert_eq!(
        column(&app.get("/b/b?group=tag:lr&order=leaderboard.Group&download=leaderboard.csv").text, "Group"),
        values
    );
}
