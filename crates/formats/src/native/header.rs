//! The optional first line of a native file.

use cascadeboard_model::{BenchmarkAbout, Json, Keyword, RunAbout, Tags, Task};

use crate::{Header, Warnings, error::ParseError, json::Node, scalar};

pub fn describes(line: Node, kind: &str) -> bool {
    line.get(kind).is_object() && line.get("id").present().is_none()
}

pub fn read(line: Node) -> Result<Header, ParseError> {
    let mut header = Header::default();
    read_benchmark(line.get("benchmark"), &mut header)?;
    read_run(line.get("run"), &mut header)?;
    for (key, value) in line.members().filter(|(key, _)| !describes(line, key) || (key != "run" && key != "benchmark"))
    {
        if key == "benchmark" {
            header.benchmark_name = value.filled();
        } else if is_attribute(&key) {
            let help = "move it inside \"run\" or \"benchmark\"";
            return Err(ParseError::new(format!("\"{key}\" stands beside the description of the file"), help));
        } else {
            let extra = if describes(line, "run") { &mut header.run.extra } else { &mut header.benchmark.extra };
            extra.insert(key, value.to_json());
        }
    }
    Ok(header)
}

fn read_benchmark(benchmark: Node, header: &mut Header) -> Result<(), ParseError> {
    let BenchmarkAbout { description, simulated, tags, extra } = &mut header.benchmark;
    for (key, value) in benchmark.members() {
        match key.as_str() {
            "name" => header.benchmark_name = value.filled(),
            "task" => header.task = keyword("task", value)?,
            "description" => *description = value.text(),
            "simulated" => *simulated = scalar::switch("simulated", &value.text())?,
            "tags" => *tags = read_tags(value)?,
            _ => _ = extra.insert(key, value.to_json()),
        }
    }
    Ok(())
}

fn read_run(run: Node, header: &mut Header) -> Result<(), ParseError> {
    // Every field is named, so that a new attribute does not compile until it is read here.
    let RunAbout { model, method, rollout, description, tags, extra } = &mut header.run;
    for (key, value) in run.members() {
        match key.as_str() {
            "name" => header.run_name = value.filled(),
            // A run may have another tool's `task`, which is kept as an unknown key.
            "task" if keyword::<Task>("task", value).is_ok_and(|task| task.is_some()) => {
                header.task = keyword("task", value)?
            }
            "model" => *model = value.filled(),
            "method" => *method = value.filled(),
            "rollout" if value.text() == "unknown" => {}
            "rollout" => *rollout = keyword("rollout", value)?,
            "description" => *description = value.text(),
            "tags" => *tags = read_tags(value)?,
            _ => _ = extra.insert(key, value.to_json()),
        }
    }
    Ok(())
}

/// Whether `key` has a meaning inside `"benchmark"` or `"run"`.
fn is_attribute(key: &str) -> bool {
    let abouts = [Json::of(&BenchmarkAbout::default()), Json::of(&RunAbout::default())];
    let is_field = abouts.iter().any(|about| Node::of(about).members().any(|(field, _)| field == key));
    matches!(key, "name" | "task") || (is_field && key != "extra")
}

fn keyword<K: Keyword>(key: &str, value: Node) -> Result<Option<K>, ParseError> {
    let parsed = value.filled().map(|text| K::parse(key, &text)).transpose();
    parsed.map_err(|unknown| ParseError::new(unknown.to_string(), unknown.help()))
}

fn read_tags(value: Node) -> Result<Tags, ParseError> {
    value.read(&mut Warnings::default(), super::record::tags)
}
