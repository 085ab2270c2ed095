//! What a model sent back, as a prediction.

use cascadeboard_model::{Prediction, Usage, quoted};

use crate::{
    AnswerSpec, NoAnswer, Warnings,
    answer::{Choices, Found, ToolCall},
    json::Node,
};

/// Where OpenAI and Anthropic say why a reply ended.
pub const STOP_KEYS: [&str; 2] = ["finish_reason", "stop_reason"];
/// The stop reasons, in lower case, with which providers withhold an answer.
pub const FILTER_REASONS: [&str; 9] = [
    "content_filter",
    "content_filtered",
    "guardrail_intervened",
    "safety",
    "recitation",
    "prohibited_content",
    "blocklist",
    "spii",
    "refusal",
];
const SEVERAL_CHOICES: &str = "an output is a response with several choices, of which the first was taken";
const SEVERAL_CALLS: &str = "a reply has several tool calls that hold an answer, of which the last was taken";

#[derive(Default)]
pub struct ModelReply {
    pub prose: String,
    pub calls: Vec<ToolCall>,
    /// Why the call failed, or the model did not finish.
    pub error: Option<String>,
}

impl ModelReply {
    pub fn failure(error: String) -> Self {
        Self { error: Some(error), ..Self::default() }
    }

    /// One of the `choices` of OpenAI's chat or completions API.
    pub fn of_choice(choice: Node) -> Self {
        let reply = Self::of_message(choice.get("message"));
        let error = reply.error.or_else(|| message(choice.get("error")));
        Self {
            prose: if reply.prose.is_empty() { choice.get("text").text() } else { reply.prose },
            error: error.or_else(|| unfinished(choice.get("finish_reason"))),
            calls: reply.calls,
        }
    }

    /// A message of OpenAI's chat API or of Anthropic's.
    pub fn of_message(message: Node) -> Self {
        let mut reply = Self::of_parts(message.get("content"));
        let calls = message.get("tool_calls").items().chain(message.get("function_call").present());
        reply.calls.extend(calls.map(ToolCall::listed));
        let error = reply.error.or_else(|| refusal(message)).or_else(|| unfinished(message.get("stop_reason")));
        Self { error, ..reply }
    }

    /// A response of OpenAI's Responses API.
    pub fn of_response(response: Node) -> Self {
        let reply = Self::of_items(response.get("output"));
        Self { error: reply.error.or_else(|| unfinished(response.get("status"))), ..reply }
    }

    fn of_items(items: Node) -> Self {
        let messages: Vec<_> = of_type(items, &["message"]).map(|it| Self::of_parts(it.get("content"))).collect();
        let cut = items.items().map(|item| item.get("status")).find(|status| status.text() == "incomplete");
        Self {
            prose: messages.iter().map(|message| message.prose.as_str()).collect::<Vec<_>>().join("\n\n"),
            calls: of_type(items, &["function_call", "custom_tool_call"]).map(ToolCall::listed).collect(),
            error: messages.into_iter().find_map(|message| message.error).or_else(|| unfinished(cut?)),
        }
    }

    /// A message's content, which is a string or a list of parts, without its reasoning.
    pub fn of_parts(content: Node) -> Self {
        let texts = of_type(content, &["text", "output_text"]).map(|part| part.get("text").text());
        Self {
            prose: if content.is_list() { texts.collect() } else { content.text() },
            calls: of_type(content, &["tool_use"]).map(ToolCall::listed).collect(),
            error: content.items().find_map(refusal),
        }
    }

    /// An `output` that is a provider's message or response, stored whole.
    pub fn stored_in(output: &str, warnings: &mut Warnings) -> Option<Self> {
        // Spares most outputs a second parse.
        let telling = ["role", "choices", "tool_calls", "type"];
        let found = telling.iter().any(|key| output.contains(key)).then(|| Found::parsed(output))??;
        let value = Node::of(&found.value);
        let lists = |list, types| of_type(list, types).next().is_some();
        let items = &["message", "function_call", "custom_tool_call"];
        if value.get("choices").first().get("message").is_object() {
            value.get("choices").items().nth(1).inspect(|_| warnings.add(SEVERAL_CHOICES));
            Some(Self::of_choice(value.get("choices").first()))
        } else if value.get("role").text() == "assistant" || value.get("tool_calls").is_list() {
            Some(Self::of_message(value))
        } else if lists(value.get("output"), items) {
            Some(Self::of_response(value))
        } else if lists(value, items) {
            Some(Self::of_items(value))
        } else {
            let is_content = lists(value, &["tool_use", "thinking"]) || value.first().get("text").is_string();
            (is_content && value.first().get("type").is_string()).then(|| Self::of_parts(value))
        }
    }

