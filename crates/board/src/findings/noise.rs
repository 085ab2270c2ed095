//! Whether another run would be ahead without the fields that the benchmark's health flags as noise.

use std::time::Duration;

use cascadeboard_model::{RunRef, ViewQuery};
use cascadeboard_score::{TOLERANCE, matches_any, stats::FEW};

use crate::{
    Result, Scope,
    questions::{NoiseKind, SliceBy},
};

/// The check scores runs again and keeps them in memory, so it has these limits.
pub const MOST_SAMPLES_CHECKED: usize = 50_000;
const MOST_PREDICTIONS: usize = 200_000;
/// Among many slices some winner always changes by a hair. A slice counts only if both leads are this large.
const LEAST_LEAD: f64 = 0.02;

#[derive(Debug, Clone)]
pub enum NoiseCheck {
    /// There is no noise, or the same runs are ahead without it.
    Unchanged,
    Reversed(Box<Reversal>),
    /// The runs are still being scored.
    Pending,
    TooManySamples,
}

#[derive(Debug, Clone)]
pub struct Reversal {
    /// The key of the slice in which it happens. `None` over all samples.
    pub slice: Option<String>,
    /// What was ignored, the most widespread first. Empty for a reader who may see only scores.
    pub patterns: Vec<String>,
    pub leader: RunRef,
    pub rival: RunRef,
    /// The leader's score, and then the rival's.
    pub with_noise: [f64; 2],
    pub without_noise: [f64; 2],
}

impl Reversal {
    fn lesser_lead(&self) -> f64 {
        (self.with_noise[0] - self.with_noise[1]).min(self.without_noise[1] - self.without_noise[0])
    }
}

/// A slice's key, and each run's score in it.
type Scores = (Option<String>, Vec<Option<f64>>);

impl Scope {
    /// Of the ranked runs, in each slice of `by` or else overall. With no `patience` it waits for as long as it takes.
    pub fn noise_check(&self, by: Option<&SliceBy>, patience: Option<Duration>) -> Result<NoiseCheck> {
        let (mut ranked, mut selection) = self.ranked_group();
        if self.is_ranked_by_luck(ranked.len()) {
            // Pages then set the runs side by side, each on its own samples.
            ranked = (0..self.scored_runs.len()).filter(|&run| self.scored_runs[run].run.is_contender()).collect();
            selection = self.selection.clone();
        }
        let scored_runs = ranked.iter().map(|&run| self.scored_runs[run].clone()).collect();
        Self { scored_runs, selection, ..self.clone() }.check_among_its_runs(by, patience)
    }

    /// Of two runs, on the samples scored in both.
    pub fn pair_noise_check(&self, base: &str, candidate: &str, patience: Option<Duration>) -> Result<NoiseCheck> {
        let (base, candidate) = (self.scored_run(base)?, self.scored_run(candidate)?);
        let (scored_runs, selection) = (vec![base.clone(), candidate.clone()], self.scored_in_both(base, candidate));
        Self { scored_runs, selection, ..self.clone() }.check_among_its_runs(None, patience)
    }

    fn check_among_its_runs(mut self, by: Option<&SliceBy>, patience: Option<Duration>) -> Result<NoiseCheck> {
        if !self.task().scores_changes() || self.metric.is_custom() || self.scored_runs.len() < 2 {
            return Ok(NoiseCheck::Unchanged);
        }
        if self.index.len() > MOST_SAMPLES_CHECKED {
            return Ok(NoiseCheck::TooManySamples);
        }
        let pattern_sets = self.noise_patterns()?.clone();
        if pattern_sets.is_empty() {
            return Ok(NoiseCheck::Unchanged);
        }
        self = Self { view: ViewQuery { baselines: false, ..self.view }, ..self }.in_its_metric().best_first();
        self.scored_runs.truncate(MOST_PREDICTIONS / self.index.len());
        let with_noise = self.scores_by(by)?;
        for patterns in pattern_sets {
            let Some(rescored) = self.also_ignoring(&patterns, patience)? else { return Ok(NoiseCheck::Pending) };
            let without_noise = rescored.scores_by(by)?;
            let reversals = with_noise.iter().filter_map(|(slice, before)| {
                let (_, after) = without_noise.iter().find(|(other, _)| other == slice)?;
                self.reversal(slice, &patterns, before, after)
            });
            let notable = reversals.filter(|reversal| by.is_none() || reversal.lesser_lead() >= LEAST_LEAD);
            if let Some(reversal) = notable.max_by(|a, b| a.lesser_lead().total_cmp(&b.lesser_lead())) {
                return Ok(NoiseCheck::Reversed(Box::new(reversal)));
            }
        }
        Ok(NoiseCheck::Unchanged)
    }

