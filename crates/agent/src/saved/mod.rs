//! What a job keeps on disk, so that nothing is paid for twice.

mod header;
mod lines;
mod run;
mod turns;

pub use header::{Header, tags};
pub use run::{RunFile, SavedPredictions};
pub use turns::Turns;
