//! An outcome whose score is `NaN` was not judged. It is left out, so that it counts as absent and not as a failure.

use cascadeboard_model::{Json, Prediction, Task};

use crate::{Pending, Reading};

const UNSCORED: &str = "a prediction has no score (it is NaN or null), and counts as absent";

/// Whether text spells a number that is none.
pub fn is_nan(text: &str) -> bool {
    text.trim().parse::<f64>().is_ok_and(|number| !number.is_finite())
}

/// JSON has no `NaN`, so it is read, and often written, as `null`.
pub fn is_no_score(value: &Json) -> bool {
    value.as_str() == "null" || is_nan(&value.text())
}

pub fn is_unscored(prediction: &Prediction) -> bool {
    let score = prediction.answer.as_ref().filter(|answer| answer.task() == Task::Outcome);
    !prediction.failed() && score.is_some_and(|score| is_no_score(score.json()))
}

/// The reading without its unscored predictions, and with a warning for each.
pub fn left_out(reading: Reading<Prediction>) -> Reading<Prediction> {
    let filtered = |pending: Pending<Prediction>| {
        Pending::new(move |take| {
            let mut unscored = 0;
            let mut warnings = pending.parse_each(|record| match &record {
                Ok((_, prediction)) if is_unscored(prediction) => unscored += 1,
                _ => take(record),
            });
            if unscored > 0 {
                warnings.add_times(UNSCORED, unscored);
            }
            warnings
        })
    };
    Reading { batches: Box::new(reading.batches.map(move |batch| batch.map(filtered))), ..reading }
}