    /// The background writes alone, which name a cause best, and then all noise. Neither has what the profile drops.
    fn noise_patterns(&self) -> Result<&Vec<Vec<String>>> {
        self.profile_scores.noise_patterns.get_or_try_init(|| {
            let fields = self.fields()?;
            let is_left = matches_any((0..fields.names.len() as u32).map(|name| fields.name(name)));
            let all: Vec<_> = self.benchmark.health()?.noise.iter().filter(|noise| is_left(&noise.pattern)).collect();
            let background: Vec<_> = all.iter().copied().filter(|noise| noise.kind == NoiseKind::Background).collect();
            let mut sets: Vec<Vec<_>> =
                [background, all].map(|set| set.iter().map(|noise| noise.pattern.clone()).collect()).into();
            sets.retain(|set| !set.is_empty());
            sets.dedup();
            Ok(sets)
        })
    }

    /// `None` if the runs are not scored within `patience`. That goes on in the background.
    fn also_ignoring(&self, patterns: &[String], patience: Option<Duration>) -> Result<Option<Self>> {
        let profile_scores = self.profile_scores.also_ignoring(patterns)?;
        let sources: Vec<_> = self.scored_runs.iter().map(|run| run.source.clone()).collect();
        if let Some(patience) = patience.filter(|_| !profile_scores.missing(&sources).is_empty()) {
            let (own_scores, own_sources) = (profile_scores.clone(), sources.clone());
            profile_scores.scoring_job.start_and_wait(patience, move || own_scores.scores(&own_sources).map(drop))?;
            if !profile_scores.missing(&sources).is_empty() {
                return Ok(None);
            }
        }
        let rescored = self.scored_runs.iter().zip(profile_scores.scores(&sources)?);
        let scored_runs = rescored.map(|(scored_run, scores)| scored_run.with_scores(scores)).collect();
        Ok(Some(Self { profile_scores, scored_runs, ..self.clone() }))
    }

    /// A run has no score in a slice where it has few samples.
    fn scores_by(&self, by: Option<&SliceBy>) -> Result<Vec<Scores>> {
        let Some(by) = by else {
            return Ok(vec![(
                None,
                self.each(|scored_run| scored_run.series(self.metric).estimate(&self.selection).mean),
            )]);
        };
        let runs = self.slices(by)?.runs;
        let of_slice = |place: usize| {
            let scores = runs.iter().map(|run| run.slices[place].metrics[&self.metric]);
            (
                Some(runs[0].slices[place].key.clone()),
                scores.map(|score| score.mean.filter(|_| score.n >= FEW)).collect(),
            )
        };
        Ok((0..runs[0].slices.len()).map(of_slice).collect())
    }

    fn reversal(
        &self,
        slice: &Option<String>,
        patterns: &[String],
        before: &[Option<f64>],
        after: &[Option<f64>],
    ) -> Option<Reversal> {
        let in_both: Vec<_> =
            (0..before.len()).rev().filter_map(|run| Some((run, [before[run]?, after[run]?]))).collect();
        let highest = |side: usize| in_both.iter().copied().max_by(|a, b| a.1[side].total_cmp(&b.1[side]));
        let [(leader, of_leader), (rival, of_rival)] = [highest(0)?, highest(1)?];
        let reversal = Reversal {
            slice: slice.clone(),
            patterns: if self.benchmark.is_scores_only() { Vec::new() } else { patterns.to_vec() },
            leader: self.scored_runs[leader].run.clone(),
            rival: self.scored_runs[rival].run.clone(),
            with_noise: [of_leader[0], of_rival[0]],
            without_noise: [of_leader[1], of_rival[1]],
        };
        (reversal.lesser_lead() > TOLERANCE).then_some(reversal)
    }
}
