//! What an agent's trace says about the rules that it met.

use cascadeboard_model::{Change, Json, keywords};
use foldhash::HashSet;
use serde::Deserialize;
use serde_json::value::RawValue;

keywords! {
    pub enum Retrieval {
        NeverRead = "never_read",
        Refused = "refused",
        Read = "read",
    }
}

impl Retrieval {
    pub fn label(self) -> &'static str {
        match self {
            Self::NeverRead => "never read a rule behind it",
            Self::Refused => "was refused a rule behind it",
            Self::Read => "read the rule and still missed",
        }
    }
}

#[derive(Deserialize)]
struct Entry<'a> {
    role: Option<String>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    rules_read: Option<Vec<String>>,
    rules_refused: Option<Vec<String>>,
    tables_refused: Option<Vec<String>>,
}

#[derive(Debug, Default)]
pub struct RulesMet<'a> {
    read: HashSet<String>,
    refused: HashSet<String>,
    refused_tables: HashSet<String>,
    /// Tool results that do not list their rules, in which a rule counts as read if its name occurs.
    unlisted: Vec<&'a str>,
}

impl<'a> RulesMet<'a> {
    /// `None` if the trace is not a list of entries.
    pub fn in_trace(trace: &'a Json) -> Option<Self> {
        let mut met = Self::default();
        for entry in serde_json::from_str::<Vec<Entry>>(trace.as_str()).ok()? {
            let listed = entry.rules_read.is_some() || entry.rules_refused.is_some() || entry.tables_refused.is_some();
            if !listed && entry.role.as_deref() == Some("tool") {
                met.unlisted.extend(entry.content.map(RawValue::get));
            }
            met.read.extend(entry.rules_read.into_iter().flatten());
            met.refused.extend(entry.rules_refused.into_iter().flatten());
            met.refused_tables.extend(entry.tables_refused.into_iter().flatten());
        }
        Some(met)
    }

    /// Why `miss` was missed, or `None` if it has no rule. `rule_of` gives a rule with the table that it is defined on.
    /// A cascade cannot be followed past a rule that was not read, so the one nearest to the action takes the blame.
    pub fn blame<'r>(
        &self,
        miss: usize,
        missed_cause: impl Fn(usize) -> Option<usize>,
        rule_of: impl Fn(usize) -> Option<(&'r str, &'r str)>,
    ) -> Option<Retrieval> {
        rule_of(miss)?;
        let rules = std::iter::successors(Some(miss), |&miss| missed_cause(miss)).filter_map(rule_of);
        let unread = rules.map(|(rule, table)| self.retrieval(rule, table)).filter(|found| *found != Retrieval::Read);
        Some(unread.last().unwrap_or(Retrieval::Read))
    }

    pub fn retrieval(&self, rule: &str, trigger_table: &str) -> Retrieval {
        if self.read.contains(rule) || self.unlisted.iter().any(|content| content.contains(rule)) {
            Retrieval::Read
        } else if self.refused.contains(rule) || self.refused_tables.contains(trigger_table) {
            Retrieval::Refused
        } else {
            Retrieval::NeverRead
        }
    }
}

/// The table on which the rule behind `change` is defined: that of its cause, or else its own.
pub fn trigger_table<'a>(change: &'a Change, changes: &'a [Change]) -> &'a str {
    &change.cause.and_then(|cause| changes.get(cause as usize)).unwrap_or(change).table
}
