//! Every score of a view: a row for each run and sample.

use std::collections::BTreeSet;

use cascadeboard_model::{Keyword, Metric, Text, count};
use serde::Serialize;

use crate::{Error, Result, Scope, data::Dimension};

/// Each tag is a column of every row, however few have it.
const MOST_TAGS: usize = 500;

const LEADING: [&str; 3] = ["run", "sample", "status"];
const OF_SAMPLE: [&str; 5] = ["world", "split", "trajectory", "step", "tool"];
const USAGE: [&str; 4] = ["latency_ms", "input_tokens", "output_tokens", "cost_usd"];
const OF_RUN: [&str; 3] = ["run_id", "model", "method"];
const DATA: &str = "data";

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum ScoreValue<'a> {
    Missing,
    Text(&'a str),
    Whole(u32),
    Number(f64),
}

pub struct ScoreRows {
    pub columns: Vec<String>,
    run_tags: BTreeSet<Text>,
    scope: Scope,
}

/// A metric whose name another column could have, such as `tool`, is `metrics.NAME`.
fn column_of(metric: &Metric) -> String {
    let name = metric.key();
    let is_taken = [&LEADING[..], &OF_SAMPLE, &USAGE, &OF_RUN, &[DATA]].concat().contains(&name)
        || ["tags.", "run_tags.", "metrics."].iter().any(|prefix| name.starts_with(prefix));
    if is_taken { format!("metrics.{name}") } else { name.into() }
}

impl Scope {
    pub fn score_rows(self) -> Result<ScoreRows> {
        let rows = self.runs().filter_map(|run| self.benchmark.row_of(run));
        let run_tags: BTreeSet<_> = rows.flat_map(|row| row.about.tags.keys().cloned()).collect();
        let tags = self.index.tags.len() + run_tags.len();
        if tags > MOST_TAGS {
            let message =
                format!("{} of samples and runs are past the limit of {MOST_TAGS} columns", count(tags, "tag"));
            return Err(Error::invalid(message, "ask /samples for the scores, or choose fewer runs"));
        }
        let mut columns: Vec<String> = LEADING.map(Into::into).into();
        columns.extend(self.metrics().iter().map(column_of));
        columns.extend(OF_SAMPLE.map(Into::into));
        columns.extend(self.index.tags.keys().map(|name| format!("tags.{name}")));
        columns.extend(USAGE.into_iter().chain(OF_RUN).map(Into::into));
        columns.extend(run_tags.iter().map(|name| format!("run_tags.{name}")));
        columns.extend(self.benchmark.row.about.simulated.then(|| DATA.into()));
        Ok(ScoreRows { columns, run_tags, scope: self })
    }
}

impl ScoreRows {
    /// By run, and then in the benchmark's order. One run's scores are in memory at a time.
    pub fn write(&self, mut write: impl FnMut(&[ScoreValue]) -> Result<()>) -> Result<()> {
        fn text(text: Option<&str>) -> ScoreValue<'_> {
            text.map_or(ScoreValue::Missing, ScoreValue::Text)
        }
        let number = |number: Option<f64>| {
            number.filter(|number| !number.is_nan()).map_or(ScoreValue::Missing, ScoreValue::Number)
        };
        let Scope { index, benchmark, selection, scored_runs, .. } = &self.scope;
        for scored_run in scored_runs.iter().cloned() {
            let about = benchmark.row_of(&scored_run.run).map(|row| row.about.clone()).unwrap_or_default();
            let metrics: Vec<_> = scored_run.metrics.iter().map(|&metric| scored_run.series(metric).values).collect();
            let mut of_run =
                Vec::from([Some(&*scored_run.run.id), about.model.as_deref(), about.method.as_deref()].map(text));
            of_run.extend(self.run_tags.iter().map(|name| text(about.tags.get(name).map(Text::as_str))));
            of_run.extend(benchmark.row.about.simulated.then_some(ScoreValue::Text("simulated")));
            let mut row = Vec::with_capacity(self.columns.len());
            for &sample in selection.samples() {
                row.clear();
                row.extend(
                    [&*scored_run.run.name, index.id(sample), scored_run.status(sample).key()].map(ScoreValue::Text),
                );
                row.extend(metrics.iter().map(|values| number(values.get(sample))));
                row.extend(
                    [&index.world, &index.split, &index.trajectory]
                        .map(|dimension: &Dimension| text(dimension.key_of(sample))),
                );
                let step = index.step.key_of(sample).and_then(|step| step.parse().ok());
                row.extend([step.map_or(ScoreValue::Missing, ScoreValue::Whole), text(index.tool.key_of(sample))]);
                row.extend(index.tags.values().map(|tag| text(tag.value_of(sample))));
                row.extend(
                    scored_run.scores.usage().iter().map(|figures| number(figures.get(sample as usize).copied())),
                );
                row.extend(&of_run);
                write(&row)?;
            }
        }
        Ok(())
    }
}
