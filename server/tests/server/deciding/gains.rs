//! Gains, against a plain recomputation on sets.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{listed, text};
use crate::{
    app::{TestApp, assert_close, encoded, record, with},
    truthful::{finding, page},
};

/// A table, a field and a new value.
type Change = (u8, u8, u8);

struct Case {
    /// Each with its rule, and the place of its cause.
    truth: Vec<(Change, u8, Option<usize>)>,
    /// `None` for a failed call. Empty if the run lacks the sample.
    trials: Vec<Option<BTreeSet<Change>>>,
}

fn cases() -> Vec<Case> {
    let mut random = Rng::with_seed(18);
    let case = |_| {
        let mut truth = Vec::<(Change, u8, Option<usize>)>::new();
        for _ in 0..random.usize(..7) {
            let cause = (!truth.is_empty() && random.bool()).then(|| random.usize(..truth.len()));
            truth.push(((random.u8(..3), random.u8(..3), random.u8(..2)), random.u8(..5), cause));
        }
        let trial = |_| {
            let invented: Vec<_> =
                (0..random.usize(..3)).map(|_| (random.u8(..4), random.u8(..4), random.u8(..2))).collect();
            let answer = truth.iter().map(|own| own.0).filter(|_| random.u8(..3) > 0).chain(invented).collect();
            (random.u8(..6) > 0).then_some(answer)
        };
        let count = [0, 1, 1, 1, 2, 3][truth.len() % 6];
        Case { trials: (0..count + usize::from(truth.is_empty())).map(trial).collect(), truth }
    };
    // More than one block.
    (0..300).map(case).collect()
}

fn line((table, field, new): &Change) -> Value {
    json!({"table": format!("t{table}"), "field": format!("f{field}"), "old": "", "new": new.to_string()})
}

fn imported(cases: &[Case]) -> TestApp {
    let app = TestApp::new();
    let change = |(change, rule, cause): &(_, u8, Option<usize>)| {
        with(line(change), json!({"rule": format!("r{rule}"), "cause": cause}))
    };
    app.benchmark(
        cases
            .iter()
            .enumerate()
            .map(|(id, case)| json!({"id": id.to_string(), "changes": Vec::from_iter(case.truth.iter().map(change))})),
    );
    let trials = cases
        .iter()
        .enumerate()
        .flat_map(|(id, case)| (1..).zip(&case.trials).map(move |(trial, answer)| (id.to_string(), trial, answer)));
    app.run(
        "run",
        trials.collect::<Vec<_>>().into_iter().rev().map(|(id, trial, answer)| match answer {
            Some(answer) => json!({"id": id, "trial": trial, "changes": Vec::from_iter(answer.iter().map(line))}),
            None => json!({"id": id, "trial": trial, "error": "timeout"}),
        }),
    );
    app
}

#[derive(Clone, Copy)]
struct Settings {
    metric: &'static str,
    failed: &'static str,
    trials: &'static str,
}

impl Settings {
    fn of_trial(self, truth: &BTreeSet<Change>, answer: &BTreeSet<Change>) -> f64 {
        let keeps_values = ["strict", "exact"].contains(&self.metric);
        let [truth, answer] = [truth, answer]
            .map(|set| BTreeSet::from_iter(set.iter().map(|&(t, f, v)| (t, f, v * u8::from(keeps_values)))));
        let common = truth.intersection(&answer).count() as f64;
        match self.metric {
            _ if truth == answer => 1.0,
            "exact" => 0.0,
            "precision" => common / answer.len().max(1) as f64,
            "recall" => common / truth.len().max(1) as f64,
            _ => common / truth.union(&answer).count() as f64,
        }
    }

    /// Each sample's score, once the fields that `is_fixed` are replaced by the truth.
    fn scores(self, cases: &[Case], is_fixed: impl Fn(&Case, (u8, u8)) -> bool) -> Vec<f64> {
        let of_case = |case: &Case| {
            let truth: BTreeSet<_> = case.truth.iter().map(|own| own.0).collect();
            let fixed = |change: &&Change| is_fixed(case, (change.0, change.1));
            let scores = case.trials.iter().filter_map(|answer| match (answer, self.failed) {
                (Some(answer), _) => Some(self.of_trial(
                    &truth,
                    &answer.iter().filter(|one| !fixed(one)).chain(truth.iter().filter(fixed)).copied().collect(),
                )),
                (None, "zero") => Some(0.0),
                (None, "empty") => Some(self.of_trial(&truth, &BTreeSet::new())),
                (None, _) => None,
            });
            match self.trials {
                "any" => scores.reduce(f64::max),
                "all" => scores.reduce(f64::min),
                _ => Some(mean(&scores.collect::<Vec<_>>())).filter(|mean| !mean.is_nan()),
            }
        };
        cases.iter().filter_map(of_case).collect()
    }
}

fn mean(scores: &[f64]) -> f64 {
    scores.iter().sum::<f64>() / scores.len() as f64
}

fn is_of(key: &str, case: &Case, (table, field): (u8, u8)) -> bool {
    let wrote =
        |(change, rule, _): &(Change, u8, _)| (change.0, change.1) == (table, field) && key == format!("r{rule}");
    key == format!("t{table}") || key == format!("t{table}.f{field}") || case.truth.iter().any(wrote)
}

