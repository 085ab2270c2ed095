//! Sentences claim no more than the data can show, and name what it does show.

use cascadeboard_testing::shared;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{finding, page, tabs, unescaped, untidy};
use crate::{
    app::{TestApp, assert_close, record, with},
    real_data::wow,
};

#[track_caller]
fn assert_says(app: &TestApp, address: &str, parts: &[&str]) {
    let html = page(app, address);
    let said = finding(&html);
    assert!(parts.iter().all(|part| said.contains(part)), "{address} says: {said}");
    assert!(unescaped(&html).contains(&format!("og:description\" content=\"{said}\"")), "{address}");
}

#[test]
fn three_of_three_makes_no_claim_and_fails_no_gate() {
    let (app, ids) = (TestApp::new(), ["a", "b", "c"]);
    app.benchmark(ids.map(|id| record(id, &["t.x"])));
    app.run("right", ids.map(|id| record(id, &["t.x"])));
    app.run("wrong", ids.map(|id| record(id, &[])));
    assert_says(&app, "/b/b", &["1.000 (0.439 to 1.000)", "too little data to tell"]);
    assert_says(&app, "/b/b/compare?base=right&candidate=wrong", &["too little data to tell", "p = 0.250"]);
    let gate = app.ask("b/gate?base=right&candidate=wrong");
    assert_eq!(gate["passed"], true);
    let heading = app.get("/api/v1/benchmarks/b/gate?base=right&candidate=wrong&format=markdown").text;
    assert!(
        heading.lines().next().unwrap().ends_with("no regression can fail it on only 3 samples: that takes 6"),
        "{heading}"
    );
    assert_close(&gate["metrics"]["iou"]["p"], 0.25, 1e-12);
}

#[test]
fn no_page_prints_a_rank_that_means_nothing() {
    let app = untidy("cascade");
    for view in ["failed=skip", "run=tidy&run=flaky"] {
        let pages = tabs(&page(&app, &format!("/b/b?{view}"))).into_iter().chain([format!("/b/b/runs/tidy?{view}")]);
        pages.for_each(|address| assert!(!page(&app, &address).contains("rank 1 of 1"), "{address}"));
    }
    for address in
        ["/b/b?failed=skip&download=leaderboard.csv", "/api/v1/benchmarks/b/leaderboard?failed=skip&format=csv"]
    {
        let csv = app.get(address).text;
        assert!(
            csv.starts_with("Rank,Rank range,Run,") && csv.lines().skip(1).all(|line| line.starts_with(",,")),
            "{csv}"
        );
    }
}

#[test]
fn a_run_that_the_finding_names_is_drawn_however_low_it_ranks() {
    let (app, ids) = (TestApp::new(), || (0..48).map(|id: usize| (id, id.to_string())));
    let keys = |id: usize| json!({"split": (["in_distribution", "shift"][id % 2]), "trajectory": (id / 2).to_string(), "step": 1 + id % 2});
    app.benchmark(ids().map(|(id, text)| with(record(&text, &["t.x", "t.y"]), keys(id))));
    (0..9).for_each(|run| _ = app.run(&format!("steady-{run}"), ids().map(|(_, text)| record(&text, &["t.x", "t.y"]))));
    app.run("brittle", ids().map(|(id, text)| record(&text, &["t.x"][..1 - id % 2])));
    for below in ["shift", "horizon", "slices?by=split"] {
        assert_says(&app, &format!("/b/b/{below}"), &["among the 10 runs: brittle's IoU falls from 0.500"]);
        let html = page(&app, &format!("/b/b/{below}"));
        assert!(html.contains("aria-label=\"brittle") && html.contains("8 of 10 runs"), "{below}");
    }
    assert_eq!(page(&app, "/b/b").matches("It shows the top 8 of 10 runs").count(), 3);
}

