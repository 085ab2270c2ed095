//! The names of metrics. A task lists its own, and the `score` crate computes them.

use std::borrow::Cow;

use arrayvec::ArrayString;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use utoipa::openapi::{RefOr, Schema};

use crate::{Text, UnknownValue, keyword::schema_of_keys, quoted};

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
}

impl Metric {
    /// Accepts only built-in metrics, and lists them in the error.
    pub fn parse(parameter: &str, text: &str) -> Result<Self, UnknownValue> {
        Self::built_in(text).ok_or_else(|| UnknownValue::new(parameter, text, Self::built_in_keys()))
    }

    /// The built-in metric with this key, or else a custom one.
    pub fn named(name: &str) -> Result<Self, InvalidMetricName> {
        let custom = || ArrayString::from(name).ok().filter(|name| !name.is_empty()).map(MetricName).map(Self::Custom);
        Self::built_in(name).or_else(custom).ok_or_else(|| InvalidMetricName(name.into()))
    }

    fn built_in(key: &str) -> Option<Self> {
        Self::BUILT_IN.iter().find(|metric| metric.key() == key).copied()
    }

    pub fn built_in_keys() -> impl Iterator<Item = &'static str> {
        Self::BUILT_IN.iter().map(Self::key)
    }

    /// Whether the metric is computed from the class counts of all samples, and is not a mean of their scores.
    pub fn is_pooled(self) -> bool {
        self.per_sample() != self
    }

    /// The metric that scores a single sample. One sample has no macro-F1: it is right or wrong.
    pub fn per_sample(self) -> Self {
        match self {
            Self::MacroF1 => Self::Accuracy,
            Self::Iou | Self::Strict | Self::Tool | Self::Exact | Self::Accuracy | Self::Score | Self::Custom(_) => {
                self
            }
        }
    }

    /// Whether a predicted change counts only with the right old and new values, and not by its field alone.
    #[inline]
    pub fn compares_values(&self) -> bool {
        match self {
            Self::Strict | Self::Exact => true,
            Self::Iou | Self::Tool | Self::MacroF1 | Self::Accuracy | Self::Score | Self::Custom(_) => false,
        }
    }

    /// Whether the scores come from the run, unchecked.
    pub fn is_reported(self) -> bool {
        match self {
            Self::Score | Self::Custom(_) => true,
            Self::Iou | Self::Strict | Self::Tool | Self::Exact | Self::MacroF1 | Self::Accuracy => false,
        }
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
        schema_of_keys(Self::built_in_keys())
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
    fn a_query_accepts_only_built_in_metrics() {
        let error = Metric::parse("metric", "nonsense").unwrap_err();
        assert_eq!(error.to_string(), "unknown metric \"nonsense\"");
        assert_eq!(error.help(), "known values: iou, strict, tool, exact, macro_f1, accuracy, score");
    }
}
