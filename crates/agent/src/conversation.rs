//! Asking the model about one sample: a single call, or an agent's queries and then its answer.

use cascadeboard_gym::{QUERY_GUIDE, QUERY_TOOL};
use cascadeboard_model::{Json, Prediction};
use serde_json::{Value, json};

use crate::{
    Error, Method, Settings,
    answer::AnswerForm,
    api::{CallError, Client, Completion, Request, Schema},
    configuration,
    exchange::Exchange,
    prompts::Prompt,
    questions::{Plan, QueryTool, Question},
};

/// The parts of a request that are the same for every sample.
pub struct RequestTemplate {
    prompt: Prompt,
    form: AnswerForm,
    schema: Schema,
    tools: Option<Value>,
}

impl RequestTemplate {
    pub fn new(plan: &Plan, settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            prompt: Prompt::load(plan.prompt_file, plan.placeholders, settings.prompts.as_deref())?,
            form: plan.form.clone(),
            schema: plan.form.schema(),
            tools: (settings.method == Method::DiscoveryAgent).then(|| tools(plan)),
        })
    }

    /// All that it sends, whatever the sample.
    pub fn wording(&self) -> String {
        crate::json::text(&(&self.prompt.text, &self.schema, &self.tools))
    }

    /// Gives a prediction with no id or cost yet.
    pub fn ask(
        &self,
        client: &Client,
        exchange: &mut Exchange,
        question: &mut Question,
    ) -> Result<Prediction, CallError> {
        let mut messages = self.prompt.messages(&question.values);
        let mut must_answer = false;
        loop {
            let querying = question.instance.as_mut().filter(|instance| instance.queries_left() > 0 && !must_answer);
            let (tools, schema) = (self.tools.as_ref(), querying.is_none().then_some(&self.schema));
            let reply =
                exchange.complete(client, &Request { messages: &messages, tools, schema, instead_of_tools: None })?;
            let Some(instance) = querying else { return Ok(self.read(&reply)) };
            if !wants_tools(&reply) {
                let prediction = self.read(&reply);
                if !prediction.failed() || reply.is_filtered() {
                    return Ok(prediction);
                }
                // The other methods answer under a schema, so the agent gets to do so too.
                must_answer = true;
                continue;
            }
            let results = run_queries(&reply, &mut **instance).map_err(|error| exchange.job.supervisor.abort(error))?;
            messages.push(reply.message);
            messages.extend(results);
        }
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
