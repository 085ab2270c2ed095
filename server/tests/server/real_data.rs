//! The World of Workflows logs, against figures from an independent scorer.

use cascadeboard_testing::shared;
use serde_json::{Value, json};

use crate::app::{TestApp, assert_close, named};

const RUNS: [&str; 4] = ["claude-sonnet-4", "claude-sonnet-4.5", "gemini-2.5-pro", "gpt-5"];

pub fn wow() -> Option<(TestApp, Value)> {
    let (folder, app) = (shared("wow")?, TestApp::new());
    let path = |below: &str| folder.join(below).to_string_lossy().into_owned();
    app.cli(&["import", "benchmark", &path("trajectories"), "--name", "wow"]).expect(0);
    let runs = RUNS.map(|run| path(&format!("predictions/{run}")));
    app.cli(&[&["import", "run", "--benchmark", "wow"], &runs.each_ref().map(String::as_str)[..]].concat()).expect(0);
    Some((app, serde_json::from_slice(&std::fs::read(path("expected.json")).unwrap()).unwrap()))
}

fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap()
}

#[track_caller]
fn assert_figures(actual: &Value, expected: &Value, keys: &[&str]) {
    keys.iter().for_each(|key| assert_close(&actual[key], expected[key].as_f64().unwrap(), 1e-5));
}

const ESTIMATE: [&str; 6] = ["mean", "se", "n", "clusters", "low", "high"];

#[test]
fn every_score_and_its_coverage_come_out() {
    let Some((app, expected)) = wow() else { return };
    assert_figures(&app.ask("wow/health"), &expected, &["samples", "changes"]);
    let leaderboard = app.ask("wow/leaderboard");
    for run in RUNS {
        assert_figures(named(&leaderboard["runs"], run), &expected["coverage"][run], &["answered", "failed", "absent"]);
    }
    let scores = expected["scores"].as_array().unwrap();
    assert_eq!(scores.len(), 4 * 2 * 3 * 2, "runs, profiles, ways to fail, metrics");
    for score in scores {
        let (run, metric) = (text(score, "run"), text(score, "metric"));
        let view = format!("profile={}&failed={}", text(score, "profile"), text(score, "failed"));
        assert_figures(
            &named(&app.ask(&format!("wow/leaderboard?{view}"))["runs"], run)["metrics"][metric],
            score,
            &ESTIMATE,
        );
        for mode in ["at", "upto"] {
            let horizon = app.ask(&format!("wow/horizon?{view}&mode={mode}"));
            let points = named(&horizon["runs"], run)["points"].as_array().unwrap();
            assert_eq!(points.len(), score[mode].as_array().unwrap().len());
            for (point, mean) in points.iter().zip(score[mode].as_array().unwrap()) {
                assert_close(&point["metrics"][metric]["mean"], mean.as_f64().unwrap(), 1e-5);
            }
        }
    }
}

#[test]
fn every_paired_figure_comes_out() {
    let Some((app, expected)) = wow() else { return };
    let pairs = expected["paired"].as_array().unwrap();
    assert!(!pairs.is_empty());
    for pair in pairs {
        let comparison =
            app.ask(&format!("wow/compare?base={}&candidate={}", text(pair, "base"), text(pair, "candidate")));
        assert_figures(&comparison["metrics"][text(pair, "metric")], pair, &[&ESTIMATE[..], &["p"]].concat());
    }
}

#[test]
fn the_leaderboard_says_what_a_reader_must_know() {
    let Some((app, _)) = wow() else { return };
    let ranges = RUNS.map(|run| named(&app.ask("wow/leaderboard")["runs"], run)["rank_range"].clone());
    assert_eq!(json!(ranges), json!([[4, 4], [1, 3], [1, 3], [1, 3]]));
    let page = crate::truthful::page(&app, "/b/wow");
    assert!(
        page.contains("gemini-2.5-pro is highest")
            && page.contains("no clear difference from claude-sonnet-4.5 and gpt-5")
    );
    assert!(page.contains("claude-sonnet-4 failed on 111 of its 171 samples"));
    assert!(page.contains("at least as much as every ranked run"));
}

#[test]
fn true_fields_fall_into_the_known_classes() {
    let Some((app, _)) = wow() else { return };
    let failures = app.ask("wow/failures");
    let run = named(&failures["runs"], "gpt-5");
    let counts = ["failed_call", "missed_table", "missed_field", "exact"].map(|class| &run["classes"][class]);
    assert_eq!(json!([run["true_fields"], counts]), json!([2519, [24, 1047, 752, 535]]));
    let health = app.ask("wow/health");
    assert_eq!(
        json!([health["empty_samples"], health["most_changes"], health["repeated_changes"]]),
        json!([4, 528, 552])
    );
}

#[test]
fn each_bar_of_a_comparison_opens_its_own_samples() {
    let Some((app, _)) = wow() else { return };
    let detail = app.ask("wow/compare/detail?base=gpt-5&candidate=gemini-2.5-pro");
    let binned: u64 = detail["histogram"].as_array().unwrap().iter().map(|bin| bin["samples"].as_u64().unwrap()).sum();
    assert_eq!(binned, 171);
    for bin in detail["histogram"].as_array().unwrap() {
        let behind =
            app.ask(&format!("wow/samples?run=gpt-5&run=gemini-2.5-pro&difference={}..{}", bin["from"], bin["to"]));
        assert_eq!(behind["total"], bin["samples"], "{bin}");
    }
}
