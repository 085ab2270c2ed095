//! Language models as an agent's actor, judge, reviser and world model.

use std::{cell::RefCell, sync::Arc};

use cascadeboard_gym::{
    Step,
    agents::{AgentTask, History, Intent, Judgement, Reply, Roles, Stopped, play},
};
use cascadeboard_model::{
    Answer, Json, Keyword, Prediction,
    episode::{Proposal, Verdict},
};
use serde_json::json;

use super::{
    Agent, WorldModel,
    transcript::{self, ACTOR_PROMPT, BRIEFING_PLACEHOLDERS, action_text, briefing_values, message},
};
use crate::{
    Error, Settings,
    answer::AnswerForm,
    api::{CallError, Client, Completion, Request, Schema},
    conversation::RequestTemplate,
    exchange::Exchange,
    job::Job,
    json,
    prompts::{Prompt, PromptValues},
    questions::gym::{plan_of_no_samples, question},
    supervisor::Halted,
};

/// Written out, so that the model gives its reason first.
const VERDICT: &str = concat!(
    r#"{"type":"object","properties":{"reason":{"type":"string"},"#,
    r#""label":{"type":"string","enum":["critical","exploratory","noisy"]}},"#,
    r#""required":["reason","label"],"additionalProperties":false}"#,
);

/// One for each role that a language model has.
pub struct RolePrompts {
    actor: Option<Prompt>,
    judge: Option<Prompt>,
    reviser: Option<Prompt>,
    world_model: Option<RequestTemplate>,
}

impl RolePrompts {
    pub fn load(agent: &Agent, settings: &Settings) -> Result<Self, Error> {
        let load = |is_used: bool, name, more: &[_]| {
            let placeholders = [&BRIEFING_PLACEHOLDERS[..], more].concat();
            is_used.then(|| Prompt::load(name, &placeholders, settings.prompts.as_deref())).transpose()
        };
        let foresees = matches!(agent.world_model, Some(WorldModel::Language(_)));
        Ok(Self {
            actor: load(agent.model_acts, ACTOR_PROMPT, &[])?,
            judge: load(agent.model_judges, "judge.md", &["history", "proposal", "foreseen"])?,
            reviser: load(agent.model_revises, "reviser.md", &["history", "proposal", "foreseen", "objection"])?,
            world_model: foresees
                .then(|| RequestTemplate::new(&plan_of_no_samples(settings.method), settings))
                .transpose()?,
        })
    }

    pub fn wording(&self) -> String {
        let texts = [&self.actor, &self.judge, &self.reviser].map(|prompt| prompt.as_ref().map(|prompt| &prompt.text));
        json::text(&(texts, self.world_model.as_ref().map(RequestTemplate::wording)))
    }
}

pub struct Models<'j> {
    pub agent: &'j Agent,
    pub settings: &'j Settings,
    pub prompts: &'j RolePrompts,
    pub actor: &'j Client<'j>,
    pub adviser: &'j Client<'j>,
    pub job: &'j Job<'j>,
}

