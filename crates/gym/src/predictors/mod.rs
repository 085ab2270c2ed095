//! The built-in predictors. Each is a function of only what it may see.

mod causal;
mod discovery;
mod hybrid;
mod learned;

use std::{collections::BTreeMap, convert::Infallible, io::Write};

use cascadeboard_model::{Change, Keyword, Prediction, Rollout, RunAbout, Tags, Text, keywords};
use compact_str::ToCompactString;
use rayon::prelude::*;

pub(crate) use self::learned::Learner;
pub use self::learned::{HeldOut, predict_held_out};
use self::{causal::Mechanisms, discovery::discover, hybrid::fill_gaps};
use crate::{
    Action, Error, Gym, Instance, PredictOptions, Split, Step,
    draw::Draw,
    draw_trajectories,
    engine::{NoRules, foresee},
    sandbox::Sandbox,
    transition::SplitWorld,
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

    /// What a run says of the options that this method has a use for.
    pub fn tags(self, options: &PredictOptions) -> Tags {
        let budget = match self {
            Self::Causal => Some(("interventions", options.interventions)),
            Self::Discovery | Self::Hybrid => Some(("budget", options.budget)),
            Self::Schema | Self::Learned | Self::Rules => None,
        };
        let budget = budget.map(|(name, size)| (name.into(), size.to_compact_string()));
        budget.into_iter().chain([("seed".into(), options.seed.to_compact_string())]).collect()
    }

    fn about(self, options: &PredictOptions) -> RunAbout {
        RunAbout {
            method: Some(self.key().into()),
            rollout: Some(options.rollout.unwrap_or(self.usual_rollout(options))),
            description: self.description().into(),
            tags: self.tags(options),
            ..RunAbout::default()
        }
    }
}

/// A method, with all that it has learned.
pub(crate) enum Predictor<'g> {
    Schema,
    Rules,
    Learned(&'g Learner),
    /// By the world's name, and whether its rules have shifted.
    Causal(BTreeMap<(Text, bool), Mechanisms>),
    /// With a learner it is `hybrid`.
    Discovery {
        budget: usize,
        learner: Option<&'g Learner>,
    },
}

impl Predictor<'_> {
    /// Also gives the instance that it queried, if any.
    pub fn predict<'s>(&self, step: &Step<'s>) -> (Vec<Change>, Option<Instance<'s>>) {
        let &Step { world, dictionary, ref believed, action, number, .. } = step;
        let changes = match self {
            Self::Schema => from_schema(dictionary, believed, action, number),
            Self::Rules => from_rules(dictionary, step.configuration(), believed, action, number),
            Self::Learned(learner) => learner.predict(world, dictionary, &step.state(), action, number),
            Self::Causal(learned) => {
                learned[&configuration_of(world, step.split)].predict(dictionary, believed, action, number)
            }
            Self::Discovery { budget, learner } => {
                let mut instance = step.instance(*budget);
                let found = discover(dictionary, &mut instance, believed, action, number);
                let changes = match learner {
                    Some(learner) => fill_gaps(found, learner, world, dictionary, action, number),
                    None => found.changes,
                };
                return (changes, Some(instance));
            }
        };
        (changes, None)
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
        options.check_limit()?;
        let drawn = draw_trajectories(&self.trajectories, options.limit, options.seed);
        let predictor = self.predictor(method, options, drawn.iter().map(|steps| steps[0].split_world()))?;
        self.run(&name, &method.about(options), options, out, |step| {
            let (changes, instance) = predictor.predict(step);
            Ok::<_, Infallible>(Prediction { changes, trace: instance.map(|it| it.trace()), ..Prediction::default() })
        })
    }

    /// `worlds` are those in which it will be asked.
    pub(crate) fn predictor(
        &self,
        method: Method,
        options: &PredictOptions,
        worlds: impl Iterator<Item = SplitWorld>,
    ) -> Result<Predictor<'_>, Error> {
        Ok(match method {
            Method::Schema => Predictor::Schema,
            Method::Rules => Predictor::Rules,
            Method::Learned => Predictor::Learned(self.learner()?),
            Method::Causal => Predictor::Causal(experiment(worlds, options)),
            Method::Discovery => Predictor::Discovery { budget: options.budget, learner: None },
            Method::Hybrid => Predictor::Discovery { budget: options.budget, learner: Some(self.learner()?) },
        })
    }

    fn learner(&self) -> Result<&Learner, Error> {
        if let Some(learner) = self.learner.get() {
            return Ok(learner);
        }
        let learner = Learner::fit(&self.training()?)?;
        Ok(self.learner.get_or_init(|| learner))
    }
}

/// Experiments once under each configuration.
fn experiment(
    worlds: impl Iterator<Item = SplitWorld>,
    &PredictOptions { seed, interventions, .. }: &PredictOptions,
) -> BTreeMap<(Text, bool), Mechanisms> {
    let worlds: BTreeMap<_, _> = worlds.map(|one| (configuration_of(&one.name, one.split), one)).collect();
    let learned = worlds.into_par_iter().map(|(key, SplitWorld { name, world, .. })| {
        let sandbox = Sandbox::new(&world, interventions, Draw::new(seed, format_args!("sandbox {name}")));
        (key, Mechanisms::learn(sandbox, &mut Draw::new(seed, format_args!("experiments {name}"))))
    });
    learned.collect()
}

fn configuration_of(world: &str, split: Split) -> (Text, bool) {
    (world.into(), split == Split::ConfigShift)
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
