//! A run's successful episodes as chats, in the words that the actor is asked in.

use std::{io::Write, path::Path};

use cascadeboard_formats::{Input, LocatedError, Options, native::write_line, read_predictions};
use cascadeboard_gym::{Gym, Split};
use cascadeboard_model::{
    Answer, Keyword, Task,
    episode::{Episode, Turn},
    quoted,
};
use serde_json::{Value, json};

use super::transcript::{ACTOR_PROMPT, BRIEFING_PLACEHOLDERS, action_text, briefing_values, message};
use crate::{Error, prompts::Prompt};

const HELP: &str = "give --episodes a run that `cascadeboard act` wrote";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ExportedEpisodes {
    pub played: usize,
    /// Those that were completed with no violation, and so written.
    pub verified: usize,
    /// Of the verified, those in which a revision ran.
    pub edited: usize,
    /// Of the verified, those whose task is of a split that models are scored on.
    pub scored_on: usize,
}

/// With `gym`, an episode of any other gym is refused. `prompts` is a folder that replaces the built-in prompts.
pub fn export_episodes(
    run: &Path,
    gym: Option<&Gym>,
    prompts: Option<&Path>,
    mut out: &mut (dyn Write + Send),
) -> Result<ExportedEpisodes, Error> {
    let (prompt, worlds) = (Prompt::load(ACTOR_PROMPT, &BRIEFING_PLACEHOLDERS, prompts)?, gym.map(Gym::world_hashes));
    let unreadable = |error: LocatedError| Error::Gym(error.into());
    let mut exported = ExportedEpisodes::default();
    for batch in read_predictions(&Input::at(run), &Options::default()).map_err(unreadable)?.batches {
        for record in batch.map_err(unreadable)?.parse().records {
            let (place, mut prediction) = record.map_err(unreadable)?;
            let Some(episode) = Episode::among(&prediction.extra) else {
                if prediction.extra.contains_key(Episode::KEY) {
                    let cause = format!("the episode {} cannot be read", quoted(&prediction.id));
                    return Err(Error::File { place, cause, help: HELP.into() });
                }
                continue;
            };
            if worlds.as_ref().is_some_and(|worlds| !worlds.contains(&episode.world_hash)) {
                let cause = format!("the episode {} was played in no world of this gym", quoted(&prediction.id));
                return Err(Error::File { place, cause, help: "give --gym the run's own gym, or leave it out".into() });
            }
            exported.played += 1;
            prediction.read_as(Task::Outcome);
            if prediction.answer_to(Task::Outcome) != Ok(Some(&Answer::Score(1.0))) {
                continue;
            }
            exported.verified += 1;
            exported.edited += usize::from(episode.turns.iter().any(Turn::is_revised));
            exported.scored_on += usize::from(episode.split != Split::Train.key());
            write_line(&mut out, &json!({"messages": chat(&prompt, &episode)}))
                .map_err(cascadeboard_gym::Error::Output)?;
        }
    }
    if exported.played == 0 {
        return Err(Error::in_file(run, "this run has no episode", HELP));
    }
    Ok(exported)
}

/// Only what ran, as if the agent had thought of it itself. A turn that got an error has the weight 0, as in OpenAI's
/// format: later turns may refer to it, but it is not to be learned.
fn chat(prompt: &Prompt, episode: &Episode) -> Vec<Value> {
    let mut messages = prompt.messages(&briefing_values(&episode.briefing));
    for turn in &episode.turns {
        let mut action = message("assistant", action_text(&turn.reasoning, &turn.action));
        if turn.reply.as_ref().is_some_and(|reply| reply.get("error").is_some()) {
            action["weight"] = 0.into();
        }
        messages.extend([action].into_iter().chain(turn.reply.as_ref().map(|reply| message("user", reply.as_str()))));
    }
    messages.pop_if(|last| last["role"] == "user");
    messages
}
