//! An agent's conversation, as a prediction's trace.

use cascadeboard_model::Json;
use serde::Serialize;

use crate::limits;

#[derive(Serialize)]
pub struct Turn {
    pub role: String,
    /// The tool's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Json>,
    pub content: String,
}

/// `None` if there are no turns.
pub fn of(turns: impl Iterator<Item = Turn>) -> Option<Json> {
    let turns: Vec<_> = turns.take(limits::STEPS).collect();
    (!turns.is_empty()).then(|| Json::of(&turns))
}
