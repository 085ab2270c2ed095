//! How figures and lists are written.

pub use cascadeboard_model::share;
use cascadeboard_model::{MetricRange, RunRef, visible};
use cascadeboard_score::stats::Estimate;

/// Shown in place of a missing figure.
pub const MISSING: &str = "–";

pub fn score(value: Option<f64>) -> String {
    match value {
        None => MISSING.into(),
        Some(value) if value.abs() >= 1e9 => format!("{value:.3e}"),
        Some(value) => format!("{:.3}", unsigned_zero(value)),
    }
}

pub fn signed(value: Option<f64>) -> String {
    match value {
        Some(value) if value >= 0.0005 => format!("+{}", score(Some(value))),
        other => score(other),
    }
}

/// So that a figure which rounds to 0 is not written `-0.000`.
fn unsigned_zero(value: f64) -> f64 {
    if value.abs() < 0.0005 { 0.0 } else { value }
}

/// A share that is not quite none or all is never rounded to either.
pub fn percent(share: Option<f64>) -> String {
    match share.map(|share| share * 100.0) {
        None => MISSING.into(),
        Some(percent) if percent > 0.0 && percent < 0.5 => "<1%".into(),
        Some(percent) if (99.5..100.0 - 1e-9).contains(&percent) => ">99%".into(),
        Some(percent) => format!("{percent:.0}%"),
    }
}

pub fn p_value(p: Option<f64>) -> String {
    match p {
        Some(p) if p < 0.001 => "<0.001".into(),
        other => score(other),
    }
}

/// `p = 0.120`, or `p < 0.001`.
pub fn p_clause(p: Option<f64>) -> String {
    let value = p_value(p);
    value.strip_prefix('<').map_or_else(|| format!("p = {value}"), |bound| format!("p < {bound}"))
}

/// A score's interval. That of a share is cut to the range that a share has.
pub fn interval(estimate: &Estimate) -> String {
    let cut = |end: f64| score(Some(if estimate.range.is_share() { end.clamp(0.0, 1.0) } else { end }));
    estimate.interval().map_or("no interval".into(), |(low, high)| format!("{} to {}", cut(low), cut(high)))
}

pub fn signed_interval(estimate: &Estimate) -> String {
    let Some((low, high)) = estimate.interval() else { return "no interval".into() };
    // An interval that leaves out 0 is never rounded to one that holds it.
    let cut = |end: f64| match end {
        _ if (low > 0.0 || high < 0.0) && end.abs() < 0.0005 => format!("{:+.4}", end.abs().max(0.0001).copysign(end)),
        _ if estimate.range.is_share() => signed(Some(end.clamp(-1.0, 1.0))),
        _ => signed(Some(end)),
    };
    format!("{} to {}", cut(low), cut(high))
}

/// Three significant digits, or all of a larger whole number.
pub fn amount(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        100.0.. => cascadeboard_model::with_commas(value.round() as usize),
        _ => format!("{value:.*}", (2 - value.log10().floor() as i32).clamp(0, 9) as usize),
    }
}

pub fn best_end(range: MetricRange) -> &'static str {
    if range.lower_is_better { "lowest" } else { "highest" }
}

pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// `a`, `a and b`, `a, b and c`, and beyond four, `a, b, c and 5 others`.
pub fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    join(names.into_iter().map(|name| visible(name.as_ref()).into()).collect())
}

/// As [`listed`], with `or`.
pub fn alternatives<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    join_with("or", names.into_iter().map(|name| visible(name.as_ref()).into()).collect())
}

pub(crate) fn join(names: Vec<String>) -> String {
    join_with("and", names)
}

fn join_with(conjunction: &str, mut names: Vec<String>) -> String {
    if names.len() > 4 {
        let others = names.split_off(3).len();
        names.push(format!("{others} others"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} {conjunction} {last}", names.join(", ")),
        only => only.unwrap_or_default(),
    }
}

/// Users' text as it is shown: with no hidden characters, and not so long that it weighs a page down.
pub fn sanitize(text: &str) -> String {
    visible(&abridged(text)).into()
}

/// A very long text without its middle, and with a mark that says how much that was.
pub fn abridged(text: &str) -> std::borrow::Cow<'_, str> {
    const KEPT_AT_EACH_END: usize = 10_000;
    let start = text.char_indices().nth(KEPT_AT_EACH_END).map(|(at, _)| at);
    let end = text.char_indices().nth_back(KEPT_AT_EACH_END - 1).map(|(at, _)| at);
    match start.zip(end).filter(|(start, end)| start + 1000 < *end) {
        Some((start, end)) => {
            let left_out = cascadeboard_model::count(text[start..end].chars().count(), "character");
            format!("{} ⟨{left_out} not shown: an export has them⟩ {}", &text[..start], &text[end..]).into()
        }
        None => text.into(),
    }
}

