//! `prompted-rules` and `discovery-agent` on a benchmark from a ServiceNow instance.

use std::{
    sync::{Arc, Mutex},
    thread,
};

use cascadeboard_agent::*;
use cascadeboard_model::{Json, Task};
use cascadeboard_servicenow::{Client, Credentials, InstanceUrl};
use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::{harness::*, mock::*};

fn rule(name: &str, table: &str, script: &str) -> Value {
    json!({
        "sys_id": name, "name": name, "collection": table, "script": script, "active": "true", "when": "after",
        "action_insert": "false", "action_update": "true", "action_delete": "false",
    })
}

fn altered(mut row: Value, column: &str, value: &str) -> Value {
    row[column] = value.into();
    row
}

/// An incident is a task. Its rules write to problems and to its caller, and a problem's rule writes to changes.
fn configuration() -> Value {
    let on_insert = altered(altered(rule("Greet", "incident", ""), "action_update", "false"), "action_insert", "true");
    json!({
        "sys_script": [
            rule("Pay", "payroll", &"x".repeat(2000)),
            on_insert,
            rule("Thank", "incident", "current.caller_id.getRefRecord().update();"),
            altered(rule("Retired", "incident", ""), "active", "false"),
            altered(rule("Paint", "incident", ""), "when", "before_display"),
            altered(rule("Close", "incident", "new GlideRecord('problem');"), "filter_condition", "stateCHANGESTO7"),
            rule("Stamp", "task", "new Notifier().add('outbox', 'number');"),
            rule("Review", "problem", "new GlideRecord(\"change_request\");"),
            rule("Plan", "change_request", ""),
            rule("Send", "outbox", ""),
            rule("Welcome", "sys_user", ""),
        ],
        "sys_dictionary": [
            {"sys_id": "caller", "name": "incident", "element": "caller_id", "reference": "sys_user"},
            {"sys_id": "state", "name": "task", "element": "state", "default_value": "1"},
        ],
        "sys_choice": [{"sys_id": "closed", "name": "incident", "element": "state", "value": "7", "label": "Closed"}],
        "parents": {"incident": "task"},
    })
}

fn closing(truth: &str) -> Value {
    let parameters = json!({"table": "incident", "record": "r1", "fields": {"state": "7"}});
    json!({
        "id": "a", "action": {"tool": "update_incident", "parameters": parameters, "inferred": true},
        "changes": [{"table": truth, "field": "f", "old": "", "new": "SECRET"}],
    })
}

fn job(method: Method, sample: Value, source: ConfigurationSource) -> Job {
    let mut job = Job::benchmark(Task::Cascade, &[sample]).with(|it| (it.method, it.rules_size) = (method, 2000));
    let Subject::Benchmark { configuration, .. } = &mut job.subject else { unreachable!() };
    *configuration = Some(source);
    job
}

fn saved(configuration: &Value) -> ConfigurationSource {
    ConfigurationSource::Saved(Json::of(configuration))
}

