//! Which predictor loses most by carrying on from its own predictions.

use super::{Certainty, PairFinding};
use crate::{Result, Scope, questions::Compounding};

impl Scope {
    /// The largest clear cost over all steps, or else the largest. Its base is the free run. `None` if there is no pair.
    pub fn compounding_finding(&self, pairs: &[Compounding]) -> Result<Option<PairFinding>> {
        let judged = pairs.iter().map(|pair| {
            let cost = pair.metrics[&self.metric];
            (pair, Certainty::of(&cost.contrast(), pairs.len()), cost.estimate.mean.unwrap_or_default().abs())
        });
        let is_clear = |certainty| certainty == Certainty::Clear;
        let largest = judged.max_by(|a, b| is_clear(a.1).cmp(&is_clear(b.1)).then(a.2.total_cmp(&b.2)));
        let Some((pair, certainty, _)) = largest else { return Ok(None) };
        let alone = self.pair_finding(&pair.free.id, &pair.teacher_forced.id)?;
        Ok(Some(PairFinding { certainty, failed_calls: alone.failed_calls.filter(|_| is_clear(certainty)), ..alone }))
    }
}
