//! How long to wait before a request is sent again.

use std::time::{Duration, SystemTime};

use jiff::SignedDuration;
use ureq::http::HeaderMap;

pub const ATTEMPTS: u32 = 7;
/// A job that is asked to wait longer ends, and says so, rather than seem to hang.
pub const LONGEST_WAIT: Duration = Duration::from_secs(10 * 60);
const FIRST_WAIT: Duration = Duration::from_millis(500);

/// Exponential backoff. Up to a quarter is taken off at random, so that threads do not retry together.
pub fn backoff(failures: u32) -> Duration {
    (FIRST_WAIT * 2_u32.pow(failures.saturating_sub(1))).mul_f64(1.0 - fastrand::f64() / 4.0)
}

/// `Retry-After` in seconds or as a date, or the finer `retry-after-ms` that OpenAI's own clients prefer.
pub fn asked_wait(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let milliseconds = || headers.get("retry-after-ms")?.to_str().ok()?.trim().parse::<f64>().ok();
    let finer = milliseconds().and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds / 1000.0).ok());
    finer.or_else(|| cascadeboard_servicenow::retry_after(headers, now))
}

/// The longest wait that an error's text, in lower case, asks for. Google's `retryDelay` is looked for as text too,
/// since gateways wrap the provider's JSON in a string.
pub fn wait_in_body(body: &str) -> Option<Duration> {
    let leads = ["retrydelay", "retry_delay", "retry in ", "retry after ", "try again in "];
    let rests = leads.iter().flat_map(|lead| body.split(lead).skip(1));
    let waits = rests.filter_map(|rest| {
        let mut words = rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '.').filter(|it| !it.is_empty());
        let (first, second) = (words.next()?, words.next().unwrap_or_default());
        // `1m2.5s`, `6 seconds`, or Protobuf's `{"seconds": 6}`.
        let forms = [first.into(), format!("{first} {second}"), format!("{second} {first}")];
        forms.iter().find_map(|form| form.trim_end_matches('.').parse::<SignedDuration>().ok())
    });
    waits.map(SignedDuration::unsigned_abs).max().filter(|wait| !wait.is_zero())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(headers: &[(&'static str, &str)]) -> Option<f64> {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let now = httpdate::parse_http_date("Wed, 21 Oct 2015 07:28:00 GMT").unwrap();
        asked_wait(&headers, now).map(|wait| wait.as_secs_f64())
    }

    #[test]
    fn a_wait_is_read_in_each_of_its_forms() {
        assert_eq!(asked(&[("retry-after", "7")]), Some(7.0));
        assert_eq!(asked(&[("retry-after", "7"), ("retry-after-ms", "6500")]), Some(6.5));
        assert_eq!(asked(&[("retry-after", "Wed, 21 Oct 2015 07:28:30 GMT")]), Some(30.0));
        assert_eq!(asked(&[("retry-after", "Wed, 21 Oct 2015 07:00:00 GMT")]), Some(0.0));
        for nonsense in ["soon", "-1", "NaN", "1e400"] {
            assert_eq!(asked(&[("retry-after", nonsense)]), None);
        }
    }

    #[test]
    fn a_wait_is_read_from_an_errors_text() {
        let waits = [
            (r#"{"details":[{"retrydelay": "17s"}]}"#, Some(17.0)),
            (r#"{"raw":"{\"retrydelay\":\"0.25s\"}"}"#, Some(0.25)),
            (r#"{"retrydelay":{"seconds":9}}"#, Some(9.0)),
            (r#"please retry in 17.5s.", "retrydelay": "17s""#, Some(17.5)),
            ("please try again in 1m2.5s. visit", Some(62.5)),
            ("please try again in 250ms", Some(0.25)),
            ("please retry after 6 seconds.", Some(6.0)),
            (r#""retrydelay": "0s""#, None),
            ("try again in a while", None),
        ];
        for (body, seconds) in waits {
            assert_eq!(wait_in_body(body).map(|wait| wait.as_secs_f64()), seconds, "{body}");
        }
    }

    #[test]
    fn the_backoff_doubles() {
        for (failures, longest) in [(1, 0.5), (2, 1.0), (6, 16.0)] {
            assert!((0.75 * longest..=longest).contains(&backoff(failures).as_secs_f64()));
        }
    }
}
