//! An axis: its range and its ticks.

use std::ops::Range;

#[derive(Clone, Default)]
pub struct Axis {
    pub label: String,
    pub range: Range<f64>,
    /// A label may have a second line.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From 0 to a round number at or above `top`.
    pub fn up_to(label: impl Into<String>, top: f64) -> Self {
        let step = round_step(if top > 0.0 { top / 5.0 } else { 0.2 });
        Self::with_ticks(label.into(), 0.0..(top / step - 1e-9).ceil().max(1.0) * step, step)
    }

    /// Just around `data`, and within `limits`.
    pub fn around(label: impl Into<String>, data: Range<f64>, limits: Range<f64>) -> Self {
        /// So that scores which all but agree do not look far apart.
        const LEAST_SPAN: f64 = 0.05;
        let span = data.end - data.start;
        let margin = (span * 0.06).max((LEAST_SPAN - span) / 2.0).max(data.end.abs() * 1e-6);
        let range = (data.start - margin).max(limits.start)..(data.end + margin).min(limits.end);
        Self::with_ticks(label.into(), range.clone(), round_step((range.end - range.start) / 7.0))
    }

    /// Just around `data`, which may be of any size. If it `is_whole`, so are the ticks.
    pub fn of_numbers(label: impl Into<String>, data: Range<f64>, is_whole: bool) -> Self {
        let span = Some(data.end - data.start).filter(|span| *span > 0.0).unwrap_or(if is_whole {
            50.0
        } else {
            data.end.abs()
        });
        let step = round_step(span / 7.0);
        let step = if !is_whole {
            step
        } else if data.is_empty() {
            1.0
        } else {
            step.max(1.0)
        };
        Self::with_ticks(label.into(), data.start - span * 0.03..data.end + span * 0.03, step)
    }

    /// One place for each name, at 0, 1, 2 and so on.
    pub fn of_names(label: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(names).collect();
        Self { label: label.into(), range: -0.5..ticks.len().max(1) as f64 - 0.5, ticks }
    }

    fn with_ticks(label: String, range: Range<f64>, step: f64) -> Self {
        let write = |value: f64| match step {
            1e9.. => format!("{value:.1e}"),
            1.0.. => format!(
                "{}{}",
                if value < 0.0 { "-" } else { "" },
                cascadeboard_model::with_commas(value.abs().round() as usize)
            ),
            _ => format!("{value:.*}", (-step.log10() - 1e-9).ceil() as usize),
        };
        let places = (range.start / step - 1e-9).ceil() as i64..=(range.end / step + 1e-9).floor() as i64;
        let ticks = places.map(|place| place as f64 * step).map(|value| (value, write(value))).collect();
        Self { label, range, ticks }
    }

    /// How far along `value` is, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        ((value - self.range.start) / (self.range.end - self.range.start)).clamp(0.0, 1.0)
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`.
fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|step| *step >= rough * 0.999).unwrap_or(rough)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(data: Range<f64>) -> Vec<String> {
        Axis::around("", data, 0.0..1.0).ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn a_fitted_axis_has_round_ticks_near_the_data_and_none_past_its_limits() {
        assert_eq!(ticks(0.62..0.99), ["0.6", "0.7", "0.8", "0.9", "1.0"]);
        assert_eq!(ticks(0.5..0.5), ["0.48", "0.49", "0.50", "0.51", "0.52"]);
        assert_eq!(ticks(1.0..1.0), ["0.975", "0.980", "0.985", "0.990", "0.995", "1.000"]);
    }
}
