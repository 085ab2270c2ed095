//! What a predictor that queries a world may not read.

use cascadeboard_model::Text;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Access {
    /// Tables none of whose business rules and SLA definitions may be read.
    pub deny_rules_of: Vec<Text>,
    /// Single rules and SLA definitions, by name.
    pub deny_rules: Vec<Text>,
    /// Tables whose records may not be read.
    pub deny_records_of: Vec<Text>,
}

impl Access {
    pub fn shows_records_of(&self, table: &str) -> bool {
        self.deny_records_of.iter().all(|denied| denied != table)
    }
}
