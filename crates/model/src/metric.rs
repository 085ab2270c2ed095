//! The names of metrics. A task lists its own, and the `score` crate computes them.

use std::borrow::Cow;

use arrayvec::ArrayString;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use crate::{Text, quoted};

macro_rules! built_in_metrics {
    ($($variant:ident = $key:literal, $label:literal;)+) => {
        /// Built-in metrics sort in the order of declaration, which is the order of an answer's JSON keys.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Metric {
            $($variant,)+
            /// A metric that a run names and scores for itself.
            Custom(MetricName),
        }

        impl Metric {
            pub const BUILT_IN: &[Self] = &[$(Self::$variant),+];

            /// The spelling in URLs, flags and JSON.
            pub fn key(&self) -> &str {
                match self {
                    $(Self::$variant => $key,)+
                    Self::Custom(name) => &name.0,
                }
            }

            /// The name inside a sentence or a narrow column.
            pub fn label(&self) -> &str {
                match self {
                    $(Self::$variant => $label,)+
                    Self::Custom(name) => &name.0,
                }
            }
        }
    };
}

built_in_metrics! {
    Iou = "iou", "IoU";
    Strict = "strict", "Strict IoU";
    Tool = "tool", "Tool accuracy";
    Exact = "exact", "Exact match";
    MacroF1 = "macro_f1", "Macro-F1";
    Accuracy = "accuracy", "Accuracy";
    Score = "score", "Reported score";
    Precision = "precision", "Precision";
    Recall = "recall", "Recall";
}

impl Metric {
    /// The built-in metric with this key, or else a custom one.
    pub fn named(name: &str) -> Result<Self, InvalidMetricName> {
        let custom = || ArrayString::from(name).ok().filter(|name| !name.is_empty()).map(MetricName).map(Self::Custom);
        Self::built_in(name).or_else(custom).ok_or_else(|| InvalidMetricName(name.into()))
    }

    /// The metric that a run reports under `name`. It never stands for a built-in one, which a run could then forge.
    pub fn reported(name: &str) -> Result<Self, InvalidMetricName> {
        if Self::built_in(name).is_some() { Self::named(&format!("reported_{name}")) } else { Self::named(name) }
    }

    pub fn world_model_iou() -> Self {
        Self::reported(crate::episode::WORLD_MODEL_IOU).expect("the name is a valid one")
    }

    fn built_in(key: &str) -> Option<Self> {
        Self::BUILT_IN.iter().find(|metric| metric.key() == key).copied()
    }

    pub fn is_custom(self) -> bool {
        matches!(self, Self::Custom(_))
    }

    /// Whether the metric is computed from the class counts of all samples, and is not a mean of their scores.
    pub fn is_pooled(self) -> bool {
        self.per_sample() != self
    }

    /// The metric that scores a single sample. One sample has no macro-F1: it is right or wrong.
    pub fn per_sample(self) -> Self {
        match self {
            Self::MacroF1 => Self::Accuracy,
            Self::Iou
            | Self::Strict
            | Self::Tool
            | Self::Exact
            | Self::Accuracy
            | Self::Score
            | Self::Precision
            | Self::Recall
            | Self::Custom(_) => self,
        }
    }

    /// Whether a predicted change counts only with the right old and new values, and not by its field alone.
    #[inline]
    pub fn compares_values(&self) -> bool {
        match self {
            Self::Strict | Self::Exact => true,
            Self::Iou
            | Self::Tool
            | Self::MacroF1
            | Self::Accuracy
            | Self::Score
            | Self::Precision
            | Self::Recall
            | Self::Custom(_) => false,
        }
    }

    /// Whether the scores come from the run, unchecked.
    pub fn is_reported(self) -> bool {
        match self {
            Self::Score | Self::Custom(_) => true,
            Self::Iou
            | Self::Strict
            | Self::Tool
            | Self::Exact
            | Self::MacroF1
            | Self::Accuracy
            | Self::Precision
            | Self::Recall => false,
        }
    }
}

/// The ends of a metric's values, and which of them is the good one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MetricRange {
    /// 0, unless a run reports less.
    pub low: f64,
    /// 1, unless a run reports more.
    pub high: f64,
    pub lower_is_better: bool,
}

/// That of every built-in metric.
impl Default for MetricRange {
    fn default() -> Self {
        Self { low: 0.0, high: 1.0, lower_is_better: false }
    }
}

impl MetricRange {
    /// Whether its values are from 0 to 1. Any other metric may go past the ends that were seen.
    pub fn is_share(self) -> bool {
        self.low == 0.0 && self.high == 1.0
    }

    pub fn widened(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value), ..self }
    }

    pub fn span(self) -> f64 {
        self.high - self.low
    }

    /// Whether 0 is the worst that it can be, and so what a failed call scores. A loss has no worst value.
    pub fn has_floor(self) -> bool {
        !self.lower_is_better && self.low == 0.0
    }

    /// A score or a difference, signed so that more is better.
    #[inline]
    pub fn merit(self, value: f64) -> f64 {
        if self.lower_is_better { -value } else { value }
    }

    /// How far `value` is from the low end to the high one, from 0 to 1.
    pub fn place_of(self, value: f64) -> f64 {
        (value - self.low) / self.span()
    }
}

/// Held inline, so that [`Metric`] is `Copy`. [`Metric::named`] makes one, never with the key of a built-in metric.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MetricName(ArrayString<LONGEST_NAME>);

const LONGEST_NAME: usize = 40;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("a metric's name must have 1 to {LONGEST_NAME} bytes, which {} does not", quoted(.0))]
pub struct InvalidMetricName(String);

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}

impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&Text::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl utoipa::PartialSchema for Metric {
    fn schema() -> RefOr<Schema> {
        let keys: Vec<_> = Self::BUILT_IN.iter().map(|metric| format!("`{}`", metric.key())).collect();
        let description = format!("One of {}, or a metric that runs report.", keys.join(", "));
        ObjectBuilder::new().schema_type(Type::String).description(Some(description)).into()
    }
}

impl utoipa::ToSchema for Metric {
    fn name() -> Cow<'static, str> {
        "Metric".into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_custom_name_is_bounded_and_never_shadows_a_built_in_metric() {
        assert_eq!(Metric::named("strict"), Ok(Metric::Strict));
        assert_eq!(Metric::named(&"é".repeat(20)).unwrap().key(), "é".repeat(20));
        assert!(Metric::named(&"a".repeat(41)).is_err() && Metric::named("").is_err());
    }

    #[test]
    fn a_reported_metric_with_a_built_in_name_is_kept_apart() {
        assert_eq!(
            ["recall", "f1"].map(|name| Metric::reported(name).unwrap().key().to_owned()),
            ["reported_recall", "f1"]
        );
    }
}
