//! Running a predictor over a gym's benchmark.

use std::{
    fmt::Display,
    io::{self, Write},
    time::Instant,
};

use cascadeboard_formats::native::{write_line, write_run_header};
use cascadeboard_model::{self as model, Prediction, RunAbout, Sample};
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::{Error, Gym, Rollout, Step, draw::Draw};

/// How many trajectories are predicted in parallel before they are written. It bounds the memory in use.
const ROLLOUTS_AT_ONCE: usize = 512;

#[derive(Debug, Clone)]
pub struct PredictOptions {
    /// A seeded draw of whole trajectories with at most this many samples, or of one trajectory if it has more.
    pub limit: Option<usize>,
    /// The most queries in one step.
    pub budget: usize,
    /// The most experiments that `causal` makes in one world.
    pub interventions: usize,
    pub seed: u64,
    /// Which records each step starts from. With `None` a predictor carries on from its own, and queries read the true ones.
    pub rollout: Option<model::Rollout>,
    /// Record how long each prediction took, after which two runs are no longer the same bytes.
    pub timed: bool,
}

impl Default for PredictOptions {
    fn default() -> Self {
        Self { limit: None, budget: 20, interventions: 2_000, seed: 1, rollout: None, timed: false }
    }
}

impl PredictOptions {
    pub fn check_limit(&self) -> Result<(), Error> {
        if self.limit == Some(0) {
            let help = "give --limit a number of samples from 1 up, or leave it out for all".into();
            return Err(Error::Options { cause: "a limit of 0 leaves nothing to predict".into(), help });
        }
        Ok(())
    }
}

/// Each with its steps in order. A sample outside any trajectory is one by itself.
pub fn group_trajectories(samples: &[Sample]) -> Vec<Vec<&Sample>> {
    let mut trajectories: IndexMap<_, Vec<_>> = IndexMap::new();
    for sample in samples {
        let key = sample.trajectory.as_ref().map(|trajectory| (&sample.world, trajectory)).ok_or(&sample.id);
        trajectories.entry(key).or_default().push(sample);
    }
    trajectories.values_mut().for_each(|steps| steps.sort_by_key(|sample| sample.step));
    trajectories.into_values().collect()
}

/// Whole trajectories with at most `limit` samples, and at least one, in the order given. A higher limit draws the same
/// ones and more. Every predictor draws here, so that runs with the same limit and seed can be ranked together.
pub fn draw_trajectories<T>(trajectories: &[Vec<T>], limit: Option<usize>, seed: u64) -> Vec<&[T]> {
    let mut chosen: Vec<usize> = (0..trajectories.len()).collect();
    if let Some(limit) = limit {
        Draw::new(seed, format_args!("limit")).shuffle(&mut chosen);
        let mut samples = 0;
        let within = chosen.iter().take_while(|&&index| {
            samples += trajectories[index].len();
            samples <= limit
        });
        chosen.truncate(within.count().max(1));
        chosen.sort_unstable();
    }
    chosen.into_iter().map(|index| trajectories[index].as_slice()).collect()
}

impl Gym {
    /// The trajectories that `options` draws, in the benchmark's order.
    pub fn rollouts(&self, options: &PredictOptions) -> Result<Vec<Rollout<'_>>, Error> {
        options.check_limit()?;
        Ok(draw_trajectories(&self.trajectories, options.limit, options.seed)
            .into_iter()
            .map(|steps| Rollout::new(steps, options.rollout))
            .collect())
    }

    /// Writes a native run of `predictor`, and gives the number of predictions. Their ids are filled in, and an error
    /// becomes a failed prediction. This runs on rayon: a predictor that waits on a network drives [`Self::rollouts`].
    pub fn run<E: Display>(
        &self,
        name: &str,
        about: &RunAbout,
        options: &PredictOptions,
        mut out: &mut (dyn Write + Send),
        predictor: impl Fn(&Step<'_>) -> Result<Prediction, E> + Sync,
    ) -> Result<usize, Error> {
        let mut rollouts = self.rollouts(options)?;
        let predictions = rollouts.iter().map(|rollout| rollout.ids().len()).sum();
        let play = |mut rollout: Rollout<'_>| {
            let mut lines = Vec::new();
            while let Some(step) = rollout.step() {
                let failure = |error: E| Prediction { error: Some(error.to_string()), ..Prediction::default() };
                let start = Instant::now();
                let mut prediction = Prediction { id: step.id.into(), ..predictor(&step).unwrap_or_else(failure) };
                if options.timed {
                    prediction.usage.latency_ms = Some(start.elapsed().as_nanos() as f64 / 1e6);
                }
                write_line(&mut lines, &prediction)?;
                rollout.advance(&prediction);
            }
            Ok(lines)
        };
        let mut write = || {
            write_run_header(&mut out, name, about)?;
            while !rollouts.is_empty() {
                let some = rollouts.par_drain(..ROLLOUTS_AT_ONCE.min(rollouts.len()));
                out.write_all(&some.map(play).collect::<io::Result<Vec<_>>>()?.concat())?;
            }
            out.flush()
        };
        write().map_err(Error::Output)?;
        Ok(predictions)
    }
}
