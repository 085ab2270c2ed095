//! Reading a model's text as the answer to whichever task was asked.

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_model::{Keyword, Prediction, Task, WrittenAnswer};

use super::{NoAnswer, REPAIRED, answer_from_text, prediction_from_text, value};
use crate::{Warnings, json};

const STRANGE_LABEL: &str = "a label is none of the benchmark's classes, and counts as wrong";

/// What a predictor was asked.
#[derive(Debug, Clone, Default)]
pub struct Asked {
    pub task: Task,
    /// A label task's classes, as the benchmark spells them. Empty where they are not known.
    pub classes: Arc<BTreeSet<String>>,
}

impl Asked {
    pub fn of(task: Task) -> Self {
        Self { task, classes: Arc::default() }
    }

    /// Why `text` holds no answer, if it holds none.
    pub fn check(&self, text: &str) -> Result<(), NoAnswer> {
        if self.task.scores_changes() { answer_from_text(text).map(drop) } else { value::in_text(self, text).map(drop) }
    }

    /// A prediction with no id yet, which keeps `text` as its output and is failed if that holds no answer.
    pub fn prediction(&self, text: String, warnings: &mut Warnings) -> Prediction {
        if self.task.scores_changes() {
            return prediction_from_text(text, warnings);
        }
        let mut prediction = Prediction::default();
        match value::in_text(self, &text) {
            Ok(found) => {
                if found.repaired {
                    warnings.add(REPAIRED);
                }
                self.respell(prediction.answer.insert(WrittenAnswer::new(self.task, found.value)), warnings);
                prediction.repaired = found.repaired;
            }
            Err(NoAnswer::NotFound) => prediction.error = Some(self.not_found(&text)),
            Err(cause) => prediction.error = Some(cause.to_string()),
        }
        Prediction { output: Some(text), ..prediction }
    }

    /// The class of that name, whatever its case.
    pub(super) fn class(&self, name: &str) -> Option<&String> {
        self.classes.get(name).or_else(|| self.classes.iter().find(|class| class.eq_ignore_ascii_case(name)))
    }

    /// Spells a label as the benchmark does. Any other name stands, as a wrong answer.
    pub(crate) fn respell(&self, answer: &mut Box<WrittenAnswer>, warnings: &mut Warnings) {
        if !self.task.answers_with_class() || self.classes.is_empty() {
            return;
        }
        let given = answer.json().text();
        match self.class(given.trim()) {
            Some(class) if *class != given => *answer = WrittenAnswer::new(self.task, json::string(class)),
            Some(_) => {}
            None => warnings.add(STRANGE_LABEL),
        }
    }

    fn not_found(&self, text: &str) -> String {
        let key = self.task.answer_key();
        match Task::ALL.iter().find(|other| Self::of(**other).check(text).is_ok()) {
            Some(other) => format!("the text holds no {key}: it answers the {} task", other.key()),
            None => format!("the text holds no {key}"),
        }
    }
}
