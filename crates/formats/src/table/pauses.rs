//! Cuts an audit log into samples at its pauses, each user's rows apart.
//!
//! A sample is open until a pause has passed since its last row. A user's row joins that user's open sample. A row of the
//! system joins the open sample that shares a record with it, or else the latest one. Times are in milliseconds.

use std::collections::HashMap;

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::{columns::Role, row::Row, users};

/// What the cut needs of a row. Texts are hashed, since every row of the log is held.
struct Entry {
    time: i64,
    checkpoint: u128,
    /// `None` for the system.
    user: Option<u64>,
    record: Option<u64>,
    /// The new value, which may refer to a record.
    value: Option<u64>,
}

pub struct Log {
    pause: i64,
    entries: Vec<Entry>,
}

pub struct Cut {
    /// Positions in the log, in the order of their times.
    pub rows: Vec<usize>,
    pub start: i64,
    /// It may hold rows of another action, or lack some of its own.
    pub is_unsure: bool,
    end: i64,
    /// When its user last wrote. `None` while it has only the system's rows.
    user_end: Option<i64>,
}

impl Log {
    pub fn new(pause: u32) -> Self {
        Self { pause: i64::from(pause) * 1000, entries: Vec::new() }
    }

    /// Returns the row's position.
    pub fn push(&mut self, time: Timestamp, row: Row, system_users: &[String]) -> usize {
        let hashed = |text: &str| (!text.is_empty()).then(|| xxh3_64(text.as_bytes()));
        let user = Some(row.user()).filter(|user| !users::is_system(user, system_users));
        self.entries.push(Entry {
            time: time.as_millisecond(),
            checkpoint: u128::from_str_radix(row.checkpoint(), 16).unwrap_or(u128::MAX),
            user: user.map(|user| xxh3_64(user.to_ascii_lowercase().as_bytes())),
            record: hashed(row.cell(Role::Record)),
            value: hashed(row.cell(Role::New)),
        });
        self.entries.len() - 1
    }

    /// In the order of their starts.
    pub fn cut(self) -> Vec<Cut> {
        let mut order: Vec<_> = (0..self.entries.len()).collect();
        order.sort_by_key(|&row| {
            let Entry { time, checkpoint, user, .. } = self.entries[row];
            (time, checkpoint, user.is_none(), user)
        });
        let mut sweep = Sweep { pause: self.pause, ..Sweep::default() };
        order.into_iter().for_each(|row| sweep.add(row, &self.entries[row]));
        sweep.cuts.iter_mut().for_each(|cut| cut.is_unsure |= cut.user_end.is_none());
        sweep.cuts
    }
}

/// The last two different samples that did something, the later first. Two are enough to show doubt.
#[derive(Default, Clone, Copy)]
struct LastTwo([Option<usize>; 2]);

impl LastTwo {
    fn push(&mut self, cut: usize) {
        if self.0[0] != Some(cut) {
            self.0 = [Some(cut), self.0[0]];
        }
    }
}

#[derive(Default)]
struct Sweep {
    pause: i64,
    now: i64,
    cuts: Vec<Cut>,
    of_user: HashMap<u64, usize>,
    /// The latest sample that the system started, until a user joins it.
    unowned: Option<usize>,
    latest: LastTwo,
    writers: HashMap<u64, LastTwo>,
    /// By the new values that they wrote.
    referrers: HashMap<u64, LastTwo>,
    /// Every sample that may be open and is not yet in doubt.
    undoubted: Vec<usize>,
}

impl Sweep {
    fn add(&mut self, row: usize, entry: &Entry) {
        self.now = entry.time;
        let index = match entry.user {
            Some(user) => self.for_user(user, entry),
            None => self.for_system(entry),
        };
        let cut = &mut self.cuts[index];
        cut.rows.push(row);
        cut.end = entry.time;
        self.latest.push(index);
        entry.record.inspect(|record| self.writers.entry(*record).or_default().push(index));
        entry.value.inspect(|value| self.referrers.entry(*value).or_default().push(index));
    }

    fn is_open(&self, cut: &usize) -> bool {
        self.now - self.cuts[*cut].end <= self.pause
    }

    fn start(&mut self) -> usize {
        self.undoubted.push(self.cuts.len());
        self.cuts.push(Cut { rows: Vec::new(), start: self.now, end: self.now, user_end: None, is_unsure: false });
        self.cuts.len() - 1
    }

    /// The open samples that wrote the row's record, referred to it, or wrote the record that it refers to.
    fn related(&self, entry: &Entry) -> Vec<usize> {
        let links = [(&self.writers, entry.record), (&self.referrers, entry.record), (&self.writers, entry.value)];
        let linked =
            links.into_iter().filter_map(|(samples, key)| samples.get(&key?)).flat_map(|last| last.0).flatten();
        let mut open: Vec<_> = linked.filter(|cut| self.is_open(cut)).collect();
        open.sort_by_key(|&cut| (self.cuts[cut].end, cut));
        open.dedup();
        open
    }

    fn for_user(&mut self, user: u64, entry: &Entry) -> usize {
        let own = self.of_user.get(&user).copied();
        let open = own.filter(|cut| self.is_open(cut)).or_else(|| self.unowned.take().filter(|cut| self.is_open(cut)));
        let is_unsure = open.is_some_and(|cut| match self.cuts[cut].user_end {
            // Only the system's rows kept it open, so this may be the user's next action.
            Some(end) => self.now - end > self.pause,
            None => !self.related(entry).contains(&cut),
        });
        let index = open.unwrap_or_else(|| self.start());
        self.cuts[index].is_unsure |= is_unsure;
        self.cuts[index].user_end = Some(self.now);
        self.of_user.insert(user, index);
        index
    }

    fn for_system(&mut self, entry: &Entry) -> usize {
        let related = self.related(entry);
        if let Some(&latest) = related.last() {
            related.iter().for_each(|&cut| self.cuts[cut].is_unsure |= related.len() > 1);
            return latest;
        }
        let [latest, before] = self.latest.0.map(|cut| cut.filter(|cut| self.is_open(cut)));
        if before.is_some() {
            for cut in std::mem::take(&mut self.undoubted) {
                self.cuts[cut].is_unsure |= self.is_open(&cut);
            }
        }
        latest.unwrap_or_else(|| {
            let started = self.start();
            *self.unowned.insert(started)
        })
    }
}
