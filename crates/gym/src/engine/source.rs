//! Where a cascade gets its rules. A predictor with a query budget loads rules and records only as they are needed.

use crate::world::{Configuration, Operation, Records, Relation, Rule, Sla, Value};

pub trait RuleSource<'w> {
    fn rules(&mut self, table: &str, operation: Operation) -> Vec<&'w Rule>;

    /// Called before a record is read, to bring it up to date.
    fn before_record(&mut self, _records: &mut Records, _table: &str, _id: &str) {}

    /// Called before a record's children are read, to bring them up to date.
    fn before_children(&mut self, _records: &mut Records, _relation: &Relation, _parent: &str) {}

    /// The choices of a field, if the source has them to give. Otherwise those of the dictionary stand.
    fn choices(&mut self, _table: &str, _field: &str) -> Option<&'w [Value]> {
        None
    }

    fn created(&mut self, _table: &str, _id: &str) {}
}

/// A source with no rules, so that only the dictionary applies.
pub struct NoRules;

impl<'w> RuleSource<'w> for NoRules {
    fn rules(&mut self, _: &str, _: Operation) -> Vec<&'w Rule> {
        Vec::new()
    }
}

impl<'w> RuleSource<'w> for Configuration<'w> {
    fn rules(&mut self, table: &str, operation: Operation) -> Vec<&'w Rule> {
        let rules = self.rules.iter().copied().chain(self.slas.iter().flat_map(Sla::rules));
        rules.filter(|rule| rule.watches(table, operation)).collect()
    }
}
