//! Lets requests work a few at a time, in the order they came. All at once they would each be slower, and hold more memory.

use std::{num::NonZero, thread, time::Duration};

use tokio::{
    sync::Semaphore,
    task::{JoinError, spawn_blocking},
    time::timeout,
};

/// Work that takes longer gives up its turn and goes on, so that a few slow requests cannot hold up all the others.
const LONGEST_TURN: Duration = Duration::from_millis(200);

pub struct Turns(Semaphore);

impl Default for Turns {
    fn default() -> Self {
        // Twice the cores, since some requests wait for the database.
        Self(Semaphore::new(2 * thread::available_parallelism().map_or(1, NonZero::get)))
    }
}

impl Turns {
    pub async fn take<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
        let turn = self.0.acquire().await;
        let mut working = spawn_blocking(work);
        let in_time = timeout(LONGEST_TURN, &mut working).await;
        drop(turn);
        match in_time {
            Ok(outcome) => outcome,
            Err(_) => working.await,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use super::*;

    #[tokio::test]
    async fn slow_work_does_not_keep_the_next_waiting() {
        let (turns, (release, released)) = (Arc::new(Turns(Semaphore::new(1))), mpsc::channel());
        let slow = turns.take(move || released.recv_timeout(Duration::from_secs(60)));
        let (slow, next) = tokio::join!(biased; slow, turns.take(move || release.send("the next has run")));
        assert!(next.unwrap().is_ok());
        assert_eq!(slow.unwrap(), Ok("the next has run"));
    }
}
