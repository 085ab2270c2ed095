//! What the first records of a native file show: its header, its layout, its task, and whether it is a run.

use cascadeboard_model::{Json, Task, TruthSource};

use super::{
    header,
    record::{Layout, PREDICTION_KEYS, SAMPLE_KEYS, answer_in_output},
};
use crate::{
    AnswerSpec, Header, LocatedError, Warnings, change,
    error::ParseError,
    json::{self, Node},
    limits::{SURVEYED_BYTES, SURVEYED_RECORDS},
    side::Side,
    source::{Meter, Source},
};

/// A sample of another task may hold what is to be judged under these.
const JUDGED_KEYS: [&str; 3] = ["output", "error", "trace"];

#[derive(Default)]
pub struct Survey {
    pub header: Option<Header>,
    pub declared: Option<Side>,
    lines: Vec<Json>,
}

impl Survey {
    pub fn of(source: &Source, meter: &Meter) -> Result<Self, LocatedError> {
        let mut survey = Self::default();
        let (mut records, mut bytes) = (0, 0);
        for raw in json::records(source, meter)?.take(SURVEYED_RECORDS) {
            let raw = raw?;
            bytes += raw.bytes;
            if bytes > SURVEYED_BYTES && records > 1 {
                break;
            }
            records += 1;
            // A broken record is reported when it is read.
            let Ok(line) = json::compact(&raw.body, &mut Warnings::default()) else { continue };
            let describes = |kind| records == 1 && header::describes(Node::of(&line), kind);
            if describes("benchmark") || describes("run") {
                survey.header = Some(header::read(Node::of(&line)).map_err(|error| error.at(raw.place))?);
                survey.declared = Some(if describes("run") { Side::Prediction } else { Side::Truth });
            } else {
                survey.lines.push(line);
            }
        }
        if records == usize::from(survey.header.is_some()) {
            return Err(ParseError::no_records().at(source.place()));
        }
        Ok(survey)
    }

    fn lines(&self) -> impl Iterator<Item = Node<'_>> {
        self.lines.iter().map(Node::of)
    }

    fn keys(&self) -> impl Iterator<Item = cascadeboard_model::Text> {
        self.lines().flat_map(Node::members).map(|(key, _)| key)
    }

    pub fn layout(&self, task: Task) -> Layout {
        let has = |line: Node, name| line.members().any(|(key, _)| key == name);
        let is_combined = match task.truth_source() {
            TruthSource::Changes => self
                .lines()
                .find(|line| has(*line, "changes") || has(*line, "expected"))
                .is_some_and(|line| !has(line, "changes")),
            TruthSource::Nowhere => false,
            // The truth's own key, with nothing predicted beside it, shows `expected` to mean something else.
            TruthSource::Action | TruthSource::AnswerKey => self
                .lines()
                .any(|line| has(line, "expected") && (has(line, "predicted") || !has(line, task.answer_key()))),
        };
        if is_combined { Layout::Combined } else { Layout::Single }
    }

    /// The task that the records' keys, or the shapes in a combined file, point to.
    pub fn told_task(&self) -> Option<Task> {
        let shapes = || {
            let combined = self.lines().filter(|line| line.get("expected").present().is_some());
            combined.flat_map(|line| [line.get("expected"), line.get("predicted")]).find_map(task_of_shape)
        };
        let answered = || self.lines().filter(|line| line.get("error").error().is_none());
        let has_key = |task: &Task| answered().any(|line| line.get(task.answer_key()).present().is_some());
        if self.lines().any(|line| line.get("expected").present().and(line.get("predicted").present()).is_some()) {
            return shapes();
        }
        match self.layout(Task::Cascade) {
            Layout::Combined => shapes(),
            Layout::Single => Task::by_precedence().find(has_key),
        }
    }

    /// Whether some record answers what was asked.
    pub fn answers(&self, spec: &AnswerSpec) -> bool {
        let is_single = self.layout(spec.task) == Layout::Single;
        let answers = |line: Node| {
            line.get(spec.task.answer_key()).present().is_some()
                || !answer_in_output(line.get("output").text(), spec, &mut Warnings::default()).failed()
        };
        is_single && self.lines().any(answers)
    }

    pub fn guess(&self, task: Task) -> Option<Side> {
        let is_answer = |key: &str| key == task.answer_key();
        let has_sample_keys = self.keys().any(|key| key != "tags" && !is_answer(&key) && SAMPLE_KEYS.contains(&&*key))
            || (task.truth_is_action()
                && self
                    .lines()
                    .any(|line| line.get("action").present().and(line.get("changes").items().next()).is_some()));
        let of_prediction = |key: &str| PREDICTION_KEYS.contains(&key) || (!task.has_truth() && is_answer(key));
        let may_be_judged = |key: &str| task.answers_with_class() && JUDGED_KEYS.contains(&key);
        let prediction_keys: Vec<_> = self.keys().filter(|key| of_prediction(key)).collect();
        match (has_sample_keys, prediction_keys.is_empty()) {
            (true, true) => Some(Side::Truth),
            (false, false) if !prediction_keys.iter().all(|key| may_be_judged(key)) => Some(Side::Prediction),
            _ => None,
        }
    }
}

fn task_of_shape(value: Node) -> Option<Task> {
    if value.is_list() {
        let keys: Vec<_> = value.items().next()?.members().map(|(key, _)| key).collect();
        let is_violation = keys.iter().any(|key| key == "policy") && !keys.iter().any(|key| change::is_part(key));
        return Some(if is_violation { Task::Constraint } else { Task::Cascade });
    }
    if value.is_object() {
        return value.get("tool").or(value.get("tool_name")).present().map(|_| Task::Action);
    }
    value.filled().filter(|text| !text.trim_start().starts_with(['[', '{'])).map(|_| Task::Label)
}
