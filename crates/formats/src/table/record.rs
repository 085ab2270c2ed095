//! Builds a sample or a prediction from its rows.

use std::collections::{BTreeMap, HashSet};

use cascadeboard_model::{
    AnswerShape, Change, Extra, Json, Keyword, Prediction, Sample, Tags, Task, Text, Usage, WrittenAnswer, quoted,
};

use super::{
    columns::{Column, OF_PREDICTION, OF_SAMPLE, Role, answer_role},
    inferred,
    origin::{Numbering, Origin},
    spelling::{
        is_cropped, is_error, is_nothing, is_null_mark, is_respelled, is_rule_line, local_figure, unescaped,
        without_point_zero,
    },
    spool::Rows,
    write_order::sort_as_written,
};
use crate::{
    AnswerSpec, LocatedError, Options, Place, Warnings,
    answer::value_from_text,
    change,
    error::ParseError,
    json::{self, string},
    limits, native, scalar,
    side::Side,
    unscored,
};

const POINT_ZERO: &str = "an id such as 1.0 was read as 1";
const REPEATED_ROW: &str = "a row repeats another with the same sys_id, and was left out";
const RESPELLED: &str = "an old or new value may have been respelled by a spreadsheet (TRUE, 1/31/2026, 1.2E+15, 4.0), which Strict IoU counts as another value";

const NULL_MARK: &str =
    "an old or new value is a word such as NULL, None or NA, which was kept as text although it may mean empty";
const PADDED: &str = "cells have spaces around them, which old and new values keep, and Strict IoU counts";
const CROPPED: &str =
    "an old or new value is 32,000 or 32,767 characters long, where exports crop it: export raw values, as JSON or XML";
const GUARDED: &str = "an old or new value starts with ' and then + - = or @, which was kept although the ' may only guard against formulas";

pub struct Table {
    pub columns: Vec<Column>,
    pub spec: AnswerSpec,
    pub sheets: Vec<Numbering>,
    pub is_audit: bool,
    pub has_semicolons: bool,
    /// Some id is a true decimal, so `1.0` is not a `1` that a spreadsheet respelled.
    pub keeps_point_zero: bool,
    pub options: Options,
}

impl Table {
    pub fn place(&self, origin: Origin) -> Place {
        origin.place(&self.sheets)
    }
}

/// The rows of one sample, or of one trial of it.
pub struct Group {
    pub rows: Rows,
    /// The sample with no changes yet, where the log is cut by time.
    pub action: Option<Sample>,
    pub place: Place,
}

pub fn sample(table: &Table, group: Group, warnings: &mut Warnings) -> Result<Sample, LocatedError> {
    let merged = Merged::of(table, &group.rows, Side::Truth, warnings)?;
    let mut sample =
        merged.into_sample(table.spec.task, group.action, warnings).map_err(|error| error.at(group.place))?;
    if table.options.cut_after.is_some() && sample.action.is_none() {
        sample.action = inferred::action(&sample.changes, &table.options);
    }
    Ok(sample)
}

pub fn prediction(table: &Table, group: Group, warnings: &mut Warnings) -> Result<Prediction, LocatedError> {
    let mut merged = Merged::of(table, &group.rows, Side::Prediction, warnings)?;
    merged.id = group.action.as_ref().map_or(merged.id, |action| &action.id);
    merged.into_prediction(table, warnings).map_err(|error| error.at(group.place.clone()))
}

/// What a group's rows say together.
#[derive(Default)]
struct Merged<'r> {
    id: &'r str,
    changes: Vec<Change>,
    /// The cells that are about the whole record, which may stand on any or all of its rows.
    shared: BTreeMap<Role, &'r str>,
    tags: Tags,
    extra: Extra,
}

