//! A sample's messages. Inspect moves long texts out of them, into `attachments`.

use std::collections::HashMap;

use cascadeboard_model::Json;

use crate::{
    answer::ToolCall,
    json::Node,
    results::{
        reply::{self, ModelReply},
        trace::{self, Turn},
    },
};

/// One for each of the output's choices, and at least one.
pub fn replies(output: Node, attachments: Node) -> Vec<ModelReply> {
    let reply = |choice: Node| ModelReply {
        prose: prose(choice.get("message").get("content"), attachments),
        calls: choice.get("message").get("tool_calls").items().map(|it| call(it, attachments)).collect(),
        error: reply::unfinished(choice.get("stop_reason")),
    };
    let mut replies: Vec<_> = output.get("choices").items().map(reply).collect();
    replies.resize_with(replies.len().max(1), ModelReply::default);
    // A solver may set the completion to something else than the first choice's text.
    if let Some(completion) = output.get("completion").filled() {
        replies[0].prose = resolved(completion, attachments);
    }
    replies
}

/// The calls of the last turn that made any, unless a tool rejected one.
pub fn last_calls(messages: Node, attachments: Node) -> Vec<ToolCall> {
    let mut calls = None;
    for message in messages.items() {
        if message.get("tool_calls").items().next().is_some() {
            calls = Some(message.get("tool_calls"));
        } else if message.get("error").error().is_some() {
            calls = None;
        }
    }
    calls.into_iter().flat_map(Node::items).map(|it| call(it, attachments)).collect()
}

fn call(call: Node, attachments: Node) -> ToolCall {
    let arguments = call.get("arguments");
    if !arguments.as_str().contains("attachment://") {
        return ToolCall::listed(call);
    }
    // Each piece after the first starts with a key, which is followed by the string's closing quote.
    let mut pieces = arguments.as_str().split("\"attachment://");
    let mut whole = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.split_once('"').and_then(|(key, rest)| Some((attachments.get(key).present()?, rest))) {
            Some((text, rest)) => whole.extend([text.as_str(), rest]),
            None => whole.extend(["\"attachment://", piece]),
        }
    }
    ToolCall { arguments: whole, ..ToolCall::listed(call) }
}

fn resolved(text: String, attachments: Node) -> String {
    text.strip_prefix("attachment://").and_then(|key| attachments.get(key).present()).map_or(text.clone(), Node::text)
}

fn prose(content: Node, attachments: Node) -> String {
    if !content.is_list() {
        return resolved(content.text(), attachments);
    }
    let texts = content.items().filter(|part| part.get("type").text() == "text");
    texts.map(|part| resolved(part.get("text").text(), attachments)).collect::<Vec<_>>().join("\n")
}

/// The conversation, if the model used tools. Otherwise it only repeats the output.
pub fn trace(messages: Node, attachments: Node) -> Option<Json> {
    messages.items().find(|message| message.get("role").text() == "tool")?;
    let calls = messages.items().flat_map(|message| message.get("tool_calls").items());
    let inputs: HashMap<_, _> = calls.map(|call| (call.get("id").text(), call.get("arguments"))).collect();
    trace::of(messages.items().map(|message| Turn {
        role: message.get("role").text(),
        name: message.get("function").filled(),
        input: message.get("tool_call_id").filled().and_then(|id| inputs.get(&id)).map(|input| input.to_json()),
        content: prose(message.get("content"), attachments),
    }))
}
