//! The list of actions whose times cut an audit log into samples.

use cascadeboard_model::{Sample, Task, quoted};

use super::time;
use crate::{
    Input, LocatedError, Place, Warnings,
    error::ParseError,
    json::{self, Node},
    native::{self, Layout},
    source::{Listing, Meter},
};

pub const SHARED_SECOND: &str =
    "a row lies in the second in which one action ends and the next starts, and went to the next";

pub struct Action {
    /// With no changes yet.
    pub sample: Sample,
    pub place: Place,
    start: i64,
    end: i64,
}

pub struct Actions {
    /// In the file's order.
    pub list: Vec<Action>,
    by_start: Vec<usize>,
}

impl Actions {
    pub fn read(input: &Input, meter: &Meter) -> Result<Self, LocatedError> {
        let (mut list, mut warnings) = (Vec::new(), Warnings::default());
        for file in Listing::of(input, meter)?.files {
            for raw in json::records(&file, &meter.aside())? {
                let raw = raw?;
                let help = "--actions takes JSON: a list of {\"id\", \"action\", \"start\", \"end\"}, or one a line";
                let entry = json::compact(&raw.body, &mut warnings)
                    .map_err(|error| error.at(raw.place.clone()).with_help(help))?;
                list.push(
                    action(Node::of(&entry), raw.place.clone(), &mut warnings).map_err(|error| error.at(raw.place))?,
                );
            }
        }
        if list.is_empty() {
            return Err(ParseError::no_records().at(Place::File(input.label.clone())));
        }
        let mut by_start: Vec<_> = (0..list.len()).collect();
        by_start.sort_by_key(|&index| list[index].start);
        for pair in by_start.windows(2) {
            let (earlier, later) = (&list[pair[0]], &list[pair[1]]);
            if later.start < earlier.end || later.start == earlier.start {
                let cause = format!(
                    "the actions {} and {} overlap in time",
                    quoted(&earlier.sample.id),
                    quoted(&later.sample.id)
                );
                return Err(ParseError::new(cause, "correct the times, or give the log a column \"id\"")
                    .at(later.place.clone()));
            }
        }
        meter.warn_all(warnings);
        Ok(Self { list, by_start })
    }

    /// The position of the action that was under way at `time`.
    pub fn at(&self, time: i64, warnings: &mut Warnings) -> Option<usize> {
        let started = &self.by_start[..self.by_start.partition_point(|&index| self.list[index].start <= time)];
        if matches!(started, [.., earlier, _] if self.list[*earlier].end == time) {
            warnings.add(SHARED_SECOND);
        }
        started.last().copied().filter(|&index| time <= self.list[index].end)
    }
}

fn action(entry: Node, place: Place, warnings: &mut Warnings) -> Result<Action, ParseError> {
    let time = |key| match entry.get(key).filled() {
        Some(text) => time::instant(&text, None).map(|time| time.as_second()),
        None => Err(ParseError::new(
            format!("the action has no \"{key}\""),
            "give each an \"id\", a \"start\" and an \"end\"",
        )),
    };
    let (start, end) = (time("start")?, time("end")?);
    if end < start {
        return Err(ParseError::new("the action ends before it starts", "correct its times"));
    }
    // An action is a native sample but for its changes.
    let line = format!("{{\"changes\":[],{}", &entry.as_str()[1..]);
    Ok(Action { sample: native::sample(line.as_bytes(), Layout::Single, Task::Cascade, warnings)?, place, start, end })
}
