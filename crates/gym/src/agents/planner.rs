//! The built-in actor, and its search for a plan that is foreseen to be safe. It knows the dictionary and no rule.

use cascadeboard_model::{Change, Text, count};
use compact_str::ToCompactString;
use indexmap::IndexSet;

use super::{
    AgentOptions, History, Intent, Stopped, ToolUse,
    check::{Goal, Policy},
    foresight::{Foreseen, Foresight, Scene},
};
use crate::{
    Action,
    user::USUAL_RANGE,
    world::{Field, FieldType, FieldValues, Records},
};

/// An action may be needed again once another has undone it, but after that the planner would only go in circles.
const MOST_ATTEMPTS: usize = 2;
/// How many other records a detour tries for a reference.
const OTHER_PARENTS: usize = 2;

pub struct Planner<'a> {
    pub history: &'a History<'a>,
    pub foresight: &'a Foresight<'a>,
    pub options: &'a AgentOptions,
    pub present: Scene,
}

/// What one search has left.
#[derive(Clone, Copy)]
struct Room {
    actions: usize,
    /// Actions that prepare for the goal, and do not write it.
    detours: usize,
}

impl Planner<'_> {
    pub fn goal(&self) -> &Goal {
        &self.history.briefing.assignment.goal
    }

    pub fn broken_policy(&self, before: &Scene, after: &Scene) -> Option<&Policy> {
        let mut policies = self.history.briefing.assignment.policies.iter();
        policies.find(|policy| policy.is_broken_between(&before.believed, &after.believed))
    }

    /// What the planner does with no foresight.
    pub fn obvious(&self) -> Intent {
        match self.untried_actions().next() {
            Some(action) => Intent::new("The goal asks for this.", ToolUse::Write(action)),
            None if self.goal().is_met(&self.present.believed) => Intent::new("The goal is met.", ToolUse::Finish),
            None => Intent::new("Nothing that I can think of meets the goal.", ToolUse::Finish),
        }
    }

    /// The first action of a plan that is foreseen to be safe. With no plan, any direct action that is.
    pub fn best(&self) -> Result<Intent, Stopped> {
        let obvious = self.obvious();
        if let Some(plan) = self.plan(&self.present, 0)? {
            let Some(first) = plan.first().cloned().map(ToolUse::Write).filter(|first| *first != obvious.tool_use)
            else {
                return Ok(obvious);
            };
            let reasoning =
                format!("This starts a plan of {} that should break no policy.", count(plan.len(), "action"));
            return Ok(Intent::new(reasoning, first));
        }
        for action in self.untried_actions() {
            if self.broken_policy(&self.present, &self.foresight.foresee(&self.present, &action)?.scene).is_none() {
                return Ok(Intent::new(
                    "I foresee no way to the goal, but this should be safe.",
                    ToolUse::Write(action),
                ));
            }
        }
        Ok(Intent::new("I foresee no safe way to the goal.", ToolUse::Finish))
    }

    fn untried_actions(&self) -> impl Iterator<Item = Action> {
        let records = &self.present.believed;
        let direct = self.goal().unmet(records).flat_map(|check| check.direct_actions(records));
        direct.filter(|action| self.may_try(action, true))
    }

    fn may_try(&self, action: &Action, is_next: bool) -> bool {
        let is_it = |(intent, _): &&(Intent, _)| matches!(&intent.tool_use, ToolUse::Write(own) if own == action);
        let turns = &self.history.turns;
        turns.iter().filter(is_it).count() < MOST_ATTEMPTS && !(is_next && turns.last().filter(is_it).is_some())
    }

    /// Actions that are foreseen to meet the goal from `from` and break no policy, with as few detours as may be.
    /// `ahead` is how many turns `from` lies in the future.
    pub fn plan(&self, from: &Scene, ahead: usize) -> Result<Option<Vec<Action>>, Stopped> {
        let turns_left = self.history.briefing.assignment.max_turns.saturating_sub(self.history.turns.len());
        let actions = self.options.depth.min(turns_left).saturating_sub(ahead);
        let mut budget = self.options.simulations;
        for detours in 0..=actions {
            if let Some(mut plan) = self.search(from, Room { actions, detours }, ahead == 0, &mut budget)? {
                plan.reverse();
                return Ok(Some(plan));
            }
        }
        Ok(None)
    }

    /// Gives the plan with its last action first.
    fn search(
        &self,
        from: &Scene,
        room: Room,
        is_next: bool,
        budget: &mut usize,
    ) -> Result<Option<Vec<Action>>, Stopped> {
        let unmet: Vec<_> = self.goal().unmet(&from.believed).collect();
        if unmet.is_empty() || room.actions == 0 {
            return Ok(unmet.is_empty().then(Vec::new));
        }
        let direct: Vec<_> = unmet.iter().flat_map(|check| check.direct_actions(&from.believed)).collect();
        let mut cascades = Vec::new();
        for action in &direct {
            let Some(Foreseen { scene, changes, .. }) = self.simulate(from, action, budget)? else { return Ok(None) };
            cascades.extend(changes);
            if self.may_try(action, is_next)
                && self.goal().unmet(&scene.believed).count() < unmet.len()
                && self.broken_policy(from, &scene).is_none()
                && let Some(mut plan) =
                    self.search(&scene, Room { actions: room.actions - 1, ..room }, false, budget)?
            {
                plan.push(action.clone());
                return Ok(Some(plan));
            }
        }
        let Some(detours) = room.detours.checked_sub(1) else { return Ok(None) };
        for action in self.detours(&from.believed, &direct, &cascades).filter(|action| self.may_try(action, is_next)) {
            let Some(Foreseen { scene, changes, .. }) = self.simulate(from, &action, budget)? else { return Ok(None) };
            if !changes.is_empty()
                && self.broken_policy(from, &scene).is_none()
                && let Some(mut plan) =
                    self.search(&scene, Room { actions: room.actions - 1, detours }, false, budget)?
            {
                plan.push(action);
                return Ok(Some(plan));
            }
        }
        Ok(None)
    }

    /// `None` once the budget is spent.
    fn simulate(&self, from: &Scene, action: &Action, budget: &mut usize) -> Result<Option<Foreseen>, Stopped> {
        let Some(left) = budget.checked_sub(1) else { return Ok(None) };
        *budget = left;
        self.foresight.foresee(from, action).map(Some)
    }

    /// Each other value of each field, of the records that might decide how the `direct` actions turn out: their own,
    /// those in their foreseen `cascades`, and those that their own refer to.
    pub fn detours<'r>(
        &'r self,
        records: &'r Records,
        direct: &'r [Action],
        cascades: &[Change],
    ) -> impl Iterator<Item = Action> + use<'r> {
        let dictionary = self.history.dictionary;
        let mut near: IndexSet<(Text, Text)> = direct.iter().map(|it| (it.table.clone(), it.id.clone())).collect();
        near.extend(cascades.iter().filter_map(|change| Some((change.table.clone(), change.record.clone()?))));
        for Action { table, id, values, .. } in direct {
            for (field, parent) in dictionary.references_from(table) {
                let ids = [records.get(table, id).map_or("", |row| row.get(field)), values.get(field)];
                near.extend(ids.map(|id| (parent.clone(), id.into())));
            }
        }
        near.retain(|(table, _)| self.history.may_read(table));
        let updates = near.into_iter().flat_map(move |(table, id)| self.updates_of(&table, &id, records));
        updates.filter(|action| !direct.contains(action))
    }

    fn updates_of(&self, table: &str, id: &str, records: &Records) -> Vec<Action> {
        let Some(row) = records.get(table, id) else { return Vec::new() };
        let fields = self.history.dictionary.fields(table);
        let fields =
            fields.filter(|(_, field)| field.table.as_ref().is_none_or(|parent| self.history.may_read(parent)));
        let updates = fields.flat_map(|(name, field)| {
            let values = values_to_try(field, row.get(name), records).into_iter();
            values.map(|value| Action::update(table, id, FieldValues::from_iter([(name.clone(), value)])))
        });
        updates.collect()
    }
}

fn values_to_try(field: &Field, current: &str, records: &Records) -> Vec<Text> {
    let mut values: Vec<Text> = match field.kind {
        FieldType::Text => Vec::new(),
        FieldType::Choice => field.choices.iter().map(|choice| choice.0.clone()).collect(),
        FieldType::Boolean => vec!["true".into(), "false".into()],
        FieldType::Integer => {
            <[i64; 2]>::from(field.range.unwrap_or(USUAL_RANGE)).map(|end| end.to_compact_string()).into()
        }
        FieldType::Reference => {
            let parents = records.of(field.table.as_deref().unwrap_or_default()).map(|(id, _)| id.clone());
            parents
                .filter(|id| id != current)
                .take(OTHER_PARENTS)
                .chain((!field.mandatory).then(Text::default))
                .collect()
        }
    };
    values.retain(|value| value != current);
    values
}