#[test]
fn the_known_stories_are_told() {
    let Some(folder) = shared("cases/findings") else { return };
    let (app, read) = (TestApp::new(), |name: &str| std::fs::read(folder.join(format!("{name}.jsonl"))).unwrap());
    app.upload("/benchmarks?name=b", read("benchmark")).expect(201);
    for run in ["steady", "brittle", "flaky", "dipper", "partial", "long-name"] {
        app.upload("/benchmarks/b/runs", read(run)).expect(201);
    }
    assert_says(
        &app,
        "/b/b/shift?run=steady&run=brittle",
        &["brittle's IoU falls", "on config_shift, a change of -0.401"],
    );
    assert_says(&app, "/b/b/shift", &["Failed calls explain this: flaky had 79 failed calls", "explain: brittle's"]);
    assert_says(&app, "/b/b/horizon", &["dipper's IoU falls", "at step 2"]);
    assert_says(&app, "/b/b/horizon?run=steady", &["no clear difference"]);
    assert_says(&app, "/b/b/cost", &["2 of the 6 runs give no cost"]);
}

#[test]
fn a_lead_that_rests_on_noise_is_said_to_on_the_page_and_in_the_report() {
    let Some((app, _)) = wow() else { return };
    let said = "in inferred tier 2, 0.403 against 0.252, but without sys_user.last_login_time, which looks like noise, it trails, 0.099 against 0.155";
    assert_says(&app, "/b/wow/tiers", &["claude-sonnet-4.5 is above", said]);
    assert!(app.get("/api/v1/benchmarks/wow/report").text.contains(said));
    assert!(app.get("/b/wow/tiers?download=tiers.md").text.contains(said));
    assert_says(&app, "/b/wow/tiers?failed=skip", &["without sys_user.last_login_time"]);
}

#[test]
fn slices_seldom_move_between_two_mixtures_of_the_same_real_runs() {
    const PAIRS: usize = 60;
    let Some((app, _)) = wow() else { return };
    let by_trajectory = |run: &str| {
        let id = app.ask(&format!("wow/runs/{run}"))["id"].clone();
        let export = app.get(&format!("/api/v1/benchmarks/wow/runs/{}/export", id.as_str().unwrap())).text;
        let mut lines: Vec<Value> = export.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
        let trajectory = |line: &Value| line["id"].as_str().unwrap().rsplit_once('/').unwrap().0.to_owned();
        lines.sort_by_key(trajectory);
        let bare = |line: &Value| json!({"id": line["id"], "changes": line["changes"], "error": line["error"]});
        lines
            .chunk_by(|a, b| trajectory(a) == trajectory(b))
            .map(|own| own.iter().map(bare).collect())
            .collect::<Vec<Vec<_>>>()
    };
    let mut random = Rng::with_seed(11);
    for sources in [["gpt-5", "claude-sonnet-4.5"], ["claude-sonnet-4", "gemini-2.5-pro"]] {
        let runs = sources.map(by_trajectory);
        let mut moves = |pair: usize| {
            let coins: Vec<_> = runs[0].iter().map(|_| random.usize(..2)).collect();
            let [base, candidate] = [0, 1].map(|side| {
                let lines =
                    coins.iter().enumerate().flat_map(|(trajectory, coin)| runs[coin ^ side][trajectory].clone());
                let path = format!("/benchmarks/wow/runs?name={}-{pair}-{side}", sources[0]);
                app.upload(&path, crate::app::lines(lines)).expect(201).json()["id"].as_str().unwrap().to_owned()
            });
            let detail = app.ask(&format!("wow/compare/detail?base={base}&candidate={candidate}"));
            detail["slices"].as_array().unwrap().iter().any(|slice| slice["moved"] == true)
        };
        let moved = (0..PAIRS).filter(|&pair| moves(pair)).count();
        println!("{sources:?}: some slice moved in {moved} of {PAIRS} pairs");
        assert!(moved * 100 <= 7 * PAIRS);
    }
}

#[test]
fn a_gate_that_passes_a_loss_says_so() {
    let app = TestApp::new();
    app.benchmark((0..10).map(|id| record(&id.to_string(), &["t.x"])));
    app.run("right", (0..10).map(|id| record(&id.to_string(), &["t.x"])));
    app.run("half", (0..10).map(|id| record(&id.to_string(), &[["t.x", "t.y"][id % 2]])));
    let text = app.get("/api/v1/benchmarks/b/gate?base=right&candidate=half&format=markdown").text;
    assert!(text.lines().next().unwrap().contains("though IoU is 0.500 lower"), "{text}");
    let list = "/b/b/samples?base=right&candidate=half&difference=-1..0";
    assert_says(&app, list, &["5 samples on which half is worse than right"]);
}
