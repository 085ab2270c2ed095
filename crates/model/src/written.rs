//! A truth or an answer as a file wrote it, and how it is written back.
//!
//! Native lines and stored blocks hold it among the unknown keys, in their order. Only a benchmark's task tells it from
//! them, so whatever reads a record calls `read_as` on it.

use serde::{Serialize, Serializer};

use crate::{Answer, Extra, Json, Task};

/// The JSON is kept beside its parsed form, so that exports and content hashes have every byte of the original.
#[derive(Debug, Clone, PartialEq)]
pub struct WrittenAnswer {
    task: Task,
    json: Json,
    /// `None` if the JSON is malformed, as that of a failed prediction may be.
    parsed: Option<Answer>,
}

impl WrittenAnswer {
    /// Boxed, since most records have none.
    pub fn new(task: Task, json: Json) -> Box<Self> {
        Box::new(Self { task, parsed: task.try_read(&json), json })
    }

    pub fn task(&self) -> Task {
        self.task
    }

    pub fn json(&self) -> &Json {
        &self.json
    }

    /// The error says what shape the JSON must have.
    pub fn parsed(&self) -> Result<&Answer, String> {
        self.parsed.as_ref().ok_or_else(|| self.task.malformed(&self.json))
    }
}

/// Moves the value of `task`'s answer key from `extra` to `slot`. What `slot` holds for another task goes to `extra`.
pub(crate) fn separate(slot: &mut Option<Box<WrittenAnswer>>, extra: &mut Extra, task: Option<Task>) {
    if let Some(other) = slot.take_if(|written| Some(written.task) != task) {
        extra.entry(other.task.answer_key().into()).or_insert(other.json);
    }
    if let Some(task) = task
        && let Some(json) = extra.remove(task.answer_key())
    {
        slot.get_or_insert_with(|| WrittenAnswer::new(task, json));
    }
}

/// A record's unknown keys together with its truth or answer, in the order of the keys.
#[derive(Debug, Clone, Copy)]
pub struct TrailingKeys<'a> {
    pub(crate) written: Option<&'a WrittenAnswer>,
    pub(crate) extra: &'a Extra,
}

impl<'a> TrailingKeys<'a> {
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a Json)> + Clone {
        let own = self.written.map(|written| (written.task.answer_key(), &written.json));
        let unknown = self.extra.iter().map(|(key, value)| (key.as_str(), value));
        let before = unknown.clone().take_while(move |(key, _)| own.is_none_or(|(own, _)| *key < own));
        let after = unknown.filter(move |(key, _)| own.is_some_and(|(own, _)| *key > own));
        before.chain(own).chain(after)
    }

    pub fn to_map(self) -> Extra {
        self.iter().map(|(key, value)| (key.into(), value.clone())).collect()
    }
}

impl Serialize for TrailingKeys<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Prediction, Sample};

    fn extra(json: &str) -> Extra {
        serde_json::from_str(json).unwrap()
    }

    #[test]
    fn an_answer_is_parsed_and_written_back_in_its_place_with_every_digit() {
        let mut prediction = Prediction { extra: extra(r#"{"z":1,"score":0.50,"a":2}"#), ..Prediction::default() };
        prediction.read_as(Task::Outcome);
        assert_eq!(prediction.answer_to(Task::Outcome), Ok(Some(&Answer::Score(0.5))));
        assert_eq!(prediction.extra, extra(r#"{"a":2,"z":1}"#));
        assert_eq!(Json::of(&prediction).as_str(), r#"{"id":"","changes":[],"a":2,"score":0.50,"z":1}"#);
    }

    #[test]
    fn the_truth_of_another_task_is_an_unknown_key() {
        let mut sample = Sample { extra: extra(r#"{"label":" x ","violations":[]}"#), ..Sample::default() };
        let line = Json::of(&sample);
        for (task, truth, unknown) in [
            (Task::Label, Some(Answer::Label("x".into())), &["violations"][..]),
            (Task::Constraint, Some(Answer::Violations([].into())), &["label"]),
            (Task::Cascade, None, &["label", "violations"]),
        ] {
            sample.read_as(task);
            assert_eq!(sample.truth_for(task), Ok(truth));
            assert_eq!(Vec::from_iter(sample.extra.keys()), unknown);
            assert_eq!(Json::of(&sample), line);
        }
    }
}
