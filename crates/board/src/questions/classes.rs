//! Which labels, or tools, get confused?

use std::collections::BTreeMap;

use super::SampleSet;
use cascadeboard_score::stats::ClassCounts;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Page, Result, RunRef, Scope, scope::ScoredRun};

/// Counts are of samples. A sample's trials share its weight, so they can be fractions.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Confusion {
    pub runs: Vec<RunClasses>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RunClasses {
    #[serde(flatten)]
    pub run: RunRef,
    /// One for each class that the scored samples' truth has.
    pub classes: Vec<ClassFigures>,
    /// The cells of the confusion matrix that are not 0.
    pub cells: Vec<ConfusionCell>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ClassFigures {
    pub class: String,
    pub support: f64,
    /// 0 where the class was never predicted.
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ConfusionCell {
    pub truth: String,
    /// `null` for failed calls.
    pub predicted: Option<String>,
    pub count: f64,
    /// How many samples have a trial here.
    pub samples: usize,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

impl Scope {
    /// The true label or tool that the fewest of the view's samples have, with their number.
    pub fn rarest_class(&self) -> Option<(&str, usize)> {
        let classes = self.slice_selections(&self.index.class).into_iter();
        classes.map(|(class, samples)| (class.as_str(), samples.len())).min_by_key(|(_, samples)| *samples)
    }

    pub fn confusion(&self) -> Result<Confusion> {
        self.require(Page::Classes)?;
        Ok(Confusion { runs: self.each(|scored_run| self.classes_of(scored_run)) })
    }

    fn classes_of(&self, scored_run: &ScoredRun) -> RunClasses {
        let votes = scored_run.votes();
        let mut counts = vec![ClassCounts::default(); votes.classes];
        let mut cells: BTreeMap<(u32, Option<u32>), (f64, usize)> = BTreeMap::new();
        for &sample in self.selection.samples() {
            votes.count(sample, &mut counts);
            for (trial, (class, weight)) in votes.of(sample).enumerate() {
                let (count, samples) = cells.entry((votes.truth[sample as usize], class)).or_default();
                *count += weight;
                *samples += usize::from(votes.of(sample).take(trial).all(|(earlier, _)| earlier != class));
            }
        }
        let name = |code| scored_run.class_name(code).to_owned();
        let of_truth = |code| SampleSet::of(&scored_run.run).with_truth(scored_run.class_name(code));
        let figures = |(code, counts): (u32, ClassCounts)| ClassFigures {
            class: name(code),
            support: counts.truth,
            precision: if counts.right > 0.0 { counts.right / counts.predicted } else { 0.0 },
            recall: counts.right / counts.truth,
            f1: counts.f1(),
            sample_set: of_truth(code),
        };
        let cell = |((truth, predicted), (count, samples)): ((u32, Option<u32>), _)| ConfusionCell {
            truth: name(truth),
            predicted: predicted.map(name),
            count,
            samples,
            sample_set: match predicted {
                Some(predicted) => of_truth(truth).with_predicted(scored_run.class_name(predicted)),
                None => of_truth(truth).with_failed_trial(),
            },
        };
        RunClasses {
            run: scored_run.run.clone(),
            classes: (0..).zip(counts).filter(|(_, counts)| counts.truth > 0.0).map(figures).collect(),
            cells: cells.into_iter().map(cell).collect(),
        }
    }
}
