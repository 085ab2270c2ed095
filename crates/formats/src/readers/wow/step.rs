//! A step of a trajectory, as every task's files hold it.

use cascadeboard_model::{Json, Text};

use crate::json::Node;

pub struct Step {
    pub trajectory: Text,
    /// From 1.
    pub number: u32,
    pub content: Json,
}

impl Step {
    pub fn id(&self) -> Text {
        format!("{}/{}", self.trajectory, self.number).into()
    }
}

pub fn audits(step: Node) -> Node {
    step.get("audits").or(step.get("ground_truth_state").get("sysauditrecord"))
}

pub fn action(action: Node) -> Json {
    let Some(tool) = action.get("tool_name").present() else { return action.to_json() };
    let others = action.members().filter(|(key, _)| key != "tool_name" && key != "tool");
    let others = others.map(|(key, value)| format!(",{}:{}", serde_json::Value::from(key.as_str()), value.as_str()));
    Json::from_compact(format!("{{\"tool\":{}{}}}", tool.as_str(), others.collect::<String>()))
}

/// A file's name, without its folder and its ending.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.to_ascii_lowercase().rfind(".json").map_or(name, |end| &name[..end])
}
