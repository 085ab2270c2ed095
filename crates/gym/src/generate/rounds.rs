//! Playing trajectories in the worlds.

use cascadeboard_model::{Change, Json, Keyword, Sample, Text};
use compact_str::format_compact;

use super::worlds::GymWorld;
use crate::{
    Action, Split,
    draw::Draw,
    engine::without_provenance,
    user::{User, logged},
    world::{Habit, Records, World},
};

const KINDS_OF_ACTION: usize = 5;

/// Five trajectories that take the same five kinds of action, each starting one further on. Every step thus has the
/// same mix of actions, and a fall along the horizon comes from depth alone.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub name: &'a Text,
    pub world: &'a World,
    pub split: Split,
    /// Counts the rounds of one world in one split.
    pub number: usize,
    /// Of each trajectory. A longer one goes through the kinds of action again.
    pub steps: usize,
    /// Only the last round may have fewer than a full round's.
    pub transitions: usize,
}

/// Deals `transitions` in rounds, evenly among the splits, and within each among its worlds.
pub fn deal<'a>(members: &'a [GymWorld], splits: &[Split], transitions: usize, steps: usize) -> Vec<Round<'a>> {
    let worlds_of = |split| members.iter().filter_map(move |it| Some((split, &it.name, it.in_split(split)?))).collect();
    let mut splits: Vec<Vec<_>> = splits.iter().copied().map(worlds_of).collect();
    splits.retain(|worlds| !worlds.is_empty());
    let size = KINDS_OF_ACTION * steps;
    let rounds = (0..transitions.div_ceil(size)).map(|index| {
        let (worlds, turn) = (&splits[index % splits.len()], index / splits.len());
        let (split, name, world) = worlds[turn % worlds.len()];
        let transitions = size.min(transitions - index * size);
        Round { name, world, split, number: turn / worlds.len(), steps, transitions }
    });
    let mut rounds: Vec<_> = rounds.collect();
    rounds.sort_by_key(|round| (round.split, round.name, round.number));
    rounds
}

impl Round<'_> {
    /// The transitions of a full round.
    pub fn size(&self) -> usize {
        KINDS_OF_ACTION * self.steps
    }

    pub fn play(&self, seed: u64) -> Vec<Vec<Sample>> {
        if matches!(self.split, Split::Observational | Split::Interventional) {
            return self.play_pairs(seed);
        }
        let draw = &mut Draw::new(seed, format_args!("{} {} {}", self.name, self.split.key(), self.number));
        let habits = self.related_habits(draw);
        let trajectories = (0..self.transitions.div_ceil(self.steps)).map(|turn| {
            let mut records = self.world.records.clone();
            let mut user = User::new(&self.world.dictionary, &self.world.records);
            let steps = habits.iter().cycle().skip(turn).take(self.steps.min(self.transitions - turn * self.steps));
            let samples = steps.zip(1..).map(|(habit, step)| {
                let action = user.action(habit, &records, step, draw);
                let (action, present) = logged(self.world, &records, action, draw);
                let before = records.clone();
                let changes = self.world.perform_amid(present, &mut records, &action, step);
                user.notice(&changes);
                self.sample(self.number * KINDS_OF_ACTION + turn + 1, step, &before, &action, changes)
            });
            samples.collect()
        });
        trajectories.collect()
    }

    /// A kind of action, and four more on its table or on tables one reference away.
    fn related_habits(&self, draw: &mut Draw) -> Vec<&Habit> {
        let World { habits, dictionary, .. } = self.world;
        let Some(first) = draw.weighted(habits, |habit| habit.weight) else { return Vec::new() };
        let refers = |from: &Text, to: &Text| dictionary.references_from(from).any(|(_, table)| table == to);
        let near = |table: &Text| *table == first.table || refers(table, &first.table) || refers(&first.table, table);
        let related: Vec<_> = habits.iter().filter(|habit| near(&habit.table)).collect();
        let others = (1..KINDS_OF_ACTION).filter_map(|_| draw.weighted(related.iter().copied(), |habit| habit.weight));
        [first].into_iter().chain(others).collect()
    }

    pub fn sample(
        &self,
        trajectory: usize,
        step: u32,
        before: &Records,
        action: &Action,
        mut changes: Vec<Change>,
    ) -> Sample {
        let trajectory = format_compact!("{}/{}{trajectory}", self.name, self.split.initial());
        if self.split == Split::Train {
            // A learner gets what a real log would give it, and that names no rules.
            changes = changes.into_iter().map(without_provenance).collect();
        }
        Sample {
            id: format_compact!("{trajectory}/{step}"),
            world: Some(self.name.clone()),
            split: Some(self.split.key().into()),
            trajectory: Some(trajectory),
            step: Some(step),
            tags: self.world.tags.clone(),
            action: Some(Json::of(action)),
            state: Some(Json::of(&action.state(&self.world.dictionary, before))),
            changes,
            ..Sample::default()
        }
    }
}
