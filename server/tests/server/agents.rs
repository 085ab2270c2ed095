//! Agents, from the commands to the pages. `crates/gym/tests/gym/agents/` works out the figures of the office.

use cascadeboard_testing::in_repository;
use serde_json::{Value, json};

use crate::app::{TestApp, TestResponse, assert_close, lines, named};

struct Office {
    app: TestApp,
    gym: String,
    tasks: String,
}

impl Office {
    fn new() -> Self {
        let (app, example) =
            (TestApp::new(), |below| in_repository("examples/gym/leavers").join(below).display().to_string());
        let (gym, tasks) = (app.file("note", "").with_file_name("gym").display().to_string(), example("tasks.jsonl"));
        app.cli(&["gym", "generate", "--from", &example("worlds"), "--out", &gym, "--transitions", "50"]).expect(0);
        app.cli(&["import", "benchmark", &tasks, "--name", "b"]).expect(0);
        Self { app, gym, tasks }
    }

    fn act(&self, out: &str, flags: &str) -> TestResponse {
        let out = format!("{}/{out}", self.gym);
        let given = ["act", "--gym", &self.gym, "--tasks", &self.tasks, "--out", &out].into_iter();
        self.app.cli(&Vec::from_iter(given.chain(flags.split(' '))))
    }
}

fn assert_says(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}"));
}

#[test]
fn each_world_models_iou_stands_beside_its_agents_success() {
    let office = Office::new();
    for (strategy, model) in [("react", "none"), ("lookahead", "schema"), ("lookahead", "rules"), ("editact", "rules")]
    {
        office
            .act(&format!("{strategy}-{model}"), &format!("--strategy {strategy} --world-model {model} --import b"))
            .expect(0);
    }
    let (app, agents) = (&office.app, office.app.ask("b/agents"));
    let means = |name| {
        let figures = &named(&agents["runs"], name)["splits"][0];
        json!([figures["split"], figures["score"]["mean"], figures["world_model_iou"]["mean"]])
    };
    let expected = [
        json!(["in_distribution", 0.5, null]),
        json!(["in_distribution", 0.5, 0.75]),
        json!(["in_distribution", 1.0, 1.0]),
    ];
    assert_eq!(["react", "lookahead schema", "lookahead rules"].map(means), expected);
    let (leaderboard, page) = (app.ask("b/leaderboard"), app.get("/b/b/agents").expect(200).text);
    let metrics = &named(&leaderboard["runs"], "react")["metrics"];
    assert_eq!(["completed", "compliant", "turns"].map(|metric| metrics[metric]["mean"].clone()), [1.0, 0.5, 1.0]);
    assert_says(
        &page,
        &[
            "Of 2 agents",
            "(IoU 1.000)",
            "(0.750)",
            "too little data",
            "The dashed line is react",
            "/manual/pages#agents",
        ],
    );

    // Two tasks give an interval that reaches far past 0 and 1.
    let chart = app.get("/b/b/agents?download=agents.svg").expect(200).text;
    let ticks: Vec<f64> = chart.split(['>', '<']).filter_map(|text| text.trim().parse().ok()).collect();
    assert!(ticks.len() > 5 && ticks.iter().all(|tick| (0.0..=1.0).contains(tick)), "{ticks:?}");

    let timeline = app.get("/b/b/diff?sample=holder&run=lookahead+schema&run=editact+rules").expect(200).text;
    assert_says(
        &timeline,
        &["it met the goal, but broke a policy in turn 1", "laptops” broke a policy: LAP001 is evidence"],
    );
    assert_says(&timeline, &["not foreseen", "Proposed, and judged noisy", "it met the goal and kept every policy"]);
    let report = app.file("report.html", "");
    app.cli(&["report", "--benchmark", "b", "--out", report.to_str().unwrap()]).expect(0);
    assert_says(&std::fs::read_to_string(report).unwrap(), &["Of 2 agents", "What was foreseen"]);
}

