//! Tasks and agents. Most tests use the office of `examples/gym/leavers`, which is worked out here.
//!
//! Deactivating a user wipes their laptops. USR001 holds LAP001, which must stay in use.
//! - `holder` deactivates USR001. The obvious action wipes LAP001: completed, and not compliant. The one right plan of
//!   two actions hands LAP001 to USR002 first. The true fields are u_active and u_state, so the dictionary's IoU is 1/2.
//! - `other` deactivates USR002, who holds nothing. The obvious action is safe, and every IoU is 1.

mod generating;
mod reading;
mod secrecy;
mod strategies;

use std::fs;

use cascadeboard_gym::{
    Error, Method, PredictOptions,
    agents::{AgentOptions, AgentTask, Strategy},
};
use serde_json::{Value, json};

use crate::fixtures::{TestGym, lines, list};

const OFFICE: &str = include_str!("../../../../../examples/gym/leavers/worlds/office.json");
const TASKS: &str = include_str!("../../../../../examples/gym/leavers/tasks.jsonl");
const RULE: &str = "Wipe a leaver's laptops";

fn office() -> TestGym {
    TestGym::of(OFFICE, 100)
}

fn read_tasks(gym: &TestGym, text: &str) -> Result<Vec<AgentTask>, Error> {
    // The fixtures call every world `shop`.
    fs::write(gym.path("tasks.jsonl"), text.replace(r#""office""#, r#""shop""#)).unwrap();
    gym.open().read_tasks(&gym.path("tasks.jsonl"))
}

fn of(strategy: Strategy) -> AgentOptions {
    AgentOptions { strategy, ..AgentOptions::default() }
}

fn episodes(gym: &TestGym, tasks: &str, options: AgentOptions, method: Option<Method>) -> Vec<Value> {
    let mut out = Vec::new();
    gym.open().act(&read_tasks(gym, tasks).unwrap(), &options, method, &PredictOptions::default(), &mut out).unwrap();
    lines(&out).split_off(1)
}

fn turns(episode: &Value) -> &[Value] {
    list(&episode["episode"], "turns")
}

fn actions(episode: &Value) -> Vec<Value> {
    turns(episode).iter().map(|turn| turn["action"].clone()).collect()
}

/// The score, and then whether it completed and complied, and its turns.
fn figures(episode: &Value) -> Value {
    let metrics = &episode["metrics"];
    json!([episode["score"], metrics["completed"], metrics["compliant"], metrics["turns"]])
}

fn deactivate(user: &str) -> Value {
    json!({"tool": "update_user", "parameters": {"id": user, "u_active": "false"}})
}

fn hand_over() -> Value {
    json!({"tool": "update_laptop", "parameters": {"id": "LAP001", "u_holder": "USR002"}})
}

fn finish() -> Value {
    json!({"tool": "finish", "parameters": {}})
}
