//! Macro-F1, with a seeded cluster bootstrap for its spread.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Mutex,
};

use cascadeboard_model::OnFailure;
use serde::{Deserialize, Serialize};

use super::{Cluster, Figure, Selection, figure::ClassPart, interval::Scores, selection::Total};

const DRAWS: usize = 1000;
const SEED: u64 = 1;
/// Each takes about 8 kB.
const REMEMBERED: usize = 16;
/// A smaller bootstrap is quick, and the many of a page of slices would push the slow ones out.
const SAMPLES_WORTH_REMEMBERING: usize = 1000;

/// One trial's label for one sample.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    pub sample: u32,
    /// A code past the truth's classes is a label that the truth never has. `None` is a failed trial.
    pub class: Option<u32>,
}

#[derive(Debug, Clone, Copy)]
pub struct Votes<'a> {
    /// Ordered by sample.
    pub votes: &'a [Vote],
    /// Each sample's true class.
    pub truth: &'a [u32],
    pub classes: usize,
    pub failed: OnFailure,
    pub memory: &'a BootstrapMemory,
}

/// The latest bootstraps of one run's votes, by a fingerprint of what was resampled.
#[derive(Debug, Default)]
pub struct BootstrapMemory(Mutex<VecDeque<(u128, Bootstrap)>>);

#[derive(Debug, Clone)]
struct Bootstrap {
    mean: f64,
    spread: Vec<f64>,
    classes: Vec<ClassPart>,
}

/// The counts that are not zero, so that a draw costs as much as the votes, however many classes there are.
struct SparseCounts {
    /// With the class and the cluster, and ordered by those.
    entries: Vec<(u32, u32, ClassCounts)>,
}

/// A sample's trials share its weight, so counts can be fractions.
#[derive(Debug, Clone, Copy, Default)]
pub struct ClassCounts {
    pub truth: f64,
    pub predicted: f64,
    pub right: f64,
}

impl ClassCounts {
    fn plus(self, other: Self) -> Self {
        Self {
            truth: self.truth + other.truth,
            predicted: self.predicted + other.predicted,
            right: self.right + other.right,
        }
    }

    pub fn f1(self) -> f64 {
        if self.right == 0.0 { 0.0 } else { 2.0 * self.right / (self.truth + self.predicted) }
    }
}

impl Votes<'_> {
    /// Each counted trial of `sample` as its class and its weight.
    pub fn of(self, sample: u32) -> impl Iterator<Item = (Option<u32>, f64)> {
        let start = self.votes.partition_point(|vote| vote.sample < sample);
        let trials = self.votes[start..].iter().take_while(move |vote| vote.sample == sample);
        let counted = trials.filter(move |vote| vote.class.is_some() || self.failed != OnFailure::Skip);
        let weight = 1.0 / counted.clone().count() as f64;
        counted.map(move |vote| (vote.class, weight))
    }

    pub fn count(self, sample: u32, counts: &mut [ClassCounts]) {
        self.each_count(sample, |class, more| counts[class as usize] = counts[class as usize].plus(more));
    }

    fn each_count(self, sample: u32, mut add: impl FnMut(u32, ClassCounts)) {
        let truth = self.truth[sample as usize];
        for (class, weight) in self.of(sample) {
            add(truth, ClassCounts { truth: weight, ..ClassCounts::default() });
            if let Some(class) = class.filter(|&class| (class as usize) < self.classes) {
                add(
                    class,
                    ClassCounts { truth: 0.0, predicted: weight, right: if class == truth { weight } else { 0.0 } },
                );
            }
        }
    }

    /// The draws depend only on the number of clusters, so two runs on the same samples are resampled alike.
    pub(super) fn macro_f1(self, selection: &Selection, cluster: Cluster, totals: &[Total]) -> Figure {
        let compute = || self.sparse_counts(selection, cluster, totals).bootstrap(totals.len());
        let Bootstrap { mean, spread, classes } = if selection.len() < SAMPLES_WORTH_REMEMBERING {
            compute()
        } else {
            let mut key = xxhash_rust::xxh3::Xxh3::new();
            key.update(format!("{:?}", (selection.fingerprint(), self.failed, cluster)).as_bytes());
            totals.iter().for_each(|total| key.update(&total.unit.to_le_bytes()));
            self.memory.get_or_compute(key.digest128(), compute)
        };
        let unseen_variance = classes.iter().map(|class| class.unseen_variance).sum();
        Figure::new(mean, spread, cluster, totals, Scores::Pooled { unseen_variance }).of_classes(classes)
    }

    fn sparse_counts(self, selection: &Selection, cluster: Cluster, totals: &[Total]) -> SparseCounts {
        let mut counts: BTreeMap<(u32, u32), ClassCounts> = BTreeMap::new();
        for &sample in selection.samples() {
            if let Ok(index) = totals.binary_search_by_key(&selection.unit(cluster, sample), |total| total.unit) {
                self.each_count(sample, |class, more| {
                    let counts = counts.entry((class, index as u32)).or_default();
                    *counts = counts.plus(more);
                });
            }
        }
        SparseCounts {
            entries: counts.into_iter().map(|((class, cluster), counts)| (class, cluster, counts)).collect(),
        }
    }
}