impl<'r> Merged<'r> {
    fn of(table: &'r Table, rows: &'r Rows, side: Side, warnings: &mut Warnings) -> Result<Self, LocatedError> {
        let (mut merged, mut seen) = (Self::default(), HashSet::new());
        for (origin, cells) in rows.iter() {
            let cells: Vec<_> =
                cells.into_iter().map(|(column, text)| (&table.columns[column as usize], text)).collect();
            // Pages of an export overlap when rows are added while it runs.
            if table.is_audit && identity(&cells).is_some_and(|identity| !seen.insert(identity)) {
                warnings.add(REPEATED_ROW);
                continue;
            }
            merged.add(table, &cells, side, warnings).map_err(|error| error.at(table.place(origin)))?;
        }
        if table.is_audit && side == Side::Truth {
            sort_as_written(&mut merged.changes, &table.options.clock, warnings);
        }
        Ok(merged)
    }

    fn add(
        &mut self,
        table: &Table,
        cells: &[(&'r Column, &'r str)],
        side: Side,
        warnings: &mut Warnings,
    ) -> Result<(), ParseError> {
        let (mut change, mut has_old, mut has_new) = (Change::default(), false, false);
        for &(column, text) in cells {
            if column.groups {
                self.set_id(text.trim(), table, warnings)?;
            }
            let index = self.changes.len();
            let understood = match column.role {
                Some(Role::Id) if column.groups => Ok(true),
                Some(Role::Table) => set(&mut change.table, text.trim().into()),
                Some(Role::Field) => set(&mut change.field, text.trim().into()),
                Some(Role::Old) => set(&mut change.old, text.into()).and(set(&mut has_old, true)),
                Some(Role::New) => set(&mut change.new, text.into()).and(set(&mut has_new, true)),
                Some(Role::Record) => set(&mut change.record, Some(text.trim().into())),
                Some(Role::Rule) => set(&mut change.rule, Some(text.trim().into())),
                Some(Role::Tier) => scalar::tier(text).and_then(|tier| set(&mut change.tier, tier)),
                Some(Role::Cause) => change::cause(text, index).and_then(|cause| set(&mut change.cause, cause)),
                Some(Role::Trial) if side == Side::Prediction => set(self.shared.entry(Role::Trial).or_default(), text),
                Some(role) if role == answer_role(table.spec.task) => Ok(self.share(role, text)?),
                Some(role) if OF_SAMPLE.contains(&role) || OF_PREDICTION.contains(&role) => Ok(self.share(role, text)?),
                _ => Ok(column
                    .tag
                    .as_ref()
                    .map(|name| add_tag(&mut self.tags, name, text.trim()))
                    .transpose()?
                    .is_some()),
            };
            // A predictor's tier and cause are never scored, so an invalid one is kept and not refused.
            let understood = if side == Side::Truth { understood? } else { understood.unwrap_or(false) };
            if !understood && !column.key.is_empty() {
                change.extra.insert(column.key.clone(), string(text));
            }
        }
        if is_rule_line(&change.table) && is_rule_line(&change.field) {
            return Err(ParseError::new("the row is a Markdown table's rule, and no change", "save the table as CSV"));
        }
        if [&change.table, &change.field, &change.old, &change.new].iter().all(|part| is_nothing(part)) {
            self.extra.extend(change.extra.into_iter().map(|(key, value)| (native::unreserved(key), value)));
            return Ok(());
        }
        table.options.table.iter().for_each(|name| change.table = name.trim().into());
        change::check_names(&change).map_err(|error| error.within("the row"))?;
        if !has_new {
            return Err(ParseError::new(
                "the row has no \"new\"",
                "give each row its new value, even if that is empty",
            ));
        }
        if !has_old {
            warnings.add(change::MISSING_OLD);
        }
        let values = [change.old.as_str(), &change.new];
        let doubts = [
            (RESPELLED, values.map(is_respelled)),
            (NULL_MARK, values.map(is_null_mark)),
            (CROPPED, values.map(is_cropped)),
            (GUARDED, values.map(|value| !table.is_audit && unescaped(value) != value)),
        ];
        doubts.iter().filter(|(_, holds)| holds.contains(&true)).for_each(|(doubt, _)| warnings.add(doubt));
        if cells.iter().any(|(column, text)| column.role == Some(Role::Field) && text.trim() != *text)
            && change.new.trim() != change.new
        {
            warnings.add(PADDED);
        }
        self.changes.push(change);
        if self.changes.len() > limits::CHANGES { Err(limits::too_many_changes()) } else { Ok(()) }
    }

