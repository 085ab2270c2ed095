//! Small formulas for a field's new value, induced from examples.

use std::cmp::Reverse;

use cascadeboard_model::{Change, Text};
use compact_str::ToCompactString;

use super::situation::{Candidate, Feature, FeatureType, Features};
use crate::world::number;

const MOST_GUESSES: usize = 6;
/// How many unexplained examples propose candidate formulas in each round.
const WITNESSES: usize = 2;

/// Simpler ones first: among guesses that explain as much, the earliest is kept.
#[derive(Clone, PartialEq)]
pub enum Guess {
    Constant(Text),
    Copy(Feature),
    /// The old value plus this constant.
    Step(i64),
    /// The old value plus a feature times this sign.
    Shift(Feature, i64),
    /// The old value plus what the action adds to this field.
    Follow(Text),
    Product(Feature, Feature),
}

impl Guess {
    pub fn value(&self, view: Candidate<'_>, old: &str) -> Text {
        let amount = |feature: &Feature| number(view.get(feature));
        let added = match self {
            Self::Constant(value) => return value.clone(),
            Self::Copy(feature) => return view.get(feature).into(),
            Self::Product(left, right) => return amount(left).saturating_mul(amount(right)).to_compact_string(),
            Self::Step(step) => *step,
            Self::Shift(feature, sign) => amount(feature).saturating_mul(*sign),
            Self::Follow(field) => {
                amount(&Feature::Parameter(field.clone())).saturating_sub(amount(&Feature::Own(field.clone())))
            }
        };
        number(old).saturating_add(added).to_compact_string()
    }

    fn explains(&self, view: Candidate<'_>, change: &Change) -> bool {
        self.value(view, &change.old) == change.new
    }

    /// Every guess that explains one change.
    fn candidates(features: &Features, view: Candidate<'_>, change: &Change) -> Vec<Self> {
        let mut guesses = vec![Self::Constant(change.new.clone())];
        let filled = features.iter().map(|(feature, kind)| (feature, *kind, view.get(feature)));
        let filled: Vec<_> = filled.filter(|(_, _, value)| !value.is_empty()).collect();
        guesses.extend(filled.iter().filter(|(.., value)| *value == change.new).map(|it| Self::Copy(it.0.clone())));
        let Ok(new) = change.new.parse::<i64>() else { return guesses };
        let step = new.saturating_sub(number(&change.old));
        guesses.push(Self::Step(step));
        let numbers = filled.iter().filter(|(_, kind, _)| *kind == FeatureType::Number);
        let numbers: Vec<_> = numbers.map(|&(feature, _, value)| (feature, number(value))).collect();
        for (index, &(feature, amount)) in numbers.iter().enumerate() {
            let signs = [1, -1].into_iter().filter(|sign| amount.saturating_mul(*sign) == step);
            guesses.extend(signs.map(|sign| Self::Shift(feature.clone(), sign)));
            if let Feature::Parameter(field) = feature {
                guesses.extend(Some(Self::Follow(field.clone())).filter(|guess| guess.explains(view, change)));
            }
            let factors = numbers[..index].iter().filter(|(_, other)| other.saturating_mul(amount) == new);
            guesses.extend(factors.map(|(other, _)| Self::Product((*other).clone(), feature.clone())));
        }
        guesses
    }
}

/// Covers the changes greedily. Gives each guess with the examples, by index in `views`, that it is first to explain.
pub fn cover(features: &Features, views: &[Candidate<'_>], changes: &[(usize, &Change)]) -> Vec<(Guess, Vec<usize>)> {
    let mut unexplained = changes.to_vec();
    let mut cover = Vec::new();
    while cover.len() < MOST_GUESSES {
        let mut candidates = Vec::new();
        for &(index, change) in unexplained.iter().step_by(unexplained.len().div_ceil(WITNESSES).max(1)) {
            let mut more = Guess::candidates(features, views[index], change);
            more.retain(|guess| !candidates.contains(guess));
            candidates.extend(more);
        }
        let explained =
            |guess: &Guess| unexplained.iter().filter(|(index, it)| guess.explains(views[*index], it)).count();
        let Some(best) = candidates.into_iter().min_by_key(|guess| Reverse(explained(guess))) else { break };
        let examples = unexplained.extract_if(.., |(index, change)| best.explains(views[*index], change));
        let examples = examples.map(|(index, _)| index).collect();
        cover.push((best, examples));
    }
    cover
}
