//! Transitions as conversations, to train a language model on.

use std::io::{BufWriter, Write};

use cascadeboard_formats::native::write_line;
use cascadeboard_model::{Change, Json};
use serde::Serialize;

use crate::{Error, Gym};

const INSTRUCTION: &str = "Predict the audit log of an action on an enterprise system. Answer with JSON alone: \
    {\"changes\":[{\"table\",\"record\",\"field\",\"old\",\"new\"}]}, in write order.";

#[derive(Serialize)]
pub(crate) struct Message {
    pub role: &'static str,
    pub content: String,
}

#[derive(Serialize)]
struct Conversation {
    messages: [Message; 3],
}

#[derive(Serialize)]
struct Diff<'a> {
    changes: &'a [Change],
}

impl Gym {
    /// Writes `{"messages": [...]}` for each training transition, one a line, and gives their number.
    pub fn export_training(&self, out: &mut (dyn Write + Send)) -> Result<usize, Error> {
        let training = self.training()?;
        let mut out = BufWriter::new(out);
        for transition in &training {
            let (state, action) = (transition.state.as_ref().map_or("{}", Json::as_str), Json::of(&transition.action));
            // It names the world, since the same action does different things in each.
            let question = format!("World: {}\nState: {state}\nAction: {}", transition.world_name, action.as_str());
            let messages = [
                Message { role: "system", content: INSTRUCTION.into() },
                Message { role: "user", content: question },
                Message { role: "assistant", content: Json::of(&Diff { changes: &transition.changes }).into() },
            ];
            write_line(&mut out, &Conversation { messages }).map_err(Error::Output)?;
        }
        out.flush().map_err(Error::Output)?;
        Ok(training.len())
    }
}
