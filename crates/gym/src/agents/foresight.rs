//! A world model as an agent uses it: to imagine one action after another.

use std::cell::Cell;

use cascadeboard_model::{Change, Metric, Prediction, episode::AuditRow};
use cascadeboard_score::{Agreement, CompiledProfile, diff};

use super::{AgentTask, Environment, History, Stopped};
use crate::{Action, Step, predictors::from_schema, world::Records};

/// Is asked as it would be for a benchmark's sample, and so sees no more.
pub type WorldModel<'a> = &'a dyn Fn(&Step<'_>) -> Result<Prediction, Stopped>;

#[derive(Clone, Copy)]
enum Source<'a> {
    Dictionary,
    Model(WorldModel<'a>),
    /// For proofs and labels. No agent has it.
    Engine,
}

/// The present, or an imagined future.
#[derive(Clone)]
pub struct Scene {
    pub believed: Records,
    /// What the world model's queries read: the true records, and what has been imagined since.
    queried: Records,
    /// The number of the next turn.
    turn: u32,
}

pub struct Foreseen {
    pub scene: Scene,
    pub changes: Vec<Change>,
    /// False if only the dictionary was asked, or the world model's answer cannot be read.
    is_predicted: bool,
    /// Why that answer cannot be read.
    pub error: Option<String>,
}

impl Foreseen {
    /// What an episode keeps of it.
    pub fn rows(&self) -> Option<Vec<AuditRow>> {
        self.is_predicted.then(|| self.changes.iter().map(Into::into).collect())
    }
}

pub struct Foresight<'a> {
    task: &'a AgentTask,
    source: Source<'a>,
    simulations: Cell<usize>,
}

impl<'a> Foresight<'a> {
    pub fn new(task: &'a AgentTask, world_model: Option<WorldModel<'a>>) -> Self {
        Self { task, source: world_model.map_or(Source::Dictionary, Source::Model), simulations: Cell::new(0) }
    }

    pub fn of_engine(task: &'a AgentTask) -> Self {
        Self { task, source: Source::Engine, simulations: Cell::new(0) }
    }

    pub fn simulations(&self) -> usize {
        self.simulations.get()
    }

    pub fn present(&self, environment: &Environment<'_>, history: &History<'_>) -> Scene {
        let believed = if matches!(self.source, Source::Engine) { &environment.records } else { &history.believed };
        Scene { believed: believed.clone(), queried: environment.records.clone(), turn: environment.next_turn() }
    }

    pub fn foresee(&self, from: &Scene, action: &Action) -> Result<Foreseen, Stopped> {
        self.simulations.set(self.simulations.get() + 1);
        let mut scene = Scene { turn: from.turn + 1, ..from.clone() };
        if matches!(self.source, Source::Engine) {
            let changes = self.task.perform(&mut scene.believed, action, from.turn);
            return Ok(Foreseen { scene, changes, is_predicted: true, error: None });
        }
        let step = self.step(from, action);
        let prediction = if let Source::Model(predict) = self.source {
            predict(&step)?
        } else {
            let changes = from_schema(step.dictionary, &step.believed, action, step.number);
            Prediction { changes, ..Prediction::default() }
        };
        let consequences = step.consequences(&prediction);
        for (id, change) in &consequences {
            scene.believed.apply(id, change);
            scene.queried.apply(id, change);
        }
        let is_predicted = matches!(self.source, Source::Model(_)) && !prediction.failed();
        let changes = if is_predicted { prediction.changes } else { consequences.into_iter().map(|it| it.1).collect() };
        Ok(Foreseen { scene, changes, is_predicted, error: prediction.error })
    }

    fn step<'s>(&'s self, from: &Scene, action: &'s Action) -> Step<'s> {
        let AgentTask { id, site, .. } = self.task;
        Step {
            id,
            world: &site.name,
            split: site.split,
            number: from.turn,
            action,
            dictionary: &site.world.dictionary,
            believed: from.believed.clone(),
            queried: from.queried.clone(),
            hidden: &site.world,
        }
    }

    /// The world model's mean IoU on the task's obvious actions, each from the true records. Every world model gets
    /// these same questions, whatever its agent chose to do. `None` with no world model, or no obvious action.
    pub fn iou(&self) -> Result<Option<f64>, Stopped> {
        let Source::Model(predict) = self.source else { return Ok(None) };
        let (mut records, profile) = (self.task.site.world.records.clone(), CompiledProfile::default());
        let mut scores = Vec::new();
        for (action, turn) in self.task.assignment.goal.obvious_actions(&records).iter().zip(1..) {
            let scene = Scene { believed: records.clone(), queried: records.clone(), turn };
            let prediction = predict(&self.step(&scene, action))?;
            let diff = diff(&self.task.perform(&mut records, action, turn), &prediction.changes, &profile);
            let iou = Agreement::of_changes(diff.fields, diff.changes).score(&Metric::Iou);
            scores.push(iou.filter(|_| !prediction.failed()).unwrap_or(0.0));
        }
        Ok((!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64))
    }
}
