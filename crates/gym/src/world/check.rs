//! Validates a world: its names, references and types.

use std::collections::BTreeSet;

use cascadeboard_model::{Text, UnknownValue, quoted};

use super::{
    Condition, DEEPEST, DELETED, Dictionary, Effect, Expression, Field, FieldType, FieldValues, Habit, HiddenFactor,
    Operation, Path, Relation, Rule, Sla, Start, Table, Test, When, World,
};
use crate::{action::noun, query::CONFIGURATION_TABLES};

#[derive(Debug)]
pub(crate) struct ValidationError {
    pub cause: String,
    pub help: String,
}

type Validated<T = ()> = Result<T, ValidationError>;

fn require(holds: bool, cause: impl FnOnce() -> String, help: &str) -> Validated {
    if holds { Ok(()) } else { Err(ValidationError { cause: cause(), help: help.into() }) }
}

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a Text>) -> ValidationError {
    let error = UnknownValue::new(what, name, known);
    ValidationError { cause: error.to_string(), help: error.help() }
}

impl World {
    /// Returns the first error, and the part of the file that it is in.
    pub(crate) fn check(&self) -> Result<(), (String, ValidationError)> {
        fn within(part: &str, name: &str, checked: Validated) -> Result<(), (String, ValidationError)> {
            checked.map_err(|error| (format!("{part} {}", quoted(name)), error))
        }
        let dictionary = &self.dictionary;
        let depth = || format!("{} is out of range", self.depth_limit);
        let depth_help = format!("give a number from 1 to {DEEPEST}");
        within("key", "depth_limit", require((1..=DEEPEST).contains(&self.depth_limit), depth, &depth_help))?;
        within("key", "tables", require(!dictionary.0.is_empty(), || "there are none".into(), "add a table"))?;
        for (table, fields) in dictionary.0.iter() {
            within("table", table, dictionary.check_table_name(table))?;
            for (name, field) in fields.iter() {
                within("field", &format!("{table}.{name}"), dictionary.check_field(name, field))?;
            }
        }
        for table in self.records.tables() {
            within("key", "records", dictionary.table(table).map(drop))?;
            for (id, row) in self.records.of(table) {
                within(&format!("{table} record"), id, self.check_record(table, id, row))?;
            }
        }
        let mut names = BTreeSet::new();
        for name in self.rules.iter().map(|rule| &rule.name).chain(self.slas.iter().map(|sla| &sla.name)) {
            let help = "give each rule and SLA a name of its own: the audit log tells them apart by it";
            within("rule", name, require(names.insert(name), || "the name is used twice".into(), help))?;
        }
        for rule in &self.rules {
            within("rule", &rule.name, dictionary.check_rule(rule))?;
        }
        for sla in &self.slas {
            within("SLA", &sla.name, dictionary.check_sla(sla))?;
        }
        for (habit, number) in self.habits.iter().zip(1..) {
            within(&format!("action {number} on"), &habit.table, self.check_habit(habit))?;
        }
        for factor in &self.hidden_factors {
            within("hidden factor", &factor.name, self.check_factor(factor, &names))?;
        }
        within("key", "access", self.check_access(&names))
    }

    fn check_record(&self, table: &str, id: &str, row: &FieldValues) -> Validated {
        require(!id.is_empty(), || "the id is empty".into(), "give the record an id")?;
        row.iter().try_for_each(|(name, value)| {
            let field = self.dictionary.known_field(table, name)?;
            check_value(name, field, value)?;
            match &field.table {
                Some(parent) if !value.is_empty() && self.records.get(parent, value).is_none() => {
                    Err(unknown(&format!("{parent} record"), value, self.records.of(parent).map(|(id, _)| id)))
                }
                _ => Ok(()),
            }
        })
    }

    pub(crate) fn check_habit(&self, habit: &Habit) -> Validated {
        self.dictionary.table(&habit.table)?;
        habit.fields.iter().try_for_each(|field| self.dictionary.known_field(&habit.table, field).map(drop))?;
        require(habit.weight > 0, || "its weight is 0".into(), "give it a weight of 1 or more, or take it out")?;
        let sets_fields = habit.operation != Operation::Update || !habit.fields.is_empty();
        require(sets_fields, || "it updates no field".into(), "list them under \"fields\"")?;
        let has_records = habit.operation == Operation::Insert || self.records.of(&habit.table).next().is_some();
        require(has_records, || "the table has no records to act on".into(), "add some under \"records\"")
    }

