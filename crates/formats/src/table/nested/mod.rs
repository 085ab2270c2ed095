//! Nested JSON as a table: `--column` names paths, and each record is unnested into one row a change.

mod cells;
mod item;
mod naming;
mod offer;
mod path;
mod plan;
mod unnest;

pub use offer::{Paths, listing, offering_paths};
pub use plan::maps_into;
pub use unnest::{Unnested, Unnester};