fn names(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

fn rules_shown(job: &Job) -> Value {
    let mock = Mock::always(says(NO_CHANGE));
    job.run(&mock);
    mock.seen()[0].part("Rules")
}

/// The replies to `inputs`.
fn replies(job: &Job, inputs: &[Value]) -> Vec<Value> {
    let first = queries(inputs);
    let mock = Mock::new(move |seen| if seen.number == 0 { first.clone() } else { says(NO_CHANGE) });
    job.run(&mock);
    assert!(!mock.seen()[1].raw.contains("SECRET"));
    mock.seen()[1].of_role("tool").iter().map(|reply| serde_json::from_str(reply).unwrap()).collect()
}

/// A Table API that logs its requests and ignores their filters. Every table but the configuration's holds the answer.
struct Instance {
    server: Arc<Server>,
    log: Arc<Mutex<Vec<String>>>,
}

impl Instance {
    /// From its request number `refusing_from` on, it refuses the credentials.
    fn start(refusing_from: usize) -> Self {
        let instance = Self { server: Server::http("127.0.0.1:0").unwrap().into(), log: Arc::default() };
        let (server, log) = (instance.server.clone(), instance.log.clone());
        let mut tables = configuration();
        tables["contract_sla"] = json!([]);
        tables["sys_db_object"] = json!([
            {"sys_id": "3", "name": "outbox", "super_class": ""},
            {"sys_id": "1", "name": "incident", "super_class": "2"}, {"sys_id": "2", "name": "task", "super_class": ""},
        ]);
        thread::spawn(move || {
            for (number, request) in server.incoming_requests().enumerate() {
                log.lock().unwrap().push(format!("{} {}", request.method(), request.url()));
                let table = request.url().split('?').next().unwrap().trim_start_matches("/api/now/table/");
                let rows = tables.get(table).cloned().unwrap_or(json!([{"state": "SECRET"}]));
                let total = format!("X-Total-Count: {}", rows.as_array().unwrap().len());
                let response = Response::from_string(json!({"result": rows}).to_string())
                    .with_header(total.parse::<tiny_http::Header>().unwrap())
                    .with_status_code(if number < refusing_from { 200 } else { 401 });
                _ = request.respond(response);
            }
        });
        instance
    }

    fn source(&self) -> ConfigurationSource {
        let url = InstanceUrl::parse(&format!("http://{}", self.server.server_addr())).unwrap();
        let key = Credentials::from_variables(|name| (name == "SERVICENOW_API_KEY").then(|| "made-up".into())).unwrap();
        ConfigurationSource::Live(Client::new(http_client(url.host()).build().into(), url, key).into())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[test]
fn the_rules_shown_follow_the_action_and_not_the_truth() {
    let instance = Instance::start(usize::MAX);
    for truth in ["payroll", "problem"] {
        for source in [saved(&configuration()), instance.source()] {
            let job = job(Method::PromptedRules, closing(truth), source);
            assert_eq!(
                names(&rules_shown(&job)),
                ["Close", "Thank", "Stamp", "Review", "Welcome", "Plan", "Send", "Greet"]
            );
            let notices = job.notices.lock().unwrap();
            assert!(notices.starts_with("This sends the instance's rule scripts") && !notices.contains("left out"));
        }
    }
}

#[test]
fn a_small_configuration_is_shown_whole_and_a_tool_names_its_table() {
    let sample = json!({"id": "a", "action": {"tool": "create_user", "parameters": {}}});
    let job = job(Method::PromptedRules, sample, saved(&configuration())).with(|it| it.rules_size = 9000);
    assert_eq!(
        names(&rules_shown(&job)),
        ["Welcome", "Plan", "Greet", "Thank", "Close", "Send", "Pay", "Review", "Stamp"]
    );
}

#[test]
fn thousands_of_rules_are_cut_to_the_size_and_that_is_said() {
    let mut rules = Vec::from_iter((0..3000).map(|number| rule(&format!("{number:04}"), "incident", "")));
    rules.push(rule("last", "incident", "current.state"));
    let job = job(Method::PromptedRules, closing("incident"), saved(&json!({"sys_script": rules})));
    let mock = Mock::always(says(NO_CHANGE));
    job.run(&mock);

    let (seen, shown) = (&mock.seen()[0], mock.seen()[0].part("Rules"));
    let left_out = 3001 - names(&shown).len();
    assert!((1800..=2000).contains(&shown.to_string().len()) && names(&shown)[0] == "last");
    assert!(seen.user().contains(&format!("{left_out} more that may apply are not shown")));
    assert_eq!(job.predictions()[0].extra["rules_left_out"].text(), left_out.to_string());
    assert!(job.notices.lock().unwrap().contains("were left out; raise --rules-size"));
    assert_says(&job.with(|it| it.rules_size = 3000).fail(&mock), r#"--rules-size was "2000""#);
}

#[test]
fn an_inferred_action_is_explained_and_every_step_of_a_log_is_asked() {
    let step = |step: usize| {
        let mut sample = closing("incident");
        (sample["id"], sample["trajectory"], sample["step"]) = (step.into(), "ann".into(), step.into());
        sample
    };
    let mock = Mock::always(says(NO_CHANGE));
    assert_eq!(Job::benchmark(Task::Cascade, &Vec::from_iter((1..=7).map(step))).run(&mock).progress.done, 7);
    let last = &mock.seen()[6];
    assert_eq!(last.part("Action"), closing("")["action"]);
    assert!(
        last.user().contains("first write of the log") && !last.raw.contains("SECRET") && !last.raw.contains("Earlier")
    );
}

#[test]
fn the_agent_reads_a_tables_own_and_inherited_configuration() {
    let instance = Instance::start(usize::MAX);
    for (source, tag) in [(saved(&configuration()), "saved"), (instance.source(), "127.0.0.1")] {
        let job = job(Method::DiscoveryAgent, closing("problem"), source);
        let inputs = [
            json!({"table": "sys_script", "where": {"table": "incident", "on": "update"}}),
            json!({"table": "sys_script", "where": {"collection": "incident", "name": "Greet", "active": true}}),
            json!({"table": "sys_dictionary", "where": {"table": "incident", "field": "state"}}),
            json!({"table": "sys_choice", "where": {"name": "incident"}}),
        ];
        let replies = replies(&job, &inputs);
        assert_eq!([0, 1].map(|at| names(&replies[at]["result"])), [vec!["Thank", "Close", "Stamp"], vec!["Greet"]]);
        assert_eq!(replies[2]["result"], json!([{"name": "task", "element": "state", "default_value": "1"}]));
        assert_eq!((&replies[3]["result"][0]["label"], &replies[3]["queries_left"]), (&json!("Closed"), &json!(16)));
        assert_eq!(json!(job.predictions()[0].trace)[0]["rules_read"], json!(["Thank", "Close", "Stamp"]));
        assert_eq!(json!(job.predictions()[0].trace)[0]["content"], "3 rows");
        assert_eq!(job.about().tags["configuration"], tag);
    }
}

#[test]
fn a_long_reply_comes_in_parts() {
    let rules = ["a", "b", "c"].map(|name| rule(name, "incident", &"x".repeat(9000)));
    let job = job(Method::DiscoveryAgent, closing("problem"), saved(&json!({"sys_script": rules})));
    let from = |offset| json!({"table": "sys_script", "where": {"table": "incident"}, "offset": offset});
    let replies = replies(&job, &[from(0), from(2)]);
    assert_eq!((names(&replies[0]["result"]), &replies[0]["next_offset"]), (vec!["a", "b"], &json!(2)));
    assert_eq!((names(&replies[1]["result"]), &replies[1]["next_offset"]), (vec!["c"], &Value::Null));
}

#[test]
fn the_agent_cannot_reach_todays_records() {
    let rules_where = |filter: Value| json!({"table": "sys_script", "where": filter});
    let attempts = [
        json!({"table": "incident", "where": {"sys_id": "PROBE"}}),
        json!({"table": "sys_audit", "where": {"table": "incident"}}),
        json!({"table": "SYS_AUDIT", "where": {"table": "incident"}}),
        json!({"table": "task_sla", "where": {"table": "incident"}}),
        json!({"table": "sys_script/../incident", "where": {"table": "incident"}}),
        json!({"table": "sys_script", "where": {"table": "incident"}, "sysparm_fields": "PROBE.state"}),
        rules_where(json!({"table": "incident", "sys_created_by.PROBE": "7"})),
        rules_where(json!({"table": "incident^JOINsys_script.name=incident.PROBE"})),
        rules_where(json!({"table": "incident^RLQUERYincident.PROBE,>=1^ENDRLQUERY"})),
        rules_where(json!({"table": "incident.PROBE"})),
        rules_where(json!({"table": "javascript:PROBE()"})),
        rules_where(json!({"table": "incident", "name": "javascript:PROBE()^NQactive=true"})),
    ];
    let instance = Instance::start(usize::MAX);
    let replies = replies(&job(Method::DiscoveryAgent, closing("problem"), instance.source()), &attempts);

    assert!(replies[..11].iter().all(|reply| reply["error"].is_string() && reply["result"].is_null()));
    assert_eq!(replies[11]["result"], json!([]));
    let log = instance.log.lock().unwrap();
    let tables = ["sys_script", "sys_dictionary", "sys_choice", "contract_sla", "sys_db_object"];
    assert!(log.len() > 1);
    for request in log.iter() {
        let is_configuration = tables.iter().any(|table| request.starts_with(&format!("GET /api/now/table/{table}?")));
        assert!(is_configuration && !request.to_uppercase().contains("PROBE"), "{request}");
    }
}

#[test]
fn an_instance_that_fails_stops_the_job_and_records_no_guess() {
    for (refusing_from, calls) in [(0, 0), (1, 1)] {
        let instance = Instance::start(refusing_from);
        let job = job(Method::DiscoveryAgent, closing("problem"), instance.source());
        let mock = Mock::always(queries(&[json!({"table": "sys_script", "where": {"table": "incident"}})]));
        assert_says(&job.fail(&mock), "the instance refused the credentials");
        assert_eq!(mock.requests(), calls);
        assert!(!std::fs::read_to_string(&job.settings.out).unwrap_or_default().contains("changes"));
    }
}

#[test]
fn a_benchmark_without_usable_configuration_is_refused() {
    let mock = Mock::always(says(NO_CHANGE));
    let with = |configuration: Value| job(Method::PromptedRules, closing("incident"), saved(&configuration));
    let refusals = [
        (Job::benchmark(Task::Cascade, &[closing("incident")]).agent(5), "give --instance URL"),
        (with(json!({})), "has no rules"),
        (with(json!({"sys_script": 1})), "cannot be read"),
        (with(configuration()).with(|it| it.rules_size = 0), "raise --rules-size"),
    ];
    refusals.iter().for_each(|(job, phrase)| assert_says(&job.fail(&mock), phrase));
    assert_eq!(mock.requests(), 0);
}

#[test]
fn what_the_pull_could_not_read_is_said_before_a_call() {
    let mut configuration = configuration();
    configuration["warnings"] = json!(["access rules hid 3 rows of sys_script"]);
    let job = job(Method::DiscoveryAgent, closing("incident"), saved(&configuration));
    job.stop.store(true, std::sync::atomic::Ordering::Relaxed);
    let mock = Mock::always(says(NO_CHANGE));
    job.run(&mock);
    assert!(mock.requests() == 0 && job.notices.lock().unwrap().contains("in the pull, access rules hid 3 rows"));
}
