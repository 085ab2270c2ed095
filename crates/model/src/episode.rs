//! What an agent did on one task of a gym, as a run keeps it.

use serde::{Deserialize, Serialize};

use crate::{Change, Extra, Json, Text, keywords};

/// The reported metric that says how well an agent's world model predicts the task's obvious actions.
pub const WORLD_MODEL_IOU: &str = "world_model_iou";
/// The tag of a run that names its agent's world model.
pub const WORLD_MODEL_TAG: &str = "world_model";

keywords! {
    /// The Action Judge's classes.
    pub enum Verdict {
        Critical = "critical",
        Exploratory = "exploratory",
        Noisy = "noisy",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    pub split: Text,
    pub world_hash: Text,
    /// What the agent was told at the start.
    pub briefing: Json,
    pub turns: Vec<Turn>,
}

impl Episode {
    /// Among a prediction's unknown keys.
    pub const KEY: &str = "episode";

    /// `None` if the key is missing, or is another tool's.
    pub fn among(keys: &Extra) -> Option<Self> {
        serde_json::from_str(keys.get(Self::KEY)?.as_str()).ok()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// What ran: a call, or the text in which none could be read.
    pub action: Json,
    /// What the world model expected of the action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreseen: Option<Vec<AuditRow>>,
    /// Why the world model's answer about the action cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foresight_error: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<AuditRow>,
    /// What the agent was shown. The turn that finishes has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Json>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub violations: Vec<BrokenPolicy>,
    /// The candidates that `lookahead` did not take.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed_over: Vec<Proposal>,
    /// Under `editact`, what the actor wanted to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    /// Missing if the judge's answer cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// It ran, unless it has an objection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<Proposal>,
}

impl Turn {
    /// Whether a revision ran in the proposal's place.
    pub fn is_revised(&self) -> bool {
        self.revision.as_ref().is_some_and(|revision| revision.objection.is_none())
    }
}

/// An action that was considered before anything ran.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    pub action: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreseen: Option<Vec<AuditRow>>,
    /// Why it should not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objection: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BrokenPolicy {
    pub policy: String,
    /// The index, among the turn's changes, of the one that broke it.
    pub change: usize,
    /// Missing if the action itself, or the dictionary, made that change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Text>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AuditRow {
    pub table: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Text>,
    pub field: Text,
    pub old: Text,
    pub new: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Text>,
}

impl From<&Change> for AuditRow {
    fn from(change: &Change) -> Self {
        let Change { table, record, field, old, new, rule, .. } = change.clone();
        Self { table, record, field, old, new, rule }
    }
}

impl From<&AuditRow> for Change {
    fn from(row: &AuditRow) -> Self {
        let AuditRow { table, record, field, old, new, rule } = row.clone();
        Self { table, record, field, old, new, rule, ..Self::default() }
    }
}
