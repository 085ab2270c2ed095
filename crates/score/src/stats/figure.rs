//! An estimate that can be tested against another on the same clusters.

use cascadeboard_model::MetricRange;

use super::{
    Cluster, Contrast, Estimate,
    balance::Balance,
    interval::{self, FEW, Scores},
    selection::Total,
    student::{Student, Z},
};
use crate::TOLERANCE;

#[derive(Debug, Clone)]
pub struct Figure {
    pub estimate: Estimate,
    /// Each cluster's influence on the figure, or each bootstrap draw's, scaled so that the vector's length is the
    /// standard error. The distance between two figures' vectors is the standard error of their difference.
    spread: Vec<f64>,
    /// Each cluster's sum of scores.
    sums: Vec<f64>,
    /// How many of the clusters have samples. One side of a gap may lack some.
    filled: usize,
    balance: Balance,
    scores: Scores,
    /// Empty unless the figure is macro-F1.
    classes: Vec<ClassPart>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct ClassPart {
    pub f1: f64,
    /// What the class adds to the figure's variance, beyond what the bootstrap sees.
    pub unseen_variance: f64,
}

/// A difference, before the costly look at Student's distribution.
pub(super) enum PairedTest {
    Settled(Contrast),
    ByStudent { estimate: Estimate, mean: f64, se: f64, least_p: f64 },
}

impl Figure {
    /// Some of `totals` may be empty.
    pub(super) fn new(mean: f64, spread: Vec<f64>, cluster: Cluster, totals: &[Total], scores: Scores) -> Self {
        let n = totals.iter().map(|total| total.n as usize).sum();
        let filled = totals.iter().filter(|total| total.n > 0).count();
        let balance = if filled == n { Balance::equal(n) } else { Balance::of(totals.iter().map(|total| total.n)) };
        Self {
            estimate: estimate(mean, &spread, (n, cluster, filled), balance, scores),
            spread,
            sums: totals.iter().map(|total| total.sum).collect(),
            filled,
            balance,
            scores,
            classes: Vec::new(),
        }
    }

    /// Whether it takes a few kilobytes at most.
    pub fn is_small(&self) -> bool {
        self.spread.len() + self.sums.len() <= 512
    }

    pub(super) fn within(self, range: MetricRange) -> Self {
        Self { estimate: self.estimate.within(range), ..self }
    }

    /// The mean of figures that are all of the same samples. `None` if there is none.
    pub fn mean_of(figures: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut figures = figures.into_iter();
        let (mut all, mut count) = (figures.next()?, 1.0);
        for figure in figures {
            count += 1.0;
            all.move_towards(&figure, 1.0 / count);
        }
        let Estimate { mean, n, cluster, range, .. } = all.estimate;
        if count > 1.0 {
            all.estimate =
                estimate(mean.unwrap_or_default(), &all.spread, (n, cluster, all.filled), all.balance, all.scores)
                    .within(range);
        }
        Some(all)
    }

    /// One step of a running mean. It leaves the interval stale.
    fn move_towards(&mut self, other: &Self, share: f64) {
        let step = |ours: &mut f64, theirs: f64| *ours += (theirs - *ours) * share;
        self.estimate.mean.iter_mut().zip(other.estimate.mean).for_each(|(ours, theirs)| step(ours, theirs));
        self.spread.iter_mut().zip(&other.spread).for_each(|(ours, &theirs)| step(ours, theirs));
        self.sums.iter_mut().zip(&other.sums).for_each(|(ours, &theirs)| step(ours, theirs));
        for (ours, theirs) in self.classes.iter_mut().zip(&other.classes) {
            step(&mut ours.f1, theirs.f1);
            step(&mut ours.unseen_variance, theirs.unseen_variance);
        }
        match &mut self.scores {
            Scores::Pooled { unseen_variance } => step(unseen_variance, other.unseen_variance()),
            scores if *scores != other.scores => *scores = Scores::Graded,
            Scores::Binary | Scores::Graded => {}
        }
    }

    pub(super) fn of_classes(self, classes: Vec<ClassPart>) -> Self {
        Self { classes, ..self }
    }

    pub(super) fn of_mean(cluster: Cluster, totals: &[Total], scores: Scores) -> Self {
        let n: usize = totals.iter().map(|total| total.n as usize).sum();
        let mean = totals.iter().map(|total| total.sum).sum::<f64>() / n as f64;
        let clusters = totals.len() as f64;
        let scale = (clusters / (clusters - 1.0)).sqrt() / n as f64;
        let spread = totals.iter().map(|total| (total.sum - f64::from(total.n) * mean) * scale).collect();
        Self::new(mean, spread, cluster, totals, scores)
    }

    /// Both must be of the same samples.
    pub fn minus(&self, base: &Self) -> Contrast {
        match self.paired_test(base) {
            PairedTest::Settled(contrast) => contrast,
            PairedTest::ByStudent { estimate, mean, se, least_p } => {
                by_student(estimate, mean, se, self.student(), least_p)
            }
        }
    }

    pub(super) fn student(&self) -> Student {
        self.balance.student(self.sums.len())
    }