    fn set_id(&mut self, written: &'r str, table: &Table, warnings: &mut Warnings) -> Result<(), ParseError> {
        let id = if table.keeps_point_zero { written } else { without_point_zero(written) };
        if self.id.is_empty() && id != written {
            warnings.add(POINT_ZERO);
        } else if !self.id.is_empty() && id != self.id {
            let cause = format!("the ids {} and {} may or may not be one sample", quoted(self.id), quoted(id));
            return Err(ParseError::new(cause, "spell them alike, or more plainly apart"));
        }
        self.id = id;
        Ok(())
    }

    fn share(&mut self, role: Role, text: &'r str) -> Result<bool, ParseError> {
        let text = if role == Role::Output { text } else { text.trim() };
        // One error fails the prediction, whatever its other rows say.
        if role == Role::Error {
            if !text.is_empty() && !is_error(self.cell(role)) {
                self.shared.insert(role, text);
            }
            return Ok(true);
        }
        match if text.is_empty() { None } else { self.shared.insert(role, text) } {
            Some(earlier) if earlier != text => Err(ParseError::new(
                format!(
                    "\"{}\" is {} here and {} on an earlier row of the same sample",
                    role.key(),
                    quoted(text),
                    quoted(earlier)
                ),
                format!("give a sample one value, or pass --column {}= if it is about the single change", role.key()),
            )),
            _ => Ok(true),
        }
    }

