//! What solving a sample cost. Inspect's own totals include the models that graded it.

use std::collections::HashSet;

use cascadeboard_model::Usage;

use crate::{
    error::ParseError,
    json::Node,
    results::{latency_ms, tokens},
    scalar,
};

pub fn of_solver(sample: Node, evaluated: &str) -> Result<Usage, ParseError> {
    let (totals, grading) = (sample.get("model_usage"), grading_calls(sample.get("events")));
    let of_model = |(model, total): (cascadeboard_model::Text, Node)| match &grading {
        Some(calls) => {
            let own = calls.iter().filter(|(grader, _)| *grader == model).map(|(_, usage)| *usage);
            own.reduce(|sum, usage| sum + usage).map_or(Some(read(total)), |graded| without(read(total), graded))
        }
        // With no events to tell what each model did, only the evaluated one counts.
        None if model != evaluated && totals.get(evaluated).is_object() => None,
        None if totals.members().count() == 1 => without(read(total), read(sample.get("role_usage").get("grader"))),
        None => Some(read(total)),
    };
    let sum = totals.members().filter_map(of_model).fold(Usage::default(), |sum, usage| sum + usage);
    let cost_usd = sum.cost_usd.filter(|cost| cost.is_finite());
    Ok(Usage { latency_ms: latency_ms(sample, "total_time")?, cost_usd, ..sum })
}

/// The model and usage of each call that a scorer made. `None` if no call at all was logged.
fn grading_calls(events: Node) -> Option<Vec<(String, Usage)>> {
    let (mut calls, mut scoring_spans, mut in_scoring_step) = (None, HashSet::new(), false);
    for event in events.items() {
        let is_scorer = || matches!(event.get("type").text().as_str(), "scorer" | "scorers");
        match event.get("event").text().as_str() {
            "span_begin" if is_scorer() || scoring_spans.contains(&event.get("parent_id").text()) => {
                scoring_spans.extend(event.get("id").filled());
            }
            // Older logs have steps in place of spans.
            "step" if is_scorer() => in_scoring_step = event.get("action").text() == "begin",
            "model" => {
                let is_grading = in_scoring_step
                    || scoring_spans.contains(&event.get("span_id").text())
                    || event.get("role").text() == "grader";
                let calls: &mut Vec<_> = calls.get_or_insert_default();
                // A reply from the cache is not among the totals.
                if is_grading && event.get("cache").text() != "read" {
                    calls.push((event.get("model").text(), read(event.get("output").get("usage"))));
                }
            }
            _ => {}
        }
    }
    calls
}

fn read(usage: Node) -> Usage {
    let output_tokens = tokens([usage.get("output_tokens")]);
    let cached = tokens([usage.get("input_tokens_cache_read"), usage.get("input_tokens_cache_write")]).unwrap_or(0);
    // Some providers count cached tokens among the input and some beside it. The total tells which.
    let room = tokens([usage.get("total_tokens")]).unwrap_or(0).saturating_sub(output_tokens.unwrap_or(0));
    let with_cached = |plain: u64| plain.checked_add(cached).filter(|&all| all <= room).unwrap_or(plain);
    Usage {
        latency_ms: None,
        input_tokens: tokens([usage.get("input_tokens")]).map(with_cached),
        output_tokens,
        cost_usd: scalar::figure("total_cost", &usage.get("total_cost").text()).unwrap_or_default(),
    }
}

/// `None` if `part` is all of it.
fn without(total: Usage, part: Usage) -> Option<Usage> {
    let less = |total: Option<u64>, part: Option<u64>| total.map(|total| total.saturating_sub(part.unwrap_or(0)));
    let rest = Usage {
        latency_ms: None,
        input_tokens: less(total.input_tokens, part.input_tokens),
        output_tokens: less(total.output_tokens, part.output_tokens),
        cost_usd: total.cost_usd.map(|cost| (cost - part.cost_usd.unwrap_or(0.0)).max(0.0)),
    };
    let has_tokens = [rest.input_tokens, rest.output_tokens].into_iter().flatten().any(|tokens| tokens > 0);
    (has_tokens || part == Usage::default()).then_some(rest)
}