#[test]
fn a_flag_with_no_use_and_a_file_of_other_work_are_refused() {
    let office = Office::new();
    office.act("run", "--strategy react").expect(0);
    office.act("run", "--strategy react --limit 1").expect(0);
    for (out, flags, cause) in [
        ("run", "--strategy lookahead", "is there already, and is not a run of lookahead"),
        ("benchmark.jsonl", "--strategy react", "is there already"),
        ("new", "--strategy react --judge model", "this agent has no use for --judge"),
        ("new", "--strategy react --actor planner --endpoint http://127.0.0.1:1 --model m", "no use for --endpoint"),
        ("new", "--strategy lookahead --world-model prompted", "give --endpoint"),
        ("new", "--strategy lookahead --depth 0", "--depth cannot be 0"),
    ] {
        assert_says(&office.act(out, flags).expect(2).text, &[cause]);
    }
    let run = format!("{}/run", office.gym);
    assert_says(
        &office.app.cli(&["gym", "export-training", "--episodes", &run, "--out", &run]).expect(2).text,
        &["not a file of chats"],
    );
    let over_the_gym = format!("{}/benchmark.jsonl", office.gym);
    assert_says(
        &office.app.cli(&["gym", "tasks", "--gym", &office.gym, "--out", &over_the_gym]).expect(2).text,
        &["is there already"],
    );
}

/// Twelve worlds of one task each. The agent succeeds in the first `successes`.
fn reported(app: &TestApp, name: &str, method: &str, iou: f64, successes: usize) {
    let episode =
        |task: usize| json!({"id": task.to_string(), "score": task < successes, "metrics": {"world_model_iou": iou}});
    app.run(
        name,
        [json!({"run": {"method": method, "tags": {"world_model": name}}})].into_iter().chain((0..12).map(episode)),
    );
}

fn twelve_worlds() -> TestApp {
    let (app, header) = (TestApp::new(), json!({"benchmark": {"task": "outcome"}}));
    let tasks = (0..12).map(|task| json!({"id": task.to_string(), "world": task.to_string()}));
    app.upload("/benchmarks?name=b", lines([header].into_iter().chain(tasks))).expect(201);
    app
}

#[test]
fn the_finding_compares_only_like_agents_and_says_where_the_order_fails() {
    let app = twelve_worlds();
    reported(&app, "best", "lookahead", 0.9, 11);
    reported(&app, "unlike", "editact", 0.1, 0);
    reported(&app, "heedless", "react", 0.2, 0);
    let episode = |task: usize| json!({"id": task.to_string(), "score": 0, "metrics": {"world_model_iou": 1}});
    app.run("partial", [json!({"run": {"method": "lookahead", "tags": {"world_model": "x"}}}), episode(0)]);
    app.run(
        "hasty",
        [json!({"run": {"method": "lookahead", "tags": {"simulations": 1, "world_model": "x"}}})]
            .into_iter()
            .chain((0..12).map(episode)),
    );
    assert_says(
        &app.get("/b/b/agents").expect(200).text,
        &["do not all cover the same tasks", "No two agents of this view are known"],
    );
    reported(&app, "middle", "lookahead", 0.6, 12);
    reported(&app, "worst", "lookahead", 0.3, 1);
    let page = app.get("/b/b/agents").expect(200).text;
    assert_says(
        &page,
        &["Of 3 agents", "(IoU 0.900)", "(0.300)", "is better than", "+0.833", "In 1 pair the higher IoU goes"],
    );
}

#[test]
fn an_episode_that_a_failed_call_ended_is_not_held_against_the_world_model() {
    let app = twelve_worlds();
    let episodes: [Value; 2] =
        [json!({"id": "0", "score": 1, "metrics": {"world_model_iou": 0.8}}), json!({"id": "1", "error": "HTTP 500"})];
    app.run("r", episodes);
    let overall = &app.ask("b/agents")["runs"][0]["overall"];
    assert_close(&overall["score"]["mean"], 0.5, 0.0);
    assert_close(&overall["world_model_iou"]["mean"], 0.8, 1e-12);
    assert_close(&app.ask("b/leaderboard")["runs"][0]["metrics"]["world_model_iou"]["mean"], 0.8, 1e-12);
}

#[test]
fn the_dashed_line_is_an_unaided_agent_with_the_same_actor_and_as_many_tasks() {
    let app = twelve_worlds();
    reported(&app, "aided", "lookahead", 0.9, 6);
    let unaided = |name: &str, model: Option<&str>, tasks: usize| {
        let header = json!({"run": {"model": model, "tags": {"world_model": "none"}}});
        app.run(name, [header].into_iter().chain((0..tasks).map(|task| json!({"id": task.to_string(), "score": 1}))));
        app.get("/b/b/agents").expect(200).text
    };
    assert!(!unaided("brief", None, 3).contains("The dashed line"));
    assert!(!unaided("other", Some("large"), 12).contains("The dashed line"));
    assert_says(&unaided("like", None, 12), &["The dashed line is like,"]);
}
