//! `learned` on an imported benchmark: it is fitted on one split, and predicts the other samples.

mod model;
mod observation;

use std::{collections::BTreeSet, io::Write};

use cascadeboard_formats::native::{write_line, write_run_header};
use cascadeboard_model::{Change, Keyword, Prediction, Rollout, RunAbout, Sample, Text, count, quoted};
use compact_str::ToCompactString;
use foldhash::HashMap;
use rayon::prelude::*;

use self::{model::ToolModel, observation::Observation};
use crate::{Error, Method, PredictOptions, Split, draw_trajectories, group_trajectories};

/// How many samples a run was fitted on, and how many it predicts.
#[derive(Debug, PartialEq)]
pub struct HeldOut {
    pub train_split: Text,
    pub trained_on: usize,
    pub predictions: usize,
    /// Of the predictions, those of a tool that the training split lacks.
    pub unseen_tools: usize,
}

/// Writes a native run. It leaves the training samples out, so that no score mixes them with held-out ones. Of
/// those it predicts the ones in `splits`, or all if there are none.
pub fn predict_held_out(
    samples: Vec<Sample>,
    train_split: Option<&str>,
    splits: &[String],
    options: &PredictOptions,
    mut out: &mut (dyn Write + Send),
) -> Result<HeldOut, Error> {
    options.check_limit()?;
    let split = train_split.unwrap_or(Split::Train.key());
    check_split(&samples, split)?;
    if splits.iter().any(|predicted| predicted == split) {
        let cause = format!("the split {} cannot be both fitted on and predicted", quoted(split));
        return Err(Error::Options { cause, help: "give --split or --train-split another".into() });
    }
    let (training, mut held_out): (Vec<_>, Vec<_>) =
        samples.into_iter().partition(|sample| sample.split.as_deref() == Some(split));
    held_out.retain(|sample| sample.is_in_any(splits));
    held_out.iter_mut().for_each(|sample| sample.changes = Vec::new());

    let learner = Learner::fit(&training);
    let trajectories = group_trajectories(&held_out);
    let drawn = draw_trajectories(&trajectories, options.limit, options.seed).concat();
    let predict = |sample: &&Sample| {
        let observation = Observation::of(sample);
        let learned = learner.predict(&observation);
        let is_unseen = learned.is_none();
        let changes = observation.with_own_writes(learned.unwrap_or_default());
        (Prediction { id: sample.id.clone(), changes, ..Prediction::default() }, is_unseen)
    };
    let predictions: Vec<_> = drawn.par_iter().map(predict).collect();

    let has_steps = trajectories.iter().any(|steps| steps.len() > 1);
    let has_states = held_out.iter().any(|sample| sample.filled_state().is_some());
    let about = RunAbout {
        method: Some(Method::Learned.key().into()),
        rollout: has_steps.then_some(if has_states { Rollout::TeacherForced } else { Rollout::Free }),
        description: format!(
            "Decision trees, fitted on the {} of the split {}, which this run leaves out. Never sees a rule.",
            count(training.len(), "sample"),
            quoted(split)
        ),
        tags: [("train_split".into(), split.into()), ("seed".into(), options.seed.to_compact_string())].into(),
        ..RunAbout::default()
    };
    write_run_header(&mut out, Method::Learned.key(), &about).map_err(Error::Output)?;
    predictions.iter().try_for_each(|(prediction, _)| write_line(&mut out, prediction)).map_err(Error::Output)?;
    Ok(HeldOut {
        train_split: split.into(),
        trained_on: training.len(),
        predictions: predictions.len(),
        unseen_tools: predictions.iter().filter(|(_, is_unseen)| *is_unseen).count(),
    })
}

fn check_split(samples: &[Sample], split: &str) -> Result<(), Error> {
    const MAKE_SPLITS: &str = "import it in two parts, with --split train=PATH --split test=PATH";
    let splits = Sample::splits(samples);
    let is_training = |sample: &&Sample| sample.split.as_deref() == Some(split);
    let (cause, help) = if splits.is_empty() {
        ("the benchmark has no splits, so there is none to train on".into(), MAKE_SPLITS.into())
    } else if !splits.contains(split) {
        let known = splits.into_iter().map(quoted).collect::<Vec<_>>().join(", ");
        (
            format!("the benchmark has no split {} to train on", quoted(split)),
            format!("give --train-split one of {known}"),
        )
    } else if samples.iter().all(|sample| is_training(&sample)) {
        (format!("every sample is in the split {}, which leaves none to predict", quoted(split)), MAKE_SPLITS.into())
    } else if samples.iter().filter(is_training).all(|sample| sample.action.is_none() && sample.state.is_none()) {
        let help = r#"import the benchmark with "action" or "state" on its samples"#;
        (format!("the split {} has nothing to learn from", quoted(split)), help.into())
    } else {
        return Ok(());
    };
    Err(Error::Options { cause, help })
}

/// A model for each kind of action in each world, and under `None` one of all worlds together.
struct Learner(HashMap<(Text, Option<Text>), ToolModel>);

impl Learner {
    fn fit(training: &[Sample]) -> Self {
        let observations: Vec<_> = training.par_iter().map(Observation::of).collect();
        let mut groups: HashMap<_, Vec<_>> = HashMap::default();
        for (observation, sample) in observations.iter().zip(training) {
            for world in BTreeSet::from([None, observation.world.clone()]) {
                groups.entry((observation.kind.clone(), world)).or_default().push((observation, &sample.changes[..]));
            }
        }
        Self(groups.into_par_iter().map(|(key, examples)| (key, ToolModel::fit(&examples))).collect())
    }

    /// `None` for a kind of action that it never saw.
    fn predict(&self, observation: &Observation) -> Option<Vec<Change>> {
        let model = |world| self.0.get(&(observation.kind.clone(), world));
        model(observation.world.clone()).or_else(|| model(None)).map(|model| model.predict(observation))
    }
}
