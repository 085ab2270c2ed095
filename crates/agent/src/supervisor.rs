//! What a job's threads share: the totals so far, and whether to go on.

use std::{
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use cascadeboard_model::Usage;

use crate::Error;

/// This many failed calls in a row point to the server or the settings, not to the samples.
const MOST_FAILURES_IN_A_ROW: usize = 8;
/// How often a waiting thread checks whether the job has ended.
const NAP: Duration = Duration::from_millis(20);

/// Counts the whole run, with what earlier commands did.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Progress {
    /// Samples with a prediction, failed or not.
    pub done: usize,
    pub total: usize,
    /// Failed calls, and answers that cannot be read.
    pub failed: usize,
    /// Samples whose prompt the server seems to have cut to its context window.
    pub truncated: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` without prices, unless the server reports costs.
    pub cost_usd: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Interrupted,
    CostLimit,
}

/// The job is ending. The [`Supervisor`] knows why.
#[derive(Debug)]
pub struct Halted;

#[derive(Default)]
pub struct Tally {
    pub done: usize,
    pub total: usize,
    pub failed: usize,
    pub failed_calls: usize,
    pub truncated: usize,
    pub spent: Usage,
}

impl Tally {
    pub fn progress(&self) -> Progress {
        Progress {
            done: self.done,
            total: self.total,
            failed: self.failed,
            truncated: self.truncated,
            input_tokens: self.spent.input_tokens.unwrap_or(0),
            output_tokens: self.spent.output_tokens.unwrap_or(0),
            cost_usd: self.spent.cost_usd,
        }
    }
}

struct State {
    tally: Tally,
    failures_in_a_row: usize,
    paused_until: Instant,
    ending: Result<Ending, Error>,
}

pub struct Supervisor<'j> {
    state: Mutex<State>,
    max_cost: Option<f64>,
    stop: &'j AtomicBool,
    on_progress: &'j (dyn Fn(&Progress) + Sync),
}

/// Ignores poisoning: another thread's panic surfaces when the job joins it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'j> Supervisor<'j> {
    pub fn new(
        tally: Tally,
        max_cost: Option<f64>,
        stop: &'j AtomicBool,
        on_progress: &'j (dyn Fn(&Progress) + Sync),
    ) -> Self {
        on_progress(&tally.progress());
        let state = State { tally, failures_in_a_row: 0, paused_until: Instant::now(), ending: Ok(Ending::Finished) };
        Self { state: Mutex::new(state), max_cost, stop, on_progress }
    }

    /// Returns when a request may be sent: after `delay`, and after any pause.
    pub fn clear_to_send(&self, delay: Duration) -> Result<(), Halted> {
        let earliest = Instant::now() + delay;
        loop {
            let mut state = lock(&self.state);
            if matches!(state.ending, Ok(Ending::Finished)) {
                if self.stop.load(Ordering::Relaxed) {
                    state.ending = Ok(Ending::Interrupted);
                } else if self.max_cost.is_some_and(|most| state.tally.spent.cost_usd.unwrap_or(0.0) >= most) {
                    state.ending = Ok(Ending::CostLimit);
                }
            }
            if !matches!(state.ending, Ok(Ending::Finished)) {
                return Err(Halted);
            }
            let left = earliest.max(state.paused_until).saturating_duration_since(Instant::now());
            drop(state);
            if left.is_zero() {
                return Ok(());
            }
            thread::sleep(left.min(NAP));
        }
    }

    /// Pauses every thread, since a rate limit applies to the whole account.
    pub fn pause(&self, length: Duration) {
        let mut state = lock(&self.state);
        state.paused_until = state.paused_until.max(Instant::now() + length);
    }

    /// Only the first error is kept.
    pub fn abort(&self, error: Error) -> Halted {
        let mut state = lock(&self.state);
        if state.ending.is_ok() {
            state.ending = Err(error);
        }
        Halted
    }

    /// Notes a call that the server answered.
    pub fn charge_reply(&self, spent: Usage) {
        lock(&self.state).failures_in_a_row = 0;
        self.charge(spent);
        if self.max_cost.is_some() && spent.cost_usd.is_none() {
            self.abort(Error::CostUnknown { has_tokens: spent.input_tokens.and(spent.output_tokens).is_some() });
        }
    }

    pub fn charge(&self, spent: Usage) {
        self.update(|state| state.tally.spent = state.tally.spent + spent);
    }

    pub fn count_truncated(&self) {
        self.update(|state| state.tally.truncated += 1);
    }

    pub fn count_answer(&self, is_readable: bool) {
        self.update(|state| {
            state.tally.done += 1;
            state.tally.failed += usize::from(!is_readable);
        });
    }

    /// A sample that `failed_before` does not count towards ending the job, which could otherwise never get past
    /// several.
    pub fn count_failed_call(&self, cause: &str, failed_before: bool) {
        let calls = self.update(|state| {
            state.tally.done += 1;
            state.tally.failed += 1;
            state.tally.failed_calls += 1;
            state.failures_in_a_row += usize::from(!failed_before);
            state.failures_in_a_row
        });
        if calls >= MOST_FAILURES_IN_A_ROW {
            self.abort(Error::Failing { calls, last: cause.into() });
        }
    }

    pub fn finish(self) -> (Tally, Result<Ending, Error>) {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        (state.tally, state.ending)
    }

    /// Reports under the lock, so that reports never go backwards.
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let result = change(&mut state);
        (self.on_progress)(&state.tally.progress());
        result
    }
}
