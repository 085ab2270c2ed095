//! A value for each of a few metrics.

use std::{collections::BTreeMap, ops::Index};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Metric;

/// Ordered and serialised like a `BTreeMap<Metric, T>`, which would allocate room for eleven entries in every figure.
///
/// Document a field of this type with `#[schema(value_type = BTreeMap<Metric, T>)]`.
#[derive(Debug, Clone, PartialEq)]
pub struct ByMetric<T>(Vec<(Metric, T)>);

impl<T> ByMetric<T> {
    pub fn get(&self, metric: &Metric) -> Option<&T> {
        self.iter().find(|(own, _)| *own == metric).map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Metric, &T)> {
        self.0.iter().map(|(metric, value)| (metric, value))
    }
}

impl<T> Default for ByMetric<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<&Metric> for ByMetric<T> {
    type Output = T;

    fn index(&self, metric: &Metric) -> &T {
        self.get(metric).unwrap_or_else(|| panic!("the figure has no metric {}", metric.key()))
    }
}

/// Of several values for one metric, the last stands.
impl<T> FromIterator<(Metric, T)> for ByMetric<T> {
    fn from_iter<I: IntoIterator<Item = (Metric, T)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter();
        let (least, most) = pairs.size_hint();
        let mut sorted: Vec<(Metric, T)> = Vec::with_capacity(most.unwrap_or(least));
        for (metric, value) in pairs {
            match sorted.binary_search_by(|(own, _)| own.cmp(&metric)) {
                Ok(place) => sorted[place].1 = value,
                Err(place) => sorted.insert(place, (metric, value)),
            }
        }
        Self(sorted)
    }
}

impl<T> IntoIterator for ByMetric<T> {
    type Item = (Metric, T);
    type IntoIter = std::vec::IntoIter<(Metric, T)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<T: Serialize> Serialize for ByMetric<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByMetric<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(BTreeMap::deserialize(deserializer)?.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_has_built_in_metrics_first_and_reads_back() {
        let [bleu, f1] = ["bleu", "f1"].map(|name| Metric::named(name).unwrap());
        let scores: ByMetric<u8> =
            [(f1, 1), (Metric::Exact, 2), (bleu, 3), (Metric::Iou, 4), (f1, 5)].into_iter().collect();
        let json = serde_json::to_string(&scores).unwrap();
        assert_eq!(json, r#"{"iou":4,"exact":2,"bleu":3,"f1":5}"#);
        assert_eq!(serde_json::from_str::<ByMetric<u8>>(&json).unwrap(), scores);
        assert_eq!((scores[&bleu], scores.get(&Metric::Strict)), (3, None));
    }
}