    fn check_factor(&self, factor: &HiddenFactor, rule_names: &BTreeSet<&Text>) -> Validated {
        let HiddenFactor { name, table, field, .. } = factor;
        require(!rule_names.contains(name), || "a rule has the same name".into(), "rename one of them")?;
        require(factor.percent <= 100, || "its percent is out of range".into(), "give a number from 0 to 100")?;
        let driven = self.dictionary.known_field(table, field)?;
        require(
            driven.kind == FieldType::Choice,
            || format!("{field} has no choices"),
            "give it a choice field to drive",
        )?;
        check_value(field, driven, &factor.value)?;
        let rivals = self.hidden_factors.iter().filter(|other| (&other.table, &other.field) == (table, field));
        require(rivals.count() == 1, || format!("another one drives {field} too"), "keep one for each field")?;
        let mut updates = self.habits.iter().filter(|habit| habit.operation == Operation::Update);
        let is_updated = updates.any(|habit| habit.table == table && habit.fields.contains(field));
        require(is_updated, || format!("no action updates {field}"), "add one under \"actions\"")?;
        self.dictionary.check_rule(&factor.rule())
    }

    fn check_access(&self, names: &BTreeSet<&Text>) -> Validated {
        let mut tables = self.access.deny_rules_of.iter().chain(&self.access.deny_records_of);
        tables.try_for_each(|table| self.dictionary.table(table).map(drop))?;
        let stranger = self.access.deny_rules.iter().find(|name| !names.contains(name));
        stranger.map_or(Ok(()), |name| Err(unknown("rule", name, names.iter().copied())))
    }
}

/// The tables of the records that a formula can name.
#[derive(Clone, Copy)]
struct FormulaTables<'a> {
    own: &'a str,
    target: Option<&'a str>,
}

impl Dictionary {
    fn table(&self, name: &str) -> Validated<&Table> {
        self.0.get(name).ok_or_else(|| unknown("table", name, self.0.keys()))
    }

    fn known_field(&self, table: &str, name: &str) -> Validated<&Field> {
        let fields = self.table(table)?;
        fields.get(name).ok_or_else(|| unknown(&format!("{table} field"), name, fields.keys()))
    }

    fn follow(&self, table: &str, reference: &str) -> Validated<&str> {
        let known = || self.references_from(table).map(|(name, _)| name);
        let referred = self.referred(table, reference).map(Text::as_str);
        referred.ok_or_else(|| unknown(&format!("{table} reference"), reference, known()))
    }

    fn check_table_name(&self, table: &str) -> Validated {
        check_name(table, &CONFIGURATION_TABLES)?;
        let alone = self.0.keys().filter(|other| noun(other) == noun(table)).count() == 1;
        require(
            alone,
            || "another table has the same name but for \"u_\"".into(),
            "rename one: their tools would clash",
        )
    }

    fn check_field(&self, name: &str, field: &Field) -> Validated {
        check_name(name, &["id", "previous", "target", DELETED])?;
        let keys = [
            ("choices", !field.choices.is_empty(), FieldType::Choice, "choice"),
            ("table", field.table.is_some(), FieldType::Reference, "reference"),
        ];
        for (key, given, kind, type_name) in keys {
            let cause = || format!("\"{key}\" and the type \"{type_name}\" go together");
            require(given == (field.kind == kind), cause, "give both or neither")?;
        }
        field.table.iter().try_for_each(|table| self.table(table).map(drop))?;
        let ordered = field.range.is_none_or(|(low, high)| low <= high);
        require(ordered, || "its range ends before it starts".into(), "write it as [lowest, highest]")?;
        check_value(name, field, &field.default)
    }

    pub(crate) fn check_sla(&self, sla: &Sla) -> Validated {
        sla.rules().iter().try_for_each(|rule| self.check_rule(rule))
    }

    pub(crate) fn check_rule(&self, rule: &Rule) -> Validated {
        self.table(&rule.table)?;
        let reach = FormulaTables { own: &rule.table, target: None };
        rule.conditions.iter().try_for_each(|condition| self.check_condition(condition, &rule.table, reach))?;
        rule.effects.iter().try_for_each(|effect| {
            match (rule.when, effect) {
                (_, Effect::Set { .. }) | (When::Before, Effect::Reject { .. }) => Ok(()),
                (When::Before, _) => Err(("a before rule can only set or reject", "make it \"when\": \"after\"")),
                (_, Effect::Reject { .. }) => Err(("only a before rule can reject", "make it \"when\": \"before\"")),
                _ => Ok(()),
            }
            .map_err(|(cause, help)| ValidationError { cause: cause.into(), help: help.into() })?;
            self.check_effect(effect, &rule.table)
        })
    }

