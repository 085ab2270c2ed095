//! `gym play`: episodes over standard input and output, one JSON line each way, for the Python package.

use std::io;

use cascadeboard_gym::agents::{AgentTask, Environment, Observe, Reply};
use cascadeboard_model::{Json, Prediction, quoted};
use serde::Serialize;
use serde_json::json;

use super::{CliResult, say};

#[derive(Serialize)]
struct Stepped {
    reply: Reply,
    /// Whether the agent finished, and did not run out of turns.
    finished: bool,
    /// Once it is over.
    episode: Option<Prediction>,
}

/// Lists the tasks, and then answers `{"reset": ID}` and `{"step": ACTION}` until its input ends.
pub fn serve(tasks: &[AgentTask], observe: Observe) -> CliResult {
    let listed: Vec<_> = tasks.iter().map(|task| json!({"id": task.id(), "split": task.split()})).collect();
    say(json!({"tasks": listed}).to_string())?;
    let mut current = None;
    for line in io::stdin().lines() {
        let request = serde_json::from_str::<Json>(&line?).unwrap_or_else(|_| Json::of(&()));
        let answer = match (request.get("reset"), request.get("step")) {
            (Some(id), _) => reset(tasks, &id.text(), observe).map(|new| Json::of(&current.insert(new).briefing())),
            (None, Some(action)) => step(&mut current, &action),
            (None, None) => Err(refusal("the request cannot be read", "send JSON, with no NaN in it")),
        };
        say(answer.unwrap_or_else(|refusal| refusal).as_str())?;
    }
    Ok(())
}

fn reset<'t>(tasks: &'t [AgentTask], id: &str, observe: Observe) -> Result<Environment<'t>, Json> {
    let task = tasks.iter().find(|task| task.id() == id);
    let unknown = || refusal(&format!("there is no task {}", quoted(id)), "give reset one of the gym's `tasks`");
    task.map(|task| Environment::new(task, observe)).ok_or_else(unknown)
}

fn step(current: &mut Option<Environment<'_>>, action: &Json) -> Result<Json, Json> {
    let environment = current.as_mut().ok_or_else(|| refusal("no episode is under way", "call reset first"))?;
    let reply = environment.step(&environment.read_intent(action));
    let finished = environment.is_finished();
    let episode = current.take_if(|environment| environment.is_over()).map(|over| over.into_prediction(&[]));
    Ok(Json::of(&Stepped { reply, finished, episode }))
}

fn refusal(detail: &str, help: &str) -> Json {
    Json::of(&json!({"refused": {"detail": detail, "help": help}}))
}
