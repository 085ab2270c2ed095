//! What kind of answer a predictor was asked for.

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_model::{Task, WrittenAnswer};

use crate::{Warnings, json};

const UNKNOWN_LABEL: &str = "a label is none of the benchmark's classes, and counts as wrong";

/// All that is needed to find an answer in a model's text.
#[derive(Debug, Clone, Default)]
pub struct AnswerSpec {
    pub task: Task,
    /// A label task's classes, as the benchmark spells them. Empty where they are not known.
    pub classes: Arc<BTreeSet<String>>,
}

impl AnswerSpec {
    pub fn of(task: Task) -> Self {
        Self { task, classes: Arc::default() }
    }

    /// The class of that name, whatever its case.
    pub(super) fn class(&self, name: &str) -> Option<&String> {
        self.classes.get(name).or_else(|| self.classes.iter().find(|class| class.eq_ignore_ascii_case(name)))
    }

    /// Spells a label as the benchmark does. Any other name is kept, as a wrong answer.
    pub(crate) fn respell(&self, answer: &mut Box<WrittenAnswer>, warnings: &mut Warnings) {
        if !self.task.answers_with_class() || self.classes.is_empty() {
            return;
        }
        let given = answer.json().text();
        match self.class(given.trim()) {
            Some(class) if *class != given => *answer = WrittenAnswer::new(self.task, json::string(class)),
            Some(_) => {}
            None => warnings.add(UNKNOWN_LABEL),
        }
    }
}