/// As [`sanitize`], but with its line breaks and tabs.
pub fn sanitize_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(visible).collect::<Vec<_>>().join("\t");
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// At most `most` characters, cut in the middle, since names tend to differ at their ends.
pub fn shortened(text: &str, most: usize) -> String {
    let characters: Vec<char> = visible(text).chars().collect();
    if characters.len() <= most {
        return characters.into_iter().collect();
    }
    let (head, tail) = (most / 2, most.saturating_sub(most / 2 + 1));
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// As [`shortened`], but names that are too long first lose the start and the end that they all share.
pub fn told_apart<'a>(names: impl IntoIterator<Item = &'a str>, most: usize) -> Vec<String> {
    let names: Vec<Vec<char>> = names.into_iter().map(|name| name.chars().collect()).collect();
    let (mut start, mut end) = (0, 0);
    if names.len() > 1 && names.iter().any(|name| name.len() > most) {
        let (first, shortest) = (&names[0], names.iter().map(Vec::len).min().unwrap_or_default());
        let is_break = |at: usize| !first[at].is_alphanumeric();
        // Only whole words go, so that `25000` and `20000` do not become `5` and `0`.
        let same_start =
            (0..shortest.saturating_sub(1)).take_while(|&at| names.iter().all(|name| name[at] == first[at]));
        start = same_start.filter(|&at| is_break(at)).last().map_or(0, |at| at + 1);
        let is_same = |back: &usize| names.iter().all(|name| name[name.len() - back] == first[first.len() - back]);
        end = (1..shortest - start).take_while(is_same).filter(|back| is_break(first.len() - back)).last().unwrap_or(0);
    }
    let [before, after] = [start, end].map(|cut| if cut > 0 { "…" } else { "" });
    let own = |name: &Vec<char>| String::from_iter(&name[start..name.len() - end]);
    names.iter().map(|name| shortened(&format!("{before}{}{after}", own(name)), most)).collect()
}

/// The runs' names, [`told_apart`], with the archived ones marked.
pub fn run_labels<'a>(runs: impl IntoIterator<Item = &'a RunRef>, most: usize) -> Vec<String> {
    let runs: Vec<_> = runs.into_iter().collect();
    let names = told_apart(runs.iter().map(|run| run.name.as_str()), most);
    runs.into_iter().zip(names).map(|(run, name)| RunRef { name, ..run.clone() }.label()).collect()
}

/// `2026-12-25 11:04 UTC`
pub fn moment(timestamp: &str) -> String {
    format!("{} UTC", timestamp.chars().take(16).collect::<String>().replace('T', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_misleads() {
        assert_eq!(signed(Some(-0.0001)), "0.000");
        assert_eq!(signed(Some(0.0126)), "+0.013");
        assert_eq!([0.0, 0.001, 0.999, 1.0].map(|share| percent(Some(share))), ["0%", "<1%", ">99%", "100%"]);
        assert_eq!([0.0123456, 12.345, 12345.6].map(amount), ["0.0123", "12.3", "12,346"]);
    }

    #[test]
    fn long_names_keep_the_part_that_differs() {
        let names = ["qwen3-8b-sft-lr3e-5-checkpoint-25000", "qwen3-8b-sft-lr1e-4-checkpoint-25000"];
        assert_eq!(told_apart(names, 30), ["…lr3e-5…", "…lr1e-4…"]);
        assert_eq!(told_apart(names, 40), names);
        assert_eq!(told_apart(["a-b-c", "a-b-c-d"], 6), ["…c", "…c-d"]);
    }

    #[test]
    fn long_lists_end_in_a_count() {
        assert_eq!(listed(["a", "b", "c"]), "a, b and c");
        assert_eq!(listed(["a", "b", "c", "d", "e"]), "a, b, c and 2 others");
    }
}
