//! Bytes in, model out, and the native writers. Internal to cascadeboard: not a stable API.

// An error is built once for a bad record, and a record is larger than an error anyway.
#![allow(clippy::result_large_err)]

mod answer;
mod batching;
mod change;
mod error;
mod format;
mod input;
mod json;
mod known_benchmark;
mod limits;
pub mod native;
mod open;
mod options;
mod probe;
mod reader;
mod readers;
mod reading;
mod recognise;
mod results;
mod scalar;
mod side;
mod source;
mod table;
mod table_api;
mod unscored;

pub use answer::{AnswerSpec, ChangesAnswer, NoAnswer, answer_from_text};
pub use error::{LocatedError, Place, Skipping, Warnings};
pub use format::Format;
pub use input::{Input, Progress};
pub use known_benchmark::KnownBenchmark;
pub use open::{read_predictions, read_samples};
pub use options::Options;
pub use reading::{BATCH_RECORDS, Batch, Batches, Columns, Header, Parsed, Pending, Reading, fold_id};
pub use results::reply::FILTER_REASONS;
pub use source::{TextEncoding, UnknownEncoding, is_read_in_subfolder};
pub use table::{COLUMN_NAMES, Clock, DateOrder, LIST_NAMES, Zone, pause_seconds};
