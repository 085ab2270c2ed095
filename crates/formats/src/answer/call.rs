//! A tool call, in each provider's shape.

use cascadeboard_model::Json;

use crate::json::{self, Node};

pub struct ToolCall {
    pub name: String,
    /// Usually a JSON object. A custom tool takes any text.
    pub arguments: String,
}

impl ToolCall {
    /// Reads what a provider lists as a call.
    pub fn listed(call: Node) -> Self {
        let inner = ["function", "custom", "functionCall"].iter().map(|key| call.get(key)).find(|it| it.is_object());
        let call = inner.unwrap_or(call);
        let arguments = ["arguments", "input", "args", "parameters"].iter().find_map(|key| call.get(key).present());
        // Inspect's `function` is the name.
        let name = call.get("name").or(call.get("function")).text();
        Self { name, arguments: arguments.map(Node::text).unwrap_or_default() }
    }

    /// A value in a model's text, if it has both a name and arguments.
    pub fn in_text(value: Node) -> Option<Self> {
        Some(Self::listed(value)).filter(|call| !call.name.is_empty() && !call.arguments.is_empty())
    }

    /// The call itself, as an answer to the action task.
    pub fn as_action(&self) -> Json {
        let parameters =
            if self.arguments.is_empty() { Json::of(&()) } else { super::value_from_text(&self.arguments) };
        let (tool, parameters) = (json::string(&self.name), parameters.as_str());
        Json::from_compact(format!("{{\"tool\":{},\"parameters\":{parameters}}}", tool.as_str()))
    }
}
