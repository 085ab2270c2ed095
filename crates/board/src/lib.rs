//! Imports, the index in memory, and one function for each question that a user asks.
//! Internal to cascadeboard: not a stable API.
//!
//! Everything here blocks. Call it from a thread that is not one of the async runtime's workers.

pub mod access;
mod background;
mod board;
mod bulk;
pub mod criteria;
mod data;
mod database;
mod edit;
mod error;
mod export;
pub mod findings;
mod ids;
pub mod import;
pub mod labels;
mod links;
mod notes;
mod pipeline;
mod profiles;
pub mod questions;
mod reviews;
mod run_tags;
mod saved_configuration;
mod saved_views;
mod scope;
mod score_memory;
mod series;
#[cfg(test)]
mod tests;
mod urls;
mod warm;

pub use board::{Benchmark, Board};
pub use bulk::{BulkEdit, BulkOutcome, RunSelection, RunState};
pub use cascadeboard_model::{Page, RunRef};
pub use cascadeboard_store::{BenchmarkRow, RunRow, Store};
pub use data::{DEEPEST, Status};
pub use edit::{BenchmarkEdit, RunEdit};
pub use error::{Error, ErrorKind, Refusal, Result};
pub use ids::{new_id, now};
pub use links::{NewLink, ShortLink};
pub use notes::{NewNote, Note, NoteEdit};
pub use profiles::{NamedProfile, TrialProfileQuery, patterns_in};
pub use reviews::{CheckedReview, NewReview, REVIEW_PREFIX, Review};
pub use saved_configuration::{ConfigurationCounts, without_configuration};
pub use saved_views::{NewSavedView, SavedView};
pub use scope::{Readiness, Scope};
pub use urls::Urls;
