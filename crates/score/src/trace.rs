//! What an agent's trace says about the rules that it met.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use cascadeboard_model::{Change, Json, keywords};
use foldhash::{HashMap, HashSet};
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
            Self::NeverRead => "never read the rule that caused this",
            Self::Refused => "was denied access to the rule that caused this",
            Self::Read => "read the rule, and still missed this",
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

    /// Why each of `misses` was missed, or `None` if it has no rule. `rule_of` gives a rule with the table that it is
    /// defined on. A cascade cannot be followed past a rule that was not read, so the one nearest to the action takes the blame.
    pub fn blame<'r>(
        &self,
        misses: &[usize],
        missed_cause: impl Fn(usize) -> Option<usize>,
        rule_of: impl Fn(usize) -> Option<(&'r str, &'r str)>,
    ) -> Vec<Option<Retrieval>> {
        let quoted = self.quoted(misses.iter().filter_map(|&miss| Some(rule_of(miss)?.0)));
        let unread = |miss| {
            let (rule, table) = rule_of(miss).filter(|(rule, _)| !quoted.contains(rule))?;
            Some(self.retrieval(rule, table)).filter(|found| *found != Retrieval::Read)
        };
        // For each miss, what became of the first unread rule on the way to it. A chain is followed only once.
        let mut first_unread: HashMap<usize, Option<Retrieval>> = HashMap::default();
        let blame = |&miss: &usize| {
            let chain = std::iter::successors(Some(miss), |&miss| missed_cause(miss));
            let new: Vec<_> = chain.take_while(|link| !first_unread.contains_key(link)).collect();
            for &link in new.iter().rev() {
                let earlier = missed_cause(link).and_then(|cause| first_unread[&cause]);
                first_unread.insert(link, earlier.or_else(|| unread(link)));
            }
            rule_of(miss).map(|_| first_unread[&miss].unwrap_or(Retrieval::Read))
        };
        misses.iter().map(blame).collect()
    }

    /// Those of `rules` whose names occur in a result that lists none.
    fn quoted<'r>(&self, rules: impl Iterator<Item = &'r str>) -> HashSet<&'r str> {
        if self.unlisted.is_empty() {
            return HashSet::default();
        }
        let rules = Vec::from_iter(rules.collect::<HashSet<_>>());
        // The quickest kind to build. It fails only past two billion states, which no record is long enough for.
        let names = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&rules);
        let found =
            names.iter().flat_map(|names| self.unlisted.iter().flat_map(|&text| names.find_overlapping_iter(text)));
        found.map(|found| rules[found.pattern().as_usize()]).collect()
    }

    fn retrieval(&self, rule: &str, trigger_table: &str) -> Retrieval {
        if self.read.contains(rule) {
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
