//! One action's writes, and the rules that each sets off.

use std::{collections::BTreeMap, mem, ops::Range, sync::Arc};

use cascadeboard_model::{Change, Text, Tier};

use super::{
    RuleSource, TieBreak,
    trigger::{Record, Trigger},
};
use crate::{
    Action,
    world::{
        Condition, DEEPEST, DELETED, Dictionary, Effect, FieldValues, OnDelete, Operation, Path, Records, Relation,
        Rule, When, record_id,
    },
};

/// Limits the total work, since rules that loop and branch can explode well within the depth limit.
const MOST_WRITES: usize = 2_000;

pub struct Cascade<'a, 'w> {
    pub(super) dictionary: &'w Dictionary,
    pub(super) source: &'a mut dyn RuleSource<'w>,
    pub(super) records: &'a mut Records,
    ties: TieBreak,
    depth_limit: u32,
    step: u32,
    writes: usize,
    /// By table, a serial below which no id of this step is free.
    least_serials: BTreeMap<Text, u32>,
    log: Vec<Change>,
    queued: Vec<(&'w Rule, Trigger, WriteCause<'w>)>,
}

/// Why a write is made.
#[derive(Clone, Copy, Default)]
struct WriteCause<'w> {
    rule: Option<&'w Rule>,
    cause: Option<u32>,
    depth: u32,
}

/// The fields that a write sets, in order, each with the last before rule that set it, if any.
type FieldWriters<'w> = Vec<(Text, Option<&'w Rule>)>;

impl<'a, 'w> Cascade<'a, 'w> {
    pub(super) fn new(
        dictionary: &'w Dictionary,
        source: &'a mut dyn RuleSource<'w>,
        records: &'a mut Records,
        ties: TieBreak,
        depth_limit: u32,
        step: u32,
    ) -> Self {
        Self {
            dictionary,
            source,
            records,
            ties,
            depth_limit,
            step,
            writes: 0,
            least_serials: BTreeMap::new(),
            log: Vec::new(),
            queued: Vec::new(),
        }
    }

    /// `hidden` is a hidden factor's rule. It runs last on the record acted on, even if the action was rejected.
    pub fn run(mut self, action: &Action, hidden: Option<&'w Rule>) -> Vec<Change> {
        self.write(action.operation, &action.table, &action.id, &action.values, WriteCause::default());
        self.run_queued();
        if let Some(rule) = hidden
            && let Some(current) = self.record(&action.table, &action.id)
        {
            let trigger = Trigger { previous: current.row.clone(), current };
            self.fire(rule, &trigger, WriteCause { rule: Some(rule), cause: None, depth: 1 });
            self.run_queued();
        }
        self.log
    }

    fn run_queued(&mut self) {
        while !self.queued.is_empty() {
            let mut jobs = mem::take(&mut self.queued);
            jobs.sort_by_key(|(rule, ..)| self.ties.turn(rule));
            for (rule, trigger, origin) in jobs {
                self.fire(rule, &trigger, origin);
            }
        }
    }

    fn write(
        &mut self,
        operation: Operation,
        table: &str,
        id: &str,
        values: &FieldValues,
        origin: WriteCause<'w>,
    ) -> Option<()> {
        self.writes += 1;
        if self.writes > MOST_WRITES || origin.depth > 2 * DEEPEST {
            return None;
        }
        let (mut trigger, mut authors) = self.propose(operation, table, id, values)?;
        let mut rules = if origin.depth < self.depth_limit { self.source.rules(table, operation) } else { Vec::new() };
        rules.sort_by_cached_key(|rule| self.ties.turn(rule));
        for rule in rules.iter().filter(|rule| rule.when == When::Before) {
            self.amend(rule, &mut trigger, &mut authors)?;
        }
        let written = match operation {
            Operation::Delete => self.delete(&trigger.current, origin)?,
            _ => self.store(operation, &trigger, &authors, origin)?,
        };
        for &rule in rules.iter().filter(|rule| rule.when != When::Before) {
            if self.all_hold(&rule.conditions, &trigger) {
                let cause = self.cause_among(written.clone(), rule);
                let origin = WriteCause { rule: Some(rule), cause, depth: origin.depth + 1 };
                match rule.when {
                    When::Async => self.queued.push((rule, trigger.clone(), origin)),
                    _ => self.fire(rule, &trigger, origin),
                }
            }
        }
        Some(())
    }

    /// The record as the write would leave it. `None` if there is no such record, or an update would alter nothing.
    fn propose(
        &mut self,
        operation: Operation,
        table: &str,
        id: &str,
        values: &FieldValues,
    ) -> Option<(Trigger, FieldWriters<'w>)> {
        let previous = if operation == Operation::Insert { Arc::default() } else { self.record(table, id)?.row };
        if operation == Operation::Update && values.iter().all(|(field, value)| previous.get(field) == value) {
            return None;
        }
        let unset =
            self.dictionary.fields(table).filter(|(name, _)| operation == Operation::Insert && !values.has(name));
        let mut row = FieldValues::clone(&previous);
        let mut authors = FieldWriters::new();
        for (field, value) in values.iter().chain(unset.map(|(name, field)| (name, &*field.default))) {
            row.set(field, value);
            authors.push((field.clone(), None));
        }
        let current = Record { table: table.into(), id: id.into(), row: row.into() };
        Some((Trigger { current, previous }, authors))
    }

