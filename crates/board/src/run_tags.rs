//! The tags of a benchmark's runs, taken together.

use std::collections::{BTreeMap, BTreeSet};

use cascadeboard_model::Text;
use cascadeboard_store::RunRow;

#[derive(Debug, Default)]
pub struct RunTags(BTreeMap<Text, TagValues>);

#[derive(Debug, Default)]
struct TagValues {
    distinct: BTreeSet<Text>,
    runs: usize,
    numbers: usize,
    fractions: usize,
}

impl RunTags {
    pub fn of(runs: &[RunRow]) -> Self {
        let mut tags = Self::default();
        for (name, value) in runs.iter().flat_map(|run| &run.about.tags) {
            let (tag, number) = (tags.0.entry(name.clone()).or_default(), number(value));
            tag.distinct.insert(value.clone());
            tag.runs += 1;
            tag.numbers += usize::from(number.is_some());
            tag.fractions += usize::from(number.is_some_and(|number| number.fract() != 0.0));
        }
        tags
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Text::as_str)
    }

    /// How many values it takes.
    pub fn distinct(&self, name: &str) -> usize {
        self.0.get(name).map_or(0, |tag| tag.distinct.len())
    }

    /// Whether some run has a number for it.
    pub fn is_numeric(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|tag| tag.numbers > 0)
    }

    /// Such as a loss: fractions, of which most runs have their own. A setting is shared by a series' checkpoints.
    pub fn is_measurement(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|tag| tag.fractions * 2 > tag.runs && tag.distinct.len() * 4 > tag.runs * 3)
    }
}

pub fn number(value: &str) -> Option<f64> {
    value.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
