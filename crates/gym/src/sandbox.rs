//! A copy of a world to experiment on.

use cascadeboard_model::Change;

use crate::{
    Action,
    draw::Draw,
    engine::without_provenance,
    world::{Dictionary, Records, World},
};

/// Shows an action's changes, but not the rules that made them.
pub struct Sandbox<'w> {
    world: &'w World,
    chance: Draw,
    interventions_left: usize,
}

impl<'w> Sandbox<'w> {
    pub fn new(world: &'w World, budget: usize, chance: Draw) -> Self {
        Self { world, chance, interventions_left: budget }
    }

    pub fn dictionary(&self) -> &'w Dictionary {
        &self.world.dictionary
    }

    /// Every intervention starts from these.
    pub fn records(&self) -> &'w Records {
        &self.world.records
    }

    pub fn interventions_left(&self) -> usize {
        self.interventions_left
    }

    /// Hidden factors still occur at random, but do not influence the action. `None` once the budget is spent.
    pub fn intervene(&mut self, action: &Action) -> Option<Vec<Change>> {
        self.interventions_left = self.interventions_left.checked_sub(1)?;
        let present = self.world.factor_behind(action).filter(|factor| self.chance.percent(factor.percent));
        let log = self.world.perform_amid(present, &mut self.world.records.clone(), action, 1);
        Some(log.into_iter().map(without_provenance).collect())
    }
}