    pub(super) fn paired_test(&self, base: &Self) -> PairedTest {
        let estimate = self.raw_difference(base, self.estimate.n);
        let Some((mean, se)) = estimate.mean.zip(estimate.se) else {
            return PairedTest::Settled(Contrast::untested(estimate));
        };
        let differs = |(ours, theirs): &(&f64, &f64)| (*ours - *theirs).abs() > 1e3 * TOLERANCE;
        let differing = self.sums.iter().zip(&base.sums).filter(differs).take(FEW).count();
        // A tiny class on which the two agree must not hide a difference in the others.
        let classes =
            self.classes.iter().zip(&base.classes).filter(|(ours, theirs)| (ours.f1 - theirs.f1).abs() > TOLERANCE);
        let mut unseen_variance: f64 =
            classes.map(|(ours, theirs)| ours.unseen_variance + theirs.unseen_variance).sum();
        if se == 0.0 && unseen_variance == 0.0 {
            return PairedTest::Settled(without_spread(estimate, mean, self.balance));
        }
        let is_one_sided = (1.0 - mean.abs()) * (estimate.n as f64) < FEW as f64;
        if (differing < FEW || is_one_sided) && self.scores == Scores::Binary && base.scores == Scores::Binary {
            // As if one more sample were won, and one more lost.
            unseen_variance += 2.0 / (estimate.n as f64).powi(2);
        }
        let least_p = if differing < FEW { least_p(differing) } else { 0.0 };
        PairedTest::ByStudent { estimate, mean, se: (se * se + unseen_variance).sqrt(), least_p }
    }

    /// This minus `reference`, which is of other samples. Both must have been given the clusters of either.
    pub(super) fn gap(&self, reference: &Self) -> Contrast {
        let estimate = self.raw_difference(reference, self.estimate.n + reference.estimate.n);
        let intervals = self.estimate.interval().zip(reference.estimate.interval());
        let Some(((mean, se), (ours, theirs))) = estimate.mean.zip(estimate.se).zip(intervals) else {
            return Contrast::untested(estimate);
        };
        let (sides, balance) = ([self, reference], self.balance.and(reference.balance));
        let are_rare_events = sides.iter().all(|side| side.scores == Scores::Binary)
            && sides.iter().any(|side| side.rarer() < FEW as f64);
        if are_rare_events || sides.iter().any(|side| side.estimate.se == Some(0.0) && side.filled < FEW) {
            // Newcombe's method, which joins the two sides' own intervals.
            let [our_mean, their_mean] = sides.map(|side| side.estimate.mean.unwrap_or_default());
            let (below, above) =
                ((our_mean - ours.0).hypot(theirs.1 - their_mean), (ours.1 - our_mean).hypot(their_mean - theirs.0));
            let towards_zero = if mean > 0.0 { below } else { above };
            let p = Student::NORMAL.p_value(Z * mean / towards_zero.max(TOLERANCE));
            return Contrast::tested(estimate, (mean - below, mean + above), p);
        }
        match se.hypot((self.unseen_variance() + reference.unseen_variance()).sqrt()) {
            0.0 => {
                let thinner = if self.filled < reference.filled { self } else { reference };
                without_spread(estimate, mean, thinner.balance)
            }
            se => by_student(estimate, mean, se, balance.student(estimate.clusters), 0.0),
        }
    }

    fn raw_difference(&self, other: &Self, n: usize) -> Estimate {
        let cluster = self.estimate.cluster;
        let difference = match self.estimate.mean.zip(other.estimate.mean) {
            Some((ours, theirs)) => Estimate::new(ours - theirs, self.distance(other), n, cluster, self.sums.len()),
            None => Estimate::new(0.0, 0.0, 0, cluster, 0),
        };
        difference.within(self.estimate.range)
    }

    /// Of binary scores, how many have the rarer value.
    fn rarer(&self) -> f64 {
        self.estimate.mean.map_or(0.0, |mean| mean.min(1.0 - mean) * self.estimate.n as f64)
    }

    fn unseen_variance(&self) -> f64 {
        match self.scores {
            Scores::Pooled { unseen_variance } => unseen_variance,
            Scores::Binary | Scores::Graded => 0.0,
        }
    }

    fn distance(&self, other: &Self) -> f64 {
        // Independent lanes let the compiler use vector instructions: 200 runs make 19,900 pairs.
        let ((ours, our_rest), (theirs, their_rest)) = (self.spread.as_chunks::<8>(), other.spread.as_chunks::<8>());
        let mut lanes = [0.0; 8];
        for (ours, theirs) in ours.iter().zip(theirs) {
            lanes = std::array::from_fn(|lane| lanes[lane] + (ours[lane] - theirs[lane]).powi(2));
        }
        let rest = our_rest.iter().zip(their_rest).map(|(ours, theirs)| (ours - theirs).powi(2));
        rest.chain(lanes).sum::<f64>().sqrt()
    }
}

fn estimate(
    mean: f64,
    spread: &[f64],
    (n, cluster, filled): (usize, Cluster, usize),
    balance: Balance,
    scores: Scores,
) -> Estimate {
    let se = spread.iter().map(|pull| pull * pull).sum::<f64>().sqrt();
    Estimate::new(mean, se, n, cluster, filled)
        .with_interval(|mean, se| interval::of_mean(mean, se, n, filled, balance, scores))
}

/// The least p that flipping the signs of so many differences allows.
fn least_p(differing: usize) -> f64 {
    2_f64.powf(1.0 - differing as f64).min(1.0)
}

fn by_student(estimate: Estimate, mean: f64, se: f64, student: Student, least_p: f64) -> Contrast {
    Contrast::tested(estimate, interval::around(mean, student.reach(se)), student.p_value(mean / se).max(least_p))
}

/// Every cluster differs by `mean`. Those not seen may differ as much the other way, or by anything if `mean` is 0.
fn without_spread(estimate: Estimate, mean: f64, balance: Balance) -> Contrast {
    let (unseen, span) = (interval::unseen_share(balance), estimate.range.span());
    if mean.abs() < TOLERANCE {
        return Contrast::tested(estimate, interval::around(0.0, unseen * span), 1.0);
    }
    let (low, high) = interval::around(mean, 2.0 * unseen * mean.abs());
    let clusters = balance.effective_clusters().round() as usize;
    Contrast::tested(estimate, (low.max(-span), high.min(span)), least_p(clusters))
}
