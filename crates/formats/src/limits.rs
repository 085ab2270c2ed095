//! The sizes past which a file is refused.

use cascadeboard_model::with_commas;

use crate::{Skipping, error::ParseError, json::Node};

pub const RECORD_BYTES: usize = 32 << 20;
pub const NESTING: usize = 128;
pub const CHANGES: usize = 100_000;
/// In a trajectory's file, or messages in a trace. Each takes far more memory than the two bytes that can spell it.
pub const STEPS: usize = 100_000;
/// The trials that one record can hold. Each takes far more memory than the bytes that can spell it.
pub const GENERATIONS: usize = 10_000;
/// Twice a record leaves room for what a table's rows repeat.
pub const ROWS_BYTES: usize = 2 * RECORD_BYTES;

/// How far a reader looks ahead to learn what a file holds.
pub const SURVEYED_RECORDS: usize = 32;
pub const SURVEYED_BYTES: usize = 4 << 20;

pub fn too_long(what: &str) -> ParseError {
    ParseError::new(
        format!("the {what} is longer than the limit of {} MiB", RECORD_BYTES >> 20),
        "split it into smaller records, or shorten its largest values",
    )
}

pub fn too_many_rows() -> ParseError {
    ParseError::new(
        format!("the rows of one sample are past the limit of {} MiB", ROWS_BYTES >> 20),
        "check how rows are grouped, or split the sample",
    )
}

pub fn check_steps(list: Node) -> Result<(), ParseError> {
    if list.items().nth(STEPS).is_none() {
        return Ok(());
    }
    Err(ParseError::new(
        format!("there are more steps than the limit of {}", with_commas(STEPS)),
        "split the trajectory",
    ))
}

pub fn check_generations(list: Node) -> Result<(), ParseError> {
    if list.items().nth(GENERATIONS).is_none() {
        return Ok(());
    }
    let cause = format!("the record has more generations than the limit of {}", with_commas(GENERATIONS));
    Err(ParseError::new(cause, "keep fewer of them").with_skipping(Skipping::Harmful))
}

pub fn too_blank() -> ParseError {
    ParseError::new(format!("blank space runs on past the limit of {} MiB", RECORD_BYTES >> 20), "remove it")
}

pub fn too_deep() -> ParseError {
    ParseError::new(
        format!("the record is nested deeper than the limit of {NESTING} levels"),
        "flatten it, or store it as a string",
    )
}

pub fn too_many_changes() -> ParseError {
    ParseError::new(
        format!("there are more changes than the limit of {} a sample", with_commas(CHANGES)),
        "split the sample",
    )
}

pub fn too_large(max_bytes: u64) -> ParseError {
    let limit = match max_bytes.trailing_zeros() {
        30..64 => format!("{} GiB", max_bytes >> 30),
        20..30 => format!("{} MiB", max_bytes >> 20),
        _ => format!("{} bytes", with_commas(max_bytes as usize)),
    };
    ParseError::new(
        format!("the input holds more than the limit of {limit} once unpacked"),
        "split it, or raise --max-size",
    )
}
