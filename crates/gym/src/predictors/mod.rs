//! The built-in predictors. Each is a function of only what it may see.

mod causal;
mod discovery;
mod hybrid;
mod learned;

use std::{collections::BTreeMap, convert::Infallible, io::Write};

use cascadeboard_model::{Change, Keyword, Prediction, Rollout, RunAbout, keywords};
use compact_str::ToCompactString;
use rayon::prelude::*;

pub(crate) use self::learned::Learner;
pub use self::learned::{HeldOut, predict_held_out};
use self::{causal::Mechanisms, discovery::discover, hybrid::fill_gaps};
use crate::{
    Action, Error, Gym, PredictOptions, Split, Step,
    draw::Draw,
    engine::{NoRules, foresee},
    world::{Configuration, Dictionary, Records},
};

keywords! {
    pub enum Method {
        Schema = "schema",
        Learned = "learned",
        Discovery = "discovery",
        Rules = "rules",
        Hybrid = "hybrid",
        Causal = "causal",
    }
}

impl Method {
    /// The predictors of the CascadeBench experiment, which is all but `causal`.
    pub const STUDY: [Self; 5] = [Self::Schema, Self::Learned, Self::Discovery, Self::Rules, Self::Hybrid];

    pub fn description(self) -> &'static str {
        match self {
            Self::Schema => "Knows the action and the dictionary, and no rules.",
            Self::Learned => "Decision trees, fitted on the training transitions. Never sees a rule.",
            Self::Discovery => "Queries rules and records at each step, within a budget and under the access rules.",
            Self::Rules => "Is handed the whole configuration at the start.",
            Self::Hybrid => "Discovery where it may read, and the learner where it may not.",
            Self::Causal => "Learns what each field causes from its own interventions, and composes that.",
        }
    }

    /// Queries read the true records.
    fn usual_rollout(self, options: &PredictOptions) -> Rollout {
        if matches!(self, Self::Discovery | Self::Hybrid) && options.budget > 0 {
            Rollout::TeacherForced
        } else {
            Rollout::Free
        }
    }

    fn about(self, options: &PredictOptions) -> RunAbout {
        let queries = matches!(self, Self::Discovery | Self::Hybrid);
        let budget = match self {
            Self::Causal => Some(("interventions", options.interventions)),
            _ => queries.then_some(("budget", options.budget)),
        };
        let budget = budget.map(|(name, size)| (name.into(), size.to_compact_string()));
        RunAbout {
            method: Some(self.key().into()),
            rollout: Some(options.rollout.unwrap_or(self.usual_rollout(options))),
            description: self.description().into(),
            tags: budget.into_iter().chain([("seed".into(), options.seed.to_compact_string())]).collect(),
            ..RunAbout::default()
        }
    }
}

impl Gym {
    /// Writes a native run, and gives the number of predictions.
    pub fn predict(
        &self,
        method: Method,
        options: &PredictOptions,
        out: &mut (dyn Write + Send),
    ) -> Result<usize, Error> {
        let name = Rollout::name_of_run(method.key(), options.rollout, method.usual_rollout(options));
        let mut run = |predictor: &(dyn Fn(&Step<'_>) -> Prediction + Sync)| {
            self.run(&name, &method.about(options), options, out, |step| Ok::<_, Infallible>(predictor(step)))
        };
        let untraced = |changes| Prediction { changes, ..Prediction::default() };
        match method {
            Method::Schema => {
                run(&|step| untraced(from_schema(step.dictionary, &step.believed, step.action, step.number)))
            }
            Method::Rules => run(&|step| {
                untraced(from_rules(step.dictionary, step.configuration(), &step.believed, step.action, step.number))
            }),
            Method::Learned => {
                let learner = self.learner()?;
                run(&|step| {
                    untraced(learner.predict(step.world, step.dictionary, &step.state(), step.action, step.number))
                })
            }
            Method::Causal => {
                let learned = self.experiment(options)?;
                run(&|step| {
                    let mechanisms = &learned[&configuration_of(step)];
                    untraced(mechanisms.predict(step.dictionary, &step.believed, step.action, step.number))
                })
            }
            Method::Discovery | Method::Hybrid => {
                let learner = (method == Method::Hybrid).then(|| self.learner()).transpose()?;
                run(&|step| {
                    let Step { world, dictionary, believed, action, number, .. } = step;
                    let mut instance = step.instance(options.budget);
                    let found = discover(dictionary, &mut instance, believed, action, *number);
                    let changes = match learner {
                        Some(learner) => fill_gaps(found, learner, world, dictionary, action, *number),
                        None => found.changes,
                    };
                    Prediction { trace: Some(instance.trace()), ..untraced(changes) }
                })
            }
        }
    }

    fn learner(&self) -> Result<&Learner, Error> {
        if let Some(learner) = self.learner.get() {
            return Ok(learner);
        }
        let learner = Learner::fit(&self.training()?)?;
        Ok(self.learner.get_or_init(|| learner))
    }

    /// Experiments once under each configuration in which there is something to predict.
    fn experiment(&self, options: &PredictOptions) -> Result<BTreeMap<(&str, bool), Mechanisms>, Error> {
        let steps = self.rollouts(options)?.into_iter().filter_map(|rollout| rollout.step());
        let steps: BTreeMap<_, _> = steps.map(|step| (configuration_of(&step), step)).collect();
        let learned = steps.into_par_iter().map(|(key, step)| {
            let draw = &mut Draw::new(options.seed, format_args!("experiments {}", step.world));
            (key, Mechanisms::learn(step.sandbox(options.interventions, options.seed), draw))
        });
        Ok(learned.collect())
    }
}

/// The world's name, and whether its rules have shifted.
fn configuration_of<'g>(step: &Step<'g>) -> (&'g str, bool) {
    (step.world, step.split == Split::ConfigShift)
}

pub(crate) fn from_schema(dictionary: &Dictionary, records: &Records, action: &Action, step: u32) -> Vec<Change> {
    foresee(dictionary, &mut NoRules, 0, records, action, step)
}

fn from_rules<'w>(
    dictionary: &'w Dictionary,
    mut configuration: Configuration<'w>,
    records: &Records,
    action: &Action,
    step: u32,
) -> Vec<Change> {
    let depth_limit = configuration.depth_limit;
    foresee(dictionary, &mut configuration, depth_limit, records, action, step)
}
