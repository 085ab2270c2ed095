//! The stretch of an audit log that is asked for.

use cascadeboard_model::quoted;
use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    tz::Offset,
};

use crate::Error;

const RAW: &str = "%Y-%m-%d %H:%M:%S";

/// Both ends are included. They are in UTC, written as the instance's raw times are.
#[derive(Debug, Clone, PartialEq)]
pub struct Period {
    pub(super) from: String,
    pub(super) to: String,
}

impl Period {
    /// A time with no zone is UTC, and a date alone stands for its whole day.
    pub fn parse(from: &str, to: &str) -> Result<Self, Error> {
        let from = raw_time("--from", from, Time::MIN)?;
        let to = raw_time("--to", to, Time::MAX)?;
        if from > to {
            return Err(Error::input(format!("--from ({from}) is after --to ({to})"), "swap them"));
        }
        Ok(Self { from, to })
    }

    pub(super) fn has_ended(&self) -> bool {
        self.to < Timestamp::now().strftime(RAW).to_string()
    }
}

impl std::fmt::Display for Period {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} to {} UTC", self.from, self.to)
    }
}

pub(super) fn is_raw_time(text: &str) -> bool {
    DateTime::strptime(RAW, text).is_ok_and(|time| time.strftime(RAW).to_string() == text)
}

fn raw_time(flag: &str, given: &str, time_of_bare_date: Time) -> Result<String, Error> {
    let text = given.trim().trim_end_matches("UTC").trim_end();
    let time = match text.parse::<Timestamp>() {
        Ok(instant) => Some(Offset::UTC.to_datetime(instant)),
        // A named zone would be ignored.
        Err(_) if text.contains('[') => None,
        Err(_) if text.contains([' ', 'T', 't']) => text.parse().ok(),
        Err(_) => text.parse().ok().map(|date: Date| date.to_datetime(time_of_bare_date)),
    };
    time.filter(|time| time.year() > 0).map(|time| time.strftime(RAW).to_string()).ok_or_else(|| {
        let help = "write it as 2026-01-31 or \"2026-01-31 14:05:09\" in UTC, or as 2026-01-31T15:05:09+01:00";
        Error::input(format!("{flag} {} is not a time", quoted(given)), help)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_become_utc_and_a_date_is_its_whole_day() {
        let period = |from, to| Period::parse(from, to).unwrap().to_string();
        assert_eq!(period("2026-01-31", "2026-01-31"), "2026-01-31 00:00:00 to 2026-01-31 23:59:59 UTC");
        assert_eq!(
            period("2026-01-01T00:30:00+01:00", "2026-01-31 14:05"),
            "2025-12-31 23:30:00 to 2026-01-31 14:05:00 UTC"
        );
    }

    #[test]
    fn an_unclear_time_is_refused() {
        for from in ["yesterday", "01/02/2026", "2026-02-30", "2026-01-01T10:00[Asia/Tokyo]", "2026-03-02", ""] {
            assert!(Period::parse(from, "2026-03-01").unwrap_err().to_string().starts_with("--from"), "{from}");
        }
    }
}
