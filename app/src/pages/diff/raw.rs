//! Text and JSON as they were imported: in a block that scrolls, or as a list of messages.

use cascadeboard_model::Json;
use cascadeboard_present::words::{sanitize, sanitize_lines, shortened};
use leptos::prelude::*;

use crate::{components::Facts, prerender::Prerender};

/// Longer text is cut, so that one huge output cannot stall the page.
const LONGEST: usize = 200_000;

/// Sanitised, and cut to length.
pub struct RawText(String);

impl RawText {
    pub fn new(text: &str) -> Self {
        let end = text.floor_char_boundary(LONGEST);
        let rest = if end < text.len() { "\n… cut here: an export has all of it." } else { "" };
        Self(sanitize_lines(&text[..end]) + rest)
    }

    pub fn of_json(json: &Json) -> Self {
        Self::new(&if json.as_str().starts_with('"') { json.text() } else { json.pretty() })
    }
}

#[component]
pub fn RawBlock(text: RawText) -> impl IntoView {
    view! {
        <pre class="scroll" tabindex="0">
            {text.0}
        </pre>
    }
    .prerender()
}

/// A chat message or a tool call, with what was asked and what came back.
pub enum TraceEntry {
    Message {
        speaker: Option<String>,
        input: Option<String>,
        content: Option<RawText>,
        others: Vec<(String, String)>,
    },
    /// Any JSON that is not an object.
    Other(RawText),
}

impl TraceEntry {
    pub fn new(entry: &Json) -> Self {
        let Some(mut members) = entry.members() else { return Self::Other(RawText::of_json(entry)) };
        let (role, name) = (members.remove("role"), members.remove("name"));
        let (input, content) = (members.remove("input"), members.remove("content"));
        Self::Message {
            speaker: name.or(role).map(|speaker| shortened(&speaker.text(), 40)),
            input: input.map(|input| sanitize(&input.text())),
            content: content.filter(|content| content.as_str() != "null").as_ref().map(RawText::of_json),
            others: members.iter().map(|(key, value)| (key.replace('_', " "), on_one_line(value))).collect(),
        }
    }
}

fn on_one_line(value: &Json) -> String {
    value.items().map_or_else(|| value.text(), |items| items.iter().map(Json::text).collect::<Vec<_>>().join(", "))
}

#[component]
pub fn TraceList(entries: Vec<TraceEntry>) -> impl IntoView {
    let items = entries.into_iter().map(|entry| view! { <TraceItem entry /> });
    view! { <ol class="trace">{items.collect_view()}</ol> }.prerender()
}

#[component]
fn TraceItem(entry: TraceEntry) -> impl IntoView {
    match entry {
        TraceEntry::Message { speaker, input, content, others } => view! {
            <li>
                <p>
                    <strong>{speaker}</strong>
                    " "
                    {input.map(|input| view! { <code>{input}</code> })}
                </p>
                {content.map(|text| view! { <RawBlock text /> })}
                <Facts pairs=others />
            </li>
        }
        .prerender(),
        TraceEntry::Other(text) => view! {
            <li>
                <RawBlock text />
            </li>
        }
        .prerender(),
    }
}
