//! When a request is sent again, and after how long.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ureq::http::HeaderMap;

/// Rate limits are hourly, so a longer wait is not one of them.
pub const LONGEST_WAIT: Duration = Duration::from_secs(65 * 60);
pub const RETRIES_WHEN_LIMITED: u32 = 30;
pub const RETRIES_WHEN_FAILING: u32 = 4;

/// Half a second after the first failure, doubling up to about a minute.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.min(8))
}

pub fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let text = headers.get("retry-after")?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(httpdate::parse_http_date(text).ok()?.duration_since(now).unwrap_or_default()),
    }
}

pub fn until_reset(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let seconds = headers.get("x-ratelimit-reset")?.to_str().ok()?.trim().parse().ok()?;
    UNIX_EPOCH.checked_add(Duration::from_secs(seconds))?.duration_since(now).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_seconds_a_date_or_the_time_of_the_reset() {
        let now = UNIX_EPOCH + Duration::from_secs(100);
        let only = |name: &str, value: &str| HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
        let seconds = |wait: Option<Duration>| wait.map(|wait| wait.as_secs());
        assert_eq!(seconds(retry_after(&only("retry-after", "7"), now)), Some(7));
        assert_eq!(seconds(retry_after(&only("retry-after", "Thu, 01 Jan 1970 00:02:00 GMT"), now)), Some(20));
        assert_eq!(seconds(retry_after(&only("retry-after", "-1"), now)), None);
        assert_eq!(seconds(until_reset(&only("x-ratelimit-reset", "3600"), now)), Some(3500));
    }
}
