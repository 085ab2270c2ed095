//! The catalogue's patterns of business rules and SLAs.

use std::sync::LazyLock;

use cascadeboard_model::Text;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::template::Vocabulary;
use crate::{
    draw::Draw,
    world::{Dictionary, Rule, Sla},
};

static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../catalogue/patterns.json")).expect("patterns.json is JSON")
});

#[derive(Deserialize)]
struct Pattern {
    /// The roles that `<it>` may stand for.
    #[serde(rename = "for", default)]
    roles: Vec<Text>,
    rules: Option<Box<RawValue>>,
    slas: Option<Box<RawValue>>,
}

/// A pattern filled in with one world's vocabulary. A world takes all of its rules or none.
pub struct RuleBundle {
    pub rules: Vec<Rule>,
    pub slas: Vec<Sla>,
}

impl RuleBundle {
    pub fn all(vocabulary: &Vocabulary, draw: &mut Draw) -> Vec<Self> {
        let mut bundles = Vec::new();
        for pattern in PATTERNS.iter() {
            if pattern.roles.is_empty() {
                bundles.push(Self::new(pattern, vocabulary, draw));
            }
            bundles.extend(pattern.roles.iter().map(|role| Self::new(pattern, &vocabulary.about(role), draw)));
        }
        bundles
    }

    fn new(pattern: &Pattern, vocabulary: &Vocabulary, draw: &mut Draw) -> Self {
        let mut rules: Vec<Rule> = vocabulary.fill(pattern.rules.as_deref().map_or("[]", RawValue::get), draw);
        let mut slas: Vec<Sla> = vocabulary.fill(pattern.slas.as_deref().map_or("[]", RawValue::get), draw);
        for name in rules.iter_mut().map(|rule| &mut rule.name).chain(slas.iter_mut().map(|sla| &mut sla.name)) {
            *name = name.replace('_', " ").into();
        }
        Self { rules, slas }
    }

    /// Whether a world has all the tables and fields that this needs.
    pub fn fits(&self, dictionary: &Dictionary) -> bool {
        self.rules.iter().all(|rule| dictionary.check_rule(rule).is_ok())
            && self.slas.iter().all(|sla| dictionary.check_sla(sla).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::{INDUSTRIES, tables::Blueprint};

    /// A pattern with a typo would fit no world, and be left out unnoticed.
    #[test]
    fn every_pattern_fits_the_whole_schema_of_every_industry() {
        assert!(PATTERNS.len() >= 40);
        for (seed, industry) in (0..).zip(INDUSTRIES.values()) {
            let draw = &mut Draw::new(seed, format_args!("test"));
            let vocabulary = Vocabulary::new(industry, draw);
            let tables = Blueprint::all(&vocabulary, draw).into_iter();
            let dictionary = Dictionary(tables.map(|table| (vocabulary.table(&table.role), table.fields)).collect());
            assert_eq!(dictionary.0.len(), 20);
            for bundle in RuleBundle::all(&vocabulary, draw) {
                assert!(bundle.fits(&dictionary), "{:?} {:?}", bundle.rules, bundle.slas);
            }
        }
    }
}
