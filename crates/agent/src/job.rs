//! A whole job: from the settings to a run on disk.

use std::{
    collections::HashSet,
    sync::{Mutex, atomic::AtomicBool},
    thread,
};

use cascadeboard_model::{Prediction, Text, Usage};

use crate::{
    Ending, Error, Progress, Settings,
    saved::{Header, RunFile, SavedPredictions, Turns},
    supervisor::{Halted, Supervisor, Tally, lock},
};

#[derive(Debug, Clone, PartialEq)]
pub struct JobSummary {
    pub progress: Progress,
    pub ending: Ending,
    /// Of `progress.done`, the samples that earlier commands had answered.
    pub resumed: usize,
    /// Of `progress.failed`, the samples that got no answer, and that the same command would ask again.
    pub failed_calls: usize,
}

/// What the threads of a running job share.
pub struct Job<'j> {
    pub earlier: &'j SavedPredictions,
    pub turns: &'j Turns,
    pub supervisor: &'j Supervisor<'j>,
    run: &'j RunFile,
    concurrency: usize,
}

impl Job<'_> {
    /// Writes a native run at `settings.out`, or resumes the one that is there, for the samples `ids`. A job that gets no
    /// prediction leaves no file.
    ///
    /// Once `stop` is set no request is sent, but those under way are waited for, since they are paid for. The process
    /// may be ended at any time. `on_progress` is called at the start and then from the job's threads, one at a time.
    pub fn run(
        settings: &Settings,
        header: &Header,
        ids: &HashSet<Text>,
        stop: &AtomicBool,
        on_progress: &(dyn Fn(&Progress) + Sync),
        work: impl FnOnce(&Job<'_>),
    ) -> Result<JobSummary, Error> {
        let (run, earlier) = RunFile::open(settings, header, ids)?;
        let turns = Turns::open(&settings.out, run.is_new, &earlier)?;
        let tally = tally_so_far(ids, &earlier, &turns, settings);
        let resumed = tally.done;

        let supervisor = Supervisor::new(tally, settings.max_cost, stop, on_progress);
        work(&Job {
            earlier: &earlier,
            turns: &turns,
            supervisor: &supervisor,
            run: &run,
            concurrency: settings.concurrency,
        });

        let (tally, ending) = supervisor.finish();
        let is_complete = tally.done == tally.total && tally.failed_calls == 0;
        let has_nothing = tally.done == 0 && earlier.is_empty() && turns.is_empty();
        let tidied = if is_complete { turns.discard() } else { Ok(()) };
        let closed = if has_nothing { run.discard() } else { run.close() };
        let summary =
            JobSummary { progress: tally.progress(), ending: ending?, resumed, failed_calls: tally.failed_calls };
        tidied.and(closed).map(|()| summary)
    }

    /// Shares `parts` among the job's threads, until they are done or the job halts.
    pub fn in_parallel<P: Send>(&self, parts: Vec<P>, work: impl Fn(P) -> Result<(), Halted> + Sync) {
        let threads = self.concurrency.min(parts.len());
        let queue = Mutex::new(parts.into_iter());
        let next = || lock(&queue).next();
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| std::iter::from_fn(next).try_for_each(&work));
            }
        });
    }

    pub fn save(&self, prediction: &Prediction) -> Result<(), Halted> {
        self.run.add(prediction).map_err(|error| self.supervisor.abort(error))?;
        match (&prediction.error, &prediction.output) {
            (Some(cause), None) => {
                self.supervisor.count_failed_call(cause, self.earlier.failed_calls.contains(&prediction.id));
            }
            _ => self.supervisor.count_answer(!prediction.failed()),
        }
        Ok(())
    }
}

fn tally_so_far(ids: &HashSet<Text>, earlier: &SavedPredictions, turns: &Turns, settings: &Settings) -> Tally {
    let answers: Vec<_> = ids.iter().filter_map(|id| earlier.answers.get(id)).collect();
    let paid = earlier
        .answers
        .values()
        .map(|(_, spent)| *spent)
        .chain(turns.spent())
        .chain(earlier.billed_errors.iter().copied());
    // Prices may have been given only now, to keep a --max-cost.
    let priced = paid.map(|spent| if spent.cost_usd.is_some() { spent } else { settings.priced(spent) });
    Tally {
        done: answers.len(),
        total: ids.len(),
        failed: answers.iter().filter(|(prediction, _)| prediction.failed()).count(),
        failed_calls: 0,
        truncated: earlier.truncated,
        spent: priced.fold(Usage::default(), |sum, spent| sum + spent),
    }
}
