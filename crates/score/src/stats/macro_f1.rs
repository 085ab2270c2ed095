//! Macro-F1, with a seeded cluster bootstrap for its spread.

use cascadeboard_model::OnFailure;
use serde::{Deserialize, Serialize};

use super::{Cluster, Figure, Selection, figure::ClassPart, interval::Scores, selection::Total};

const DRAWS: usize = 1000;
const SEED: u64 = 1;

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
        let truth = self.truth[sample as usize];
        for (class, weight) in self.of(sample) {
            counts[truth as usize].truth += weight;
            if let Some(counts) = class.and_then(|class| counts.get_mut(class as usize)) {
                counts.predicted += weight;
                counts.right += if class == Some(truth) { weight } else { 0.0 };
            }
        }
    }

    /// The draws depend only on the number of clusters, so two runs on the same samples are resampled alike.
    pub(super) fn macro_f1(self, selection: &Selection, cluster: Cluster, totals: &[Total]) -> Figure {
        let mut by_cluster = vec![vec![ClassCounts::default(); self.classes]; totals.len()];
        for &sample in selection.samples() {
            if let Ok(index) = totals.binary_search_by_key(&selection.unit(cluster, sample), |total| total.unit) {
                self.count(sample, &mut by_cluster[index]);
            }
        }
        let mean = self.pooled(by_cluster.iter());
        let mut random = fastrand::Rng::with_seed(SEED);
        let clusters = totals.len() as u32;
        let draws: Vec<f64> = (0..DRAWS)
            .map(|_| self.pooled((0..clusters).map(|_| &by_cluster[random.u32(..clusters) as usize])))
            .collect();
        // A draw can miss every cluster of one side of a gap, and then says nothing about that side.
        let valid: Vec<f64> = draws.iter().copied().filter(|draw| !draw.is_nan()).collect();
        let centre = valid.iter().sum::<f64>() / valid.len() as f64;
        let scale = (valid.len() as f64 - 1.0).sqrt();
        let spread = draws.iter().map(|draw| if draw.is_nan() { 0.0 } else { (draw - centre) / scale }).collect();
        let classes = self.class_parts(&by_cluster);
        let unseen_variance = classes.iter().map(|class| class.unseen_variance).sum();
        Figure::new(mean, spread, cluster, totals, Scores::Pooled { unseen_variance }).of_classes(classes)
    }

    /// A bootstrap redraws only the mistakes that were seen, and a tiny class may show none. So each class adds the
    /// variance of one more cluster that could go either way, which is nothing beside a large class's own.
    fn class_parts(self, by_cluster: &[Vec<ClassCounts>]) -> Vec<ClassPart> {
        let of_class = |class: usize| {
            let counts = by_cluster.iter().map(|counts| counts[class]);
            (
                counts.clone().filter(|counts| counts.truth > 0.0).count(),
                counts.fold(ClassCounts::default(), ClassCounts::plus),
            )
        };
        let present: Vec<_> = (0..self.classes).map(of_class).filter(|(clusters, _)| *clusters > 0).collect();
        let part = |&(clusters, counts): &(usize, ClassCounts)| ClassPart {
            f1: counts.f1(),
            unseen_variance: ((clusters + 1) as f64 * present.len() as f64).powi(-2),
        };
        present.iter().map(part).collect()
    }

    fn pooled<'c>(self, clusters: impl Iterator<Item = &'c Vec<ClassCounts>>) -> f64 {
        let mut pooled = vec![ClassCounts::default(); self.classes];
        for cluster in clusters {
            for (sum, counts) in pooled.iter_mut().zip(cluster) {
                *sum = sum.plus(*counts);
            }
        }
        pooled.retain(|counts| counts.truth > 0.0);
        pooled.iter().map(|counts| counts.f1()).sum::<f64>() / pooled.len() as f64
    }
}