/// A field follows from the cause of its first change.
fn follows_from(rule: &str, case: &Case, field: (u8, u8)) -> bool {
    let first = case.truth.iter().find(|(change, ..)| (change.0, change.1) == field);
    let cause = first.and_then(|first| first.2).map(|cause| case.truth[cause].0);
    is_of(rule, case, field) || cause.is_some_and(|cause| follows_from(rule, case, (cause.0, cause.1)))
}

#[test]
fn every_gain_and_the_curve_equal_a_recomputation() {
    let cases = cases();
    let app = imported(&cases);
    let tables = || (0..4).map(|table| format!("t{table}"));
    let fields: Vec<_> = tables().flat_map(|table| (0..4).map(move |field| format!("{table}.f{field}"))).collect();
    let kinds =
        [("table", tables().collect()), ("field", fields), ("rule", (0..5).map(|rule| format!("r{rule}")).collect())];
    let settings = [
        ("iou", "zero", "mean"),
        ("strict", "skip", "mean"),
        ("precision", "empty", "any"),
        ("recall", "zero", "all"),
        ("exact", "skip", "any"),
    ];
    for ((metric, failed, trials), (by, keys)) in
        settings.into_iter().flat_map(|one| kinds.iter().map(move |kind| (one, kind)))
    {
        let (settings, view) =
            (Settings { metric, failed, trials }, format!("run=run&metric={metric}&failed={failed}&trials={trials}"));
        let (answer, before) = (app.ask(&format!("b/gains?by={by}&{view}")), settings.scores(&cases, |_, _| false));
        assert_close(&answer["score"], mean(&before), 1e-12);
        assert_close(&answer["ceiling"], mean(&settings.scores(&cases, |_, _| true)), 1e-12);
        let items = answer["items"].as_array().unwrap();
        assert!(
            items.len() > 2
                && items.is_sorted_by(|a, b| a["gain"].as_f64().unwrap() + 1e-9 >= b["gain"].as_f64().unwrap())
        );
        for key in keys {
            let after = settings.scores(&cases, |case, field| is_of(key, case, field));
            let (gain, raised) = (
                mean(&after) - mean(&before),
                after.iter().zip(&before).filter(|(after, before)| **after > **before + 1e-12).count(),
            );
            let Some(item) = items.iter().find(|item| item["key"] == *key) else {
                assert_eq!(raised, 0, "{view}: {key} is not listed");
                continue;
            };
            assert_close(&item["gain"], gain, 1e-12);
            assert_eq!(
                [item["samples"].as_u64().unwrap() as usize, listed(&app, &format!("{view}&fix={by}:{key}")).len()],
                [raised; 2]
            );
            if *by == "rule" {
                let wider = settings.scores(&cases, |case, field| follows_from(key, case, field));
                assert_close(&item["gain_with_consequences"], mean(&wider) - mean(&before), 1e-12);
            }
        }
        for k in 1..=items.len() {
            let together = settings
                .scores(&cases, |case, field| items[..k].iter().any(|item| is_of(&text(&item["key"]), case, field)));
            assert_close(&answer["curve"][k - 1]["score"], mean(&together), 1e-12);
        }
    }
}

#[test]
fn failed_calls_are_an_item_apart() {
    let app = crate::questions::board();
    // `poor` scores 1/2, failed, 1/3 and 0. With t right, 1, failed, 1/3 and 1.
    let gains = app.ask("b/gains?run=poor");
    assert_eq!(
        Vec::from_iter(gains["items"].as_array().unwrap().iter().map(|item| text(&item["key"]))),
        ["t", "u", "v"]
    );
    assert_close(&gains["items"][0]["gain"], 1.5 / 4.0, 1e-12);
    assert_eq!([&gains["failed_calls"], &gains["ceiling"]], [&json!({"gain": 0.25, "calls": 1}), &json!(0.75)]);
    assert_eq!(
        finding(&page(&app, "/b/b/gains?focus=poor")),
        "Getting the table “t” right would raise the IoU of poor most: from 0.208 to 0.583."
    );
    app.get("/api/v1/benchmarks/b/gains").expect(400);
}

#[test]
fn a_rule_is_blamed_only_for_its_own_misses() {
    let app = TestApp::new();
    let change = |field: &str, cause: Option<u32>| json!({"table": "t", "field": field, "old": "", "new": "1", "rule": format!("sets {field}"), "cause": cause});
    app.benchmark([
        json!({"id": "1", "changes": [change("a", None), change("b", Some(0)), change("c", None), change("d", None)]}),
    ]);
    let trace = json!([{"role": "tool", "rules_refused": ["sets a"], "rules_read": ["sets b", "sets c"]}]);
    app.run("agent", [with(record("1", &[]), json!({"trace": trace}))]);
    let gains = app.ask("b/gains?run=agent&by=rule");
    for (item, why) in
        gains["items"].as_array().unwrap().iter().zip(["denied", "after_another_miss", "misread", "never_read"])
    {
        let counted = item["misses"].as_object().unwrap().iter().filter(|(_, count)| **count == 1);
        assert_eq!(Vec::from_iter(counted.map(|(why, _)| why)), [why]);
    }
    assert_eq!([&gains["items"][0]["gain"], &gains["items"][0]["gain_with_consequences"]], [0.25, 0.5]);
    assert_eq!(listed(&app, &format!("fix={}", encoded("rule:sets b"))), ["1"]);
}