impl BootstrapMemory {
    fn get_or_compute(&self, key: u128, compute: impl FnOnce() -> Bootstrap) -> Bootstrap {
        let known = self.0.lock().ok().and_then(|mut latest| {
            let place = latest.iter().position(|(own, _)| *own == key)?;
            latest.remove(place).inspect(|found| latest.push_front(found.clone()))
        });
        known.map(|(_, bootstrap)| bootstrap).unwrap_or_else(|| {
            let bootstrap = compute();
            if let Ok(mut latest) = self.0.lock() {
                latest.truncate(REMEMBERED - 1);
                latest.push_front((key, bootstrap.clone()));
            }
            bootstrap
        })
    }
}

impl SparseCounts {
    fn bootstrap(&self, clusters: usize) -> Bootstrap {
        let classes: Vec<_> = self.entries.chunk_by(|a, b| a.0 == b.0).collect();
        let mut times = vec![1.0; clusters];
        let (mean, parts) = (macro_f1_of(&classes, &times), class_parts(&classes, &times));
        let mut random = fastrand::Rng::with_seed(SEED);
        let draw = |_| {
            times.fill(0.0);
            (0..clusters).for_each(|_| times[random.u32(..clusters as u32) as usize] += 1.0);
            macro_f1_of(&classes, &times)
        };
        let draws: Vec<f64> = (0..DRAWS).map(draw).collect();
        // A draw can miss every cluster of one side of a gap, and then says nothing about that side.
        let valid: Vec<f64> = draws.iter().copied().filter(|draw| !draw.is_nan()).collect();
        let centre = valid.iter().sum::<f64>() / valid.len() as f64;
        let scale = (valid.len() as f64 - 1.0).sqrt();
        let spread = draws.iter().map(|draw| if draw.is_nan() { 0.0 } else { (draw - centre) / scale }).collect();
        Bootstrap { mean, spread, classes: parts }
    }
}

/// One class's entries.
type Class<'a> = &'a [(u32, u32, ClassCounts)];

/// `times` says how often each cluster counts.
fn pooled(class: Class, times: &[f64]) -> ClassCounts {
    class.iter().fold(ClassCounts::default(), |sum, &(_, cluster, ClassCounts { truth, predicted, right })| {
        let times = times[cluster as usize];
        sum.plus(ClassCounts { truth: truth * times, predicted: predicted * times, right: right * times })
    })
}

fn macro_f1_of(classes: &[Class], times: &[f64]) -> f64 {
    let present = classes.iter().map(|class| pooled(class, times)).filter(|counts| counts.truth > 0.0);
    let (sum, number) = present.fold((0.0, 0.0), |(sum, number), counts| (sum + counts.f1(), number + 1.0));
    sum / number
}

/// A bootstrap redraws only the mistakes that were seen, and a tiny class may show none. So each class adds the
/// variance of one more cluster that could go either way, which is nothing beside a large class's own.
fn class_parts(classes: &[Class], times: &[f64]) -> Vec<ClassPart> {
    let of_class = |class: &Class| (class.iter().filter(|entry| entry.2.truth > 0.0).count(), pooled(class, times));
    let present: Vec<_> = classes.iter().map(of_class).filter(|(clusters, _)| *clusters > 0).collect();
    let part = |&(clusters, counts): &(usize, ClassCounts)| ClassPart {
        f1: counts.f1(),
        unseen_variance: ((clusters + 1) as f64 * present.len() as f64).powi(-2),
    };
    present.iter().map(part).collect()
}
