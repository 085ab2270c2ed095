//! The calls that are made for one sample, and what they cost.

use std::collections::HashMap;

use cascadeboard_model::{Json, Prediction, Text, Usage};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    api::{CallError, Client, Completion, Request},
    job::Job,
    json,
    supervisor::Halted,
};

/// The key that marks a prediction whose prompt the server seems to have cut.
const TRUNCATED: &str = "prompt_truncated";
/// The key of what a failed call's own requests cost. Its earlier turns are kept apart, and replayed.
const BILLED: &str = "billed_errors";

pub struct Exchange<'j> {
    id: &'j Text,
    pub job: &'j Job<'j>,
    /// Whether a reply under a schema is kept too. It need not be where it ends the sample, and is saved with it.
    keeps_answers: bool,
    /// By the hash of the request.
    kept: HashMap<u64, Completion>,
    spent: Usage,
    is_truncated: bool,
}

impl<'j> Exchange<'j> {
    pub fn for_one_answer(id: &'j Text, job: &'j Job<'j>) -> Self {
        Self { id, job, keeps_answers: false, kept: HashMap::new(), spent: Usage::default(), is_truncated: false }
    }

    pub fn for_an_episode(id: &'j Text, job: &'j Job<'j>) -> Self {
        Self { keeps_answers: true, ..Self::for_one_answer(id, job) }
    }

    /// A request that was answered before, in this job or an earlier one, is not sent again.
    pub fn complete(&mut self, client: &Client, request: &Request) -> Result<Completion, CallError> {
        let is_kept = self.keeps_answers || request.schema.is_none();
        let key = xxh3_64_with_seed(json::text(&request.messages).as_bytes(), request.schema.is_some().into());
        if let Some(reply) = self.kept.get(&key) {
            return Ok(reply.clone());
        }
        let reply = match self.job.turns.replay(self.id, key) {
            Some(reply) => reply,
            None => {
                let reply = client.complete(request)?;
                if is_kept {
                    self.job.turns.keep(self.id, key, &reply).map_err(|error| self.job.supervisor.abort(error))?;
                }
                reply
            }
        };
        self.spent = self.spent + reply.spent;
        self.is_truncated |= reply.prompt_truncated;
        self.kept.insert(key, reply.clone());
        Ok(reply)
    }

    /// The sample's prediction, with its id and its cost. A failed call gives one with an error and no output.
    pub fn close(mut self, outcome: Result<Prediction, CallError>) -> Result<Prediction, Halted> {
        let mut prediction = match outcome {
            Ok(prediction) => prediction,
            Err(CallError::Halted) => return Err(Halted),
            Err(CallError::Failed { cause, billed }) => {
                self.spent = self.spent + billed;
                let extra = (billed != Usage::default()).then(|| (BILLED.into(), Json::of(&billed)));
                Prediction { error: Some(cause), extra: extra.into_iter().collect(), ..Prediction::default() }
            }
        };
        if self.is_truncated {
            prediction.extra.insert(TRUNCATED.into(), Json::of(&true));
            self.job.supervisor.count_truncated();
        }
        Ok(Prediction { id: self.id.clone(), usage: self.spent, ..prediction })
    }
}
