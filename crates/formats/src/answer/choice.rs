//! A multiple-choice question, whose truth and answer name a choice by its letter or number.

use cascadeboard_model::{Prediction, Task, WrittenAnswer};

use super::{reasoning, spec::AnswerSpec, value::after_answer_line};
use crate::{Warnings, json};

/// Each choice's key, with the label that it stands for.
pub struct Choices(Vec<(String, String)>);

impl Choices {
    /// A, B, C and so on.
    pub fn lettered(texts: impl Iterator<Item = String>, spec: &AnswerSpec) -> Self {
        Self::new(('A'..='Z').map(String::from).zip(texts).collect(), spec)
    }

    /// From 0.
    pub fn numbered(texts: impl Iterator<Item = String>, spec: &AnswerSpec) -> Self {
        Self::new(texts.enumerate().map(|(index, text)| (index.to_string(), text)).collect(), spec)
    }

    /// A choice's label is its text, unless the benchmark's classes are the keys themselves.
    fn new(choices: Vec<(String, String)>, spec: &AnswerSpec) -> Self {
        let is_class = |name: &str| spec.class(name.trim()).is_some();
        let by_key = choices.iter().any(|(key, _)| is_class(key)) && !choices.iter().any(|(_, text)| is_class(text));
        let labelled = |(key, text): (String, String)| (key.clone(), if by_key { key } else { text.trim().into() });
        Self(choices.into_iter().map(labelled).collect())
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(key.trim())).map(|(_, label)| label.as_str())
    }

    /// The one choice that a model's last `ANSWER: B` names, or that is all of its text.
    pub fn key_in<'t>(&self, text: &'t str) -> Option<&'t str> {
        let text = reasoning::without_special_tokens(reasoning::conclusion(text).0);
        let (line, is_marked) = after_answer_line(text).map_or((text, false), |line| (line, true));
        let line = line.trim_start_matches([' ', '*', '$', '(', '`']);
        let (key, rest) = line.split_at(line.find(|next: char| !next.is_alphanumeric()).unwrap_or(line.len()));
        let next = rest.split(|next: char| !next.is_alphanumeric()).find(|word| !matches!(*word, "" | "and" | "or"));
        // Punctuation sets a letter apart from an explanation, as the article in "A noisy one" is not.
        let stands_alone = next.is_none_or(|word| {
            let is_choice = word.chars().all(char::is_uppercase) && self.label(word).is_some();
            is_marked && !is_choice && !rest.trim_start().starts_with(char::is_alphanumeric)
        });
        Some(key).filter(|key| stands_alone && self.label(key).is_some())
    }

    /// A prediction with no id or output yet.
    pub fn prediction(&self, key: &str, spec: &AnswerSpec, warnings: &mut Warnings) -> Option<Prediction> {
        let mut answer = WrittenAnswer::new(Task::Label, json::string(self.label(key)?));
        spec.respell(&mut answer, warnings);
        Some(Prediction { answer: Some(answer), ..Prediction::default() })
    }
}
