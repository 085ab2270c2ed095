//! An episode as a language model reads and writes it.

use cascadeboard_gym::{
    agents::{FINISH, History, Intent, tool_names},
    world::{Keyed, Table},
};
use cascadeboard_model::{Json, Text};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    answer::AnswerForm,
    api::{Completion, Schema},
    prompts::PromptValues,
};

pub const ACTOR_PROMPT: &str = "actor.md";
pub const BRIEFING_PLACEHOLDERS: [&str; 5] = ["goal", "policies", "schema", "records", "max_turns"];

/// A model is given the words of the goal and the policies, and not their checks.
pub fn briefing_values(briefing: &Json) -> PromptValues {
    let part = |key| briefing.get(key).unwrap_or_else(|| Json::of(&()));
    let text = |of: &Json| of.get("text").map(|text| text.text()).unwrap_or_default();
    let policies: Vec<_> = part("policies").items().unwrap_or_default().iter().map(text).collect();
    PromptValues::from([
        ("goal", text(&part("goal"))),
        ("policies", if policies.is_empty() { "none".into() } else { policies.join(" ") }),
        ("schema", part("tables").text()),
        ("records", part("records").text()),
        ("max_turns", part("max_turns").text()),
    ])
}

/// An action as the actor is asked to write it. Text that held none stays as it was.
pub fn action_text(reasoning: &str, action: &Json) -> String {
    #[derive(Serialize)]
    struct Written<'a> {
        reasoning: &'a str,
        tool: Json,
        parameters: Option<Json>,
    }
    match action.get("tool") {
        Some(tool) => Json::of(&Written { reasoning, tool, parameters: action.get("parameters") }).into(),
        // Some servers refuse an empty message.
        None => Some(action.text()).filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "(no answer)".into()),
    }
}

pub fn message(role: &str, content: impl Into<String>) -> Value {
    json!({"role": role, "content": content.into()})
}

/// The schema of an object with an id, and any of the fields of `tables`. Every value is text, as in the records.
fn parameters<'t>(tables: impl Iterator<Item = &'t Table>) -> Json {
    let names = ["id"].into_iter().chain(tables.flat_map(|table| table.keys().map(Text::as_str)));
    // In order, since a model under a schema must write the keys in it.
    let properties: Keyed<_> = names.map(|name| (name, json!({"type": "string"}))).collect();
    Json::from_compact(format!(
        r#"{{"type":"object","properties":{},"additionalProperties":false}}"#,
        Json::of(&properties).as_str()
    ))
}

pub fn tools(history: &History) -> Value {
    let tool = |name: Text, parameters: Json| json!({"type": "function", "function": {"name": name, "parameters": parameters}});
    let tables = history.briefing.tables.0.iter();
    let of_tables =
        tables.flat_map(|(name, table)| tool_names(name).map(move |name| tool(name, parameters([table].into_iter()))));
    of_tables.chain([tool(FINISH.into(), parameters([].into_iter()))]).collect()
}

pub fn action_schema(history: &History) -> Schema {
    let tables = &history.briefing.tables.0;
    let tools: Vec<_> = tables.keys().flat_map(|table| tool_names(table)).chain([FINISH.into()]).collect();
    // Written out, so that the model reasons before it names a tool.
    let schema = format!(
        concat!(
            r#"{{"type":"object","properties":{{"reasoning":{{"type":"string"}},"tool":{{"type":"string","enum":{}}},"#,
            r#""parameters":{}}},"required":["reasoning","tool","parameters"],"additionalProperties":false}}"#
        ),
        json!(tools),
        parameters(tables.values()).as_str()
    );
    Schema { name: "action", strict: false, schema: Json::from_compact(schema) }
}

/// The reply's first tool call, or else the action in its text.
pub fn read_intent(reply: &Completion, history: &History) -> Intent {
    let text = reply.text();
    if let Some(flaw) = reply.flaw() {
        return Intent::unreadable(&text, flaw);
    }
    if let Some(call) = reply.tool_calls().first() {
        let parameters = Some(&call.arguments).filter(|arguments| !arguments.trim().is_empty());
        let given = Json::of(&json!({"tool": call.name, "parameters": parameters}));
        return Intent { reasoning: text.trim().into(), ..history.read_intent(&given) };
    }
    let prediction = AnswerForm::Call.read(text.clone());
    let Some(answer) = prediction.answer else {
        return Intent::unreadable(&text, "the text holds no action that can be read");
    };
    let mut intent = history.read_intent(answer.json());
    if intent.reasoning.is_empty() {
        intent.reasoning = text.split(['{', '`']).next().unwrap_or_default().trim().into();
    }
    intent
}

/// The model's own message, and a result for each of its calls, as the API demands.
pub fn tool_turn(reply: &Completion, result: String) -> Vec<Value> {
    let results =
        [result].into_iter().chain(std::iter::repeat(json!({"error": "only a turn's first call runs"}).to_string()));
    let calls = reply.tool_calls().into_iter().zip(results);
    let results = calls.map(|(call, content)| json!({"role": "tool", "tool_call_id": call.id, "content": content}));
    [reply.message.clone()].into_iter().chain(results).collect()
}
