//! `servicenow pull`, and who gets to see the configuration that a benchmark keeps.

use std::{
    collections::BTreeSet,
    fs,
    process::{Command, Output, Stdio},
    sync::mpsc,
};

use axum::{
    body::{Body, to_bytes},
    http::Request,
};
use cascadeboard::{AuthConfig, router};
use cascadeboard_model::InstanceConfiguration;
use cascadeboard_testing::servicenow::{Instance, PASSWORD, Row, StandIn, USERNAME};
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::{
    access::{
        bearer, call,
        outsiders::{everything_seen, published, share},
        token,
    },
    app::{TestApp, lines, record},
};

const SCRIPT: &str = "zqscript";
const EXPORT: &str = "/api/v1/benchmarks/b/export";

fn configuration(script: &str) -> Value {
    let rule = json!({"collection": "user", "name": script, "script": script});
    json!({"sys_script": [rule, rule], "contract_sla": [{"name": script}], "sys_choice": [{"label": script}]})
}

fn file(configuration: Option<Value>, field: &str) -> String {
    let mut header = json!({"benchmark": {"source": "another key"}});
    configuration.into_iter().for_each(|saved| header["benchmark"][InstanceConfiguration::KEY] = saved);
    lines([header, record("s1", &["user.active"]), record("s2", &[field])])
}

/// Its runs have the names that `everything_seen` asks for.
fn configured() -> TestApp {
    let app = TestApp::new();
    let imported = app.upload("/benchmarks?name=b", file(Some(configuration(SCRIPT)), "user.name")).expect(201);
    assert!(!imported.text.contains(SCRIPT));
    app.run("honest", [record("s1", &["user.active"]), record("s2", &["user.name"])]);
    app.run("noisy", [record("s1", &["user.other"]), record("s2", &["user.name"])]);
    app
}

fn saved_in(export: &str) -> Value {
    let header: Value = serde_json::from_str(export.lines().next().unwrap()).unwrap();
    header["benchmark"][InstanceConfiguration::KEY].clone()
}

#[test]
fn the_team_finds_the_configuration_in_the_export_and_only_counts_elsewhere() {
    let app = configured();
    everything_seen(&app, "", |address, _, seen| {
        let is_whole_copy = address.starts_with(EXPORT) || address.starts_with("/api/v1/backup");
        assert!(is_whole_copy || !seen.contains(SCRIPT), "{address}");
    });
    assert_eq!(app.ask("b")["about"]["extra"], json!({"source": "another key"}));
    let page = app.get("/b/b/health").expect(200).text;
    assert!(["Saved configuration", "2 rules, 1 SLA", "another key"].iter().all(|words| page.contains(words)));

    let reader = bearer(&token(&app, "read"));
    assert_eq!(saved_in(&call(&app, "GET", EXPORT, &[("authorization", &reader)], "").text), configuration(SCRIPT));
}

#[test]
fn the_configuration_survives_an_edit_and_a_backup() {
    let (app, restored) = (configured(), TestApp::new());
    let edited = app.submit("PATCH", "/benchmarks/b", json!({"description": "new"})).expect(200);
    assert!(!edited.text.contains(SCRIPT));
    app.cli(&["backup", "copy"]).expect(0);
    restored.cli(&["restore", app.database.folder.path().join("copy").to_str().unwrap()]).expect(0);
    assert_eq!(saved_in(&restored.get(EXPORT).expect(200).text), configuration(SCRIPT));
}

#[test]
fn no_outsider_gets_the_configuration() {
    let app = configured();
    assert!(published(&app, &["--notes"]).iter().all(|(_, content)| !content.contains(SCRIPT)));
    let (held, _) = share(&app, json!({}));
    token(&app, "admin");
    everything_seen(&app, &held, |address, _, seen| assert!(!seen.contains(SCRIPT), "{address}"));
    assert!(call(&app, "GET", EXPORT, &[("cookie", &held)], "").expect(200).text.contains("another key"));

    let mut public = app.state.clone();
    public.auth_config = AuthConfig { public_read: true, ..AuthConfig::default() };
    let request = Request::get(EXPORT).header("host", "localhost").body(Body::empty()).unwrap();
    let export = app.runtime.block_on(async {
        to_bytes(router(public).oneshot(request).await.unwrap().into_body(), usize::MAX).await.unwrap()
    });
    let export = String::from_utf8_lossy(&export);
    assert!(export.contains("another key") && !export.contains(SCRIPT), "{export}");
}

#[test]
fn a_revision_keeps_the_configuration_unless_it_brings_its_own() {
    let app = configured();
    let revise = |configuration, field| {
        app.upload("/benchmarks?revises=b", file(configuration, field)).expect(201);
    };
    let saved = |name: &str| saved_in(&app.get(&format!("/api/v1/benchmarks/{name}/export")).expect(200).text);
    revise(Some(configuration("newer")), "user.email");
    revise(None, "user.phone");
    assert_eq!([saved("b"), saved("b-v2")], [configuration(SCRIPT), configuration("newer")]);
    assert_eq!(saved("b-v3"), configuration("newer"));
}

fn gym_instance(app: &TestApp) -> Instance {
    app.cli(&["gym", "generate", "--out", "gym", "--worlds", "4", "--transitions", "200"]).expect(0);
    Instance::of_gym(&app.database.folder.path().join("gym"))
}

