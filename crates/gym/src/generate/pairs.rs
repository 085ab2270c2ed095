//! Observation against intervention: one state and one hidden factor, with two ways to choose the action.

use cascadeboard_model::Sample;

use super::rounds::Round;
use crate::{
    Split,
    draw::Draw,
    user::{User, logged},
};

impl Round<'_> {
    /// Single steps, since after one the states would differ. Both splits make the same draws, and keep one action.
    pub fn play_pairs(&self, seed: u64) -> Vec<Vec<Sample>> {
        let draw = &mut Draw::new(seed, format_args!("{} pairs {}", self.name, self.number));
        let world = self.world;
        let user = User::new(&world.dictionary, &world.records);
        let samples = (1..=self.transitions).filter_map(|turn| {
            let habit = draw.pick(&world.hidden_factors)?.habit();
            let from_outside = user.careful_action(&habit, &world.records, 1, draw);
            let (from_users, present) = logged(world, &world.records, from_outside.clone(), draw);
            let action = if self.split == Split::Observational { from_users } else { from_outside };
            let changes = world.perform_amid(present, &mut world.records.clone(), &action, 1);
            Some(self.sample(self.number * self.size() + turn, 1, &world.records, &action, changes))
        });
        samples.map(|sample| vec![sample]).collect()
    }
}
