//! One predictor's answer for one sample.

use std::ops::Add;

use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Answer, Change, Extra, InvalidMetricName, Json, Keyword, Metric, Task, Text, TrailingKeys, WrittenAnswer, written,
};

/// Serialises as a line of a native run.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    pub id: Text,
    pub trial: u32,
    /// Kept for a failed prediction too, but then never scored.
    pub changes: Vec<Change>,
    /// Of a task that does not score changes.
    pub answer: Option<Box<WrittenAnswer>>,
    /// Why the call failed, or why its text holds no readable answer.
    pub error: Option<String>,
    /// The model's raw text.
    pub output: Option<String>,
    /// Whether the JSON in `output` had to be mended before it could be read.
    pub repaired: bool,
    pub trace: Option<Json>,
    pub usage: Usage,
    pub extra: Extra,
}

impl Default for Prediction {
    fn default() -> Self {
        Self {
            id: Text::default(),
            trial: 1,
            changes: Vec::new(),
            answer: None,
            error: None,
            output: None,
            repaired: false,
            trace: None,
            usage: Usage::default(),
            extra: Extra::new(),
        }
    }
}

impl Prediction {
    pub fn failed(&self) -> bool {
        self.error.is_some()
    }

    /// The changes that count: none if the prediction failed.
    pub fn scored_changes(&self) -> &[Change] {
        if self.failed() { &[] } else { &self.changes }
    }

    /// Separates the answer to `task` from the unknown keys.
    #[inline]
    pub fn read_as(&mut self, task: Task) {
        written::separate(&mut self.answer, &mut self.extra, (!task.scores_changes()).then_some(task));
    }

    /// `None` if the answer is the prediction's changes, or it failed. The error says what is missing or malformed.
    pub fn answer_to(&self, task: Task) -> Result<Option<&Answer>, String> {
        if task.scores_changes() || self.failed() {
            return Ok(None);
        }
        if let Some(answer) = self.answer.as_ref().filter(|answer| answer.task() == task) {
            return answer.parsed().map(Some);
        }
        Err(match self.apparent_task() {
            Some(other) => format!("this answers the {} task, and the benchmark's task is {}", other.key(), task.key()),
            None => task.missing(),
        })
    }

    /// The members of its `metrics` that are numbers, or true or false. Any other shape is just an unknown key.
    pub fn reported_metrics(&self) -> impl Iterator<Item = (Result<Metric, InvalidMetricName>, f64)> {
        /// Squares of larger values could overflow.
        const LARGEST: f64 = 1e100;
        let number = |value: &Json| match value.as_str() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            other => other.parse().ok().filter(|number: &f64| number.abs() <= LARGEST),
        };
        let members = self.extra.get("metrics").and_then(Json::members).into_iter().flatten();
        members.filter_map(move |(name, value)| Some((Metric::reported(&name), number(&value)?)))
    }

    /// Whether a member of its `metrics` stands for a number, and is none: null, NaN, infinity, or digits in quotes.
    pub fn has_unusable_metric(&self) -> bool {
        let members = self.extra.get("metrics").and_then(Json::members).into_iter().flatten();
        let is_meant =
            |value: &Json| matches!(value.as_str(), "null" | "true" | "false") || value.text().parse::<f64>().is_ok();
        members.filter(|(_, value)| is_meant(value)).count() > self.reported_metrics().count()
    }

    /// The task whose answer key the prediction has.
    fn apparent_task(&self) -> Option<Task> {
        let has_key = |task: &Task| self.trailing_keys().iter().any(|(key, _)| key == task.answer_key());
        Task::ALL.iter().copied().find(has_key).or((!self.changes.is_empty()).then_some(Task::Cascade))
    }

    pub fn trailing_keys(&self) -> TrailingKeys<'_> {
        TrailingKeys { written: self.answer.as_deref(), extra: &self.extra }
    }
}

#[derive(Serialize)]
struct PredictionLine<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    trial: Option<u32>,
    changes: &'a [Change],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: &'a Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: &'a Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    repaired: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: &'a Option<Json>,
    #[serde(flatten)]
    usage: &'a Usage,
    #[serde(flatten)]
    rest: TrailingKeys<'a>,
}

impl Serialize for Prediction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { id, trial, changes, error, output, repaired, trace, usage, answer: _, extra: _ } = self;
        let (trial, repaired, rest) = ((*trial != 1).then_some(*trial), *repaired, self.trailing_keys());
        PredictionLine { id, trial, changes, error, output, repaired, trace, usage, rest }.serialize(serializer)
    }
}

/// What a prediction cost. A figure that is present is finite and not negative.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Usage {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        fn sum<T>(one: Option<T>, other: Option<T>, add: fn(T, T) -> T) -> Option<T> {
            one.into_iter().chain(other).reduce(add)
        }
        Self {
            latency_ms: sum(self.latency_ms, other.latency_ms, f64::add),
            input_tokens: sum(self.input_tokens, other.input_tokens, u64::saturating_add),
            output_tokens: sum(self.output_tokens, other.output_tokens, u64::saturating_add),
            cost_usd: sum(self.cost_usd, other.cost_usd, f64::add),
        }
    }
}
