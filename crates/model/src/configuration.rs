//! The configuration of a ServiceNow instance, as `servicenow pull` saves it and a benchmark keeps it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A row of the Table API, with raw values. A column that the user may not read is absent.
pub type InstanceRow = BTreeMap<String, String>;

/// Each field is named after the instance's table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstanceConfiguration {
    /// Business rules.
    pub sys_script: Vec<InstanceRow>,
    pub sys_dictionary: Vec<InstanceRow>,
    pub sys_choice: Vec<InstanceRow>,
    pub contract_sla: Vec<InstanceRow>,
    /// For each table that extends another, that table, whose rules and columns it inherits.
    pub parents: BTreeMap<String, String>,
    /// What could not be read, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl InstanceConfiguration {
    /// Its key on a benchmark's first line.
    pub const KEY: &str = "servicenow_configuration";
    /// The tag that says where a run's model got an instance's rules from.
    pub const RUN_TAG: &str = "configuration";
}

/// The files in the folder that `servicenow pull` writes.
pub mod pull_files {
    pub const MANIFEST: &str = "pull.json";
    pub const LOG: &str = "sys_audit.jsonl";
    pub const CONFIGURATION: &str = "configuration.json";
}
