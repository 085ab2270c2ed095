//! The database, which is the only truth, and the stored form of samples and predictions. All SQL is here.
//! Internal to cascadeboard: not a stable API.

pub mod access;
pub mod backup;
pub mod block;
mod catalog;
mod columns;
mod connection;
mod entries;
mod error;
mod labels;
mod notes;
mod open;
mod postgres;
mod publish;
mod records;
mod review;
mod scores;
mod spool;

pub use catalog::{BenchmarkRow, Catalog, Deleted, Deletion, RunRow};
pub use connection::Store;
pub use entries::{Entries, Entry};
pub use error::Error;
pub use labels::LabelContent;
pub use notes::{Note, NoteContent, Notes, SigningToken};
pub use publish::{NewBenchmark, NewRun};
pub use records::Parts;
pub use review::{LinkRow, LinkTarget, PinnedView, ProfileRow, ReviewContent};
pub use scores::ScoresKey;
pub use spool::Spool;
