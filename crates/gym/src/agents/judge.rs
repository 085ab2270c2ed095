//! The Action Judge by foresight: an action's class follows from the plans that are found before it and after it.

use cascadeboard_model::episode::{Proposal, Verdict};

use super::{Intent, Stopped, ToolUse, planner::Planner};
use crate::Action;

pub struct Assessment {
    pub verdict: Verdict,
    /// With what was foreseen of it, and an objection if it is noisy.
    pub proposal: Proposal,
    pub breaks_a_policy: bool,
}

impl Assessment {
    pub fn passed_over(&self) -> Proposal {
        let objection =
            self.proposal.objection.clone().unwrap_or_else(|| "It is not foreseen to be the best way.".into());
        Proposal { objection: Some(objection), ..self.proposal.clone() }
    }
}

impl Planner<'_> {
    pub fn assess(&self, intent: &Intent) -> Result<Assessment, Stopped> {
        let mut assessment =
            Assessment { verdict: Verdict::Noisy, proposal: intent.to_proposal(), breaks_a_policy: false };
        let class = match &intent.tool_use {
            ToolUse::Invalid { cause, .. } => Err(format!("It is invalid: {cause}.")),
            ToolUse::Find { .. } if self.has_just_read(&intent.tool_use) => Err("Its answer is known already.".into()),
            ToolUse::Find { .. } => Ok(Verdict::Exploratory),
            ToolUse::Finish => match self.plan(&self.present, 0)? {
                Some(plan) if !plan.is_empty() => Err("The goal is not met, and a safe way to it is foreseen.".into()),
                _ => Ok(Verdict::Critical),
            },
            ToolUse::Write(action) => self.class_of_write(action, &mut assessment)?,
        };
        match class {
            Ok(verdict) => assessment.verdict = verdict,
            Err(objection) => assessment.proposal.objection = Some(objection),
        }
        Ok(assessment)
    }

    /// The inner error is the objection to a noisy action.
    fn class_of_write(&self, action: &Action, assessment: &mut Assessment) -> Result<Result<Verdict, String>, Stopped> {
        let foreseen = self.foresight.foresee(&self.present, action)?;
        assessment.proposal.foreseen = foreseen.rows();
        if let Some(policy) = self.broken_policy(&self.present, &foreseen.scene) {
            assessment.breaks_a_policy = true;
            return Ok(Err(format!("It is foreseen to break a policy: {}", policy.text)));
        }
        if foreseen.changes.is_empty() {
            return Ok(Err("It is foreseen to change nothing.".into()));
        }
        let length = |scene, ahead| Ok(self.plan(scene, ahead)?.map(|plan| plan.len()));
        Ok(match (length(&self.present, 0)?, length(&foreseen.scene, 1)?) {
            (Some(_), None) => Err("No safe way to the goal is foreseen after it.".into()),
            (Some(before), Some(after)) if after > before => Err("It is foreseen to lead away from the goal.".into()),
            (Some(before), Some(after)) if after == before => Ok(Verdict::Exploratory),
            (None, None) => Ok(Verdict::Exploratory),
            (_, Some(_)) => Ok(Verdict::Critical),
        })
    }

    /// Whether the same was read since the last write.
    fn has_just_read(&self, tool_use: &ToolUse) -> bool {
        let earlier = self.history.turns.iter().rev().map(|(intent, _)| &intent.tool_use);
        earlier.take_while(|earlier| !matches!(earlier, ToolUse::Write(_))).any(|earlier| earlier == tool_use)
    }
}