    /// Runs a before rule. `None` if it rejects the write.
    fn amend(&mut self, rule: &'w Rule, trigger: &mut Trigger, authors: &mut FieldWriters<'w>) -> Option<()> {
        if !self.all_hold(&rule.conditions, trigger) {
            return Some(());
        }
        for effect in &rule.effects {
            let Effect::Set { values } = effect else { return None };
            for (field, value) in self.values(values, trigger, Some(&trigger.current)).iter() {
                if trigger.current.row.get(field) != value {
                    Arc::make_mut(&mut trigger.current.row).set(field, value);
                    authors.retain(|(other, _)| other != field);
                    authors.push((field.clone(), Some(rule)));
                }
            }
        }
        Some(())
    }

    /// Returns the write's range in the log. `None` if the dictionary refuses the write, or it changes nothing.
    fn store(
        &mut self,
        operation: Operation,
        trigger: &Trigger,
        authors: &FieldWriters<'w>,
        origin: WriteCause<'w>,
    ) -> Option<Range<usize>> {
        let Record { table, id, row } = &trigger.current;
        let accepted = |field: &str| self.dictionary.field(table, field).is_some_and(|it| it.accepts(row.get(field)));
        if !authors.iter().all(|(field, _)| accepted(field)) {
            return None;
        }
        let first = self.log.len();
        for (field, author) in authors {
            let (old, new) = (trigger.previous.get(field), row.get(field));
            if old != new {
                let cause = author.and_then(|rule| self.cause_among(first..self.log.len(), rule)).or(origin.cause);
                self.note(
                    id,
                    Change::new(table, field, old, new),
                    WriteCause { rule: author.or(origin.rule), cause, ..origin },
                );
            }
        }
        if first == self.log.len() {
            return None;
        }
        self.records.put(table, id, row.clone());
        if operation == Operation::Insert {
            self.source.created(table, id);
        }
        Some(first..self.log.len())
    }

    fn delete(&mut self, record: &Record, origin: WriteCause<'w>) -> Option<Range<usize>> {
        let relations: Vec<_> = self.dictionary.references_to(&record.table).collect();
        let mut restricting = relations.iter().filter(|(_, on_delete)| *on_delete == OnDelete::Restrict);
        if restricting.any(|(relation, _)| !self.children(relation, &record.id).is_empty()) {
            return None;
        }
        let index = self.log.len();
        self.records.remove(&record.table, &record.id);
        self.least_serials.remove(&record.table);
        self.note(&record.id, Change::new(&record.table, DELETED, DELETED, DELETED), origin);
        let origin = WriteCause { cause: Some(index as u32), depth: origin.depth + 1, ..origin };
        for (relation, on_delete) in relations {
            let (operation, values) = match on_delete {
                OnDelete::Restrict => continue,
                OnDelete::Cascade => (Operation::Delete, FieldValues::default()),
                OnDelete::Clear => (Operation::Update, FieldValues::from_iter([(relation.field.clone(), "")])),
            };
            for child in self.children(&relation, &record.id) {
                self.write(operation, &child.table, &child.id, &values, origin);
            }
        }
        Some(index..index + 1)
    }

    fn fire(&mut self, rule: &'w Rule, trigger: &Trigger, origin: WriteCause<'w>) {
        for effect in &rule.effects {
            if self.writes >= MOST_WRITES {
                return;
            }
            let own = &trigger.current;
            let targets = match effect {
                Effect::Set { .. } => vec![(own.table.clone(), own.id.clone())],
                Effect::Update { reference, .. } => Vec::from_iter(self.referred(&Path::parse(reference), trigger)),
                Effect::UpdateChildren { children, filter, .. } | Effect::DeleteChildren { children, filter } => {
                    self.matching_children(children, filter, trigger)
                }
                Effect::Insert { table, values } => {
                    let serial = self.least_serials.entry(table.clone()).or_insert(1);
                    *serial = self.records.free_serial(table, self.step, *serial);
                    let (id, values) = (record_id(table, self.step, *serial), self.values(values, trigger, None));
                    self.write(Operation::Insert, table, &id, &values, origin);
                    continue;
                }
                Effect::Reject { .. } => continue,
            };
            for (table, id) in targets {
                // Read anew, since the cascade from one target may have altered or deleted the next.
                let Some(target) = self.record(&table, &id) else { continue };
                let (operation, values) = match effect.values() {
                    Some(values) => (Operation::Update, self.values(values, trigger, Some(&target))),
                    None => (Operation::Delete, FieldValues::default()),
                };
                self.write(operation, &table, &id, &values, origin);
            }
        }
    }

    fn matching_children(&mut self, relation: &Relation, filter: &[Condition], trigger: &Trigger) -> Vec<(Text, Text)> {
        let children = self.children(relation, &trigger.current.id).into_iter();
        let matching =
            children.filter(|child| filter.iter().all(|condition| self.holds(condition, trigger, Some(child))));
        matching.map(|child| (child.table, child.id)).collect()
    }

    /// The change of a write that set `rule` off: one that its conditions name, or else the first.
    fn cause_among(&self, mut written: Range<usize>, rule: &Rule) -> Option<u32> {
        let named = rule
            .conditions
            .iter()
            .find_map(|condition| written.clone().find(|&index| self.log[index].field == condition.path.first()));
        named.or(written.next()).map(|index| index as u32)
    }

    fn note(&mut self, id: &Text, change: Change, origin: WriteCause<'w>) {
        self.log.push(Change {
            record: Some(id.clone()),
            tier: Some(if origin.rule.is_some() { Tier::Rules } else { Tier::Schema }),
            rule: origin.rule.map(|rule| rule.name.clone()),
            cause: origin.cause,
            ..change
        });
    }
}
