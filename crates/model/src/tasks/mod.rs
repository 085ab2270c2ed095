//! What a benchmark asks of a predictor. Each task has one file, with all that is particular to it.

mod action;
mod cascade;
mod constraint;
mod definition;
mod label;
mod outcome;

use std::{borrow::Cow, collections::BTreeSet};

pub use action::Call;
pub use constraint::Violation;
pub use definition::{AnswerShape, TruthSource};
use definition::{MetricText, TaskDefinition};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use utoipa::{
    ToSchema,
    openapi::{RefOr, Schema},
};

use crate::{Json, Keyword, Metric, Page, Text, keyword::schema_of_keys, quoted};

macro_rules! tasks {
    ($($(#[$meta:meta])* $variant:ident => $module:ident,)+) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Task { $($(#[$meta])* $variant,)+ }

        impl Task {
            #[inline]
            fn definition(self) -> &'static TaskDefinition {
                match self { $(Self::$variant => &$module::TASK,)+ }
            }
        }

        impl Keyword for Task {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn key(self) -> &'static str {
                self.definition().key
            }
        }
    };
}

tasks! {
    #[default]
    Cascade => cascade,
    Action => action,
    Constraint => constraint,
    Label => label,
    Outcome => outcome,
}

// The truth or the answer of a task that does not score changes. A doc comment here would be published in OpenAPI.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Action(Call),
    Violations(BTreeSet<Violation>),
    Label(String),
    Score(f64),
}

impl Answer {
    /// The class that a confusion matrix counts it under.
    pub fn class(&self) -> Option<&str> {
        match self {
            Self::Action(call) => Some(call.tool.trim()),
            Self::Label(label) => Some(label),
            Self::Violations(_) | Self::Score(_) => None,
        }
    }
}

impl Task {
    pub fn label(self) -> &'static str {
        self.definition().label
    }

    /// Whether a file or a message need not name the task.
    pub fn is_default(self) -> bool {
        self == Self::default()
    }

    /// The built-in metrics. The default comes first.
    pub fn metrics(self) -> &'static [Metric] {
        self.definition().metrics.list
    }

    /// The first two. They are shown where there is no room for all, and a CSV file has the others last.
    pub fn main_metrics(self) -> &'static [Metric] {
        &self.metrics()[..self.metrics().len().min(2)]
    }

    pub fn default_metric(self) -> Metric {
        self.metrics()[0]
    }

    /// A metric's full name, for a column or an axis.
    pub fn metric_label(self, metric: Metric) -> Cow<'static, str> {
        if metric.is_custom() {
            return format!("{} (reported)", metric.label()).into();
        }
        let full_label = self.text_of(metric).and_then(|text| text.full_label);
        full_label.map_or_else(|| metric.label().to_owned().into(), Cow::Borrowed)
    }

    pub fn explain(self, metric: Metric) -> &'static str {
        self.text_of(metric)
            .map_or("A metric that the run reports, which is not checked here.", |text| text.explanation)
    }

    fn text_of(self, metric: Metric) -> Option<&'static MetricText> {
        self.definition().metrics.texts.get(self.metrics().iter().position(|own| *own == metric)?)
    }

    pub fn has_page(self, page: Page) -> bool {
        page.is_for_every_task() || self.definition().pages.contains(&page)
    }

    pub fn truth_source(self) -> TruthSource {
        self.definition().truth
    }

    /// Whether truths and answers are lists of changes. Profiles, tiers, failure classes, baselines and rollouts apply
    /// only then.
    #[inline]
    pub fn scores_changes(self) -> bool {
        self.truth_source() == TruthSource::Changes
    }

    /// Whether a sample's changes matter, as its truth or as the question.
    pub fn uses_changes(self) -> bool {
        self.scores_changes() || self.truth_is_action()
    }

    /// Whether a sample's `action` is its truth, and not something that the predictor was shown.
    pub fn truth_is_action(self) -> bool {
        self.truth_source() == TruthSource::Action
    }

    /// False where runs report their own scores.
    pub fn has_truth(self) -> bool {
        self.truth_source() != TruthSource::Nowhere
    }

    /// Whether an answer is nothing but the name of one of the benchmark's classes.
    pub fn answers_with_class(self) -> bool {
        self.answer_shape() == AnswerShape::Class
    }

    /// Whether a sample is a whole trajectory, and not one step.
    pub fn samples_are_trajectories(self) -> bool {
        self.definition().samples_are_trajectories
    }

    /// What one of the task's classes is called, as a heading. `None` if it has no classes.
    pub fn class_noun(self) -> Option<&'static str> {
        self.definition().class_noun
    }

    /// Whether the task's view of a sample shows this key of a record, so that it need not be listed as unknown.
    pub fn shows_key(self, key: &str) -> bool {
        key == self.answer_key() || self.definition().shown_keys.contains(&key)
    }

    /// The key that holds a prediction's answer.
    pub fn answer_key(self) -> &'static str {
        self.definition().answer.key
    }

    pub fn answer_shape(self) -> AnswerShape {
        self.definition().answer.shape
    }

    /// The keys that mark a piece of JSON in a model's reply as the answer.
    pub fn reply_keys(self) -> &'static [&'static str] {
        self.definition().answer.reply_keys
    }

    /// What an empty list says, if the answer is a list.
    pub fn empty_answer_means(self) -> Option<&'static str> {
        self.definition().answer.empty_means
    }

    /// Every task, in the order in which to look for their answer keys in a file that states no task.
    pub fn by_precedence() -> impl Iterator<Item = Self> {
        let mut tasks = Self::ALL.to_vec();
        tasks.sort_by_key(|task| task.definition().precedence);
        tasks.into_iter()
    }

    /// Reads the value of the task's answer key. The error says what shape it must have.
    pub fn read(self, value: &Json) -> Result<Answer, String> {
        self.try_read(value).ok_or_else(|| self.malformed(value))
    }

    pub(crate) fn try_read(self, value: &Json) -> Option<Answer> {
        (self.definition().answer.read)(value)
    }

    pub(crate) fn malformed(self, value: &Json) -> String {
        let answer = &self.definition().answer;
        format!("\"{}\" must be {}, not {}", answer.key, answer.expected, quoted(&value.text()))
    }

    pub(crate) fn missing(self) -> String {
        format!("there is no \"{}\", which the {} task needs", self.answer_key(), self.key())
    }
}

impl Serialize for Task {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}

impl<'de> Deserialize<'de> for Task {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse("task", &Text::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl utoipa::PartialSchema for Task {
    fn schema() -> RefOr<Schema> {
        schema_of_keys(Self::ALL.iter().map(|task| task.key()))
    }
}

impl ToSchema for Task {
    fn name() -> Cow<'static, str> {
        "Task".into()
    }
}