    /// A prediction with no id yet. The answer is in a call's arguments, else the text, else it is the call itself.
    pub fn into_prediction(self, spec: &AnswerSpec, warnings: &mut Warnings) -> Prediction {
        let output = self.output();
        // What looks whole in a stopped reply may be a draft, or a call that the provider closed.
        if self.error.is_some() {
            return Prediction {
                error: self.error,
                output: output.filter(|it| !it.is_empty()),
                ..Prediction::default()
            };
        }
        let is_attempt = |text: &String| !matches!(spec.check(text), Err(NoAnswer::NotFound | NoAnswer::Empty));
        let in_call = |call: &ToolCall| submitted(call).into_iter().chain([call.arguments.clone()]).find(is_attempt);
        let mut attempts: Vec<_> = self.calls.iter().filter_map(in_call).collect();
        if spec.task.truth_is_action() && attempts.is_empty() && !is_attempt(&self.prose) {
            attempts = self.calls.iter().map(|call| call.as_action().into()).collect();
        }
        if attempts.len() > 1 {
            warnings.add(SEVERAL_CALLS);
        }
        Prediction { output, ..spec.prediction(attempts.pop().unwrap_or(self.prose), warnings) }
    }

    /// As [`Self::into_prediction`], where the reply may name a choice by its key.
    pub fn into_choice(self, choices: &Choices, spec: &AnswerSpec, warnings: &mut Warnings) -> Prediction {
        let texts: Vec<_> = self.calls.iter().rev().filter_map(submitted).chain([self.prose.clone()]).collect();
        let key = texts.iter().find_map(|text| choices.key_in(text)).filter(|_| self.error.is_none());
        match key.and_then(|key| choices.prediction(key, spec, warnings)) {
            Some(chosen) => Prediction { output: self.output(), ..chosen },
            None => self.into_prediction(spec, warnings),
        }
    }

    fn output(&self) -> Option<String> {
        let parts = std::iter::once(&self.prose).chain(self.calls.iter().map(|call| &call.arguments));
        Some(parts.filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The text that an agent hands in with a call such as `submit(answer)`.
fn submitted(call: &ToolCall) -> Option<String> {
    let arguments = Found::parsed(&call.arguments)?.value;
    Some(Node::of(&arguments).get("answer")).filter(|answer| answer.is_string()).map(Node::text)
}

fn of_type<'j>(list: Node<'j>, types: &'static [&'static str]) -> impl Iterator<Item = Node<'j>> {
    list.items().filter(move |item| types.contains(&item.get("type").text().as_str()))
}

fn refusal(part: Node) -> Option<String> {
    part.get("refusal").filled().map(|reason| format!("the model refused: {reason}"))
}

/// Why a reply with this stop reason holds no answer. Providers keep adding reasons, so only the known ends count as finished.
pub fn unfinished(stop_reason: Node) -> Option<String> {
    match stop_reason.text().to_ascii_lowercase().as_str() {
        "" | "unknown" | "stop" | "stop_sequence" | "end" | "end_turn" | "end_of_turn" | "eos" | "eos_token" => None,
        "complete" | "completed" | "tool_call" | "tool_calls" | "tool_use" | "function_call" => None,
        _ => stopped_early(&stop_reason.text()).or_else(|| Some(stopped_with(&stop_reason.text()))),
    }
}

/// As [`unfinished`], for the reasons that are known to end a reply before its answer.
pub fn stopped_early(stop_reason: &str) -> Option<String> {
    // Gemini adds a cause, as in `content_filter: RECITATION`.
    match stop_reason.to_ascii_lowercase().split(':').next()? {
        "refusal" => Some("the model refused".into()),
        "length"
        | "max_tokens"
        | "max_output_tokens"
        | "model_length"
        | "model_context_window_exceeded"
        | "content_filter"
        | "incomplete" => Some(NoAnswer::CutOff.to_string()),
        "error" | "abort" | "cancelled" | "pause_turn" => Some(stopped_with(stop_reason)),
        reason if FILTER_REASONS.contains(&reason) => Some(stopped_with(stop_reason)),
        _ => None,
    }
}

fn stopped_with(stop_reason: &str) -> String {
    format!("the model did not finish: it stopped with {}", quoted(stop_reason))
}

/// Numbers the generations of one request from `first_trial`. They share its tokens and cost, so the totals stay right.
pub fn as_trials(mut generations: Vec<Prediction>, first_trial: u32, usage: Usage) -> Vec<Prediction> {
    let count = generations.len() as u64;
    for (index, prediction) in (0_u32..).zip(&mut generations) {
        let share = |tokens: u64| tokens / count + u64::from(u64::from(index) < tokens % count);
        prediction.trial = first_trial.saturating_add(index);
        prediction.usage = Usage {
            latency_ms: usage.latency_ms,
            input_tokens: usage.input_tokens.map(share),
            output_tokens: usage.output_tokens.map(share),
            cost_usd: usage.cost_usd.map(|cost| cost / count as f64),
        };
    }
    generations
}

/// What an error says, if it is one.
pub fn message(error: Node) -> Option<String> {
    error.error().map(|error| error.get("message").filled().unwrap_or_else(|| error.text()))
}
