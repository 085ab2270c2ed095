//! How scores move between splits, steps, tiers or other slices, in words.

use cascadeboard_board::{
    Scope,
    findings::{Effect, Part, Trend},
};
use cascadeboard_model::{count, with_commas};
use cascadeboard_present::words;

use super::Finding;

/// What a page compares.
pub struct Parts<'a> {
    /// Completes "between ...".
    pub plural: &'a str,
    /// Says where a score is from its part's key, such as `at step 2`.
    pub place: &'a dyn Fn(&str) -> String,
}

pub fn of_trend(scope: &Scope, trend: &Trend, parts: &Parts) -> Finding {
    of_trend_in(scope.metric.label(), scope, trend, parts)
}

/// For a trend in a figure other than the view's metric.
pub fn of_trend_in(metric: &str, scope: &Scope, trend: &Trend, parts: &Parts) -> Finding {
    let (mut finding, plural) = (Finding::default(), parts.plural);
    let runs: Vec<_> = scope.runs().collect();
    match trend {
        Trend::NothingToCompare => finding.say(&format!("No run has scores to compare between {plural}.")),
        &Trend::Flat { comparisons, undecided } => {
            let whose = match runs[..] {
                [only] => finding.name(only),
                [_, _] => "either run".into(),
                _ => format!("any of the {}", count(runs.len(), "run")),
            };
            let none = format!("no clear difference between {plural} for {whose}");
            let opening = words::capitalised(metric);
            finding.say(&match undecided {
                0 => format!("{opening} is flat: there is {none}."),
                _ if undecided == comparisons => {
                    format!("There is too little data to tell whether {metric} differs between {plural} for {whose}.")
                }
                _ => format!(
                    "{opening} shows no clear difference between {plural} in {} of {}, and in the rest there is too little data to tell.",
                    with_commas(comparisons - undecided),
                    count(comparisons, "comparison")
                ),
            });
        }
        Trend::Clear { largest, unexplained } => {
            let among = if runs.len() > 1 { format!(" among the {}", count(runs.len(), "run")) } else { String::new() };
            say_effect(&mut finding, &format!("The largest clear change{among}"), largest, metric, parts);
            if let Some(effect) = unexplained {
                say_effect(&mut finding, "The largest that they do not explain", effect, metric, parts);
            }
        }
    }
    finding
}

fn say_effect(finding: &mut Finding, opening: &str, effect: &Effect, metric: &str, parts: &Parts) {
    let at = |part: &Part| format!("{} {}", words::score(part.score.mean), (parts.place)(&part.key));
    let verb = if effect.gap.mean < Some(0.0) { "falls" } else { "rises" };
    let worse = if effect.gap.merit() < Some(0.0) { &effect.to } else { &effect.from };
    let name = finding.name(&effect.run);
    finding.say(&format!(
        "{opening}: {name}'s {metric} {verb} from {} to {}, a change of {} ({}).",
        at(&effect.from),
        at(&effect.to),
        words::signed(effect.gap.mean),
        words::signed_interval(&effect.gap)
    ));
    finding.explain(effect.failed_calls.as_ref(), &format!(" {}", (parts.place)(&worse.key)));
}
