//! Reading a model's text as the answer to whichever task was asked.

use cascadeboard_model::{Keyword, Prediction, Task, WrittenAnswer};

use super::{
    changes::{NoAnswer, REPAIRED, answer_from_text, prediction_from_text},
    spec::AnswerSpec,
    value,
};
use crate::Warnings;

impl AnswerSpec {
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

    fn not_found(&self, text: &str) -> String {
        let key = self.task.answer_key();
        match Task::ALL.iter().find(|other| Self::of(**other).check(text).is_ok()) {
            Some(other) => format!("the text holds no {key}: it answers the {} task", other.key()),
            None => format!("the text holds no {key}"),
        }
    }
}
