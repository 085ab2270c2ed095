//! What the figures say, as data. Pages, the report and link previews only put it into words.

mod certainty;
mod compounding;
mod failed_calls;
mod foresight;
mod lead;
mod noise;
#[cfg(test)]
mod tests;
mod trend;

pub use certainty::{Certainty, FEWEST_CLUSTERS};
pub use failed_calls::FailedCalls;
pub use foresight::ForesightFinding;
pub use lead::{Lead, PairFinding, RunScore};
pub use noise::{MOST_SAMPLES_CHECKED, NoiseCheck, Reversal};
pub use trend::{Effect, Part, Trend};
