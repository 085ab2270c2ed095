//! One metric of one run, and what can be estimated from it.

use super::{Cluster, ColumnValues, Difference, Estimate, Figure, Selection, Votes, selection::Total};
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
        match self.votes {
            None => Figure::of_mean(cluster, totals),
            Some(votes) => votes.macro_f1(selection, cluster, totals),
        }
    }

    pub fn minus(self, base: Self, selection: &Selection) -> Difference {
        let difference = |sample| self.values.or_nan(sample) - base.values.or_nan(sample);
        let (mut better, mut worse, mut both) = (0, 0, 0);
        self.each_difference(base, selection, |difference| {
            better += usize::from(difference > TOLERANCE);
            worse += usize::from(difference < -TOLERANCE);
            both += usize::from(!difference.is_nan());
        });
        let figures = |selection: &Selection| [self, base].map(|series| series.figure(selection));
        // Where the two are scored on the same samples, their own totals are quicker to find than the differences'.
        let [ours, theirs] = match figures(selection) {
            figures if figures.iter().all(|figure| figure.estimate.n == both) => figures,
            _ => figures(&selection.filter(|sample| !difference(sample).is_nan())),
        };
        let estimate = ours.minus(&theirs);
        Difference { estimate, p: estimate.p(), better, worse, same: estimate.n - better - worse }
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
    ///
    /// Each side must itself span two clusters: a side within one would add nothing to the standard error.
    pub fn gap(self, split: &Selection, reference: &Selection) -> Estimate {
        let score = self.values;
        let (cluster, ours, theirs) = [Cluster::World, Cluster::Trajectory]
            .into_iter()
            .find_map(|cluster| Some((cluster, split.totals(cluster, score)?, reference.totals(cluster, score)?)))
            .unwrap_or_else(|| (Cluster::Sample, split.totals_by_sample(score), reference.totals_by_sample(score)));
        let mut units: Vec<u32> = ours.iter().chain(&theirs).map(|total| total.unit).collect();
        units.sort();
        units.dedup();
        let over_all_units = |selection, totals: &[Total]| {
            let mut totals = totals.iter().copied().peekable();
            let of_unit = |&unit| totals.next_if(|total| total.unit == unit).unwrap_or(Total { unit, n: 0, sum: 0.0 });
            self.figure_over(selection, cluster, &units.iter().map(of_unit).collect::<Vec<_>>())
        };
        let (of_split, of_reference) = (over_all_units(split, &ours), over_all_units(reference, &theirs));
        let gap = Estimate { n: of_split.estimate.n + of_reference.estimate.n, ..of_split.minus(&of_reference) };
        if ours.len().min(theirs.len()) < 2 { Estimate { se: None, low: None, high: None, ..gap } } else { gap }
    }
}
