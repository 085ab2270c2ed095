//! Runs the blocking work of a few requests at a time, in the order they came. All at once they would each be slower, and hold more memory.

use std::{num::NonZero, thread, time::Duration};

use tokio::{
    sync::Semaphore,
    task::{JoinError, spawn_blocking},
    time::{sleep, timeout},
};

/// Work that takes longer moves to a slow permit and goes on, so that a few slow requests cannot hold up all the others.
const SLOW_AFTER: Duration = Duration::from_millis(200);
/// When much work is slow the machine is overloaded, and more at once would make it worse. Such work keeps its usual permit for
/// up to this long.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub struct WorkLimiter {
    usual: Semaphore,
    slow: Semaphore,
}

impl Default for WorkLimiter {
    fn default() -> Self {
        // Twice the cores, since some requests wait for the database.
        Self::new(2 * thread::available_parallelism().map_or(1, NonZero::get))
    }
}

impl WorkLimiter {
    fn new(at_once: usize) -> Self {
        Self { usual: Semaphore::new(at_once), slow: Semaphore::new(at_once) }
    }

    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
        let permit = self.usual.acquire().await;
        let mut working = spawn_blocking(work);
        let become_slow = async {
            sleep(SLOW_AFTER).await;
            timeout(LONGEST_WAIT, self.slow.acquire()).await
        };
        let _slow_permit = tokio::select! {
            outcome = &mut working => return outcome,
            slow_permit = become_slow => slow_permit,
        };
        drop(permit);
        working.await
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn slow_work_does_not_keep_the_next_waiting() {
        let (limiter, (release, released)) = (WorkLimiter::new(1), mpsc::channel());
        let slow = limiter.run(move || released.recv_timeout(Duration::from_secs(60)));
        let (slow, next) = tokio::join!(biased; slow, limiter.run(move || release.send("the next has run")));
        assert!(next.unwrap().is_ok());
        assert_eq!(slow.unwrap(), Ok("the next has run"));
    }
}
