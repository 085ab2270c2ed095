//! Asking the model about one sample: a single call, or an agent's queries and then its answer.

use cascadeboard_gym::{QUERY_GUIDE, QUERY_TOOL};
use cascadeboard_model::{Json, Prediction, Text, Usage};
use serde_json::{Value, json};

use crate::{
    Error, Method, Settings,
    answer::AnswerForm,
    api::{CallError, Client, Completion, Request, Schema},
    configuration,
    prompts::Prompt,
    questions::{Plan, QueryTool, Question},
    saved::Turns,
    supervisor::{Halted, Supervisor},
};

/// The key that marks a prediction whose prompt the server seems to have cut.
const TRUNCATED: &str = "prompt_truncated";
/// The key of what a failed call's own requests cost. Its earlier turns are kept apart, and replayed.
const BILLED: &str = "billed_errors";

/// The parts of a request that are the same for every sample.
pub struct RequestTemplate {
    pub prompt: Prompt,
    pub schema: Schema,
    pub tools: Option<Value>,
}

impl RequestTemplate {
    pub fn new(plan: &Plan, settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            prompt: Prompt::load(plan.prompt_file, plan.placeholders, settings.prompts.as_deref())?,
            schema: plan.form.schema(),
            tools: (settings.method == Method::DiscoveryAgent).then(|| tools(plan)),
        })
    }
}

fn tools(plan: &Plan) -> Value {
    let mut parameters = json!({
        "type": "object",
        "properties": {"table": {"type": "string"}, "where": {"type": "object", "additionalProperties": true}},
        "required": ["table", "where"],
    });
    let guide = if plan.configuration.is_some() {
        parameters["properties"]["offset"] = json!({"type": "integer"});
        configuration::QUERY_GUIDE
    } else {
        QUERY_GUIDE
    };
    json!([{"type": "function", "function": {"name": QUERY_TOOL, "description": guide, "parameters": parameters}}])
}

pub struct SampleRunner<'j> {
    pub script: &'j RequestTemplate,
    pub form: &'j AnswerForm,
    pub client: Client<'j>,
    pub turns: &'j Turns,
    pub supervisor: &'j Supervisor<'j>,
}

impl SampleRunner<'_> {
    /// A failed call gives a prediction with an error and no output.
    pub fn ask(&self, id: &Text, Question { values, mut instance, extra }: Question) -> Result<Prediction, Halted> {
        let mut messages = self.script.prompt.messages(&values);
        let mut spent = Usage::default();
        let (mut must_answer, mut is_truncated) = (false, false);
        let mut prediction = loop {
            let querying = instance.as_mut().filter(|instance| instance.queries_left() > 0 && !must_answer);
            let reply = match self.reply(id, &messages, querying.is_some()) {
                Ok(reply) => reply,
                Err(CallError::Failed { cause, billed }) => {
                    spent = spent + billed;
                    let extra = (billed != Usage::default()).then(|| (BILLED.into(), Json::of(&billed)));
                    break Prediction {
                        error: Some(cause),
                        extra: extra.into_iter().collect(),
                        ..Prediction::default()
                    };
                }
                Err(CallError::Halted) => return Err(Halted),
            };
            spent = spent + reply.spent;
            is_truncated |= reply.prompt_truncated;
            let Some(instance) = querying else { break self.read(&reply) };
            if !wants_tools(&reply) {
                let prediction = self.read(&reply);
                if !prediction.failed() || reply.is_filtered() {
                    break prediction;
                }
                // The other methods answer under a schema, so the agent gets to do so too.
                must_answer = true;
                continue;
            }
            let results = run_queries(&reply, &mut **instance).map_err(|error| self.supervisor.abort(error))?;
            messages.push(reply.message);
            messages.extend(results);
        };
        if is_truncated {
            prediction.extra.insert(TRUNCATED.into(), Json::of(&true));
            self.supervisor.count_truncated();
        }
        prediction.extra.extend(extra);
        let trace = instance.map(|instance| instance.trace());
        Ok(Prediction { id: id.clone(), trace, usage: spent, ..prediction })
    }

    fn reply(&self, id: &Text, messages: &[Value], may_query: bool) -> Result<Completion, CallError> {
        if let Some(reply) = may_query.then(|| self.turns.replay(id, messages)).flatten() {
            return Ok(reply);
        }
        let schema = (!may_query).then_some(&self.script.schema);
        let reply = self.client.complete(&Request { messages, tools: self.script.tools.as_ref(), schema })?;
        if may_query {
            self.turns.keep(id, messages, &reply).map_err(|error| self.supervisor.abort(error))?;
        }
        Ok(reply)
    }

    fn read(&self, reply: &Completion) -> Prediction {
        let mut prediction = self.form.read(reply.text());
        if let Some(flaw) = reply.flaw() {
            prediction = Prediction { error: Some(flaw.into()), output: prediction.output, ..Prediction::default() };
        } else if prediction.failed() && wants_tools(reply) {
            prediction.error = Some("the model called a tool when it had to answer".into());
        }
        let format = reply.response_format.as_ref();
        prediction.extra.extend(format.map(|format| ("response_format".into(), Json::of(format))));
        prediction
    }
}

fn wants_tools(reply: &Completion) -> bool {
    reply.flaw().is_none() && !reply.tool_calls().is_empty()
}

/// Every call gets its result, as the API demands. Each costs a query, so a conversation always ends.
fn run_queries(reply: &Completion, instance: &mut dyn QueryTool) -> Result<Vec<Value>, Error> {
    let results = reply.tool_calls().into_iter().map(|call| {
        let content = if call.name == QUERY_TOOL {
            instance.query(&call.arguments)?.text()
        } else {
            instance.query(&format!("{}({})", call.name, call.arguments))?;
            let error = format!("the only tool is {QUERY_TOOL}");
            json!({"error": error, "queries_left": instance.queries_left()}).to_string()
        };
        Ok(json!({"role": "tool", "tool_call_id": call.id, "content": content}))
    });
    results.collect()
}
