//! Writing native files.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use cascadeboard_model::{BenchmarkAbout, Extra, Json, Rollout, RunAbout, Tags, Task};
use serde::Serialize;

/// Writes a sample or a prediction.
pub fn write_line(out: &mut impl Write, record: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, record)?;
    out.write_all(b"\n")
}

pub fn write_benchmark_header(out: &mut impl Write, name: &str, task: Task, about: &BenchmarkAbout) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        name: &'a str,
        task: Task,
        #[serde(skip_serializing_if = "str::is_empty")]
        description: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        simulated: bool,
        #[serde(skip_serializing_if = "Tags::is_empty")]
        tags: &'a Tags,
        #[serde(flatten)]
        extra: &'a Extra,
    }
    let BenchmarkAbout { description, simulated, tags, extra } = about;
    let line = Line { name, task, description, simulated: *simulated, tags, extra };
    write_line(out, &BTreeMap::from([("benchmark", line)]))
}

/// As [`write_run_header`], naming any task but `cascade`, so that a benchmark of another task refuses the run.
pub fn write_run_header_for(out: &mut impl Write, name: &str, task: Task, about: &RunAbout) -> io::Result<()> {
    let mut about = about.clone();
    if !task.is_default() {
        about.extra.entry("task".into()).or_insert(Json::of(&task));
    }
    write_run_header(out, name, &about)
}

pub fn write_run_header(out: &mut impl Write, name: &str, about: &RunAbout) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        name: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        model: &'a Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        method: &'a Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        rollout: &'a Option<Rollout>,
        #[serde(skip_serializing_if = "str::is_empty")]
        description: &'a str,
        #[serde(skip_serializing_if = "Tags::is_empty")]
        tags: &'a Tags,
        #[serde(flatten)]
        extra: &'a Extra,
    }
    let RunAbout { model, method, rollout, description, tags, extra } = about;
    write_line(out, &BTreeMap::from([("run", Line { name, model, method, rollout, description, tags, extra })]))
}
