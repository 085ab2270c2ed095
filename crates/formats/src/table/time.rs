//! Times as exports, spreadsheets and people spell them.

use cascadeboard_model::quoted;
use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    tz::Offset,
};

use crate::error::ParseError;

const DATES: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%Y.%m.%d",
];
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];

/// Whole seconds since 1970, which is all that an audit log records. A time with no zone is UTC.
pub fn seconds(text: &str) -> Result<i64, ParseError> {
    let text = text.trim().trim_end_matches("UTC").trim_end_matches("GMT").trim_end();
    let unclear = |why: &str| {
        ParseError::new(format!("the time {} {why}", quoted(text)), "write it as 2026-01-31 14:05:09, in UTC")
    };
    let instant = text.parse::<Timestamp>().ok();
    let lacks_seconds = if instant.is_some() { clock_digits(text) < 6 } else { text.matches(':').count() == 1 };
    if lacks_seconds {
        return Err(unclear("has no seconds, which a spreadsheet drops when it saves a CSV"));
    }
    if let Ok(number) = text.parse::<f64>() {
        let unix = [number, number / 1e3].into_iter().find(|seconds| (1e9..1e10).contains(seconds));
        return unix
            .map(|seconds| seconds as i64)
            .ok_or_else(|| unclear("is a bare number, such as a spreadsheet's serial date"));
    }
    if let Some(instant) = instant {
        return Ok(instant.as_second());
    }
    let (date, time) = split(text).ok_or_else(|| unclear("is not a date with a time of day"))?;
    let read = |formats: &[&str]| {
        formats.iter().find_map(|format| Date::strptime(format, date).ok().filter(|date| date.year() >= 1970))
    };
    let date = match (read(&DATES), read(&DAY_FIRST), read(&MONTH_FIRST)) {
        (None, Some(one), Some(other)) if one != other => return Err(unclear("could have its day or its month first")),
        (plain, day_first, month_first) => plain.or(day_first).or(month_first),
    };
    let instant = date.and_then(|date| Offset::UTC.to_timestamp(DateTime::from_parts(date, time)).ok());
    instant.map(Timestamp::as_second).ok_or_else(|| unclear("has no date that can be read"))
}

/// The digits of an ISO 8601 time of day, without its fraction and its zone.
fn clock_digits(text: &str) -> usize {
    let clock = text.split_once(['T', 't', ' ']).map_or("", |(_, clock)| clock);
    clock.bytes().filter(|&byte| byte != b':').take_while(u8::is_ascii_digit).count()
}

fn split(text: &str) -> Option<(&str, Time)> {
    let (date, time) = text.split_at(text[..text.find(':')?].rfind([' ', 'T'])?);
    let time = ["%H:%M:%S%.f", "%I:%M:%S %p"].iter().find_map(|format| Time::strptime(format, &time[1..]).ok())?;
    Some((date.trim_end_matches([',', ' ']), time))
}
