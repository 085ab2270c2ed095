//! The paths that a file's first records have, for a message or the import page to offer.

use cascadeboard_model::{Text, quoted};
use indexmap::IndexSet;

use super::path::{self, Members};
use crate::{
    Format, LocatedError, Pending, Reading, Warnings, json,
    limits::{SURVEYED_BYTES, SURVEYED_RECORDS},
    reader::Recognised,
    source::{Meter, Source},
    table::json_rows,
};

const MOST_PATHS: usize = 400;
const DEEPEST: usize = 8;
const ITEMS_OF_A_LIST: usize = 20;
const LISTED: usize = 60;

#[derive(Default)]
pub struct Paths {
    /// The mapping leads into nested values.
    pub are_mapped: bool,
    found: IndexSet<String>,
    records: usize,
    bytes: usize,
}

impl Paths {
    /// Does nothing once enough records have been seen.
    pub fn survey(&mut self, keys: &[Text], cells: &[Text]) {
        if self.records < SURVEYED_RECORDS && self.bytes < SURVEYED_BYTES {
            self.records += 1;
            self.bytes += cells.iter().map(Text::len).sum::<usize>();
            for (key, cell) in keys.iter().zip(cells).filter(|(key, _)| !key.trim().is_empty()) {
                self.found.insert(key.trim().into());
                self.add_inside(&path::child("", key.trim()), cell, 1);
            }
        }
    }

    fn add_inside(&mut self, parent: &str, text: &str, depth: usize) {
        let Some(members) = (depth < DEEPEST).then(|| Members::of(text).ok()).flatten().flatten() else { return };
        // Many members would crowd out the paths that follow.
        for (key, value) in members.entries.iter().take(ITEMS_OF_A_LIST * if members.is_list { 1 } else { 2 }) {
            if self.found.len() >= MOST_PATHS {
                return;
            }
            let path = if members.is_list { format!("{parent}[]") } else { path::child(parent, key) };
            self.found.insert(path.clone());
            self.add_inside(&path, value, depth + 1);
        }
    }

    /// The paths, and any of `headers` that are not among them, unless those were made from the paths.
    pub fn beside(&self, headers: impl Iterator<Item = String>) -> Vec<String> {
        let headers: IndexSet<_> = headers.filter(|_| !self.are_mapped).collect();
        headers.union(&self.found).cloned().collect()
    }
}

/// The end of a message that lists what can be mapped. Paths in lists come first, since changes lie there.
pub fn listing(offered: &[String]) -> String {
    let has_lists = offered.iter().any(|path| path.contains("[]"));
    let mut listed: Vec<_> = offered.iter().enumerate().collect();
    listed.sort_by_key(|(_, path)| {
        (!path.contains("[]"), path.matches('.').count().saturating_sub(path.matches("[]").count()))
    });
    listed.truncate(LISTED);
    listed.sort();
    let names: Vec<_> = listed.into_iter().map(|(_, name)| quoted(name)).collect();
    let more = if offered.len() > LISTED { format!(" and {} more", offered.len() - LISTED) } else { String::new() };
    format!("the {} are {}{more}", if has_lists { "paths" } else { "headers" }, names.join(", "))
}

/// JSON that no reader knows is read as native. If none of its first records is, the first fault offers its paths.
pub fn offering_paths<T: 'static>(mut reading: Reading<T>, input: &Recognised) -> Reading<T> {
    let Some(file) = input.files.first().filter(|_| reading.format == Format::Native) else { return reading };
    let mut first = Some((file.source.clone(), input.meter.aside()));
    reading.batches = Box::new(reading.batches.map(move |pending| {
        let Some((file, meter)) = first.take() else { return pending };
        let pending = pending?;
        Ok(Pending::new(move |take| {
            let mut batch = pending.parse();
            if batch.records.iter().all(Result::is_err)
                && let Some(Err(fault)) = batch.records.first_mut()
            {
                offer(fault, &file, &meter);
            }
            batch.records.into_iter().for_each(take);
            batch.warnings
        }))
    }));
    reading
}

fn offer(fault: &mut LocatedError, file: &Source, meter: &Meter) {
    let mut paths = Paths::default();
    for record in json::records(file, meter).into_iter().flat_map(json::surveyed) {
        if let Ok((keys, cells)) = json::parse(record.as_str().as_bytes(), &mut Warnings::default(), json_rows::row) {
            paths.survey(&keys, &cells);
        }
    }
    fault.headers = paths.beside(std::iter::empty());
    if !fault.headers.is_empty() {
        let own = fault.help.take().map(|help| format!("{help}. ")).unwrap_or_default();
        let listed = listing(&fault.headers);
        fault.help =
            Some(format!("{own}If it is JSON of another shape, name its parts with --column field=HEADER; {listed}"));
    }
}