    fn check_effect(&self, effect: &Effect, own: &str) -> Validated {
        let table = match effect {
            Effect::Set { .. } | Effect::Reject { .. } => own,
            Effect::Update { reference, .. } => {
                let fields = reference.strip_prefix("previous.").unwrap_or(reference);
                fields.split('.').try_fold(own, |table, field| self.follow(table, field))?
            }
            Effect::UpdateChildren { children, filter, .. } | Effect::DeleteChildren { children, filter } => {
                self.check_relation(children, own)?;
                for condition in filter {
                    let cause = || format!("{} asks for a change, in \"where\"", quoted(&condition.to_string()));
                    require(!condition.test.needs_a_change(), cause, "test the rule's own record under \"if\"")?;
                    self.check_condition(
                        condition,
                        &children.table,
                        FormulaTables { own, target: Some(&children.table) },
                    )?;
                }
                &children.table
            }
            Effect::Insert { table, .. } => self.table(table).map(|_| table)?,
        };
        let reach = FormulaTables { own, target: (!matches!(effect, Effect::Insert { .. })).then_some(table) };
        effect.values().into_iter().flat_map(|values| values.iter()).try_for_each(|(name, formula)| {
            let field = self.known_field(table, name)?;
            match formula.as_literal() {
                Some(value) => check_value(name, field, value),
                None => self.check_expression(formula.expression(), reach),
            }
        })
    }

    fn check_condition(&self, condition: &Condition, subject: &str, reach: FormulaTables<'_>) -> Validated {
        let field = self.check_path(&condition.path, FormulaTables { own: subject, target: None })?;
        let is_numeric = field.is_some_and(|field| field.kind == FieldType::Integer);
        let cause = || format!("{} compares a field that is no integer", quoted(&condition.to_string()));
        require(is_numeric || !matches!(condition.test, Test::Above | Test::Below), cause, "use is or is_not")?;
        condition.values.iter().try_for_each(|formula| match (formula.as_literal(), field) {
            (Some(value), Some(field)) => check_value(&condition.path.field, field, value),
            _ => self.check_expression(formula.expression(), reach),
        })
    }

    fn check_expression(&self, expression: &Expression, reach: FormulaTables<'_>) -> Validated {
        match expression {
            Expression::Literal(_) => Ok(()),
            Expression::Field(path) => self.check_path(path, reach).map(drop),
            Expression::Next(path) => {
                let has_choices = self.check_path(path, reach)?.is_some_and(|field| field.kind == FieldType::Choice);
                require(has_choices, || format!("{} has no choices", quoted(&path.field)), "give next a choice field")
            }
            Expression::Count(relation) => self.check_relation(relation, reach.target.unwrap_or(reach.own)),
            Expression::Sum(relation, field) => {
                self.check_relation(relation, reach.target.unwrap_or(reach.own))?;
                self.known_field(&relation.table, field).map(drop)
            }
            Expression::Arithmetic(_, left, right) => {
                self.check_expression(left, reach)?;
                self.check_expression(right, reach)
            }
        }
    }

    /// The field at the end of the path, or `None` for `id`.
    fn check_path(&self, path: &Path, reach: FormulaTables<'_>) -> Validated<Option<&Field>> {
        let start = if path.start == Start::Target { reach.target } else { Some(reach.own) };
        let start = start.ok_or_else(|| ValidationError {
            cause: "there is no \"target\" here".into(),
            help: "\"target\" is the record that an effect updates; leave it out to name the rule's own".into(),
        })?;
        let table = path.references.iter().try_fold(start, |table, reference| self.follow(table, reference))?;
        (path.field != "id").then(|| self.known_field(table, &path.field)).transpose()
    }

    fn check_relation(&self, relation: &Relation, parent: &str) -> Validated {
        let known: Vec<Text> = self.references_to(parent).map(|(relation, _)| relation.to_string().into()).collect();
        let name = Text::from(relation.to_string());
        if known.contains(&name) { Ok(()) } else { Err(unknown(&format!("reference to {parent}"), &name, &known)) }
    }
}

fn check_name(name: &str, reserved: &[&str]) -> Validated {
    let is_word =
        name.starts_with(char::is_alphabetic) && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let help = "start with a letter, and go on with letters, digits and underscores";
    require(is_word, || "a formula could not spell this name".into(), help)?;
    require(!reserved.contains(&name), || "the name has a meaning of its own".into(), "put \"u_\" before it")
}

fn check_value(name: &str, field: &Field, value: &str) -> Validated {
    let cause = || format!("{name} cannot hold {}", quoted(value));
    match field.kind {
        _ if field.fits(value) => Ok(()),
        FieldType::Choice => {
            Err(unknown(&format!("{name} choice"), value, field.choices.iter().map(|choice| &choice.0)))
        }
        FieldType::Boolean => require(false, cause, "give true or false"),
        _ => require(false, cause, "give a whole number; in a rule, a formula starts with \"=\""),
    }
}
