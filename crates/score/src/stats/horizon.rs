//! The cumulative horizon: each trajectory's mean over its steps so far.

use super::{
    Cluster, ColumnValues, Contrast, Estimate, Figure, Selection,
    balance::Balance,
    interval::{self, Scores},
    selection::{Total, on_all_units},
};

/// One estimate for each of `steps`, which are ascending. Its units are the trajectories that have a scored step by then.
pub fn means_up_to<'a>(values: ColumnValues, steps: impl IntoIterator<Item = &'a Selection>) -> Vec<Estimate> {
    // Each trajectory's sum and count so far. One more of each takes the samples that have no trajectory.
    let (mut sums, mut counts, mut scores): (Vec<f64>, Vec<f64>, Vec<f64>) = Default::default();
    let estimate = |step: &Selection| {
        let trajectories = step.units.trajectory_count;
        sums.resize(trajectories + 1, 0.0);
        counts.resize(trajectories + 1, 0.0);
        scores.resize(step.len(), 0.0);
        values.gather(step.samples(), &mut scores);
        for (&sample, &score) in step.samples().iter().zip(&scores).filter(|(_, score)| !score.is_nan()) {
            let trajectory = (step.units.trajectories[sample as usize] as usize).min(trajectories);
            sums[trajectory] += score;
            counts[trajectory] += 1.0;
        }
        // With one unit a cluster, the clustered standard error is the ordinary one.
        let (sums, counts) = (&sums[..trajectories], &counts[..trajectories]);
        let [total, n] = over_means(sums, counts, |mean| mean);
        let [squares, _] = over_means(sums, counts, |mean| (mean - total / n).powi(2));
        // Only means of 0 and 1 are as far apart as this.
        let scores = if values.range.is_share() && total * (1.0 - total / n) - squares < 1e-12 * n {
            Scores::Binary
        } else {
            Scores::Graded
        };
        let (se, units) = ((squares / (n - 1.0) / n).sqrt(), n as usize);
        Estimate::new(total / n, se, units, Cluster::Trajectory, units)
            .within(values.range)
            .with_interval(|mean, se| interval::of_mean(mean, se, units, units, Balance::equal(units), scores))
    };
    steps.into_iter().map(estimate).collect()
}

/// The mean of the trajectories' means over `later`, minus that over `earlier`. `None` unless each spans two of them.
pub fn gap_up_to(values: ColumnValues, later: &Selection, earlier: &Selection) -> Option<Contrast> {
    let means = |selection: &Selection| {
        let mean = |total: Total| Total { n: 1, sum: total.sum / f64::from(total.n), ..total };
        Some(selection.totals(Cluster::Trajectory, values)?.into_iter().map(mean).collect::<Vec<_>>())
    };
    let [later, earlier] = on_all_units([means(later)?, means(earlier)?]).map(|totals| {
        let is_binary = totals.iter().all(|total| total.sum == 0.0 || total.sum == 1.0);
        Figure::of_mean(Cluster::Trajectory, &totals, if is_binary { Scores::Binary } else { Scores::Graded })
            .within(values.range)
    });
    Some(later.gap(&earlier))
}

/// The sum of `term` over the means of the trajectories that have begun, and their number. Written to be vectorised.
fn over_means(sums: &[f64], counts: &[f64], term: impl Fn(f64) -> f64) -> [f64; 2] {
    const LANES: usize = 4;
    let (mut totals, mut begun) = ([0.0; LANES], [0.0; LANES]);
    let mut add = |lane: usize, sum: f64, count: f64| {
        let has_begun = if count > 0.0 { 1.0 } else { 0.0 };
        totals[lane] += has_begun * term(sum / (count + 1.0 - has_begun));
        begun[lane] += has_begun;
    };
    let ((sums, last_sums), (counts, last_counts)) = (sums.as_chunks::<LANES>(), counts.as_chunks::<LANES>());
    for (sums, counts) in sums.iter().zip(counts) {
        (0..LANES).for_each(|lane| add(lane, sums[lane], counts[lane]));
    }
    last_sums.iter().zip(last_counts).for_each(|(&sum, &count)| add(0, sum, count));
    [totals, begun].map(|lanes| lanes.iter().sum())
}
