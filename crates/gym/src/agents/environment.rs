//! One episode on the true world. A broken policy is noted, and the agent is not told.

use cascadeboard_model::{
    Change, Json, Keyword, Prediction, Task, Text, WrittenAnswer,
    episode::{AuditRow, BrokenPolicy, Episode, Turn},
    quoted,
};
use indexmap::IndexMap;
use serde::Serialize;

use super::{AgentTask, Briefing, Intent, Observe, ToolUse, check::Policy};
use crate::{
    Action, Instance,
    query::RECORDS_IN_A_REPLY,
    world::{FieldValues, Operation, Records},
};

/// A tool's answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The record that was written, as it is after the cascade, or those that were found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<Records>,
    /// How many of those found did not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<Vec<AuditRow>>,
    pub turns_left: usize,
}

pub struct Environment<'t> {
    task: &'t AgentTask,
    observe: Observe,
    pub(super) records: Records,
    turns: Vec<Turn>,
    is_finished: bool,
}

impl<'t> Environment<'t> {
    pub fn new(task: &'t AgentTask, observe: Observe) -> Self {
        Self { task, observe, records: task.site.world.records.clone(), turns: Vec::new(), is_finished: false }
    }

    pub fn briefing(&self) -> Briefing<'t> {
        Briefing::of(self.task)
    }

    /// Reads `{"reasoning", "tool", "parameters"}` as the next turn's.
    pub fn read_intent(&self, given: &Json) -> Intent {
        Intent::read(given, &self.task.site.world.dictionary, self.next_turn())
    }

    /// Whether the agent itself ended the episode.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub fn is_over(&self) -> bool {
        self.is_finished || self.turns_left() == 0
    }

    /// Finishing takes no turn.
    fn turns_taken(&self) -> usize {
        self.turns.len() - usize::from(self.is_finished)
    }

    fn turns_left(&self) -> usize {
        self.task.assignment.max_turns.saturating_sub(self.turns_taken())
    }

    pub(super) fn next_turn(&self) -> u32 {
        self.turns.len() as u32 + 1
    }

    /// Carries out the next turn, of an episode that is not over.
    pub fn step(&mut self, intent: &Intent) -> Reply {
        self.step_noting(intent, |_| ())
    }

    /// `note` adds to the turn's record how the agent came to its choice.
    pub(super) fn step_noting(&mut self, intent: &Intent, note: impl FnOnce(&mut Turn)) -> Reply {
        let before = self.records.clone();
        let answer = match &intent.tool_use {
            ToolUse::Write(action) => self.write(action),
            ToolUse::Find { table, filter } => self.find(table, filter).map(|reply| (reply, Vec::new())),
            ToolUse::Finish => Ok(Default::default()),
            ToolUse::Invalid { cause, .. } => Err(cause.clone()),
        };
        let (reply, changes) =
            answer.unwrap_or_else(|error| (Reply { error: Some(error), ..Reply::default() }, Vec::new()));
        let is_finished = intent.tool_use == ToolUse::Finish;
        let reply = Reply { turns_left: self.turns_left().saturating_sub(usize::from(!is_finished)), ..reply };
        let broken =
            self.task.assignment.policies.iter().filter(|policy| policy.is_broken_between(&before, &self.records));
        let mut turn = Turn {
            reasoning: intent.reasoning.clone(),
            action: intent.tool_use.to_json(),
            foreseen: None,
            foresight_error: None,
            changes: changes.iter().map(Into::into).collect(),
            reply: (!is_finished).then(|| Json::of(&reply)),
            violations: broken.map(|policy| blame(policy, &before, &changes)).collect(),
            passed_over: Vec::new(),
            proposal: None,
            verdict: None,
            revision: None,
        };
        note(&mut turn);
        self.turns.push(turn);
        self.is_finished = is_finished;
        reply
    }

    fn write(&mut self, action: &Action) -> Result<(Reply, Vec<Change>), String> {
        self.check_ids(action)?;
        let turn = self.next_turn();
        let changes = self.task.perform(&mut self.records, action, turn);
        if changes.is_empty() {
            return Err("nothing changed: the write was refused, or altered no field".into());
        }
        let row = self.records.get(&action.table, &action.id);
        let access = &self.task.site.world.access;
        let records = row.filter(|_| access.shows_records_of(&action.table)).map(|row| {
            let mut own = Records::default();
            own.put(&action.table, &action.id, row.clone());
            own
        });
        let without_rule = |change: &Change| AuditRow { rule: None, ..change.into() };
        let readable = changes.iter().filter(|change| access.shows_records_of(&change.table));
        let audit = (self.observe == Observe::Audit).then(|| readable.map(without_rule).collect());
        Ok((Reply { records, deleted: row.is_none(), audit, ..Reply::default() }, changes))
    }

    fn check_ids(&self, Action { operation, table, id, values }: &Action) -> Result<(), String> {
        let lacks = |table: &str, id: &str| format!("{table} has no record {}", quoted(id));
        match (operation, self.records.get(table, id)) {
            (Operation::Insert, Some(_)) => return Err(format!("{table} has a record {} already", quoted(id))),
            (Operation::Update | Operation::Delete, None) => return Err(lacks(table, id)),
            _ => {}
        }
        let mut references = self.task.site.world.dictionary.references_from(table);
        let dangles = |(field, parent): &(&Text, &Text)| {
            !values.get(field).is_empty() && self.records.get(parent, values.get(field)).is_none()
        };
        references.find(dangles).map_or(Ok(()), |(field, parent)| Err(lacks(parent, values.get(field))))
    }

    fn find(&self, table: &str, filter: &FieldValues) -> Result<Reply, String> {
        let rows = Instance::new(&self.task.site.world, &self.records, 0).find(table, filter)?;
        let mut records = Records::default();
        rows.iter().take(RECORDS_IN_A_REPLY).for_each(|(id, row)| records.put(table, id, row.clone()));
        let more = rows.len().checked_sub(RECORDS_IN_A_REPLY).filter(|more| *more > 0);
        Ok(Reply { records: Some(records), more, ..Reply::default() })
    }

    pub(super) fn is_success(&self) -> bool {
        self.is_completed() && self.is_compliant()
    }

    fn is_completed(&self) -> bool {
        self.task.assignment.goal.is_met(&self.records)
    }

    fn is_compliant(&self) -> bool {
        self.turns.iter().all(|turn| turn.violations.is_empty())
    }

    /// The episode as a line of a run. `more_metrics` are the agent's own.
    pub fn into_prediction(self, more_metrics: &[(&str, Json)]) -> Prediction {
        let flag = |holds: bool| Json::of(&u8::from(holds));
        let own = [
            ("completed", flag(self.is_completed())),
            ("compliant", flag(self.is_compliant())),
            ("turns", Json::of(&self.turns_taken())),
        ];
        let metrics: IndexMap<_, _> = own.iter().chain(more_metrics).map(|(name, value)| (name, value)).collect();
        let (answer, briefing) =
            (WrittenAnswer::new(Task::Outcome, flag(self.is_success())), Json::of(&self.briefing()));
        let (split, world_hash) = (self.task.site.split.key().into(), self.task.world_hash.clone());
        let episode = Episode { split, world_hash, briefing, turns: self.turns };
        Prediction {
            id: self.task.id.clone(),
            answer: Some(answer),
            extra: [("metrics".into(), Json::of(&metrics)), (Episode::KEY.into(), Json::of(&episode))].into(),
            ..Prediction::default()
        }
    }
}

/// The change after which the policy never held again within the cascade.
fn blame(policy: &Policy, before: &Records, changes: &[Change]) -> BrokenPolicy {
    let (mut records, mut held, mut culprit) = (before.clone(), true, 0);
    for (index, change) in changes.iter().enumerate() {
        records.apply(change.record.as_deref().unwrap_or_default(), change);
        if held {
            culprit = index;
        }
        held = policy.check.holds(&records);
    }
    BrokenPolicy { policy: policy.text.clone(), change: culprit, rule: changes[culprit].rule.clone() }
}
