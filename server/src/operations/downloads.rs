//! Bounds the downloads under way, since each holds memory, and a backup a connection, for as long as its client takes.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use axum::http::StatusCode;
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use super::client_address::ClientAddress;
use crate::problem::Problem;

const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub struct DownloadLimiter {
    /// What is downloaded, in the plural.
    kind: &'static str,
    of_all: Arc<Semaphore>,
    most_a_client: usize,
    by_client: Mutex<HashMap<ClientAddress, Weak<Semaphore>>>,
}

/// The download may go on for as long as this lives.
pub struct DownloadPermit {
    _held: [OwnedSemaphorePermit; 2],
}

impl DownloadLimiter {
    pub fn of_exports() -> Self {
        Self::new("exports and reports", 16, 6)
    }

    pub fn of_backups() -> Self {
        Self::new("backups and checks", 4, 2)
    }

    fn new(kind: &'static str, most: usize, most_a_client: usize) -> Self {
        Self { kind, of_all: Arc::new(Semaphore::new(most)), most_a_client, by_client: Mutex::default() }
    }

    /// A client waits for its own share first, so that it cannot fill the queue that all wait in.
    pub async fn admit(&self, client: ClientAddress) -> Result<DownloadPermit, Problem> {
        let of_client = self.share_of(client.network());
        let acquire = async {
            let own = of_client.acquire_owned().await.ok()?;
            Some(DownloadPermit { _held: [own, self.of_all.clone().acquire_owned().await.ok()?] })
        };
        timeout(LONGEST_WAIT, acquire).await.ok().flatten().ok_or_else(|| {
            let help = "wait for one to end, and try again";
            Problem::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!("too many {} are under way", self.kind),
                Some(help.into()),
            )
        })
    }

    fn share_of(&self, client: ClientAddress) -> Arc<Semaphore> {
        let mut by_client = self.by_client.lock();
        by_client.retain(|_, share| share.strong_count() > 0);
        let share = by_client.get(&client).and_then(Weak::upgrade);
        let share = share.unwrap_or_else(|| Arc::new(Semaphore::new(self.most_a_client)));
        by_client.insert(client, Arc::downgrade(&share));
        share
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn one_client_cannot_take_every_place() {
        let limiter = DownloadLimiter::new("files", 3, 2);
        let admit = |host: u8| limiter.admit(ClientAddress(Some([192, 0, 2, host].into())));
        let of_first = [admit(1).await.ok().unwrap(), admit(1).await.ok().unwrap()];
        assert_eq!(admit(1).await.err().unwrap().status, 429);
        let _of_second = admit(2).await.ok().unwrap();
        assert_eq!(admit(3).await.err().unwrap().detail, "too many files are under way");
        drop(of_first);
        assert!(admit(3).await.is_ok());
    }
}
