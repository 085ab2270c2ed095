//! All that an agent knows: its briefing, and the replies to its actions.

use cascadeboard_model::{Json, Text};
use serde::Serialize;

use super::{AgentTask, Intent, Reply, ToolUse, check::Assignment};
use crate::{
    Action,
    world::{Access, Dictionary, FieldValues, Records},
};

/// Of the records that one policy counts, a briefing shows this many.
const COUNTED_SHOWN: usize = 4;

/// What an agent is told at the start.
#[derive(Debug, Clone, Serialize)]
pub struct Briefing<'t> {
    #[serde(flatten)]
    pub(super) assignment: &'t Assignment,
    /// The part of the dictionary that the goal, the policies and the records are in.
    pub tables: Dictionary,
    /// Those that the checks name and the goal's neighbours, but for any that the access rules deny.
    pub records: Records,
}

impl<'t> Briefing<'t> {
    pub(super) fn of(task: &'t AgentTask) -> Self {
        let (assignment, world) = (&task.assignment, &*task.site.world);
        let checks = || assignment.goal.checks.iter().chain(assignment.policies.iter().map(|policy| &policy.check));
        let mut shown: Vec<(Text, Text)> = Vec::new();
        for check in &assignment.goal.checks {
            let own = Action::update(&check.table, check.record().unwrap_or_default(), FieldValues::default());
            let near = own.state(&world.dictionary, &world.records);
            shown.extend(near.all().map(|(table, id, _)| (table.clone(), id.clone())));
        }
        for check in checks() {
            shown
                .extend(check.matching(&world.records).take(COUNTED_SHOWN).map(|id| (check.table.clone(), id.clone())));
        }
        let mut records = Records::default();
        for (table, id) in shown.iter().filter(|(table, _)| world.access.shows_records_of(table)) {
            world.records.get(table, id).into_iter().for_each(|row| records.put(table, id, row.clone()));
        }
        let is_named = |table: &Text| checks().any(|check| check.table == table) || records.of(table).next().is_some();
        let tables = world.dictionary.0.iter().filter(|(table, _)| is_named(table));
        let tables = Dictionary(tables.map(|(table, fields)| (table.clone(), fields.clone())).collect());
        Self { assignment, tables, records }
    }
}

pub struct History<'t> {
    pub briefing: Briefing<'t>,
    pub turns: Vec<(Intent, Reply)>,
    pub(super) dictionary: &'t Dictionary,
    /// Says which tables an agent may not read, as a refused `find` would.
    access: &'t Access,
    /// As for a predictor, these start as the world's seeded records.
    pub(super) believed: Records,
}

impl<'t> History<'t> {
    pub(super) fn new(task: &'t AgentTask) -> Self {
        let world = &*task.site.world;
        let (dictionary, believed) = (&world.dictionary, world.records.clone());
        Self { briefing: Briefing::of(task), turns: Vec::new(), dictionary, access: &world.access, believed }
    }

    /// Reads `{"reasoning", "tool", "parameters"}` as the next turn's.
    pub fn read_intent(&self, given: &Json) -> Intent {
        Intent::read(given, self.dictionary, self.turns.len() as u32 + 1)
    }

    pub fn may_read(&self, table: &str) -> bool {
        self.access.shows_records_of(table)
    }

    pub(super) fn has_used(&self, tool_use: &ToolUse) -> bool {
        self.turns.iter().any(|(intent, _)| intent.tool_use == *tool_use)
    }

    /// `foreseen` is what the records should be after the turn. What the reply shows goes before that.
    pub(super) fn add(&mut self, intent: Intent, reply: Reply, foreseen: Option<Records>) {
        match (&reply.audit, foreseen) {
            (Some(rows), _) => {
                rows.iter().for_each(|row| self.believed.apply(row.record.as_deref().unwrap_or_default(), &row.into()));
            }
            (None, Some(foreseen)) if reply.error.is_none() => self.believed = foreseen,
            (None, _) => {}
        }
        for (table, id, row) in reply.records.iter().flat_map(Records::all) {
            self.believed.put(table, id, row.clone());
        }
        if let ToolUse::Write(action) = &intent.tool_use
            && reply.deleted
        {
            self.believed.remove(&action.table, &action.id);
        }
        self.turns.push((intent, reply));
    }
}
