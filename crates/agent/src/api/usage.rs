//! What a call used and cost, from the `usage` that each provider writes in its own way.

use cascadeboard_model::Usage;
use serde_json::Value;

/// xAI's unit of cost.
const TICKS_A_DOLLAR: f64 = 1e10;

pub fn read(usage: &Value) -> Usage {
    let input_tokens = usage["prompt_tokens"].as_u64();
    let read = Usage {
        input_tokens,
        output_tokens: output_tokens(usage, input_tokens),
        cost_usd: cost(usage),
        latency_ms: None,
    };
    // No prompt is empty, so these zeros stand for counts that the server does not keep.
    if input_tokens == Some(0) && read.output_tokens.unwrap_or(0) == 0 {
        return Usage { cost_usd: read.cost_usd.filter(|cost| *cost > 0.0), ..Usage::default() };
    }
    read
}

/// Thinking is billed as output. OpenAI counts it in `completion_tokens`, and Gemini and xAI only in the total.
fn output_tokens(usage: &Value, input: Option<u64>) -> Option<u64> {
    let completion = usage["completion_tokens"].as_u64();
    let rest_of_total = usage["total_tokens"].as_u64().zip(input).and_then(|(total, input)| total.checked_sub(input));
    let reasoning = usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
    // A count that exceeds the completion's cannot be a part of it.
    let apart = reasoning.or(usage["reasoning_tokens"].as_u64()).filter(|tokens| Some(*tokens) > completion);
    completion.max(rest_of_total).max(apart.map(|tokens| tokens.saturating_add(completion.unwrap_or(0))))
}

fn cost(usage: &Value) -> Option<f64> {
    let amount = |value: &Value| value.as_f64().filter(|amount| *amount >= 0.0);
    let charged = amount(&usage["cost"]).or(amount(&usage["cost_in_usd_ticks"]).map(|ticks| ticks / TICKS_A_DOLLAR));
    let upstream = amount(&usage["cost_details"]["upstream_inference_cost"]);
    // With the user's own provider key, OpenRouter's cost is only its fee. Otherwise it includes the upstream cost.
    if usage["is_byok"].as_bool().unwrap_or(upstream > charged) {
        upstream.map(|upstream| upstream + charged.unwrap_or(0.0))
    } else {
        charged
    }
}
