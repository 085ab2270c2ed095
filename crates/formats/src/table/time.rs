//! Times as exports, spreadsheets and people spell them.

use std::str::FromStr;

use cascadeboard_model::{keywords, quoted};
use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime, Time},
    fmt::temporal::DateTimeParser,
    tz::TimeZone,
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

keywords! {
    /// Which comes first in a date such as 04/03/2026: the day (`dmy`) or the month (`mdy`).
    pub enum DateOrder {
        DayFirst = "dmy",
        MonthFirst = "mdy",
    }
}

#[derive(Debug, Clone)]
pub struct Zone(TimeZone);

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // The parser alone would also take `UTC+1`, which in POSIX is an hour behind.
        let zone = if text.starts_with(['+', '-']) {
            DateTimeParser::new().parse_time_zone(text)
        } else {
            TimeZone::get(text)
        };
        zone.map(Self).map_err(|_| format!("the time zone {} is not known", quoted(text)))
    }
}

/// How to read the times of a log that leave their zone or their order open.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    /// The default is UTC.
    pub zone: Option<Zone>,
    pub date_order: Option<DateOrder>,
}

/// A pause such as `5s` or `2m`. Most logs have only whole seconds, so it must be whole too.
pub fn pause_seconds(text: &str) -> Result<u32, String> {
    let whole = text.parse::<SignedDuration>().ok().filter(|pause| pause.subsec_nanos() == 0);
    let seconds = whole.and_then(|pause| pause.as_secs().try_into().ok());
    seconds.ok_or_else(|| format!("the pause {} is not a whole number of seconds with its unit", quoted(text)))
}

/// `log` is `None` for a time that is not a log's.
pub fn instant(text: &str, log: Option<&Clock>) -> Result<Timestamp, ParseError> {
    let is_utc = ["UTC", "GMT"].iter().any(|name| text.trim_end().ends_with(name));
    let zone =
        log.and_then(|clock| clock.zone.as_ref()).filter(|_| !is_utc).map_or(TimeZone::UTC, |zone| zone.0.clone());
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
            .and_then(|seconds| Timestamp::from_microsecond((seconds * 1e6).round() as i64).ok())
            .ok_or_else(|| unclear("is a bare number, such as a spreadsheet's serial date"));
    }
    if let Some(instant) = instant {
        return Ok(instant);
    }
    let (date, time) = split(text).ok_or_else(|| unclear("is not a date with a time of day"))?;
    let read = |formats: &[&str]| {
        formats.iter().find_map(|format| Date::strptime(format, date).ok().filter(|date| date.year() >= 1970))
    };
    let order = log.and_then(|clock| clock.date_order);
    let in_order = |wanted, formats: &[&str]| read(formats).filter(|_| order.is_none_or(|order| order == wanted));
    let either = (in_order(DateOrder::DayFirst, &DAY_FIRST), in_order(DateOrder::MonthFirst, &MONTH_FIRST));
    let date = match (read(&DATES), either) {
        (None, (Some(one), Some(other))) if one != other => {
            let error = unclear("could have its day or its month first");
            let help = "say which with --date-order dmy or mdy";
            return Err(if log.is_some() { ParseError::new(error.cause, help) } else { error });
        }
        (plain, (day_first, month_first)) => plain.or(day_first).or(month_first),
    };
    let unread = if order.is_some() {
        "has no date that can be read in the order given"
    } else {
        "has no date that can be read"
    };
    let moment = DateTime::from_parts(date.ok_or_else(|| unclear(unread))?, time);
    let instant = zone.to_ambiguous_timestamp(moment).unambiguous();
    instant.map_err(|_| unclear("is skipped or repeated as the clocks change in its zone"))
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
