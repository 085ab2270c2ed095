//! Running a built-in agent over a list of tasks.

use std::{io::Write, time::Instant};

use cascadeboard_formats::native::{write_line, write_run_header_for};
use cascadeboard_model::{Keyword, Prediction, Task};
use rayon::prelude::*;

use super::{AgentOptions, AgentTask, Roles, Stopped, play};
use crate::{Error, Gym, Method, PredictOptions, Step, draw_trajectories};

/// How many episodes are played in parallel before they are written. It bounds the memory in use.
const EPISODES_AT_ONCE: usize = 512;

/// A seeded draw of at most `limit` tasks, in their order. A higher limit draws the same ones and more.
pub fn draw_tasks(tasks: &[AgentTask], limit: Option<usize>, seed: u64) -> Vec<&AgentTask> {
    let singles: Vec<_> = tasks.iter().map(|task| vec![task]).collect();
    draw_trajectories(&singles, limit, seed).into_iter().map(|single| single[0]).collect()
}

impl Gym {
    /// `method` as the world model for `tasks`.
    pub fn world_model<'g>(
        &'g self,
        method: Method,
        options: &PredictOptions,
        tasks: &[&AgentTask],
    ) -> Result<impl Fn(&Step<'_>) -> Result<Prediction, Stopped> + Sync + use<'g>, Error> {
        let predictor = self.predictor(method, options, tasks.iter().map(|task| task.site.clone()))?;
        Ok(move |step: &Step<'_>| Ok(Prediction { changes: predictor.predict(step).0, ..Prediction::default() }))
    }

    /// Writes the built-in planner's episodes as a native run, and gives their number. `predicting` has the world
    /// model's options, and the draw of tasks.
    pub fn act(
        &self,
        tasks: &[AgentTask],
        options: &AgentOptions,
        method: Option<Method>,
        predicting: &PredictOptions,
        mut out: &mut (dyn Write + Send),
    ) -> Result<usize, Error> {
        options.check()?;
        predicting.check_limit()?;
        let tasks = draw_tasks(tasks, predicting.limit, predicting.seed);
        let predictor = method.map(|method| self.world_model(method, predicting, &tasks)).transpose()?;
        let key = method.map(Keyword::key);
        let about = options.about(None, key, method.map(|method| method.tags(predicting)).unwrap_or_default());
        write_run_header_for(&mut out, &options.run_name(key), Task::Outcome, &about).map_err(Error::Output)?;
        for tasks in tasks.chunks(EPISODES_AT_ONCE) {
            let episodes = tasks.par_iter().map(|task| {
                let start = Instant::now();
                let roles =
                    Roles { world_model: predictor.as_ref().map(|predictor| predictor as _), ..Roles::default() };
                let mut episode = play(task, options, roles).expect("a built-in agent always answers");
                episode.usage.latency_ms = predicting.timed.then(|| start.elapsed().as_nanos() as f64 / 1e6);
                episode
            });
            episodes.collect::<Vec<_>>().iter().try_for_each(|it| write_line(&mut out, it)).map_err(Error::Output)?;
        }
        out.flush().map_err(Error::Output)?;
        Ok(tasks.len())
    }
}
