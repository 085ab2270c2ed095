//! What is derived from one benchmark's stored blocks. Each part is built on first use.

mod baselines;
mod benchmark_cache;
mod blocks;
mod dimension;
mod field_errors;
mod field_outcome;
mod fields;
mod index;
mod invented;
mod lookup;
mod once_lru;
mod profile_lru;
mod profile_scores;
mod profiled_samples;
mod reported;
mod run_scores;
mod score_parts;
mod scorer;
mod stored_samples;
mod tag;

pub use benchmark_cache::BenchmarkCache;
pub use blocks::{Blocks, position};
pub use cascadeboard_model::Baseline;
pub use dimension::Dimension;
pub use field_errors::{FieldErrors, TrialErrors, WrongField};
pub use field_outcome::FieldOutcome;
pub use fields::{DEEPEST, Fields, NO_RULE};
pub use index::Index;
pub use invented::{Invented, InventedField, InventionSearch};
pub use once_lru::OnceLru;
pub use profile_scores::{ProfileScores, ScoreSource};
pub use reported::MOST_REPORTED;
pub use run_scores::RunScores;
pub use score_parts::{FieldScores, ScoreParts, Status};
pub use scorer::{Scorer, Trial};
