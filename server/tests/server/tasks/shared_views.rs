//! What every task shares. The means are counted from the example files; the label task's are scikit-learn's.

use serde_json::json;

use super::{TASKS, assert_says, loaded, standing};
use crate::app::{assert_close, named};

#[test]
fn each_metric_comes_out() {
    let app = loaded(&TASKS);
    for (task, metric, strong, weak) in [
        ("action", "tool", 1.0, 7.0 / 12.0),
        ("action", "exact", 11.0 / 12.0, 4.0 / 12.0),
        ("constraint", "exact", 5.0 / 6.0, 1.0 / 6.0),
        ("constraint", "iou", 5.5 / 6.0, (1.0 + 1.0 / 3.0) / 6.0),
        ("label", "macro_f1", 0.7419444444444444, 0.5962162162162162),
        ("label", "accuracy", 28.0 / 36.0, 22.0 / 36.0),
        ("outcome", "score", 5.25 / 6.0, 1.75 / 6.0),
    ] {
        assert_close(&standing(&app, task, "strong")["metrics"][metric]["mean"], strong, 1e-12);
        assert_close(&standing(&app, task, "weak")["metrics"][metric]["mean"], weak, 1e-12);
    }
    assert_eq!(json!(TASKS.map(|task| standing(&app, task, "weak")["failed"].clone())), json!([1, 1, 2, 0]));
}

#[test]
fn each_task_is_sliced() {
    let app = loaded(&TASKS);
    for (task, tag, metric, means) in [
        ("action", "team", "tool", [("network", 4.0 / 6.0), ("database", 3.0 / 6.0)]),
        ("constraint", "area", "exact", [("assets", 1.0 / 3.0), ("incidents", 0.0)]),
        ("label", "domain", "macro_f1", [("terminal", 0.5484848484848485), ("search", 0.6400560224089636)]),
        ("outcome", "area", "score", [("users", 0.75 / 3.0), ("assets", 1.0 / 3.0)]),
    ] {
        let sliced = app.ask(&format!("{task}/slices?by=tag:{tag}"));
        let slices = named(&sliced["runs"], "weak")["slices"].as_array().unwrap();
        for (key, mean) in means {
            let slice = slices.iter().find(|slice| slice["key"] == key).unwrap();
            assert_close(&slice["metrics"][metric]["mean"], mean, 1e-12);
        }
    }
}

#[test]
fn each_task_is_compared_and_gated() {
    let app = loaded(&TASKS);
    for (task, metric, difference, se, gate) in [
        // The four trajectories gain 1, 1, 1 and 2 steps. Four are too few to fail the gate.
        ("action", "tool", 5.0 / 12.0, Some(1.0 / 12.0), 0),
        // The samples gain 1, 1, 0, 1, 1 and 0. Again only four differ.
        ("constraint", "exact", 4.0 / 6.0, Some(1.6_f64.sqrt() / 6.0), 0),
        // The gap is less than its standard error, so the gate lets the weaker run pass.
        ("label", "macro_f1", 0.7419444444444444 - 0.5962162162162162, None, 0),
        // One sample gains 1, and five gain 0.5.
        ("outcome", "score", 3.5 / 6.0, Some(1.0 / 12.0), 1),
    ] {
        let compared = &app.ask(&format!("{task}/compare?base=weak&candidate=strong"))["metrics"][metric];
        assert_close(&compared["mean"], difference, 1e-12);
        if let Some(se) = se {
            assert_close(&compared["se"], se, 1e-12);
        }
        app.cli(&["compare", "--benchmark", task, "strong", "weak", "--fail-if-worse"]).expect(gate);
        app.cli(&["compare", "--benchmark", task, "weak", "strong", "--fail-if-worse"]).expect(0);
    }
}

#[test]
fn a_link_opens_a_sample_with_its_note() {
    let app = loaded(&TASKS);
    for (task, sample) in TASKS.into_iter().zip(["t1/2", "both", "e1/1", "offboard"]) {
        let note = json!({"run": "weak", "sample": sample, "author": "tester", "text": format!("About {task}")});
        app.submit("POST", &format!("/benchmarks/{task}/notes"), note).expect(201);
        let link = json!({"page": "diff", "query": format!("run=weak&sample={sample}")});
        let link = app.submit("POST", &format!("/benchmarks/{task}/links"), link).expect(201).json();
        let target = app.get(link["url"].as_str().unwrap());
        assert_says(&app.get(target.header("location")).expect(200).text, &format!("About {task}"));
    }
}

#[test]
fn a_page_that_makes_no_sense_is_not_offered() {
    let app = loaded(&TASKS);
    let own: [&[&str]; 4] = [&["horizon", "classes"], &[], &["classes"], &[]];
    for (task, own) in TASKS.into_iter().zip(own) {
        let leaderboard = app.get(&format!("/b/{task}")).expect(200).text;
        for page in ["tiers", "failures", "profile", "horizon", "classes"] {
            let (path, offered) = (format!("/b/{task}/{page}"), own.contains(&page));
            assert_eq!(leaderboard.contains(&path), offered, "{path}");
            assert_eq!(app.get(&path).status, if offered { 200 } else { 404 }, "{path}");
        }
    }
}

#[test]
fn the_home_page_sets_a_model_beside_each_benchmark() {
    let home = loaded(&TASKS).get("/").expect(200).text;
    let row = home.split("<tr").find(|row| row.contains("made-up-large")).unwrap();
    ["1.000", "0.833", "0.742"].into_iter().for_each(|score| assert_says(row, score));
    assert_says(home.split("<tr").find(|row| row.contains("with a world model")).unwrap(), "0.875");
}
