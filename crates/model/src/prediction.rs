//! One predictor's answer for one sample.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::{Change, Extra, Json, Text};

/// Serialises as a line of a native run.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Prediction {
    pub id: Text,
    #[serde(skip_serializing_if = "is_first")]
    pub trial: u32,
    /// Kept for a failed prediction too, but then never scored.
    pub changes: Vec<Change>,
    /// Why the call failed, or why its text holds no readable answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The model's raw text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Whether the JSON in `output` had to be mended before it could be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repaired: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Json>,
    #[serde(flatten)]
    pub usage: Usage,
    #[serde(flatten)]
    pub extra: Extra,
}

fn is_first(trial: &u32) -> bool {
    *trial == 1
}

impl Default for Prediction {
    fn default() -> Self {
        Self {
            id: Text::default(),
            trial: 1,
            changes: Vec::new(),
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
    pub fn answer(&self) -> &[Change] {
        if self.failed() { &[] } else { &self.changes }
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
