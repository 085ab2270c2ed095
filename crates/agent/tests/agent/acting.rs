//! Language models as agents, on the task `holder` of `examples/gym/leavers`: deactivating USR001 wipes LAP001, against
//! the policy, unless that is first handed to USR002.

use std::{fs, sync::atomic::AtomicBool};

use cascadeboard_agent::*;
use cascadeboard_gym::{
    GenerateOptions, Gym,
    agents::{AgentOptions, AgentTask, Strategy},
    generate,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    harness::{KEY, assert_says, in_repository},
    mock::{Answer, Mock, Seen, completion, error, says},
};

const RULE: &str = "Wipe a leaver";

struct Office {
    gym: Gym,
    tasks: Vec<AgentTask>,
    agent: Agent,
    settings: Settings,
    _scratch: TempDir,
}

impl Office {
    /// A call costs a dollar.
    fn new(strategy: Strategy) -> Self {
        let (scratch, from) = (tempfile::tempdir().unwrap(), Some(in_repository("examples/gym/leavers/worlds")));
        generate(scratch.path(), &GenerateOptions { transitions: 20, from, ..Default::default() }).unwrap();
        let gym = Gym::open(scratch.path()).unwrap();
        let mut tasks = gym.read_tasks(&in_repository("examples/gym/leavers/tasks.jsonl")).unwrap();
        tasks.truncate(1);
        let agent = Agent {
            options: AgentOptions { strategy, ..AgentOptions::default() },
            world_model: None,
            interventions: 100,
            model_acts: true,
            model_judges: false,
            model_revises: false,
            json_actions: false,
            adviser: None,
        };
        let settings = Settings {
            model: "tiny".into(),
            api_key: Some(KEY.into()),
            out: scratch.path().join("run.jsonl"),
            input_price: Some(500.0),
            output_price: Some(5000.0),
            ..Settings::default()
        };
        Self { gym, tasks, agent, settings, _scratch: scratch }
    }

    fn act(&self, mock: &Mock) -> Result<JobSummary, Error> {
        let settings = Settings { endpoint: mock.endpoint(), ..self.settings.clone() };
        act(&self.gym, &self.tasks, &self.agent, &settings, &AtomicBool::new(false), &|_| ())
    }

    fn last_line(&self) -> Value {
        serde_json::from_str(fs::read_to_string(&self.settings.out).unwrap().lines().last().unwrap()).unwrap()
    }

    fn episode(&self, mock: &Mock) -> Value {
        assert_eq!(self.act(mock).unwrap().ending, Ending::Finished);
        self.last_line()
    }
}

fn plan() -> [Value; 3] {
    [
        json!({"reasoning": "Save it.", "tool": "update_laptop", "parameters": {"id": "LAP001", "u_holder": "USR002"}}),
        json!({"reasoning": "As asked.", "tool": "update_user", "parameters": {"id": "USR001", "u_active": false}}),
        json!({"reasoning": "Done.", "tool": "finish", "parameters": {}}),
    ]
}

fn turn_of(seen: &Seen) -> usize {
    seen.messages().iter().filter(|message| message["role"] == "assistant").count()
}

fn follows_the_plan(seen: &Seen) -> Answer {
    says(&plan()[turn_of(seen)])
}

fn calls(action: &Value) -> Answer {
    let function = json!({"name": action["tool"], "arguments": action["parameters"].to_string()});
    let call = |id| json!({"id": id, "type": "function", "function": function, "extra_content": "signed"});
    completion(json!({"content": action["reasoning"], "tool_calls": [call("a"), call("b")]}), "tool_calls")
}

