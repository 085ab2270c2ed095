//! A request's body, in the dialect that the server has been found to accept.

use cascadeboard_model::{Extra, Json};
use serde::Serialize;
use serde_json::Value;

use super::failure::RequestFailure;
use crate::Settings;

pub const FORMAT_WORDS: [&str; 6] =
    ["response_format", "response format", "json_schema", "json_object", "structured output", "grammar"];

#[derive(Clone, Copy)]
pub struct Request<'r> {
    pub messages: &'r [Value],
    pub tools: Option<&'r Value>,
    /// The form of the answer, once the model must give it. Some servers would never call a tool under a schema.
    pub schema: Option<&'r Schema>,
    /// The form of the answer on a server that refuses tools. Without it, such a refusal ends the job.
    pub instead_of_tools: Option<&'r Schema>,
}

impl<'r> Request<'r> {
    pub fn for_json(messages: &'r [Value], schema: &'r Schema) -> Self {
        Self { messages, tools: None, schema: Some(schema), instead_of_tools: None }
    }
}

#[derive(Serialize)]
pub struct Schema {
    pub name: &'static str,
    /// Only for a schema whose objects require all their keys and allow no others.
    pub strict: bool,
    /// Text, since models write keys in the schema's order.
    pub schema: Json,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum StructuredOutput {
    #[default]
    Schema,
    Object,
    Text,
}

/// The API has no way to ask what a server supports, so this is found by trying.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    structure: StructuredOutput,
    structure_works: bool,
    /// OpenAI's reasoning models refuse `max_tokens`, and older servers ignore its successor.
    max_completion_tokens: bool,
    refuses_tools: bool,
}

impl Dialect {
    pub fn adapt<'r>(self, request: &Request<'r>) -> Request<'r> {
        let schema = request.instead_of_tools.filter(|_| self.refuses_tools);
        schema.map_or(*request, |schema| Request::for_json(request.messages, schema))
    }

    pub fn response_format(self, request: &Request) -> Option<&'static str> {
        request.schema?;
        match self.structure {
            StructuredOutput::Schema => Some("json_schema"),
            StructuredOutput::Object => Some("json_object"),
            StructuredOutput::Text => None,
        }
    }

    /// The dialect to try next, if this one may have caused the failure.
    pub fn after(self, failure: &RequestFailure, request: &Request) -> Option<Self> {
        if request.instead_of_tools.is_some() && failure.refuses_tools() {
            return Some(Self { refuses_tools: true, ..self });
        }
        if !failure.is_of_the_body() {
            return None;
        }
        if !self.max_completion_tokens && failure.mentions(&["max_completion_tokens"]) {
            return Some(Self { max_completion_tokens: true, ..self });
        }
        self.response_format(request)?;
        // Not every server names the parameter that it rejects.
        let is_suspect = !self.structure_works && (failure.is_invalid() || failure.mentions(&FORMAT_WORDS));
        let structure =
            if self.structure == StructuredOutput::Schema { StructuredOutput::Object } else { StructuredOutput::Text };
        is_suspect.then_some(Self { structure, ..self })
    }

    /// Keeps what `worked`. A dialect that failed proves nothing about the server.
    pub fn learn(&mut self, worked: Self, request: &Request) {
        self.max_completion_tokens |= worked.max_completion_tokens;
        self.refuses_tools |= worked.refuses_tools;
        if request.schema.is_some() && !self.structure_works {
            (self.structure, self.structure_works) = (worked.structure, true);
        }
    }
}

#[derive(Serialize)]
struct Body<'r> {
    model: &'r str,
    messages: &'r [Value],
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'r Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'r str>,
    #[serde(flatten)]
    extra: &'r Extra,
}

#[derive(Serialize)]
struct ResponseFormat<'r> {
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_schema: Option<&'r Schema>,
}

impl Request<'_> {
    pub(super) fn body(&self, settings: &Settings, dialect: Dialect) -> String {
        let json_schema = self.schema.filter(|_| dialect.structure == StructuredOutput::Schema);
        let body = Body {
            model: &settings.model,
            messages: self.messages,
            tools: self.tools,
            // The tools stay declared, since earlier messages refer to them.
            tool_choice: self.tools.and(self.schema).map(|_| "none"),
            response_format: dialect.response_format(self).map(|r#type| ResponseFormat { r#type, json_schema }),
            temperature: settings.temperature,
            max_tokens: settings.max_tokens.filter(|_| !dialect.max_completion_tokens),
            max_completion_tokens: settings.max_tokens.filter(|_| dialect.max_completion_tokens),
            reasoning_effort: settings.reasoning_effort.as_deref(),
            extra: &settings.extra_body,
        };
        crate::json::text(&body)
    }
}