impl Models<'_> {
    /// `built_in` has the roles that no language model takes. An episode that a failed call cuts short is a failed
    /// prediction, which the next job goes on with.
    pub fn play(&self, task: &AgentTask, built_in: Roles<'_>) -> Result<Prediction, Halted> {
        let calls = EpisodeCalls {
            models: self,
            exchange: RefCell::new(Exchange::for_an_episode(task.id(), self.job)),
            failure: RefCell::new(CallError::Halted),
            tool_turns: RefCell::default(),
        };
        let (prompts, own) = (self.prompts, &calls);
        let world_model =
            prompts.world_model.as_ref().map(|template| move |step: &Step<'_>| own.foresee(template, step));
        let actor =
            prompts.actor.as_ref().map(|prompt| move |it: &History<'_>, not: &[Proposal]| own.propose(prompt, it, not));
        let judge =
            prompts.judge.as_ref().map(|prompt| move |it: &History<'_>, of: &Proposal| own.judge(prompt, it, of));
        let reviser =
            prompts.reviser.as_ref().map(|prompt| move |it: &History<'_>, of: &Proposal| own.revise(prompt, it, of));
        let roles = Roles {
            world_model: world_model.as_ref().map(|role| role as _).or(built_in.world_model),
            actor: actor.as_ref().map(|role| role as _),
            judge: judge.as_ref().map(|role| role as _),
            reviser: reviser.as_ref().map(|role| role as _),
        };
        let played = play(task, &self.agent.options, roles);
        calls.exchange.into_inner().close(played.map_err(|Stopped| calls.failure.into_inner()))
    }
}

struct EpisodeCalls<'j> {
    models: &'j Models<'j>,
    exchange: RefCell<Exchange<'j>>,
    /// Why the episode stopped, once it has.
    failure: RefCell<CallError>,
    /// The actor's replies that called a tool, each with its turn and its reading. They are sent back as they came,
    /// since some servers sign them.
    tool_turns: RefCell<Vec<(usize, Intent, Completion)>>,
}

impl EpisodeCalls<'_> {
    fn stop(&self, failure: CallError) -> Stopped {
        self.failure.replace(failure);
        Stopped
    }

    fn complete(&self, client: &Client, request: &Request) -> Result<Completion, Stopped> {
        self.exchange.borrow_mut().complete(client, request).map_err(|failure| self.stop(failure))
    }

    fn foresee(&self, template: &RequestTemplate, step: &Step<'_>) -> Result<Prediction, Stopped> {
        let Models { settings, adviser, .. } = self.models;
        let question = &mut question(step, settings.method, settings.budget);
        template.ask(adviser, &mut self.exchange.borrow_mut(), question).map_err(|failure| self.stop(failure))
    }

    fn propose(&self, prompt: &Prompt, history: &History, passed_over: &[Proposal]) -> Result<Intent, Stopped> {
        let mut messages = prompt.messages(&briefing_values(&Json::of(&history.briefing)));
        for (turn, (intent, reply)) in history.turns.iter().enumerate() {
            let tool_turns = self.tool_turns.borrow();
            // A revised action is shown as the actor's own, and the proposal that it replaced is not.
            messages.extend(match tool_turns.iter().find(|own| (own.0, &own.1) == (turn, intent)) {
                Some((.., completion)) => transcript::tool_turn(completion, json::text(reply)),
                None => vec![message("assistant", intent_text(intent)), message("user", json::text(reply))],
            });
        }
        for Proposal { reasoning, action, objection, .. } in passed_over {
            let refusal = json!({"error": "this was not run, so propose another action", "objection": objection});
            messages
                .extend([message("assistant", action_text(reasoning, action)), message("user", refusal.to_string())]);
        }
        let (schema, tools) = (transcript::action_schema(history), transcript::tools(history));
        let request = match self.models.agent.json_actions {
            true => Request::for_json(&messages, &schema),
            false => {
                Request { messages: &messages, tools: Some(&tools), schema: None, instead_of_tools: Some(&schema) }
            }
        };
        let reply = self.complete(self.models.actor, &request)?;
        let intent = transcript::read_intent(&reply, history);
        if reply.flaw().is_none() && !reply.tool_calls().is_empty() {
            self.tool_turns.borrow_mut().push((history.turns.len(), intent.clone(), reply));
        }
        Ok(intent)
    }

    fn judge(&self, prompt: &Prompt, history: &History, proposal: &Proposal) -> Result<Judgement, Stopped> {
        let schema = Schema { name: "verdict", strict: true, schema: Json::from_compact(VERDICT.into()) };
        let messages = prompt.messages(&case_values(history, proposal));
        let reply = self.complete(self.models.adviser, &Request::for_json(&messages, &schema))?;
        let (text, classes) = (reply.text(), Arc::new(Verdict::ALL.iter().map(|class| class.key().into()).collect()));
        let answer = AnswerForm::Label { classes }.read(text.clone()).answer.filter(|_| reply.flaw().is_none());
        let label = answer.as_ref().and_then(|answer| answer.parsed().ok()).and_then(Answer::class);
        let reason = serde_json::from_str::<Json>(&text).ok().and_then(|answer| answer.get("reason"));
        Ok(Judgement {
            verdict: label.and_then(|label| Verdict::parse("label", label).ok()),
            reason: reason.map_or(text, |reason| reason.text()),
        })
    }

    fn revise(&self, prompt: &Prompt, history: &History, proposal: &Proposal) -> Result<Intent, Stopped> {
        let (messages, schema) = (prompt.messages(&case_values(history, proposal)), transcript::action_schema(history));
        let reply = self.complete(self.models.adviser, &Request::for_json(&messages, &schema))?;
        Ok(transcript::read_intent(&reply, history))
    }
}

fn intent_text(intent: &Intent) -> String {
    action_text(&intent.reasoning, &intent.tool_use.to_json())
}

/// What the judge and the reviser are shown: the actor's own history, and its proposal.
fn case_values(history: &History, proposal: &Proposal) -> PromptValues {
    let turn = |(intent, reply): &(Intent, Reply)| format!("\n{} -> {}", intent_text(intent), json::text(reply));
    let mut values = briefing_values(&Json::of(&history.briefing));
    values.insert("proposal", action_text(&proposal.reasoning, &proposal.action));
    values.extend((!history.turns.is_empty()).then(|| ("history", history.turns.iter().map(turn).collect())));
    let readable =
        proposal.foreseen.as_ref().map(|rows| Vec::from_iter(rows.iter().filter(|row| history.may_read(&row.table))));
    values.extend(readable.map(|rows| ("foreseen", json::text(&rows))));
    values.extend(proposal.objection.clone().map(|objection| ("objection", objection)));
    values
}