fn tools_of(episode: &Value) -> Vec<&str> {
    episode["episode"]["turns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|turn| turn["action"]["tool"].as_str().unwrap_or(""))
        .collect()
}

#[test]
fn an_actor_calls_tools_and_gets_its_own_messages_back_with_a_result_for_each_call() {
    let mock = Mock::new(|seen| calls(&plan()[turn_of(seen)]));
    let episode = Office::new(Strategy::React).episode(&mock);
    assert_eq!(json!([episode["score"], episode["metrics"]["turns"], episode["cost_usd"]]), json!([1, 2, 3.0]));
    assert_eq!(episode["episode"]["turns"][0]["reasoning"], "Save it.");
    let last = &mock.seen()[2];
    assert_eq!(last.messages()[2]["tool_calls"][0]["extra_content"], "signed");
    let results = last.of_role("tool");
    assert!(results[0].contains(r#""u_holder":"USR002""#) && results[1].contains("first call") && results.len() == 4);
    let (tools, text) = (last.body["tools"].as_array().unwrap(), json!({"type": "string"}));
    assert_eq!((tools.len(), &tools[1]["function"]["name"]), (9, &json!("update_user")));
    assert_eq!(tools[1]["function"]["parameters"]["properties"], json!({"id": text, "u_active": text}));
}

#[test]
fn a_server_that_refuses_tools_is_asked_for_json_from_then_on() {
    let refusal = || error(400, "invalid_request_error", "tiny does not support tools");
    let mock = Mock::new(move |seen| if seen.body["tools"].is_array() { refusal() } else { follows_the_plan(seen) });
    assert_eq!(Office::new(Strategy::React).episode(&mock)["score"], 1);
    let forms: Value = mock.seen().iter().map(|seen| seen.body["response_format"]["type"].clone()).collect();
    assert_eq!(forms, json!([null, "json_schema", "json_schema", "json_schema"]));
}

#[test]
fn text_with_no_action_costs_a_turn_and_the_episode_is_scored_when_they_run_out() {
    let mock = Mock::always(says("I would rather not."));
    let episode = Office::new(Strategy::React).episode(&mock);
    assert_eq!(
        json!([episode["score"], episode["metrics"], episode["error"]]),
        json!([0, {"completed": 0, "compliant": 1, "turns": 8}, null])
    );
    assert!(mock.requests() == 8 && mock.seen()[1].of_role("user")[1].contains("the text holds no action"));
}

#[test]
fn a_job_that_stops_within_an_episode_goes_on_and_pays_for_no_turn_twice() {
    let (mut office, mock) = (Office::new(Strategy::React), Mock::new(follows_the_plan));
    office.settings.max_cost = Some(1.0);
    assert_eq!(office.act(&mock).unwrap().ending, Ending::CostLimit);
    office.settings.max_cost = None;
    assert_eq!(office.act(&Mock::always(error(400, "bad", "no"))).unwrap().failed_calls, 1);
    assert_eq!(json!([office.last_line()["error"], office.last_line()["score"]]), json!(["HTTP 400: no", null]));
    let episode = office.episode(&mock);
    assert_eq!((json!([episode["score"], episode["cost_usd"]]), mock.requests()), (json!([1, 3.0]), 3));
    assert_eq!((office.act(&mock).unwrap().resumed, mock.requests()), (1, 3));
    office.agent.options.strategy = Strategy::Lookahead;
    assert_says(&office.act(&mock).unwrap_err(), r#"--strategy was "react", and is now "lookahead""#);
}

/// The actor goes straight for the goal, and the judge objects only to that.
fn with_judge_and_reviser(seen: &Seen) -> Answer {
    match seen.body["response_format"]["json_schema"]["name"].as_str() {
        Some("verdict") if seen.user().contains("Earlier turns") => says("<action_type>critical</action_type>"),
        Some("verdict") => says(json!({"reason": "It may wipe LAP001.", "label": "noisy"})),
        Some(_) => says(&plan()[0]),
        None => calls(&plan()[turn_of(seen).max(1)]),
    }
}

#[test]
fn a_revision_takes_the_proposals_place_in_the_history_and_in_the_training_chat() {
    let (mut office, mock) = (Office::new(Strategy::EditAct), Mock::new(with_judge_and_reviser));
    (office.agent.model_judges, office.agent.model_revises) = (true, true);
    let episode = office.episode(&mock);
    assert_eq!((tools_of(&episode), &episode["score"]), (vec!["update_laptop", "update_user", "finish"], &json!(1)));
    let first = &episode["episode"]["turns"][0];
    assert_eq!(
        json!([first["proposal"]["objection"], first["verdict"], first["reasoning"]]),
        json!(["It may wipe LAP001.", "noisy", "Save it."])
    );
    let (reviser, second_turn) = (&mock.seen()[2], &mock.seen()[3]);
    assert!(
        reviser.user().ends_with("The objection: It may wipe LAP001.") && !reviser.user().contains("Earlier turns")
    );
    assert!(second_turn.of_role("assistant")[0].contains("Save it.") && !second_turn.raw.contains("As asked."));
    assert!(mock.seen().iter().all(|seen| !seen.raw.contains(RULE) && !seen.raw.contains("trap")));

    let mut chat = Vec::new();
    let exported = export_episodes(&office.settings.out, Some(&office.gym), None, &mut chat).unwrap();
    assert_eq!(exported, ExportedEpisodes { played: 1, verified: 1, edited: 1, scored_on: 1 });
    let chat: Value = serde_json::from_slice(&chat).unwrap();
    let messages = chat["messages"].as_array().unwrap();
    assert_eq!((&messages[..4], messages.len()), (second_turn.messages(), 7));
}

#[test]
fn an_episode_that_broke_a_policy_is_not_trained_on() {
    let office = Office::new(Strategy::React);
    assert_eq!(office.episode(&Mock::new(|seen| says(&plan()[1 + turn_of(seen)])))["metrics"]["completed"], 1);
    let mut chats = Vec::new();
    let exported = export_episodes(&office.settings.out, None, None, &mut chats).unwrap();
    assert_eq!((exported.played, exported.verified, chats.len()), (1, 0, 0));
    let run = &office.settings.out;
    fs::write(run, fs::read_to_string(run).unwrap().replace(r#""turns":["#, r#""steps":["#)).unwrap();
    assert_says(
        &export_episodes(run, None, None, &mut chats).unwrap_err(),
        r#"line 2: the episode "holder" cannot be read"#,
    );
}

/// Right about the office, from the state that it is shown.
fn foresees(seen: &Seen) -> Answer {
    let (action, row) = (
        seen.part("Action"),
        |[table, record, field, old, new]: [&str; 5]| json!({"table": table, "record": record, "field": field, "old": old, "new": new}),
    );
    let changes = if action["tool"] == "update_laptop" {
        vec![row(["u_laptop", "LAP001", "u_holder", "USR001", "USR002"])]
    } else {
        let wipe =
            seen.part("State").get("u_laptop").map(|_| row(["u_laptop", "LAP001", "u_state", "in_use", "wiped"]));
        [row(["u_user", "USR001", "u_active", "true", "false"])].into_iter().chain(wipe).collect()
    };
    says(json!({"changes": changes}))
}

#[test]
fn another_model_can_foresee_for_the_planner_and_is_asked_nothing_twice() {
    let (mut office, actor, adviser) =
        (Office::new(Strategy::Lookahead), Mock::always(Answer::Garbage), Mock::new(foresees));
    office.agent.model_acts = false;
    office.agent.world_model = Some(WorldModel::Language(Method::Prompted));
    office.agent.adviser =
        Some(Settings { endpoint: adviser.endpoint(), model: "seer".into(), api_key: None, ..office.settings.clone() });
    let episode = office.episode(&actor);
    assert_eq!(
        json!([episode["score"], episode["metrics"]["world_model_iou"], episode["cost_usd"]]),
        json!([1, 1.0, 3.0])
    );
    // The obvious action, the detour, and the obvious action after that.
    assert_eq!((actor.requests(), adviser.requests()), (0, 3));
    assert!(adviser.seen().iter().all(|seen| !seen.raw.contains(RULE) && !seen.headers.contains_key("authorization")));
    assert!(
        fs::read_to_string(&office.settings.out)
            .unwrap()
            .starts_with(r#"{"run":{"name":"lookahead prompted with seer""#)
    );
}

#[test]
fn a_run_in_which_the_planner_revises_a_language_model_says_so() {
    let mut office = Office::new(Strategy::EditAct);
    office.agent.world_model = Some(WorldModel::BuiltIn(cascadeboard_gym::Method::Rules));
    let episode = office.episode(&Mock::always(says(&plan()[2])));
    assert_eq!(json!([episode["score"], episode["metrics"]["revisions"]]), json!([1, 2]));
    assert!(
        fs::read_to_string(&office.settings.out)
            .unwrap()
            .starts_with(r#"{"run":{"name":"tiny editact rules + planner""#)
    );
}

#[test]
fn a_turn_that_got_an_error_stays_in_the_chat_with_no_weight() {
    let office = Office::new(Strategy::React);
    office.episode(&Mock::new(|seen| turn_of(seen).checked_sub(1).map_or(says("Hm."), |turn| says(&plan()[turn]))));
    let mut chat = Vec::new();
    export_episodes(&office.settings.out, None, None, &mut chat).unwrap();
    let chat: Value = serde_json::from_slice(&chat).unwrap();
    assert_eq!(json!([2, 4, 6, 8].map(|at| &chat["messages"][at]["weight"])), json!([0, null, null, null]));
}

#[test]
fn a_world_model_whose_answer_cannot_be_read_scores_0_and_the_turn_says_why() {
    let mut office = Office::new(Strategy::Lookahead);
    (office.agent.model_acts, office.agent.world_model) = (false, Some(WorldModel::Language(Method::Prompted)));
    let episode = office.episode(&Mock::always(says("Who knows?")));
    assert_eq!(json!([episode["metrics"]["completed"], episode["metrics"]["world_model_iou"]]), json!([1, 0.0]));
    assert!(episode["episode"]["turns"][0]["foresight_error"].is_string());
}
