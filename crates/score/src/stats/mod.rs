//! Means, clustered intervals, paired tests and ranks. Nothing here knows what a metric measures.

mod balance;
mod column;
mod estimate;
mod figure;
mod horizon;
mod interval;
mod macro_f1;
mod multiple;
mod packed;
mod seeds;
mod selection;
mod series;
mod student;
mod units;

pub use column::{Column, ColumnBuilder, ColumnValues};
pub use estimate::{Contrast, Difference, Estimate, LEVEL};
pub use figure::Figure;
pub use horizon::{gap_up_to, means_up_to};
pub use interval::FEW;
pub use macro_f1::{BootstrapMemory, ClassCounts, Vote, Votes};
pub use multiple::{Contender, Duel, RankRange, benjamini_hochberg};
pub use packed::Packed;
pub use seeds::{GroupEstimate, SeedMean};
pub use selection::{Cluster, Selection};
pub use series::Series;
pub use student::widening;
pub use units::{NO_UNIT, Units};
