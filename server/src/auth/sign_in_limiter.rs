//! Limits how often one client may fail to sign in.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use parking_lot::Mutex;

use crate::{
    operations::client_address::ClientAddress,
    problem::{Problem, RETRY_SECONDS},
};

const MOST_FAILURES: u32 = 10;
const WINDOW: Duration = Duration::from_secs(RETRY_SECONDS);
/// Bounds the memory. Further clients share one count.
const MOST_CLIENTS: usize = 10_000;

/// For each client, the time of a first failure and the number of them since.
#[derive(Default)]
pub struct SignInLimiter(Mutex<HashMap<ClientAddress, (Instant, u32)>>);

impl SignInLimiter {
    /// Counts an attempt as failed beforehand, so that many at once cannot pass the limit.
    pub fn begin(&self, client: ClientAddress, now: Instant) -> Result<(), Problem> {
        let mut clients = self.0.lock();
        clients.retain(|_, (since, _)| now.duration_since(*since) < WINDOW);
        let has_room = clients.len() < MOST_CLIENTS || clients.contains_key(&client.network());
        let (_, failures) =
            clients.entry(if has_room { client.network() } else { ClientAddress(None) }).or_insert((now, 0));
        if *failures >= MOST_FAILURES {
            let detail = "too many wrong tokens have come from this address";
            return Err(Problem::new(
                StatusCode::TOO_MANY_REQUESTS,
                detail,
                Some("wait a minute, and try again".into()),
            ));
        }
        *failures += 1;
        Ok(())
    }

    pub fn forgive(&self, client: ClientAddress) {
        if let Some((_, failures)) = self.0.lock().get_mut(&client.network()) {
            *failures = failures.saturating_sub(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_holds_one_network_for_one_minute() {
        let (attempts, start) = (SignInLimiter::default(), Instant::now());
        let client = |address: &str| ClientAddress(address.parse().ok());
        for number in 0..MOST_FAILURES {
            assert!(attempts.begin(client(&format!("2001:db8::{number}")), start).is_ok());
        }
        assert!(attempts.begin(client("2001:db8::ffff"), start).is_err());
        assert!(attempts.begin(client("2001:db8:1::1"), start).is_ok());
        assert!(attempts.begin(client("2001:db8::ffff"), start + WINDOW).is_ok());
    }
}
