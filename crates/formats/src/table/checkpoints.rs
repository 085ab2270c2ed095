//! ServiceNow's `internal_checkpoint`, which starts with the UTC time of a write and so can check a log's times.

/// Less than the least difference between two zones, and far more than a write takes.
const TOLERANCE_SECONDS: i64 = 10 * 60;
const ZONE_STEP_MINUTES: i64 = 15;
const WIDEST_ZONE_MINUTES: i64 = 14 * 60;

/// Seconds since 1970. `None` for text of any other shape.
fn seconds(checkpoint: &str) -> Option<i64> {
    let milliseconds = i64::from_str_radix(checkpoint.get(..11).filter(|_| checkpoint.len() == 18)?, 16).ok()?;
    Some(milliseconds / 1000).filter(|seconds| (1_000_000_000..4_000_000_000).contains(seconds))
}

/// The rows whose time, as it was read, is not their checkpoint's.
#[derive(Default)]
pub struct Disagreements {
    pub rows: usize,
    /// How far ahead of its checkpoint the first of them is.
    seconds_ahead: i64,
}

impl Disagreements {
    pub fn check(&mut self, time: i64, checkpoint: &str) {
        if let Some(ahead) = seconds(checkpoint).map(|utc| time - utc).filter(|ahead| ahead.abs() > TOLERANCE_SECONDS) {
            self.rows += 1;
            if self.rows == 1 {
                self.seconds_ahead = ahead;
            }
        }
    }

    pub fn warning(&self, has_zone: bool) -> Option<String> {
        let steps = (self.seconds_ahead as f64 / 60.0 / ZONE_STEP_MINUTES as f64).round() as i64;
        let (sign, minutes) = (if steps < 0 { '-' } else { '+' }, steps.abs() * ZONE_STEP_MINUTES);
        let remedy = match minutes {
            0..=WIDEST_ZONE_MINUTES if has_zone => "check --time-zone".into(),
            0..=WIDEST_ZONE_MINUTES => {
                format!(
                    "if the export shows its user's zone, pass --time-zone {sign}{:02}:{:02}",
                    minutes / 60,
                    minutes % 60
                )
            }
            _ => "check the order of day and month, which --date-order gives".into(),
        };
        (self.rows > 0).then(|| format!("a row's time is not the UTC time in its checkpoint: {remedy}"))
    }
}
