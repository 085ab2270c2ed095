//! Unbroken trajectories, and what compounding costs.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    app::{TestApp, assert_close, named, record, with},
    truthful::{finding, links_to, page},
};

/// A trajectory for each of `lengths`.
fn benchmark(lengths: &[usize]) -> TestApp {
    let app = TestApp::new();
    let sample =
        |t, step| with(record(&format!("{t}/{step}"), &["t.a"]), json!({"trajectory": format!("t{t}"), "step": step}));
    app.benchmark(lengths.iter().enumerate().flat_map(|(t, &length)| (1..=length).map(move |step| sample(t, step))));
    app
}

/// A word for each trajectory: `1` is right, `h` half right, `f` a failed call and `-` absent.
fn predictions(trajectories: &str) -> Vec<Value> {
    let prediction = |id: String, letter| match letter {
        '1' => Some(record(&id, &["t.a"])),
        'h' => Some(record(&id, &["t.a", "t.b"])),
        'f' => Some(json!({"id": id, "error": "timed out"})),
        _ => None,
    };
    let steps = trajectories
        .split(' ')
        .enumerate()
        .flat_map(|(t, word)| (1..).zip(word.chars()).map(move |(step, letter)| (t, step, letter)));
    steps.filter_map(|(t, step, letter)| prediction(format!("{t}/{step}"), letter)).collect()
}

fn run(app: &TestApp, method: &str, rollout: &str, trajectories: &str) {
    let header = json!({"run": {"method": method, "rollout": rollout}});
    app.run(&format!("{method}-{rollout}"), [header].into_iter().chain(predictions(trajectories)));
}

#[test]
fn the_unbroken_share_is_of_the_trajectories_that_reach_a_step() {
    let app = benchmark(&[3, 3, 3, 2, 3, 3]);
    app.run("r", predictions("111 1h1 h11 11 1f1 1-1"));
    // At each step: the unbroken trajectories, those that reach it, and the first breaks.
    for (view, expected) in [
        ("failed=zero", vec![(5, 6, 1), (2, 5, 2), (1, 4, 0)]),
        ("failed=skip", vec![(5, 6, 1), (2, 4, 1), (1, 3, 0)]),
        ("step=3", vec![(1, 4, 0)]),
    ] {
        let horizon = app.ask(&format!("b/horizon?mode=unbroken&{view}"));
        let points = named(&horizon["runs"], "r")["points"].as_array().unwrap();
        assert_eq!(points.len(), expected.len());
        for (point, (unbroken, reached, breaks)) in points.iter().zip(expected) {
            assert_close(&point["metrics"]["iou"]["mean"], f64::from(unbroken) / f64::from(reached), 1e-12);
            assert_eq!([&point["metrics"]["iou"]["n"], &point["first_breaks"]["iou"]], [reached, breaks], "{view}");
        }
    }
    let links = links_to("/b/b/samples?", &page(&app, "/b/b/horizon?mode=unbroken"));
    let breaks = links.iter().find(|link| link.contains("step%3A2") && !link.contains("streak=unbroken")).unwrap();
    let listed = app.ask(&breaks.replace("/b/b/", "b/"));
    let ids: Vec<_> = listed["samples"].as_array().unwrap().iter().map(|sample| &sample["id"]).collect();
    assert_eq!(ids, ["4/2", "1/2"]);
}

#[test]
fn the_cost_of_compounding_is_the_gap_between_one_predictors_two_runs() {
    let app = benchmark(&[2; 12]);
    run(&app, "m", "free", &[["1h"; 9].join(" "), ["11"; 3].join(" ")].join(" "));
    run(&app, "m", "teacher_forced", &["11"; 12].join(" "));
    run(&app, "other", "teacher_forced", &["hh"; 12].join(" "));
    let pairs = app.ask("b/horizon")["compounding"].clone();
    assert_eq!((pairs.as_array().unwrap().len(), &pairs[0]["free"]["name"]), (1, &json!("m-free")));
    let [first, second] = [0, 1].map(|step| &pairs[0]["points"][step]["metrics"]["iou"]);
    assert_close(&first["mean"], 0.0, 1e-12);
    // Nine differences of 0.5 and three of 0: the variance is 0.5625 / 11, and t with 11 degrees is 2.200985.
    assert_close(&second["mean"], 0.375, 1e-12);
    assert_close(&second["low"], 0.375 - 2.200_985 * (0.5625_f64 / 11.0 / 12.0).sqrt(), 1e-6);
    let said = finding(&page(&app, "/b/b/horizon"));
    assert!(
        said.contains("Errors compound for m-free: over all steps, m-teacher_forced differs from it by +0.188"),
        "{said}"
    );
    assert!(!finding(&page(&app, "/b/b/horizon?run=m-free&run=other-teacher_forced")).contains("ompound"));
}

#[test]
fn equal_rollouts_are_seldom_said_to_compound_and_the_unbroken_share_is_covered() {
    const ROUNDS: usize = 150;
    let lengths = [2, 2, 2, 2, 3, 3, 3, 4, 4, 6, 9, 20];
    let (app, mut random) = (benchmark(&lengths), Rng::with_seed(3));
    let (mut claims, mut covered) = (0, 0);
    for round in 0..ROUNDS {
        for rollout in ["free", "teacher_forced"] {
            let word =
                |&length: &usize| (0..length).map(|_| if random.f64() < 0.9 { '1' } else { 'h' }).collect::<String>();
            run(&app, &format!("m{round}"), rollout, &lengths.iter().map(word).collect::<Vec<_>>().join(" "));
        }
        let horizon = app.ask(&format!("b/horizon?mode=unbroken&method=m{round}"));
        claims += usize::from(horizon["compounding"][0]["metrics"]["iou"]["p"].as_f64().unwrap() <= 0.05);
        let share = &horizon["runs"][0]["points"][2]["metrics"]["iou"];
        covered += usize::from((share["low"].as_f64().unwrap()..=share["high"].as_f64().unwrap()).contains(&0.729));
    }
    println!("{claims} claims and {covered} covered, of {ROUNDS}");
    assert!(claims * 100 <= ROUNDS * 7 && covered * 100 >= ROUNDS * 92);
}
