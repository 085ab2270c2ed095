//! The model's completion from one call.

use cascadeboard_formats::FILTER_REASONS;
use cascadeboard_model::Usage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Endpoint, usage};

/// Finish reasons, in lower case. Gateways pass on those of the provider behind them.
const CUT_OFF: [&str; 4] = ["length", "max_tokens", "model_length", "model_context_window_exceeded"];
const BAD_CALL: [&str; 2] = ["function_call_filter", "malformed_function_call"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Completion {
    /// Whole, since some servers need their own additions back, such as the signatures of a model's reasoning.
    pub message: Value,
    pub finish_reason: Option<String>,
    /// The kind of structured output that was asked for.
    pub response_format: Option<String>,
    pub spent: Usage,
    /// Whether the server seems to have read only a part of the prompt.
    #[serde(default)]
    pub prompt_truncated: bool,
}

pub struct ToolCall<'r> {
    pub id: &'r Value,
    pub name: &'r str,
    pub arguments: String,
}

impl Completion {
    /// `None` if the body is no completion. A gateway may report an error under status 200.
    pub(super) fn read(body: &str, endpoint: &Endpoint, sent: &str) -> Option<Self> {
        let mut body: Value = serde_json::from_str(body).ok()?;
        endpoint.hide_secrets(&mut body, sent);
        let choice = &body["choices"][0];
        let mut message = choice["message"].as_object().cloned().unwrap_or_default();
        message.retain(|key, value| key == "content" || !value.is_null());
        message.insert("role".into(), "assistant".into());
        // OpenRouter calls some of a provider's filters "error" or "stop", and gives the provider's word beside that.
        let native = choice["native_finish_reason"].as_str().filter(|reason| is_among(reason, &FILTER_REASONS));
        // Gemini sends no choice at all for a prompt that it blocks.
        let is_blocked = ["/promptFeedback/blockReason", "/prompt_feedback/block_reason"]
            .iter()
            .any(|at| choice.is_null() && body.pointer(at).is_some_and(Value::is_string));
        let completion = Self {
            message: message.into(),
            finish_reason: is_blocked
                .then_some("content_filter")
                .or(native)
                .or(choice["finish_reason"].as_str())
                .map(Into::into),
            response_format: None,
            spent: usage::read(&body["usage"]),
            prompt_truncated: false,
        };
        let is_error = choice["error"].is_object() || choice["finish_reason"] == "error";
        // Gemini leaves the message out where it has no text for it.
        let is_whole = choice["message"].is_object() || completion.flaw().is_some();
        (completion.is_filtered() || (is_whole && !is_error)).then_some(completion)
    }

    pub fn text(&self) -> String {
        match &self.message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().or(self.message["refusal"].as_str()).unwrap_or_default().into(),
        }
    }

    /// Why the completion counts as failed, whatever its text holds.
    pub fn flaw(&self) -> Option<&'static str> {
        match self.finish_reason.as_deref().unwrap_or_default() {
            reason if is_among(reason, &CUT_OFF) => Some("the answer is cut off at the limit of tokens"),
            reason if is_among(reason, &FILTER_REASONS) => Some("the server's content filter withheld the answer"),
            reason if is_among(reason, &BAD_CALL) => Some("the server could not read the model's tool call"),
            _ if self.message["refusal"].as_str().is_some_and(|it| !it.is_empty()) => Some("the model refused"),
            _ => None,
        }
    }

    pub fn is_filtered(&self) -> bool {
        self.finish_reason.as_deref().is_some_and(|reason| is_among(reason, &FILTER_REASONS))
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

/// Gemini adds a cause to the reason, as in `content_filter: RECITATION`.
fn is_among(finish_reason: &str, reasons: &[&str]) -> bool {
    let reason = finish_reason.split([':', ' ']).next().unwrap_or_default();
    reasons.iter().any(|known| reason.eq_ignore_ascii_case(known))
}
