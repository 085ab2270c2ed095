//! From failures to a decision: gains, labels, versions, reference lines and reviews.

mod exclusions;
mod gains;
mod labels;
mod reference_lines;
mod reviews;
mod versions;

use serde_json::Value;

use crate::app::TestApp;

/// The ids of the samples that `query` lists, in order of id.
#[track_caller]
fn listed(app: &TestApp, query: &str) -> Vec<String> {
    let list = app.ask(&format!("b/samples?sort=id&limit=1000&{query}"));
    list["samples"].as_array().unwrap().iter().map(|sample| text(&sample["id"])).collect()
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}
