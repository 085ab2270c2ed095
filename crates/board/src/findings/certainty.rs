//! How much a difference may be said to show.

use cascadeboard_score::stats::{Contrast, LEVEL};

/// Data that cannot rule out a difference of this share of the metric's range does not show that there is none.
const LARGE: f64 = 0.2;
/// Nor does data in which a difference this large is lost only to the correction for other comparisons.
const NOTABLE: f64 = 0.05;
/// Flipping the signs of fewer clusters never gives a p of 0.05.
pub const FEWEST_CLUSTERS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Certainty {
    Clear,
    NoClearDifference,
    TooLittleData,
}

impl Certainty {
    /// Of one among `comparisons`, with Bonferroni's correction.
    pub fn of(contrast: &Contrast, comparisons: usize) -> Self {
        if contrast.p.is_some_and(|p| p * comparisons as f64 <= LEVEL) {
            Self::Clear
        } else {
            Self::of_unclear(contrast)
        }
    }

    pub(super) fn of_unclear(Contrast { estimate, p }: &Contrast) -> Self {
        let span = estimate.range.span();
        let is_narrow = estimate.interval().is_some_and(|(low, high)| low.abs().max(high.abs()) < LARGE * span);
        let passes_alone =
            p.is_some_and(|p| p <= LEVEL) && estimate.mean.is_some_and(|mean| mean.abs() >= NOTABLE * span);
        if is_narrow && !passes_alone && estimate.clusters >= FEWEST_CLUSTERS {
            Self::NoClearDifference
        } else {
            Self::TooLittleData
        }
    }
}
