//! The model's completion from one call.

use cascadeboard_model::Usage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Endpoint;

#[derive(Clone, Serialize, Deserialize)]
pub struct Completion {
    /// Whole, since some servers need their own additions back, such as the signatures of a model's reasoning.
    pub message: Value,
    pub finish_reason: Option<String>,
    /// The kind of structured output that was asked for.
    pub response_format: Option<String>,
    pub spent: Usage,
}

pub struct ToolCall<'r> {
    pub id: &'r Value,
    pub name: &'r str,
    pub arguments: String,
}

impl Completion {
    /// `None` if the body is no completion. A gateway may report an error under status 200.
    pub(super) fn read(body: &str, endpoint: &Endpoint) -> Option<Self> {
        let mut body: Value = serde_json::from_str(body).ok()?;
        endpoint.hide_key(&mut body);
        let (choice, usage) = (&body["choices"][0], &body["usage"]);
        if choice["error"].is_object() || choice["finish_reason"] == "error" {
            return None;
        }
        let mut message = choice["message"].as_object()?.clone();
        message.retain(|key, value| key == "content" || !value.is_null());
        message.insert("role".into(), "assistant".into());
        let spent = Usage {
            input_tokens: usage["prompt_tokens"].as_u64(),
            output_tokens: usage["completion_tokens"].as_u64(),
            cost_usd: usage["cost"].as_f64().filter(|cost| *cost >= 0.0),
            latency_ms: None,
        };
        let finish_reason = choice["finish_reason"].as_str().map(Into::into);
        Some(Self { message: message.into(), finish_reason, response_format: None, spent })
    }

    pub fn text(&self) -> String {
        match &self.message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().or(self.message["refusal"].as_str()).unwrap_or_default().into(),
        }
    }

    /// Why the completion counts as failed, whatever its text holds.
    pub fn flaw(&self) -> Option<&'static str> {
        match self.finish_reason.as_deref() {
            Some("length") => Some("the answer is cut off at the limit of tokens"),
            Some("content_filter") => Some("the server's content filter withheld the answer"),
            _ if self.message["refusal"].as_str().is_some_and(|it| !it.is_empty()) => Some("the model refused"),
            _ => None,
        }
    }

    pub fn tool_calls(&self) -> Vec<ToolCall<'_>> {
        let calls = self.message["tool_calls"].as_array().into_iter().flatten();
        let calls = calls.map(|call| {
            // The API says that arguments are text. Some servers send the object itself.
            let arguments = &call["function"]["arguments"];
            let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), Into::into);
            ToolCall { id: &call["id"], name: call["function"]["name"].as_str().unwrap_or_default(), arguments }
        });
        calls.collect()
    }
}
