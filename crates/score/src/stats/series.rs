//! One metric of one run, and what can be estimated from it.

use super::{
    Cluster, ColumnValues, Contrast, Difference, Estimate, Figure, Selection, Votes,
    interval::Scores,
    selection::{Total, on_all_units},
};
use crate::TOLERANCE;

#[derive(Debug, Clone, Copy)]
pub struct Series<'a> {
    /// Each sample's own score. For macro-F1, which has none, it is whether the label was right.
    pub values: ColumnValues<'a>,
    /// Present for macro-F1, which is pooled over samples and not their mean.
    pub votes: Option<Votes<'a>>,
}

impl<'a> From<ColumnValues<'a>> for Series<'a> {
    fn from(values: ColumnValues<'a>) -> Self {
        Self { values, votes: None }
    }
}

impl Series<'_> {
    pub fn estimate(self, selection: &Selection) -> Estimate {
        self.figure(selection).estimate
    }

    pub fn figure(self, selection: &Selection) -> Figure {
        let (cluster, totals) = selection.clustered(self.values);
        self.figure_over(selection, cluster, &totals)
    }

    fn figure_over(self, selection: &Selection, cluster: Cluster, totals: &[Total]) -> Figure {
        let figure = match self.votes {
            None if self.values.is_binary(selection.samples()) => Figure::of_mean(cluster, totals, Scores::Binary),
            None => Figure::of_mean(cluster, totals, Scores::Graded),
            Some(votes) => votes.macro_f1(selection, cluster, totals),
        };
        figure.within(self.values.range)
    }

    pub fn minus(self, base: Self, selection: &Selection) -> Difference {
        let difference = |sample| self.values.or_nan(sample) - base.values.or_nan(sample);
        let (mut better, mut worse, mut both) = (0, 0, 0);
        self.each_difference(base, selection, |difference| {
            let gain = self.values.range.merit(difference);
            better += usize::from(gain > TOLERANCE);
            worse += usize::from(gain < -TOLERANCE);
            both += usize::from(!difference.is_nan());
        });
        let figures = |selection: &Selection| [self, base].map(|series| series.figure(selection));
        // Where the two are scored on the same samples, their own totals are quicker to find than the differences'.
        let [ours, theirs] = match figures(selection) {
            figures if figures.iter().all(|figure| figure.estimate.n == both) => figures,
            _ => figures(&selection.filter(|sample| !difference(sample).is_nan())),
        };
        let Contrast { estimate, p } = ours.minus(&theirs);
        Difference { estimate, p, better, worse, same: estimate.n - better - worse }
    }

    /// Visits each sample's own difference, in order. It is NaN unless both are scored.
    pub fn each_difference(self, base: Self, selection: &Selection, mut visit: impl FnMut(f64)) {
        const AT_ONCE: usize = 512;
        let (mut ours, mut theirs) = ([0.0; AT_ONCE], [0.0; AT_ONCE]);
        for samples in selection.samples().chunks(AT_ONCE) {
            self.values.gather(samples, &mut ours);
            base.values.gather(samples, &mut theirs);
            ours.iter().zip(&theirs).take(samples.len()).for_each(|(ours, theirs)| visit(ours - theirs));
        }
    }

    /// `split` minus `reference`, with their samples clustered together since they may share worlds.
    pub fn gap(self, split: &Selection, reference: &Selection) -> Contrast {
        self.gap_from(split, self, reference)
    }

    /// This series on `samples`, minus `other` on `its_samples`.
    ///
    /// Each side must itself span two clusters: a side within one would add nothing to the standard error.
    pub fn gap_from(self, samples: &Selection, other: Self, its_samples: &Selection) -> Contrast {
        let [ours, theirs] = self.sides_of_gap(samples, other, its_samples);
        ours.gap(&theirs)
    }

    /// The two figures of [`Self::gap_from`], on the clusters of either.
    pub fn sides_of_gap(self, samples: &Selection, other: Self, its_samples: &Selection) -> [Figure; 2] {
        let by = |cluster| {
            Some((cluster, [samples.totals(cluster, self.values)?, its_samples.totals(cluster, other.values)?]))
        };
        let by_sample = || [samples.totals_by_sample(self.values), its_samples.totals_by_sample(other.values)];
        let (cluster, totals) =
            by(Cluster::World).or_else(|| by(Cluster::Trajectory)).unwrap_or_else(|| (Cluster::Sample, by_sample()));
        let [ours, theirs] = on_all_units(totals);
        [self.figure_over(samples, cluster, &ours), other.figure_over(its_samples, cluster, &theirs)]
    }
}
