//! Metrics, profiles, tiers, diffs and statistics, as pure functions. `docs/scoring.md` defines every figure.
//! Internal to cascadeboard: not a stable API.

mod cascade;
mod diff;
mod failure;
mod fingerprint;
mod measure;
mod metrics;
mod prepared_truth;
mod profile;
pub mod spelling;
pub mod stats;
mod tiers;
mod trace;

pub use cascade::{ChangeTallies, SampleScore, Tally, TierTallies};
pub use diff::{Diff, DiffKind, DiffRow, Transition, diff};
pub use failure::FailureClass;
pub use fingerprint::{ChangeHash, StringHashes, field_fingerprint, fingerprint_of};
pub use measure::{Evidence, Measure};
pub use metrics::{Agreement, same_parameter};
pub use prepared_truth::{PreparedTruth, PreparedTruths};
pub use profile::{BaseProfile, ClockFields, CompiledProfile, Profile, ProfiledChange, matches_any};
pub use tiers::infer_tiers;
pub use trace::{Retrieval, RulesMet, trigger_table};

/// Stored scores carry this stamp and are rebuilt when it differs. Raise it with any change to a score or its form.
/// A new metric needs no new version: scores that lack one of their task's columns are rebuilt too.
pub const SCORER_VERSION: i64 = 5;

/// Scores closer than this are equal.
pub const TOLERANCE: f64 = 1e-12;
