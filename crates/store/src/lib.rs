//! The database, which is the only truth, and the stored form of samples and predictions. All SQL is here.
//! Internal to cascadeboard: not a stable API.

pub mod access;
pub mod backup;
pub mod block;
mod catalog;
mod columns;
mod connection;
mod error;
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
pub use error::Error;
pub use notes::{Note, NoteContent, Notes};
pub use publish::{NewBenchmark, NewRun};
pub use records::Parts;
pub use review::{LinkRow, LinkTarget, ProfileRow};
pub use scores::ScoresKey;
pub use spool::Spool;
