//! Metrics, profiles, tiers, diffs and statistics, as pure functions. `docs/scoring.md` defines every figure.
//! Internal to cascadeboard: not a stable API.

pub mod answers;
mod cascade;
mod diff;
mod failure;
mod fingerprint;
mod keys;
mod profile;
pub mod spelling;
pub mod stats;
mod tiers;
mod trace;

pub use cascade::{SampleScore, Tally};
pub use diff::{Diff, Kind, Row, Transition, diff};
pub use failure::FailureClass;
pub use fingerprint::{ChangeHash, StringHashes, field_fingerprint, fingerprint_of};
pub use keys::{PreparedTruth, PreparedTruths};
pub use profile::{BaseProfile, ClockFields, CompiledProfile, Profile, Seen};
pub use tiers::infer_tiers;
pub use trace::{Retrieval, RulesMet, trigger_table};

/// Stored scores carry this stamp and are rebuilt when it differs. Raise it with any change to a score or its form.
pub const SCORER_VERSION: i64 = 2;

/// Scores closer than this are equal.
pub const TOLERANCE: f64 = 1e-12;
