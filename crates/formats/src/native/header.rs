//! The optional first line of a native file.

use cascadeboard_model::{Keyword, Tags, Task};

use crate::{Header, Warnings, fault::ParseError, json::Node, scalar};

pub fn describes(line: Node, kind: &str) -> bool {
    line.get(kind).is_object() && line.get("id").present().is_none()
}

pub fn read(line: Node) -> Result<Header, ParseError> {
    let mut header = Header::default();
    for (key, value) in line.get("benchmark").members() {
        match key.as_str() {
            "name" => header.benchmark_name = value.filled(),
            "task" => header.task = keyword("task", value)?,
            "description" => header.benchmark.description = value.text(),
            "simulated" => header.benchmark.simulated = scalar::switch("simulated", &value.text())?,
            "tags" => header.benchmark.tags = tags(value)?,
            _ => _ = header.benchmark.extra.insert(key, value.to_json()),
        }
    }
    for (key, value) in line.get("run").members() {
        match key.as_str() {
            "name" => header.run_name = value.filled(),
            // A run may have another tool's `task`, which is kept.
            "task" if keyword::<Task>("task", value).is_ok_and(|task| task.is_some()) => {
                header.task = keyword("task", value)?
            }
            "model" => header.run.model = value.filled(),
            "method" => header.run.method = value.filled(),
            "rollout" if value.text() == "unknown" => {}
            "rollout" => header.run.rollout = keyword("rollout", value)?,
            "description" => header.run.description = value.text(),
            "tags" => header.run.tags = tags(value)?,
            _ => _ = header.run.extra.insert(key, value.to_json()),
        }
    }
    for (key, value) in line.members().filter(|(key, _)| !describes(line, key) || (key != "run" && key != "benchmark"))
    {
        if key == "benchmark" {
            header.benchmark_name = value.filled();
        } else if OWN_KEYS.contains(&key.as_str()) {
            let help = "move it inside \"run\" or \"benchmark\"";
            return Err(ParseError::new(format!("\"{key}\" stands beside the description of the file"), help));
        } else {
            let extra = if describes(line, "run") { &mut header.run.extra } else { &mut header.benchmark.extra };
            extra.insert(key, value.to_json());
        }
    }
    Ok(header)
}

const OWN_KEYS: [&str; 8] = ["name", "task", "description", "simulated", "tags", "model", "method", "rollout"];

fn keyword<K: Keyword>(key: &str, value: Node) -> Result<Option<K>, ParseError> {
    let parsed = value.filled().map(|text| K::parse(key, &text)).transpose();
    parsed.map_err(|unknown| ParseError::new(unknown.to_string(), unknown.help()))
}

fn tags(value: Node) -> Result<Tags, ParseError> {
    value.read(&mut Warnings::default(), super::record::tags)
}
