//! `predict` on an imported benchmark, from the command to the leaderboard.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    extract::Request,
    http::HeaderMap,
    routing::{get, post},
};
use cascadeboard_model::InstanceConfiguration;
use serde_json::{Value, json};

use crate::app::{TestApp, lines, named, record, with};

type Log<T> = Arc<Mutex<Vec<T>>>;

fn rule(script: &str) -> Value {
    json!({"sys_id": "1", "name": "Close", "collection": "incident", "script": script})
}

/// The benchmark `b`: two samples to train on, and one to test, of which half can be learned.
fn app(header: Value) -> TestApp {
    let sample = |id: &str, split: &str, changes: &[&str]| {
        let action = json!({"tool": "close_incident", "parameters": {"number": id}});
        with(record(id, changes), json!({"split": split, "action": action}))
    };
    let app = TestApp::new();
    let samples = [
        json!({"benchmark": header}),
        sample("a", "early", &["incident.state"]),
        sample("b", "early", &["incident.state"]),
        sample("c", "late", &["incident.state", "problem.state"]),
    ];
    app.upload("/benchmarks?name=b", lines(samples)).expect(201);
    app
}

fn serve(app: &TestApp, router: Router) -> String {
    let listener = app.runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    app.runtime.spawn(async { axum::serve(listener, router).await });
    address
}

/// A model that asks once for the rules and for the audit log, if it may, and then predicts `incident.state`.
fn model(app: &TestApp) -> (String, Log<(HeaderMap, Value)>) {
    let log = Log::default();
    let seen = log.clone();
    let answer = async move |headers: HeaderMap, Json(body): Json<Value>| {
        let call = |table: &str| {
            let arguments = json!({"table": table, "where": {"table": "incident"}}).to_string();
            json!({"id": table, "function": {"name": "snow_query", "arguments": arguments}})
        };
        let message = if body["tools"].is_array() && body["messages"][2].is_null() {
            json!({"tool_calls": [call("sys_script"), call("sys_audit")]})
        } else {
            json!({"content": record("", &["incident.state"]).to_string()})
        };
        seen.lock().unwrap().push((headers, body));
        Json(json!({"choices": [{"message": message}]}))
    };
    (serve(app, Router::new().fallback(post(answer))), log)
}

/// Gives the status and both outputs. The command sees no key but those in `variables`.
fn predict(app: &TestApp, line: &str, variables: &[(&str, &str)]) -> (i32, String) {
    let mut command = app.command(&["predict", "--benchmark", "b", "--out", "run.jsonl"]);
    command.args(line.split(' ')).env_remove("CASCADEBOARD_API_KEY").env_remove("OPENAI_API_KEY");
    let output = command.envs(variables.iter().copied()).output().unwrap();
    app.state.board.refresh().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_saved_rules_reach_the_model_and_the_secrets_reach_nothing_else() {
    let app = app(json!({InstanceConfiguration::KEY: {"sys_script": [rule("saved script")]}}));
    let (address, log) = model(&app);
    let line = format!(
        "--method prompted-rules --endpoint {address}/openai/deployments/d --model m --reasoning-effort low \
         --extra-body {{\"top_p\":0.5}} --header X-Team:hush-team --import b"
    );
    let (status, text) = predict(&app, &line, &[("AZURE_OPENAI_API_KEY", "hush-key-1")]);
    assert!(status == 0 && text.contains("This sends the instance's rule scripts"), "{text}");

    let (headers, body) = &log.lock().unwrap()[0];
    assert_eq!([&headers["api-key"], &headers["x-team"]], ["hush-key-1", "hush-team"]);
    assert_eq!(json!([body["reasoning_effort"], body["top_p"]]), json!(["low", 0.5]));
    assert!(body["messages"][1]["content"].as_str().unwrap().contains("saved script"));
    let run = std::fs::read_to_string(app.database.folder.path().join("run.jsonl")).unwrap();
    assert!(!run.contains("hush") && !text.contains("hush"));
    assert_eq!(app.ask("b/leaderboard?split=late")["runs"][0]["metrics"]["iou"]["mean"], 0.5);
}

#[test]
fn the_agent_reads_a_live_instances_rules_and_not_its_log() {
    let (app, paths) = (app(json!({"name": "b"})), Log::<String>::default());
    let (address, log) = model(&app);
    let asked = paths.clone();
    let table_api = async move |request: Request| {
        let path = request.uri().path();
        asked.lock().unwrap().push(path.into());
        let rows = Vec::from_iter(path.ends_with("/sys_script").then(|| rule("live script")));
        ([("x-total-count", rows.len().to_string())], Json(json!({"result": rows})))
    };
    let instance = serve(&app, Router::new().fallback(get(table_api)));

    let line = format!("--method discovery-agent --endpoint {address}/v1 --model m --limit 1");
    let (status, text) = predict(&app, &line, &[]);
    assert!(status == 2 && text.contains("has no saved configuration") && text.contains("--instance"), "{text}");

    let variables = [("SERVICENOW_API_KEY", "hush-instance"), ("AZURE_OPENAI_API_KEY", "hush-azure")];
    let (status, text) = predict(&app, &format!("{line} --instance {instance}"), &variables);
    assert_eq!(status, 0, "{text}");
    let last = &log.lock().unwrap()[1];
    let replies = [3, 4].map(|at| last.1["messages"][at]["content"].as_str().unwrap());
    assert!(replies[0].contains("live script") && replies[1].contains("is denied"), "{replies:?}");
    assert!(!last.0.contains_key("authorization") && !format!("{last:?}").contains("hush"));
    assert!(paths.lock().unwrap().iter().all(|path| !path.contains("sys_audit")));
}

#[test]
fn learned_is_scored_only_outside_its_training_split() {
    let app = app(json!({"name": "b"}));
    let (status, text) = predict(&app, "--method learned", &[]);
    assert!(status == 2 && text.contains(r#"give --train-split one of "early", "late""#), "{text}");
    let (status, text) = predict(&app, "--method schema --train-split early", &[]);
    assert!(status == 2 && text.contains("schema has no use for --train-split"), "{text}");

    let (status, text) = predict(&app, "--method learned --train-split early --import b", &[]);
    assert!(status == 0 && text.contains("Fitted on the 2 samples"), "{text}");
    let leaderboard = app.ask("b/leaderboard");
    let run = named(&leaderboard["runs"], "learned");
    assert_eq!(json!([run["answered"], run["metrics"]["iou"]["mean"]]), json!([1, 0.5]));
}
