//! Evaluates conditions and formulas during a cascade.

use cascadeboard_model::Text;
use compact_str::ToCompactString;

use super::{
    cascade::Cascade,
    trigger::{Record, Trigger},
};
use crate::world::{Assignments, Condition, Expression, FieldValues, Path, Relation, Start, Test, number};

impl Cascade<'_, '_> {
    pub(super) fn record(&mut self, table: &str, id: &str) -> Option<Record> {
        if id.is_empty() {
            return None;
        }
        self.source.before_record(self.records, table, id);
        Some(Record { table: table.into(), id: id.into(), row: self.records.get(table, id)?.clone() })
    }

    pub(super) fn children(&mut self, relation: &Relation, parent: &str) -> Vec<Record> {
        self.source.before_children(self.records, relation, parent);
        let children = self.records.children(relation, parent).into_iter();
        children.map(|(id, row)| Record { table: relation.table.clone(), id: id.clone(), row: row.clone() }).collect()
    }

    /// The table and id that the reference at the end of `path` points to.
    pub(super) fn referred(&mut self, path: &Path, trigger: &Trigger) -> Option<(Text, Text)> {
        let holder = self.holder(path, path.start, trigger, None)?;
        Some((self.dictionary.referred(&holder.table, &path.field)?.clone(), holder.get(&path.field).into()))
    }

    pub(super) fn all_hold(&mut self, conditions: &[Condition], trigger: &Trigger) -> bool {
        conditions.iter().all(|condition| self.holds(condition, trigger, None))
    }

    /// Tests `child` if there is one, and otherwise the rule's own record.
    pub(super) fn holds(&mut self, condition: &Condition, trigger: &Trigger, child: Option<&Record>) -> bool {
        let Condition { path, test, values, .. } = condition;
        let now = self.read(path, if child.is_some() { Start::Target } else { path.start }, trigger, child);
        let before = test.needs_a_change().then(|| self.read(path, Start::Previous, trigger, None));
        if before.as_ref() == Some(&now) {
            return false;
        }
        let mut values = values.iter().map(|formula| self.evaluate(formula.expression(), trigger, child));
        match test {
            Test::Is | Test::ChangesTo => values.any(|value| value == now),
            Test::IsNot => values.all(|value| value != now),
            Test::ChangesFrom => values.any(|value| before.as_ref() == Some(&value)),
            Test::Above => values.any(|value| number(&now) > number(&value)),
            Test::Below => values.any(|value| number(&now) < number(&value)),
            Test::IsEmpty => now.is_empty(),
            Test::IsSet => !now.is_empty(),
            Test::Changes => true,
        }
    }

    pub(super) fn values(
        &mut self,
        assignments: &Assignments,
        trigger: &Trigger,
        target: Option<&Record>,
    ) -> FieldValues {
        let values = assignments.iter();
        values.map(|(field, formula)| (field.clone(), self.evaluate(formula.expression(), trigger, target))).collect()
    }

    fn evaluate(&mut self, expression: &Expression, trigger: &Trigger, target: Option<&Record>) -> Text {
        let parent = &target.unwrap_or(&trigger.current).id;
        match expression {
            Expression::Literal(value) => value.clone(),
            Expression::Field(path) => self.read(path, path.start, trigger, target),
            Expression::Next(path) => self.next_choice(path, trigger, target).unwrap_or_default(),
            Expression::Count(relation) => self.children(relation, parent).len().to_compact_string(),
            Expression::Sum(relation, field) => {
                let children = self.children(relation, parent);
                children.iter().map(|child| number(child.get(field))).fold(0, i64::saturating_add).to_compact_string()
            }
            Expression::Arithmetic(operator, left, right) => {
                let [left, right] = [left, right].map(|operand| number(&self.evaluate(operand, trigger, target)));
                operator.apply(left, right).to_compact_string()
            }
        }
    }

    fn next_choice(&mut self, path: &Path, trigger: &Trigger, target: Option<&Record>) -> Option<Text> {
        let holder = self.holder(path, path.start, trigger, target)?;
        let listed = &self.dictionary.field(&holder.table, &path.field)?.choices;
        let choices = self.source.choices(&holder.table, &path.field).unwrap_or(listed);
        let position = choices.iter().position(|choice| &**choice == holder.get(&path.field));
        choices.get(position.map_or(0, |position| position + 1)).or(choices.last()).map(|choice| choice.0.clone())
    }

    /// Empty if any reference along the path is empty.
    fn read(&mut self, path: &Path, start: Start, trigger: &Trigger, target: Option<&Record>) -> Text {
        match start {
            // Nearly every condition takes one of these two fast paths, which copy no record.
            Start::Current if path.references.is_empty() => trigger.current.get(&path.field).into(),
            Start::Previous if path.references.is_empty() && path.field != "id" => {
                trigger.previous.get(&path.field).into()
            }
            _ => self.holder(path, start, trigger, target).map(|it| it.get(&path.field).into()).unwrap_or_default(),
        }
    }

    /// The record that has the last field of `path`.
    fn holder(&mut self, path: &Path, start: Start, trigger: &Trigger, target: Option<&Record>) -> Option<Record> {
        let first = match start {
            Start::Current => trigger.current.clone(),
            Start::Previous => Record { row: trigger.previous.clone(), ..trigger.current.clone() },
            Start::Target => target?.clone(),
        };
        path.references.iter().try_fold(first, |record, reference| {
            self.record(self.dictionary.referred(&record.table, reference)?, record.get(reference))
        })
    }
}