fn pull(app: &TestApp, url: &str) -> Command {
    let mut command = app.command(&["servicenow", "pull", "--instance", url, "--out", "my log", "--page-size", "20"]);
    command.args(["--from", "2026-03-02", "--to", "2026-03-02"]);
    for name in ["CLIENT_ID", "CLIENT_SECRET", "TOKEN", "API_KEY"] {
        command.env_remove(format!("SERVICENOW_{name}"));
    }
    command.env("SERVICENOW_USERNAME", USERNAME).env("SERVICENOW_PASSWORD", PASSWORD);
    command
}

#[track_caller]
fn printed(mut command: Command, status: i32) -> String {
    let Output { status: own, stdout, stderr } = command.output().unwrap();
    let text = String::from_utf8([stderr, stdout].concat()).unwrap();
    assert!(own.code() == Some(status) && !text.contains("zq"), "{own}: {text}");
    text
}

#[test]
fn a_pull_that_is_killed_goes_on_with_no_row_lost_or_doubled() {
    let app = TestApp::new();
    let mut instance = gym_instance(&app);
    let mut expected = instance.tables["sys_audit"].clone();
    instance.faults.hidden_rows.push(expected.pop().unwrap()["sys_id"].clone());
    let ((arrived, arrival), (release, released)) = (mpsc::channel(), mpsc::channel());
    let stand_in = StandIn::intercepting(instance, move |request, _| {
        if request.number == 3 {
            arrived.send(()).unwrap();
            released.recv().unwrap()
        }
        None
    });
    let mut child = pull(&app, &stand_in.url()).stderr(Stdio::null()).spawn().unwrap();
    arrival.recv().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    release.send(()).unwrap();

    let text = printed(pull(&app, &stand_in.url()), 0);
    let total = expected.len() + 1;
    let progress = format!("Read {} of {total} rows", total.min(60));
    for words in ["Resuming after 40 saved rows", &progress, "warning: access rules hid 1 row of sys_audit"] {
        assert!(text.contains(words), "{text}");
    }
    assert!(text.ends_with("Next: cascadeboard import benchmark 'my log' --cut-after 5s\n"), "{text}");
    let log = fs::read_to_string(app.database.folder.path().join("my log/sys_audit.jsonl")).unwrap();
    let mut saved: Vec<Row> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    saved.sort();
    expected.sort();
    assert_eq!(saved, expected);
}

#[test]
fn a_pull_that_cannot_start_says_why_and_shows_no_secret() {
    let (app, stand_in) = (TestApp::new(), StandIn::start(Instance::default()));
    assert!(printed(pull(&app, &stand_in.url().replace("//", "//ann:zq@")), 2).contains("SERVICENOW_PASSWORD"));
    let mut no_password = pull(&app, &stand_in.url());
    no_password.env_remove("SERVICENOW_PASSWORD");
    assert!(printed(no_password, 2).contains("SERVICENOW_PASSWORD is not"));
    assert!(stand_in.requests().is_empty() && !app.database.folder.path().join("my log").exists());

    stand_in.instance().faults.hibernating = Some(200);
    assert!(printed(pull(&app, &stand_in.url()), 3).contains("error: the instance is hibernating"));
}

#[test]
fn a_pulled_folder_imports_with_no_flag_and_each_step_comes_back() {
    let app = TestApp::new();
    let stand_in = StandIn::start(gym_instance(&app));
    printed(pull(&app, &stand_in.url()), 0);
    app.cli(&["import", "benchmark", "my log", "--name", "b"]).expect(0);
    let parsed =
        |text: &str| Vec::<Value>::from_iter(text.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()));
    // The rows of one write have no order.
    let writes = |sample: &Value| {
        let parts = |change: &Value| ["table", "record", "field", "old", "new"].map(|key| change[key].to_string());
        BTreeSet::from_iter(sample["changes"].as_array().unwrap().iter().map(parts))
    };
    let export = app.get(EXPORT).expect(200).text;
    let mut cut = parsed(&export);
    cut.retain(|sample| sample["changes"][0]["table"] != "sys_user");
    let mut steps = parsed(&fs::read_to_string(app.database.folder.path().join("gym/benchmark.jsonl")).unwrap());
    let world = steps[0]["world"].clone();
    steps.retain(|step| step["world"] == world && step["split"] != "config_shift" && step["changes"] != json!([]));
    assert!(steps.len() > 10 && saved_in(&export)["sys_script"].is_array());
    assert_eq!(Vec::from_iter(cut.iter().map(writes)), Vec::from_iter(steps.iter().map(writes)));
    let creates = |sample: &Value| sample["action"]["tool"].as_str().unwrap().starts_with("create");
    assert_eq!(Vec::from_iter(cut.iter().map(creates)), Vec::from_iter(steps.iter().map(creates)));

    app.run("echo", [record(cut[0]["id"].as_str().unwrap(), &["user.active"])]);
    assert!(app.get("/b/b").expect(200).text.contains("just by repeating them"));
}

#[test]
fn sharing_a_run_that_read_the_rules_is_warned_of() {
    let app = configured();
    let run = [json!({"run": {"tags": {"configuration": "saved"}}}), record("s1", &["user.active"])];
    app.upload("/benchmarks/b/runs?name=agent", lines(run)).expect(201);
    for command in [&["share", "create"][..], &["publish", "--out", "site"]] {
        for (flags, is_warned) in [(&[][..], true), (&["--scores-only"], false), (&["--run", "honest"], false)] {
            let output = app.command(&[command, &["--benchmark", "b"], flags].concat()).output().unwrap();
            let said = String::from_utf8(output.stderr).unwrap();
            assert_eq!(
                (output.status.success(), said.contains("rule scripts")),
                (true, is_warned),
                "{flags:?}: {said}"
            );
        }
    }
}
