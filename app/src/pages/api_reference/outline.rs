//! Reads the OpenAPI document into what the reference shows.

use std::collections::BTreeMap;

use serde_json::Value;

pub struct Outline {
    pub description: String,
    pub sections: Vec<Section>,
}

/// The routes of one tag, or the named types.
pub struct Section {
    pub tag: String,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub anchor: String,
    pub subject: Subject,
    pub description: Vec<Span>,
    pub members: Vec<Member>,
}

pub enum Subject {
    Route { method: String, path: String, role: String, summary: Vec<Span> },
    Type(String),
}

/// A route's parameter, body or response, or a type's field.
pub struct Member {
    pub name: String,
    pub is_required: bool,
    pub type_name: Vec<Span>,
    pub description: Vec<Span>,
}

#[derive(Clone)]
pub enum Span {
    Text(String),
    Code(String),
    /// A link to a named type.
    Type(String),
}

impl Outline {
    pub fn of(document: &Value) -> Self {
        let mut routes: BTreeMap<&str, Vec<Entry>> = BTreeMap::new();
        for (path, methods) in pairs(&document["paths"]) {
            for (method, operation) in pairs(methods) {
                routes.entry(text(&operation["tags"][0])).or_default().push(route(method, path, operation));
            }
        }
        let types = pairs(&document["components"]["schemas"]).map(|(name, schema)| named_type(name, schema));
        let sections = routes.into_iter().chain([("types", types.collect())]);
        Self {
            description: text(&document["info"]["description"]).into(),
            sections: sections.map(|(tag, entries)| Section { tag: tag.into(), entries }).collect(),
        }
    }
}

pub fn type_anchor(name: &str) -> String {
    format!("type-{name}")
}

/// Backticks are all the Markdown that the descriptions use.
pub fn prose(markdown: &str) -> Vec<Span> {
    let pieces = markdown.split('`').enumerate().filter(|(_, piece)| !piece.is_empty());
    pieces.map(|(place, piece)| if place % 2 == 1 { Span::Code(piece.into()) } else { plain(piece) }).collect()
}

fn route(method: &str, path: &str, operation: &Value) -> Entry {
    let parameters = items(&operation["parameters"])
        .map(|one| member(text(&one["name"]), one["required"] == true, type_name(&one["schema"]), one));
    let body = operation.get("requestBody").map(|body| member("body", true, content_type(body), body));
    let responses = pairs(&operation["responses"]).map(|(status, response)| {
        let status = if status == "default" { "error" } else { status };
        member(&format!("→ {status}"), false, content_type(response), response)
    });
    Entry {
        anchor: text(&operation["operationId"]).into(),
        subject: Subject::Route {
            method: method.to_uppercase(),
            path: path.into(),
            role: text(&operation["x-role"]).into(),
            summary: prose(text(&operation["summary"])),
        },
        description: description(operation),
        members: parameters.chain(body).chain(responses).collect(),
    }
}

fn named_type(name: &str, schema: &Value) -> Entry {
    let subject = Subject::Type(name.into());
    Entry { anchor: type_anchor(name), subject, description: description(schema), members: fields(schema) }
}

fn fields(schema: &Value) -> Vec<Member> {
    if let Some(parts) = schema.get("allOf") {
        return items(parts).flat_map(fields).collect();
    }
    let Some(properties) = schema.get("properties") else {
        let name = if schema.get("$ref").is_some() { "…" } else { "value" };
        return vec![member(name, false, type_name(schema), &Value::Null)];
    };
    let is_required = |name: &str| items(&schema["required"]).any(|required| required == name);
    pairs(properties).map(|(name, field)| member(name, is_required(name), type_name(field), field)).collect()
}

fn member(name: &str, is_required: bool, type_name: Vec<Span>, described: &Value) -> Member {
    Member { name: name.into(), is_required, type_name, description: description(described) }
}

fn description(described: &Value) -> Vec<Span> {
    prose(text(&described["description"]))
}

fn content_type(body: &Value) -> Vec<Span> {
    let choices = pairs(&body["content"]).map(|(media_type, content)| match content.get("schema") {
        Some(schema) if media_type.ends_with("json") => type_name(schema),
        _ => vec![Span::Code(media_type.into())],
    });
    joined(choices, " or ")
}

fn type_name(schema: &Value) -> Vec<Span> {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        vec![Span::Type(name.into())]
    } else if let Some(choices) = schema.get("oneOf") {
        joined(items(choices).map(type_name), " or ")
    } else if let Some(values) = schema.get("enum") {
        joined(items(values).map(|value| vec![Span::Code(text(value).into())]), " | ")
    } else if schema["items"].is_object() {
        [vec![plain("list of ")], type_name(&schema["items"])].concat()
    } else if schema["additionalProperties"].is_object() {
        [vec![plain("map of ")], type_name(&schema["additionalProperties"])].concat()
    } else if schema["type"].is_array() {
        joined(items(&schema["type"]).map(|name| vec![plain(text(name))]), " or ")
    } else {
        vec![plain(schema["type"].as_str().unwrap_or("any"))]
    }
}

fn joined(parts: impl Iterator<Item = Vec<Span>>, separator: &str) -> Vec<Span> {
    parts.collect::<Vec<_>>().join(&plain(separator))
}

fn plain(text: &str) -> Span {
    Span::Text(text.into())
}

fn pairs(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
