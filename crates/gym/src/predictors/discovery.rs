//! Follows a cascade as it would unfold, and asks for each table's rules and each record when it first needs them.

use std::sync::Arc;

use cascadeboard_model::{Change, Text};
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::{
    Action, Instance,
    engine::{RuleSource, foresee},
    query::{Query, QueryResult},
    world::{Dictionary, FieldValues, Operation, Records, Relation, Rule, Sla, USUAL_DEPTH_LIMIT, Value},
};

pub struct Discovered<'w> {
    pub changes: Vec<Change>,
    pub rules: Vec<&'w Rule>,
    /// The records before the action: as queried, or else as believed.
    pub records: Records,
    /// Some rules were refused, or beyond the budget.
    pub has_gaps: bool,
}

pub fn discover<'w>(
    dictionary: &'w Dictionary,
    instance: &mut Instance<'w>,
    believed: &Records,
    action: &Action,
    step: u32,
) -> Discovered<'w> {
    let mut explorer = Explorer {
        dictionary,
        instance,
        rules: IndexMap::new(),
        slas: HashMap::default(),
        choices: HashMap::default(),
        current: HashSet::default(),
        listed: HashSet::default(),
        created: HashSet::default(),
        unreadable: HashSet::default(),
        before: believed.clone(),
        has_gaps: false,
    };
    let changes = foresee(dictionary, &mut explorer, USUAL_DEPTH_LIMIT, believed, action, step);
    let Explorer { rules, before, has_gaps, .. } = explorer;
    Discovered { changes, rules: rules.into_values().flatten().collect(), records: before, has_gaps }
}

/// Caches its queries, so that none is paid for twice in a step.
struct Explorer<'a, 'w> {
    dictionary: &'w Dictionary,
    instance: &'a mut Instance<'w>,
    rules: IndexMap<(Text, Operation), Vec<&'w Rule>>,
    slas: HashMap<Text, Vec<&'w Sla>>,
    choices: HashMap<(Text, Text), Option<&'w [Value]>>,
    /// Records that the cascade may have written to, which a query's result must therefore not overwrite.
    current: HashSet<(Text, Text)>,
    listed: HashSet<(Relation, Text)>,
    created: HashSet<(Text, Text)>,
    unreadable: HashSet<Text>,
    before: Records,
    has_gaps: bool,
}

impl<'w> Explorer<'_, 'w> {
    fn ask(&mut self, query: &Query) -> Option<QueryResult<'w>> {
        (self.instance.queries_left() > 0).then(|| self.instance.ask(query))
    }

    fn ask_for_rules(&mut self, query: &Query) -> Option<QueryResult<'w>> {
        let answer = self.ask(query);
        self.has_gaps |= answer.as_ref().is_none_or(QueryResult::is_incomplete);
        answer
    }

    fn slas(&mut self, table: &str) -> &[&'w Sla] {
        if !self.slas.contains_key(table) {
            let answer = Sla::could_time(table, self.dictionary).then(|| self.ask_for_rules(&Query::slas(table)));
            let slas = if let Some(Some(QueryResult::Slas { read, .. })) = answer { read } else { Vec::new() };
            self.slas.insert(table.into(), slas);
        }
        &self.slas[table]
    }

    /// Queries the records whose `field` is `value`. A record in `expected` that is not returned was believed wrongly.
    fn refresh(&mut self, records: &mut Records, table: &str, (field, value): (&str, &str), expected: Vec<Text>) {
        let answer =
            if self.unreadable.contains(table) { None } else { self.ask(&Query::new(table, [(field, value)])) };
        if let Some(QueryResult::Records(rows)) = answer {
            rows.iter().for_each(|(id, row)| self.correct(records, table, id, Some(row)));
            for id in expected.iter().filter(|id| !rows.contains_key(*id)) {
                self.correct(records, table, id, None);
            }
            self.current.extend(rows.keys().map(|id| (table.into(), id.clone())));
        } else {
            self.unreadable.insert(table.into());
            self.current.extend(expected.into_iter().map(|id| (table.into(), id)));
        }
    }

    fn correct(&mut self, records: &mut Records, table: &str, id: &Text, row: Option<&Arc<FieldValues>>) {
        if self.current.contains(&(table.into(), id.clone())) || records.get(table, id) == row {
            return;
        }
        for records in [records, &mut self.before] {
            match row {
                Some(row) => records.put(table, id, row.clone()),
                None => records.remove(table, id),
            }
        }
    }
}

impl<'w> RuleSource<'w> for Explorer<'_, 'w> {
    fn rules(&mut self, table: &str, operation: Operation) -> Vec<&'w Rule> {
        let key = (Text::from(table), operation);
        if let Some(rules) = self.rules.get(&key) {
            return rules.clone();
        }
        let answer = self.ask_for_rules(&Query::rules(table, operation));
        let mut rules = if let Some(QueryResult::Rules { read, .. }) = answer { read } else { Vec::new() };
        if operation != Operation::Delete {
            rules.extend(self.slas(table).iter().flat_map(|sla| sla.rules()));
        }
        self.rules.insert(key, rules.clone());
        rules
    }

    fn before_record(&mut self, records: &mut Records, table: &str, id: &str) {
        if !self.current.contains(&(table.into(), id.into())) {
            self.refresh(records, table, ("id", id), vec![id.into()]);
        }
    }

    fn before_children(&mut self, records: &mut Records, relation: &Relation, parent: &str) {
        let parent_table = self.dictionary.referred(&relation.table, &relation.field).cloned().unwrap_or_default();
        let is_new = self.created.contains(&(parent_table, parent.into()));
        if !is_new && self.listed.insert((relation.clone(), parent.into())) {
            let expected = records.children(relation, parent).into_iter().map(|(id, _)| id.clone()).collect();
            self.refresh(records, &relation.table, (&relation.field, parent), expected);
        }
    }

    fn choices(&mut self, table: &str, field: &str) -> Option<&'w [Value]> {
        let key = (Text::from(table), Text::from(field));
        if let Some(&choices) = self.choices.get(&key) {
            return choices;
        }
        let answer = self.ask(&Query::choices(table, field));
        let choices = if let Some(QueryResult::Choices(choices)) = answer { Some(choices) } else { None };
        self.choices.insert(key, choices);
        choices
    }

    fn created(&mut self, table: &str, id: &str) {
        self.created.insert((table.into(), id.into()));
        self.current.insert((table.into(), id.into()));
    }
}
