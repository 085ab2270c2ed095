//! Lets requests work a few at a time, in the order they came. All at once they would each be slower, and hold more memory.

use std::{num::NonZero, thread, time::Duration};

use tokio::{
    sync::Semaphore,
    task::{JoinError, spawn_blocking},
    time::{sleep, timeout},
};

/// Work that takes longer gives up its turn and goes on, so that a few slow requests cannot hold up all the others.
const USUAL_TURN: Duration = Duration::from_millis(200);
/// When much work is slow the machine is overloaded, and more at once would make it worse. Such work keeps its turn longer.
const LONGEST_TURN: Duration = Duration::from_secs(2);

pub struct Turns {
    usual: Semaphore,
    slow: Semaphore,
}

impl Default for Turns {
    fn default() -> Self {
        // Twice the cores, since some requests wait for the database.
        Self::new(2 * thread::available_parallelism().map_or(1, NonZero::get))
    }
}

impl Turns {
    fn new(at_once: usize) -> Self {
        Self { usual: Semaphore::new(at_once), slow: Semaphore::new(at_once) }
    }

    pub async fn take<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
        let turn = self.usual.acquire().await;
        let mut working = spawn_blocking(work);
        let become_slow = async {
            sleep(USUAL_TURN).await;
            timeout(LONGEST_TURN, self.slow.acquire()).await
        };
        let _slow_turn = tokio::select! {
            outcome = &mut working => return outcome,
            slow_turn = become_slow => slow_turn,
        };
        drop(turn);
        working.await
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn slow_work_does_not_keep_the_next_waiting() {
        let (turns, (release, released)) = (Turns::new(1), mpsc::channel());
        let slow = turns.take(move || released.recv_timeout(Duration::from_secs(60)));
        let (slow, next) = tokio::join!(biased; slow, turns.take(move || release.send("the next has run")));
        assert!(next.unwrap().is_ok());
        assert_eq!(slow.unwrap(), Ok("the next has run"));
    }
}
