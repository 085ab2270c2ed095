//! The largest clear move of any run's score, between splits, steps, tiers or other slices.

use cascadeboard_model::{HorizonMode, Keyword, OnFailure, RunRef, Text, Tier};
use cascadeboard_score::{
    Measure,
    stats::{Contrast, Estimate, Selection, Series, gap_up_to},
};
use itertools::Itertools;
use rayon::prelude::*;

use super::{Certainty, FailedCalls};
use crate::{
    Scope,
    questions::{Horizon, RunSlices, Shift, SliceBy, Slices, as_key, unbroken_column},
    scope::ScoredRun,
};

/// Moves are tested from the largest, so many at once, until the finding is known.
const AT_ONCE: usize = 8;

#[derive(Debug, Clone)]
pub enum Trend {
    /// No run is scored on two parts.
    NothingToCompare,
    /// `undecided` of the comparisons have too little data to tell, and the rest show no clear difference.
    Flat { comparisons: usize, undecided: usize },
    /// If failed calls explain `largest`, then `unexplained` is the largest that they do not.
    Clear { largest: Box<Effect>, unexplained: Option<Box<Effect>> },
}

#[derive(Debug, Clone)]
pub struct Effect {
    pub run: RunRef,
    pub from: Part,
    pub to: Part,
    /// `to` minus `from`.
    pub gap: Estimate,
    pub failed_calls: Option<FailedCalls>,
}

/// A split, a step, a tier or another slice, with a run's score there.
#[derive(Debug, Clone)]
pub struct Part {
    pub key: String,
    pub score: Estimate,
}

impl Trend {
    pub fn effects(&self) -> Vec<&Effect> {
        match self {
            Self::NothingToCompare | Self::Flat { .. } => Vec::new(),
            Self::Clear { largest, unexplained } => [&**largest].into_iter().chain(unexplained.as_deref()).collect(),
        }
    }
}

/// What may prove to be an effect.
struct Move<'a> {
    scored_run: &'a ScoredRun,
    from: Part,
    to: Part,
}

impl Move<'_> {
    fn size(&self) -> Option<f64> {
        Some(self.to.score.mean? - self.from.score.mean?)
    }
}

