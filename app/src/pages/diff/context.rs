//! What is a click away from a diff: the action, the state, and each run's raw output, error and trace.

use cascadeboard_board::questions::{Case, SampleFacts};
use cascadeboard_model::{Change, Extra, Json, Task, count};
use leptos::prelude::*;

use crate::{
    components::{Card, facts, folded},
    context::PageContext,
    environment::Medium,
    words::{self, sanitize, sanitize_lines, shortened},
};

/// Longer text is cut, so that one huge output cannot stall the page.
const LONGEST: usize = 200_000;

pub fn context(cx: &PageContext, SampleFacts { sample, .. }: &SampleFacts, cases: &[Case]) -> Option<AnyView> {
    let keys = [("World", &sample.world), ("Split", &sample.split), ("Trajectory", &sample.trajectory)];
    let keys = keys.map(|(name, value)| (name.to_owned(), value.as_deref().unwrap_or_default().to_owned()));
    let has_keys = keys.iter().any(|(_, value)| !value.is_empty()) || !sample.tags.is_empty();
    let keys =
        facts(keys.into_iter().chain(sample.tags.iter().map(|(name, value)| (name.to_string(), value.to_string()))));
    let given = [("Action", &sample.action), ("State", &sample.state)].into_iter();
    let mut parts: Vec<_> = given.filter_map(|(name, json)| Some(folded(name, block(json.as_ref()?)))).collect();
    parts.extend(others(&sample.extra, cx.task()));
    parts.extend(other_columns(&sample.changes));

    let of_sample = (has_keys || !parts.is_empty()).then(|| {
        view! { <Card id="sample" title="The sample">{keys}<div class="folds">{parts}</div></Card> }.into_any()
    });
    let cards: Vec<_> =
        of_sample.into_iter().chain(cases.iter().filter_map(|case| of_prediction(case, cx.task()))).collect();
    (cx.medium == Medium::Site)
        .then(|| view! { <div class="grid items-start gap-4 lg:grid-cols-2">{cards}</div> }.into_any())
}

fn of_prediction(case: &Case, task: Task) -> Option<AnyView> {
    let mut parts = Vec::new();
    parts.extend(case.error.as_deref().map(|error| folded("Error", text_block(error))));
    let raw = if case.repaired { "Raw output (its JSON had to be repaired)" } else { "Raw output" };
    parts.extend(case.output.as_deref().map(|output| folded(raw, text_block(output))));
    parts.extend(case.trace.as_ref().map(trace));
    parts.extend(others(&case.extra, task));
    let usage = &case.usage;
    let tokens = |tokens: Option<u64>| tokens.map(|tokens| cascadeboard_model::with_commas(tokens as usize));
    let spent = [
        ("Latency (ms)", usage.latency_ms.map(words::amount)),
        ("Input tokens", tokens(usage.input_tokens)),
        ("Output tokens", tokens(usage.output_tokens)),
        ("Cost (USD)", usage.cost_usd.map(words::amount)),
    ];
    if parts.is_empty() && spent.iter().all(|(_, figure)| figure.is_none()) {
        return None;
    }
    let (id, title, spent) = (
        format!("prediction-{}", case.run.id),
        case.run.name.clone(),
        facts(spent.map(|(name, figure)| (name, figure.unwrap_or_default()))),
    );
    Some(view! { <Card id=id title=title>{spent}<div class="folds">{parts}</div></Card> }.into_any())
}

/// Keys that the product does not know, but for those that the task's own view shows.
fn others(extra: &Extra, task: Task) -> impl Iterator<Item = AnyView> {
    let is_shown = move |key: &str| {
        key == task.answer_key() || matches!((task, key), (Task::Constraint, "steps") | (Task::Label, "messages"))
    };
    extra.iter().filter(move |(key, _)| !is_shown(key)).map(|(key, value)| folded(key.as_str(), block(value)))
}

fn other_columns(changes: &[Change]) -> Option<AnyView> {
    let with_more = changes.iter().filter(|change| !change.extra.is_empty());
    let line = |change: &Change| format!("{}.{}  {}", change.table, change.field, Json::of(&change.extra).as_str());
    let lines: Vec<_> = with_more.map(line).collect();
    (!lines.is_empty()).then(|| folded("The audit rows' other columns", text_block(&lines.join("\n"))))
}

fn trace(trace: &Json) -> AnyView {
    let Some(entries) = trace.items() else { return folded("Trace", block(trace)) };
    let queries = entries.iter().filter(|entry| entry.get("role").is_some_and(|role| role.text() == "tool")).count();
    folded(
        format!("Trace: {}", if queries > 0 { count(queries, "query") } else { count(entries.len(), "entry") }),
        messages(&entries),
    )
}

/// Chat messages or tool calls, each with what was asked and what came back.
pub fn messages(entries: &[Json]) -> AnyView {
    let entry = |entry: &Json| {
        let Some(mut members) = entry.members() else { return view! { <li>{block(entry)}</li> }.into_any() };
        let (role, name) = (members.remove("role"), members.remove("name"));
        let who = name.or(role).map(|who| shortened(&who.text(), 40));
        let input = members.remove("input").map(|input| view! { <code>{sanitize(&input.text())}</code> });
        let content = members.remove("content").filter(|content| content.as_str() != "null");
        let plain = |value: &Json| {
            value
                .items()
                .map_or_else(|| value.text(), |items| items.iter().map(Json::text).collect::<Vec<_>>().join(", "))
        };
        let rest = facts(members.iter().map(|(key, value)| (key.replace('_', " "), plain(value))));
        view! { <li><p><strong>{who}</strong>" "{input}</p>{content.as_ref().map(block)}{rest}</li> }.into_any()
    };
    view! { <ol class="trace">{entries.iter().map(entry).collect::<Vec<_>>()}</ol> }.into_any()
}

pub fn block(json: &Json) -> AnyView {
    text_block(&if json.as_str().starts_with('"') { json.text() } else { json.pretty() })
}

fn text_block(text: &str) -> AnyView {
    let end = text.floor_char_boundary(LONGEST);
    let rest = if end < text.len() { "\n… cut here: an export has all of it." } else { "" };
    view! { <pre class="scroll" tabindex="0">{sanitize_lines(&text[..end]) + rest}</pre> }.into_any()
}
