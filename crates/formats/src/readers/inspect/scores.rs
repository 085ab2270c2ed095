//! What a log's scorers gave each sample, and how the log combines its epochs.

use cascadeboard_model::{Json, quoted};

use super::log::Log;
use crate::{
    LocatedError, Warnings,
    json::{self, Node},
    limits::SURVEYED_RECORDS,
    results::scores::{MainScore, Scores},
    scalar,
    source::Meter,
};

/// The score that is the outcome, and whether the log has several scorers.
pub fn survey(log: &Log, meter: &Meter) -> Result<(Option<MainScore>, bool), LocatedError> {
    // The first samples may all have failed, so the search goes on until enough have scores.
    let samples = log.samples(&meter.aside())?.map_while(Result::ok);
    let samples = samples.filter_map(|raw| json::compact(&raw.body, &mut Warnings::default()).ok());
    let scores = samples.map(|sample| Node::of(&sample).get("scores").to_json());
    let scores: Vec<_> = scores.filter(|it| Node::of(it).members().next().is_some()).take(SURVEYED_RECORDS).collect();
    let mut scorers = scores.iter().flat_map(|scores| Node::of(scores).members()).map(|(scorer, _)| scorer);
    let several = scorers.next().is_some_and(|first| scorers.any(|other| other != first));

    let headline = log.eval().get("headline_metric");
    let (scorer, key) = (headline.get("scorer").text(), headline.get("score").text());
    let surveyed: Vec<_> = scores.iter().map(|scores| named(Node::of(scores), several)).collect();
    Ok((MainScore::choose(&surveyed, &[format!("{scorer}.{key}"), key, scorer], meter), several))
}

pub fn of(sample: Node, several_scorers: bool) -> Scores {
    named(sample.get("scores"), several_scorers)
}

/// A score is named after its scorer. One of several that a scorer gives is named by its key, or as `scorer.key`.
fn named(scores: Node, several_scorers: bool) -> Scores {
    let of_scorer = |(scorer, score): (cascadeboard_model::Text, Node)| {
        let value = score.get("value");
        let name = |key: &str| if several_scorers { format!("{scorer}.{key}") } else { key.into() };
        if value.is_object() {
            value.members().map(|(key, value)| (name(&key), number(value))).collect()
        } else if value.is_list() {
            (1..).zip(value.items()).map(|(place, value)| (format!("{scorer}.{place}"), number(value))).collect()
        } else {
            vec![(scorer.to_string(), number(value))]
        }
    };
    scores.members().flat_map(of_scorer).collect()
}

/// Inspect's letters stand for correct, partly correct, incorrect and no answer.
fn number(value: Node) -> Json {
    let text = value.text();
    let says = |word: &str| value.is_string() && text.eq_ignore_ascii_case(word);
    match text.as_str() {
        "C" => Json::of(&1),
        "P" => Json::of(&0.5),
        "I" | "N" => Json::of(&0),
        _ if says("yes") || says("true") => Json::of(&1),
        _ if says("no") || says("false") => Json::of(&0),
        _ => value.to_json(),
    }
}

/// Trials are averaged by default, so the figure of a log that does otherwise differs from ours.
pub fn warn_of_reducers(config: Node, meter: &Meter) {
    let Some(epochs @ 2..) = scalar::whole::<u32>(&config.get("epochs").text()) else { return };
    for reducer in config.get("epochs_reducer").items().map(Node::text) {
        let is = |family: &str, k: u32| reducer == format!("{family}_{k}");
        let way_out = match reducer.as_str() {
            "mean" | "pass_at_1" | "pass_k_1" => continue,
            "median" if epochs == 2 => continue,
            name if name == "max" || is("pass_at", epochs) || is("at_least", 1) => {
                "the view trials=any (--trials any) gives its figure"
            }
            name if name == "min" || is("pass_k", epochs) || is("at_least", epochs) => {
                "the view trials=all (--trials all) gives its figure"
            }
            _ => "no view gives its figure",
        };
        meter.warn(&format!(
            "the log reduces its epochs by {}, and here they are averaged: {way_out}",
            quoted(&reducer)
        ));
    }
}