/// How the scope's samples, or their changes, are parted.
enum Parts<'a> {
    Tiers,
    Slices(Vec<(&'a Text, Selection)>),
    /// Each step with the samples up to it.
    UpTo(Vec<(&'a Text, Selection)>),
    /// Each step's samples, scored by whether their trajectory is still unbroken.
    Unbroken(Vec<(&'a Text, Selection)>),
}

impl Scope {
    /// Each split against the reference. Like the others here, it must be given this scope's own answer.
    pub fn shift_trend(&self, shift: &Shift) -> Trend {
        let parts = shift.runs.iter().map(|run| {
            let has_reference = run.splits.first().is_some_and(|first| first.gap.is_none());
            let splits = run.splits.iter().filter(move |_| has_reference);
            splits.map(|split| Part { key: split.key.clone(), score: split.metrics[&self.metric] })
        });
        self.trend(&Parts::Slices(self.slice_selections(&self.index.split)), parts.map(against_first))
    }

    /// Each step against the run's first.
    pub fn horizon_trend(&self, horizon: &Horizon) -> Trend {
        let parts = horizon.runs.iter().map(|run| {
            run.points.iter().map(|point| Part { key: point.k.to_string(), score: point.metrics[&self.metric] })
        });
        let steps = &self.index.step;
        let up_to = |(last, key)| (key, self.selection.filter(|sample| steps.codes[sample as usize] <= last));
        let by = match horizon.mode {
            HorizonMode::At => Parts::Slices(self.slice_selections(steps)),
            HorizonMode::Unbroken => Parts::Unbroken(self.slice_selections(steps)),
            HorizonMode::Upto => {
                let shown = horizon.steps();
                let is_shown = |(_, key): &(u32, &Text)| key.parse().is_ok_and(|k: u32| shown.contains(&k));
                Parts::UpTo((0..).zip(&steps.keys).filter(is_shown).map(up_to).collect())
            }
        };
        self.trend(&by, parts.map(against_first))
    }

    /// Each tier against each other one, or else the slice that is surest to be low against the one surest to be high.
    pub fn slices_trend(&self, by: &SliceBy, slices: &Slices) -> Trend {
        let parts = |run: &RunSlices| -> Vec<Part> {
            let scored = run.slices.iter().filter(|slice| slice.metrics[&self.metric].n > 0);
            scored.map(|slice| Part { key: slice.key.clone(), score: slice.metrics[&self.metric] }).collect()
        };
        let Some(selections) = self.slices_by(by) else {
            let pairs = slices.runs.iter().map(|run| parts(run).into_iter().tuple_combinations().collect());
            return self.trend(&Parts::Tiers, pairs);
        };
        let runs: Vec<_> = slices.runs.iter().map(parts).collect();
        // The pair is picked by its scores, so all the pairs that it was picked from count as comparisons.
        let picked_from = runs.iter().map(|parts| parts.len() * parts.len().saturating_sub(1) / 2).sum();
        let moves = self.moves(runs.into_iter().map(|parts| extremes(&parts).into_iter().collect()));
        self.largest_clear(&Parts::Slices(selections), moves, picked_from)
    }

    /// `pairs` has a list for each run.
    fn trend(&self, by: &Parts, pairs: impl Iterator<Item = Vec<(Part, Part)>>) -> Trend {
        let moves = self.moves(pairs);
        let comparisons = moves.len();
        self.largest_clear(by, moves, comparisons)
    }

    /// The largest first. Of equals, the earlier run's.
    fn moves(&self, pairs: impl Iterator<Item = Vec<(Part, Part)>>) -> Vec<Move<'_>> {
        let of_run =
            |(scored_run, pairs): (_, Vec<_>)| pairs.into_iter().map(move |(from, to)| Move { scored_run, from, to });
        let mut moves: Vec<_> =
            self.scored_runs.iter().zip(pairs).flat_map(of_run).filter(|one| one.size().is_some()).collect();
        moves.sort_by_key(|one| -as_key(one.size().unwrap_or_default().abs()));
        moves
    }

    fn largest_clear(&self, by: &Parts, moves: Vec<Move>, corrected_for: usize) -> Trend {
        let test = |one: &Move| by.gap(self, &one.scored_run.clone(), one);
        let gaps = moves.chunks(AT_ONCE).flat_map(|some| some.par_iter().map(test).collect::<Vec<_>>());
        let (mut explained, mut undecided) = (None, 0);
        for (one, gap) in moves.iter().zip(gaps) {
            match gap.map(|gap| (Certainty::of(&gap, corrected_for), gap)) {
                Some((Certainty::Clear, gap)) => match (Box::new(self.effect(by, one, gap.estimate)), explained.take())
                {
                    (effect, earlier) if effect.failed_calls.is_some() => explained = earlier.or(Some(effect)),
                    (effect, Some(largest)) => return Trend::Clear { largest, unexplained: Some(effect) },
                    (largest, None) => return Trend::Clear { largest, unexplained: None },
                },
                Some((Certainty::NoClearDifference, _)) => {}
                Some((Certainty::TooLittleData, _)) | None => undecided += 1,
            }
        }
        match explained {
            Some(largest) => Trend::Clear { largest, unexplained: None },
            None if moves.is_empty() => Trend::NothingToCompare,
            None => Trend::Flat { comparisons: moves.len(), undecided },
        }
    }

    fn effect(&self, by: &Parts, one: &Move, gap: Estimate) -> Effect {
        let size = gap.mean.unwrap_or_default();
        let lower =
            by.find(self, one.scored_run, if self.range().merit(size) < 0.0 { &one.to.key } else { &one.from.key });
        let is_behind = |sample| {
            if let Parts::Unbroken(_) = by {
                // A failed call breaks its trajectory for every later step.
                let steps = &self.index.step;
                return self.selection.contains(sample)
                    && Some(steps.codes[sample as usize]) <= steps.code(&one.to.key);
            }
            lower.is_some_and(|(series, samples)| samples.contains(sample) && series.values.get(sample).is_some())
        };
        let on_answers = || by.gap(self, &one.scored_run.without_failures(), one)?.estimate.mean;
        Effect {
            run: one.scored_run.run.clone(),
            from: one.from.clone(),
            to: one.to.clone(),
            gap,
            failed_calls: self.failed_calls_behind(size, one.scored_run, is_behind, on_answers),
        }
    }
}

impl Parts<'_> {
    fn find<'s>(&'s self, scope: &'s Scope, run: &'s ScoredRun, key: &str) -> Option<(Series<'s>, &'s Selection)> {
        match self {
            Self::Tiers => {
                let measure = Measure::Tier(Tier::parse("tier", key).ok()?, scope.metric);
                Some((run.values(measure).into(), &scope.selection))
            }
            Self::Slices(parts) | Self::UpTo(parts) | Self::Unbroken(parts) => {
                Some((run.series(scope.metric), &parts.iter().find(|(own, _)| *own == key)?.1))
            }
        }
    }

    fn gap(&self, scope: &Scope, run: &ScoredRun, one: &Move) -> Option<Contrast> {
        let ((to, its_samples), (from, samples)) =
            (self.find(scope, run, &one.to.key)?, self.find(scope, run, &one.from.key)?);
        match self {
            Self::Tiers | Self::Slices(_) => Some(to.gap_from(its_samples, from, samples)),
            Self::UpTo(_) => gap_up_to(to.values, its_samples, samples),
            Self::Unbroken(_) => {
                let column = unbroken_column(&scope.streaks(run, scope.metric));
                Some(Series::from(column.values(OnFailure::Zero)).gap(its_samples, samples))
            }
        }
    }
}

fn against_first(mut parts: impl Iterator<Item = Part>) -> Vec<(Part, Part)> {
    let first = parts.next();
    parts.filter_map(|part| Some((first.clone()?, part))).collect()
}

/// The part with the highest lower end, and of the others the one with the lowest upper end. The higher comes first.
fn extremes(parts: &[Part]) -> Option<(Part, Part)> {
    let (low, high) =
        (|part: &&Part| part.score.low.unwrap_or(f64::MIN), |part: &&Part| part.score.high.unwrap_or(f64::MAX));
    let best = parts.iter().max_by(|a, b| low(a).total_cmp(&low(b)))?;
    let worst = parts.iter().filter(|part| part.key != best.key).min_by(|a, b| high(a).total_cmp(&high(b)))?;
    let (from, to) = if best.score.mean >= worst.score.mean { (best, worst) } else { (worst, best) };
    Some((from.clone(), to.clone()))
}
