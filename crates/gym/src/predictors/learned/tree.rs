//! Decision trees by Gini impurity. A gym needs tens of thousands of small ones over the same few sets of examples,
//! so each test is worked out once, as a set of bits, and growing a tree is only counting.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use cascadeboard_model::Text;
use fixedbitset::FixedBitSet;
use foldhash::HashSet;

use super::situation::{Candidate, Feature, FeatureType, Features};
use crate::world::number;

const DEEPEST: usize = 8;
const THRESHOLDS_A_FEATURE: usize = 12;

pub enum Predicate {
    Is(Feature, Text),
    Above(Feature, i64),
}

impl Predicate {
    fn passes(&self, view: Candidate<'_>) -> bool {
        match self {
            Self::Is(feature, value) => view.get(feature) == value,
            Self::Above(feature, threshold) => number(view.get(feature)) > *threshold,
        }
    }
}

pub enum Tree {
    /// The index of a class.
    Leaf(usize),
    /// The branches for failing the test, and for passing it.
    Split(Arc<Predicate>, Box<[Tree; 2]>),
}

impl Tree {
    pub fn classify(&self, view: Candidate<'_>) -> usize {
        match self {
            Self::Leaf(class) => *class,
            Self::Split(test, branches) => branches[usize::from(test.passes(view))].classify(view),
        }
    }
}

/// The tests that tell some examples apart, each with the examples that pass it.
pub struct Predicates(Vec<(Arc<Predicate>, FixedBitSet)>);

impl Predicates {
    pub fn new(features: &Features, views: &[Candidate<'_>]) -> Self {
        let mut tests = Vec::new();
        let mut partitions = HashSet::default();
        let mut consider = |test: Predicate, passes: &dyn Fn(usize) -> bool| {
            let passing = examples(views.len(), (0..views.len()).filter(|&index| passes(index)));
            if !passing.is_clear() && !passing.is_full() && partitions.insert(passing.clone()) {
                tests.push((Arc::new(test), passing));
            }
        };
        for (feature, kind) in features {
            let values: Vec<&str> = views.iter().map(|view| view.get(feature)).collect();
            if values.windows(2).all(|pair| pair[0] == pair[1]) {
                continue;
            }
            let categories =
                if *kind == FeatureType::Category { values.iter().copied().collect() } else { BTreeSet::from([""]) };
            for category in categories {
                consider(Predicate::Is(feature.clone(), category.into()), &|index| values[index] == category);
            }
            if *kind == FeatureType::Number {
                let numbers: Vec<i64> = values.iter().map(|value| number(value)).collect();
                let distinct = Vec::from_iter(BTreeSet::from_iter(numbers.iter().copied()));
                for pair in distinct.windows(2).step_by(distinct.len().div_ceil(THRESHOLDS_A_FEATURE)) {
                    let threshold = pair[0].midpoint(pair[1] - 1);
                    consider(Predicate::Above(feature.clone(), threshold), &|index| numbers[index] > threshold);
                }
            }
        }
        Self(tests)
    }

    /// `classes` holds each class's examples, and a tie goes to the earlier. `least_gain` is in examples.
    pub fn grow(&self, classes: &[FixedBitSet], least_gain: f64) -> Tree {
        self.branch(classes, least_gain, 0)
    }

    fn branch(&self, classes: &[FixedBitSet], least_gain: f64, depth: usize) -> Tree {
        let sizes: Vec<usize> = classes.iter().map(|class| class.count_ones(..)).collect();
        let leaf = Tree::Leaf((0..sizes.len()).min_by_key(|&class| Reverse(sizes[class])).unwrap_or(0));
        if depth == DEEPEST || sizes.iter().filter(|size| **size > 0).count() < 2 {
            return leaf;
        }
        let mut best = None;
        let mut to_beat = purity(sizes.iter().copied()) + least_gain;
        let mut passed = vec![0; classes.len()];
        for candidate @ (_, passing) in &self.0 {
            passed.iter_mut().zip(classes).for_each(|(count, class)| *count = class.intersection_count(passing));
            let failed = sizes.iter().zip(&passed).map(|(size, passed)| size - passed);
            let score = purity(passed.iter().copied()) + purity(failed);
            if score > to_beat {
                (best, to_beat) = (Some(candidate), score);
            }
        }
        let Some((test, passing)) = best else { return leaf };
        let branches = [FixedBitSet::difference_with, FixedBitSet::intersect_with].map(|narrow| {
            let mut classes = classes.to_vec();
            classes.iter_mut().for_each(|class| narrow(class, passing));
            self.branch(&classes, least_gain, depth + 1)
        });
        match branches {
            [Tree::Leaf(one), Tree::Leaf(other)] if one == other => Tree::Leaf(one),
            branches => Tree::Split(test.clone(), branches.into()),
        }
    }
}

/// The number of examples, times one less their Gini impurity.
fn purity(sizes: impl Iterator<Item = usize>) -> f64 {
    let (squares, total) =
        sizes.fold((0_u64, 0_u64), |(squares, total), size| (squares + (size as u64).pow(2), total + size as u64));
    squares as f64 / total.max(1) as f64
}

/// Some of `count` examples, by their indices.
pub fn examples(count: usize, indices: impl IntoIterator<Item = usize>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(count);
    set.extend(indices);
    set
}