    fn cell(&self, role: Role) -> &'r str {
        self.shared.get(&role).copied().unwrap_or_default()
    }

    /// Keeps the cells that have no meaning on this side.
    fn keep(&mut self, roles: &[Role]) {
        for (role, text) in self.shared.iter().filter(|(role, _)| roles.contains(role)) {
            self.extra.insert(native::unreserved(role.key().into()), string(text));
        }
    }

    fn refuse_totals(&self) -> Result<(), ParseError> {
        if self.changes.is_empty()
            && ["total", "totals", "sum", "grand total"].contains(&self.id.to_lowercase().as_str())
        {
            return Err(ParseError::new("this looks like a row of totals, not a sample", "delete it"));
        }
        Ok(())
    }

    fn into_sample(
        mut self,
        task: Task,
        action: Option<Sample>,
        warnings: &mut Warnings,
    ) -> Result<Sample, ParseError> {
        self.refuse_totals()?;
        self.keep(&OF_PREDICTION);
        let mut sample = action.unwrap_or_else(|| Sample { id: self.id.into(), ..Sample::default() });
        let label = |role| self.shared.get(&role).map(|text| Text::new(text));
        let mut value = |role| self.shared.get(&role).map(|text| json_or_string(text, warnings));
        sample.world = sample.world.or_else(|| label(Role::World));
        sample.split = sample.split.or_else(|| label(Role::Split));
        sample.trajectory = sample.trajectory.or_else(|| label(Role::Trajectory));
        sample.step = sample.step.or(scalar::count("step", self.cell(Role::Step))?);
        sample.action = sample.action.or_else(|| value(Role::Action));
        sample.state = sample.state.or_else(|| value(Role::State));
        match value(Role::Tags) {
            Some(tags) if tags.as_str().starts_with('{') => {
                for (name, text) in json::Node::of(&tags).read(warnings, native::tags)? {
                    add_tag(&mut self.tags, &name, &text)?;
                }
            }
            // ServiceNow has a column of that name, with words in it.
            Some(words) => _ = sample.extra.insert("source_tags".into(), words),
            None => {}
        }
        if let Some(truth) = self.shared.get(&answer_role(task)) {
            sample.set_truth(task, answer(task, truth));
        }
        sample.tags.extend(self.tags);
        sample.extra.extend(self.extra);
        sample.read_as(task);
        Ok(Sample { changes: self.changes, ..sample })
    }

    fn into_prediction(mut self, table: &Table, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
        self.refuse_totals()?;
        let task = table.spec.task;
        let lists_changes =
            task.scores_changes() && table.columns.iter().any(|column| column.role == Some(Role::Field));
        let figure = if table.has_semicolons { local_figure } else { scalar::figure };
        let given = self.shared.remove(&answer_role(task)).and_then(|text| match task.answer_shape() {
            // "None" may well be a class.
            AnswerShape::Class => Some(answer(task, text)),
            AnswerShape::Number if unscored::is_nan(text) => Some(string(text)),
            _ if scalar::is_missing(text) => None,
            AnswerShape::Number => {
                Some(figure("score", text).ok().flatten().map_or_else(|| string(text), |score| Json::of(&score)))
            }
            AnswerShape::Changes | AnswerShape::Call | AnswerShape::List { .. } => Some(answer(task, text)),
        });
        let is_answered = given.is_some();
        self.keep(&OF_SAMPLE);
        self.extra.extend(self.tags.iter().map(|(tag, text)| (format!("tags.{tag}").into(), string(text))));
        let error = self.cell(Role::Error);
        let is_error = is_error(error);
        let output = self.shared.get(&Role::Output).map(|text| String::from(*text));
        let prediction = Prediction {
            id: self.id.into(),
            trial: scalar::count("trial", self.cell(Role::Trial))?.unwrap_or(1),
            error: is_error.then(|| error.into()),
            usage: Usage {
                latency_ms: figure("latency_ms", self.cell(Role::LatencyMs))?,
                input_tokens: scalar::count("input_tokens", self.cell(Role::InputTokens))?,
                output_tokens: scalar::count("output_tokens", self.cell(Role::OutputTokens))?,
                cost_usd: figure("cost_usd", self.cell(Role::CostUsd))?,
            },
            // In a table of outputs alone, an empty cell is an empty reply and not a prediction of no change.
            output: output.or_else(|| (!lists_changes && !is_error && !is_answered).then(String::new)),
            answer: given.map(|given| WrittenAnswer::new(task, given)),
            extra: self.extra,
            ..Prediction::default()
        };
        if !task.scores_changes() {
            self.changes.clear();
        }
        let changes = Some(self.changes).filter(|changes| !changes.is_empty() || prediction.output.is_none());
        native::answered(prediction, changes, &table.spec, warnings).map_err(|_| ParseError::no_records())
    }
}

fn add_tag(tags: &mut Tags, name: &str, text: &str) -> Result<(), ParseError> {
    match if text.is_empty() { None } else { tags.insert(name.into(), text.into()) } {
        Some(other) if other != text => Err(ParseError::new(
            format!("the tag {} is both {} and {} in one sample", quoted(name), quoted(&other), quoted(text)),
            "give a sample one value, or rename the column if it is about the single change",
        )),
        _ => Ok(()),
    }
}

fn set<T>(slot: &mut T, value: T) -> Result<bool, ParseError> {
    *slot = value;
    Ok(true)
}

/// A row's `sys_id` and change. Some exports give the changed record's `sys_id`, which several changes share.
fn identity<'r>(cells: &[(&Column, &'r str)]) -> Option<[&'r str; 5]> {
    let cell = |key| cells.iter().find(|(column, _)| column.key == key).map(|(_, text)| *text);
    cell("sys_id").map(|_| ["sys_id", "table", "field", "old", "new"].map(|key| cell(key).unwrap_or_default()))
}

fn answer(task: Task, cell: &str) -> Json {
    if task.answers_with_class() { string(cell) } else { value_from_text(cell) }
}

fn json_or_string(text: &str, warnings: &mut Warnings) -> Json {
    let structured = text.starts_with(['{', '[']).then(|| json::compact(text.as_bytes(), warnings).ok());
    structured.flatten().unwrap_or_else(|| string(text))
}
