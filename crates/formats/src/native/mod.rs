//! The native format: JSON Lines.

mod header;
mod record;
mod survey;
mod write;

pub(crate) use record::{Layout, answer_in_output, answered, kept, predictions, sample, tags, unreserved};
pub(crate) use survey::Survey;
pub use write::{write_benchmark_header, write_line, write_run_header, write_run_header_for};
