//! How far each trajectory gets before its first imperfect step.

use cascadeboard_model::{Metric, MetricRange, keywords};
use cascadeboard_score::{
    TOLERANCE,
    stats::{Column, ColumnBuilder},
};

use crate::{Scope, scope::ScoredRun};

keywords! {
    /// What has become of a trajectory by one of its steps.
    pub enum Streak {
        /// Every step so far scores 1.
        Unbroken = "unbroken",
        /// This step is the first that does not.
        FirstBreak = "first_break",
        BrokenEarlier = "broken_earlier",
    }
}

impl Scope {
    /// One for each sample of the benchmark. It is `None` from a trajectory's first step that the run has no score for.
    /// The view's filters are not applied, since a step that they hide still breaks its trajectory.
    pub(crate) fn streaks(&self, scored_run: &ScoredRun, metric: Metric) -> Vec<Option<Streak>> {
        let (mut streaks, values) = (vec![None; self.index.len()], scored_run.series(metric).values);
        let step_of = |sample: u32| self.index.step.codes[sample as usize];
        // Only a share has a perfect score.
        let trajectories = self.index.trajectories().filter(|_| values.range == MetricRange::default());
        for trajectory in trajectories {
            let mut streak = Streak::Unbroken;
            // Where several samples have one step, the last stands for them all.
            for step in trajectory.chunk_by(|&a, &b| step_of(a) == step_of(b)) {
                let lowest = step.iter().try_fold(1.0, |lowest, &sample| Some(values.get(sample)?.min(lowest)));
                let Some((lowest, &last)) = lowest.zip(step.last()) else { break };
                streak = match streak {
                    Streak::Unbroken if lowest >= 1.0 - TOLERANCE => Streak::Unbroken,
                    Streak::Unbroken => Streak::FirstBreak,
                    Streak::FirstBreak | Streak::BrokenEarlier => Streak::BrokenEarlier,
                };
                streaks[last as usize] = Some(streak);
            }
        }
        streaks
    }
}

/// Scores 1 where a trajectory is still unbroken, and 0 where it is not.
pub(crate) fn unbroken_column(streaks: &[Option<Streak>]) -> Column {
    let mut column = ColumnBuilder::new(streaks.len());
    for (sample, streak) in (0..).zip(streaks).filter_map(|(sample, streak)| Some((sample, (*streak)?))) {
        column.set(sample, std::iter::once((f64::from(streak == Streak::Unbroken), false)));
    }
    column.finish()
}
