//! Work that outlives the request that started it, and whose failure must still reach someone.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Error, Result};

/// Runs on at most one thread at a time.
#[derive(Default)]
pub struct BackgroundJob(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<JobState>,
    ended: Condvar,
}

#[derive(Default)]
enum JobState {
    #[default]
    Idle,
    Running,
    /// No caller has been given the error yet.
    Failed(Error),
}

impl BackgroundJob {
    pub fn is_running(&self) -> bool {
        matches!(*self.0.state.lock(), JobState::Running)
    }

    /// Starts `work` if the job is idle, and waits up to `patience` for it to end. `Ok` does not mean that it has.
    ///
    /// An error or a panic goes to one caller: one that is waiting, or else the next. The one after it starts again.
    pub fn start_and_wait(&self, patience: Duration, work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        let mut state = self.0.state.lock();
        let patience = match *state {
            JobState::Idle => {
                let shared = self.0.clone();
                thread::Builder::new().spawn(move || shared.run(work)).map_err(Error::internal)?;
                *state = JobState::Running;
                patience
            }
            // Every page that polls the progress waits here, and holds one of the server's work permits meanwhile.
            JobState::Running => patience / 5,
            JobState::Failed(_) => Duration::ZERO,
        };
        self.wait_in(state, patience)
    }

    /// As [`Self::start_and_wait`], but starts nothing.
    pub fn wait(&self, patience: Duration) -> Result<()> {
        self.wait_in(self.0.state.lock(), patience)
    }

    fn wait_in(&self, mut state: MutexGuard<JobState>, patience: Duration) -> Result<()> {
        self.0.ended.wait_while_for(&mut state, |state| matches!(state, JobState::Running), patience);
        match std::mem::take(&mut *state) {
            JobState::Failed(error) => return Err(error),
            unchanged @ (JobState::Idle | JobState::Running) => *state = unchanged,
        }
        Ok(())
    }
}

impl Shared {
    fn run(&self, work: impl FnOnce() -> Result<()>) {
        let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(error_of_panic(&*panic)));
        if let Err(error) = &result
            && !error.is_shutdown()
        {
            tracing::error!(%error, "work in the background failed");
        }
        *self.state.lock() = result.err().map_or(JobState::Idle, JobState::Failed);
        self.ended.notify_all();
    }
}

fn error_of_panic(panic: &(dyn Any + Send)) -> Error {
    let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    Error::internal(format!("work in the background panicked: {}", message.unwrap_or("no message")))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// Longer than any test, so that a call returns only when the work ends.
    const FOREVER: Duration = Duration::from_secs(86_400);

    /// A job whose `work` ran only after the call that started it had returned.
    fn ended_with_nobody_waiting(work: fn() -> Result<()>) -> BackgroundJob {
        let (job, (release, released)) = (BackgroundJob::default(), mpsc::channel());
        job.start_and_wait(Duration::ZERO, move || released.recv().map_err(Error::internal).and_then(|()| work()))
            .unwrap();
        assert!(job.is_running());
        release.send(()).unwrap();
        while job.is_running() {
            thread::yield_now();
        }
        job
    }

    fn runs_again(job: &BackgroundJob) -> bool {
        let (ran, has_run) = mpsc::channel();
        job.start_and_wait(FOREVER, move || ran.send(()).map_err(Error::internal)).unwrap();
        has_run.try_recv().is_ok()
    }

    #[test]
    fn the_next_caller_gets_the_error_and_a_later_one_tries_again() {
        let job = ended_with_nobody_waiting(|| Err(Error::internal("the disk is gone")));
        assert_eq!(job.start_and_wait(FOREVER, || Ok(())).unwrap_err().to_string(), "the disk is gone");
        assert!(runs_again(&job));
    }

    #[test]
    fn a_panic_is_an_error_like_any_other() {
        let job = ended_with_nobody_waiting(|| panic!("out of bounds"));
        let error = job.start_and_wait(FOREVER, || Ok(())).unwrap_err();
        assert_eq!(error.to_string(), "work in the background panicked: out of bounds");
        assert!(runs_again(&job));
    }

    #[test]
    fn a_caller_that_is_still_waiting_gets_the_error_itself() {
        let job = BackgroundJob::default();
        assert!(job.start_and_wait(FOREVER, || Err(Error::internal("no"))).is_err());
        assert!(runs_again(&job));
    }

    #[test]
    fn a_running_job_is_not_started_twice() {
        let (job, (_release, released)) = (BackgroundJob::default(), mpsc::channel::<()>());
        job.start_and_wait(Duration::ZERO, move || released.recv().or(Ok(()))).unwrap();
        let (ran, has_run) = mpsc::channel();
        job.start_and_wait(Duration::ZERO, move || ran.send(()).map_err(Error::internal)).unwrap();
        assert!(has_run.recv().is_err(), "the second piece of work must be dropped without running");
    }
}
