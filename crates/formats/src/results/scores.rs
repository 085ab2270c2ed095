//! The named scores that an evaluation tool gave a sample, as an outcome and its reported metrics.

use std::collections::HashSet;

use cascadeboard_model::{Extra, Json, Prediction, Task, WrittenAnswer, quoted};

use crate::{json::Node, source::Meter, unscored};

pub type Scores = Vec<(String, Json)>;

/// Which of a file's scores is the outcome. It is chosen once, so that every sample has the same.
pub struct MainScore {
    name: String,
    has_others: bool,
}

impl MainScore {
    /// The `preferred` score, else the first, among those from 0 to 1 in every surveyed sample. `None` if there is no score.
    pub fn choose(surveyed: &[Scores], preferred: &[String], meter: &Meter) -> Option<Self> {
        let all = || surveyed.iter().flatten();
        let names: indexmap::IndexSet<_> = all().map(|(name, _)| name).collect();
        let is_outcome = |value: &Json| Task::Outcome.read(value).is_ok();
        let scored: HashSet<_> = all().filter(|(_, it)| is_outcome(it)).map(|(name, _)| name).collect();
        let unfit = all().filter(|(_, value)| !is_outcome(value) && !unscored::is_no_score(value));
        let unfit: HashSet<_> = unfit.map(|(name, _)| name).collect();
        let fits = |name: &&String| scored.contains(name) && !unfit.contains(name);
        let name = preferred.iter().chain(names.iter().copied()).find(fits).or(names.first().copied())?.clone();
        let has_others = names.len() > 1;
        if has_others {
            meter.warn(&format!("there are several scores: the outcome is {}, and each is a metric", quoted(&name)));
        }
        Some(Self { name, has_others })
    }

    /// A prediction with no id yet. It is [`unscored`] if the sample lacks the main score.
    pub fn prediction(&self, scores: Scores) -> Prediction {
        let main = scores.iter().find(|(name, _)| *name == self.name).map_or(Json::of(&()), |(_, value)| value.clone());
        let has_others = self.has_others || scores.iter().any(|(name, _)| *name != self.name);
        outcome(main, if has_others { scores } else { Scores::new() })
    }
}

/// A prediction with no id yet.
pub fn outcome(score: Json, metrics: Scores) -> Prediction {
    let number = |value: Json| match Node::of(&value).text().parse::<f64>() {
        Ok(number) if Node::of(&value).is_string() => Json::of(&number),
        _ => value,
    };
    let metrics: Extra = metrics.into_iter().map(|(name, value)| (name.into(), number(value))).collect();
    let extra = (!metrics.is_empty()).then(|| ("metrics".into(), Json::of(&metrics))).into_iter().collect();
    Prediction { answer: Some(WrittenAnswer::new(Task::Outcome, score)), extra, ..Prediction::default() }
}
