//! Tells a retry from a further row of the same prediction, in a run that lists no changes.

use std::num::NonZeroU64;

use xxhash_rust::xxh3::xxh3_64;

use super::{columns::Role, row::Row, spelling::is_error};
use crate::results::reply::{STOP_KEYS, stopped_early};

const ANSWERS: [Role; 5] = [Role::Output, Role::Action, Role::Violations, Role::Label, Role::Score];

/// The hash of what some rows give for each of [`ANSWERS`]. A failure stands for them all.
#[derive(Default, Clone, Copy)]
pub struct Attempt([Option<NonZeroU64>; ANSWERS.len()]);

impl Attempt {
    pub fn of(row: Row) -> Self {
        let error = Some(row.cell(Role::Error)).filter(|error| is_error(error));
        let stop = Some(row.find(|column| STOP_KEYS.contains(&column.key.as_str())));
        let failure = error.or(stop.filter(|reason| stopped_early(reason).is_some()));
        let hashed = |text: &str| NonZeroU64::new(xxh3_64(text.as_bytes())).filter(|_| !text.is_empty());
        Self(ANSWERS.map(|role| hashed(failure.unwrap_or_else(|| row.cell(role)))))
    }

    /// Both together, unless they differ in something that both give.
    pub fn joined(self, other: Self) -> Option<Self> {
        let agree =
            self.0.iter().zip(other.0).all(|(one, other)| one.zip(other).is_none_or(|(one, other)| one == other));
        agree.then(|| Self(std::array::from_fn(|at| self.0[at].or(other.0[at]))))
    }
}
