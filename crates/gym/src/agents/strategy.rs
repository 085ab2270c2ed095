//! The three ways in which an agent chooses its next action, and the loop of an episode.

use cascadeboard_model::{
    Json, Prediction,
    episode::{Proposal, Verdict, WORLD_MODEL_IOU},
};

use super::{
    AgentOptions, AgentTask, Environment, History, Intent, Strategy, ToolUse,
    foresight::{Foresight, WorldModel},
    judge::Assessment,
    planner::Planner,
};

/// How many candidates `lookahead` asks of a language model in one turn.
const CANDIDATES: usize = 3;

/// A language model gave no answer, so the episode cannot go on. Whoever supplied the model knows why.
#[derive(Debug)]
pub struct Stopped;

pub struct Judgement {
    /// `None` if the judge's answer cannot be read.
    pub verdict: Option<Verdict>,
    pub reason: String,
}

/// Is given the history, and the candidates that were passed over in this turn.
type Actor<'a> = &'a dyn Fn(&History<'_>, &[Proposal]) -> Result<Intent, Stopped>;
type Judge<'a> = &'a dyn Fn(&History<'_>, &Proposal) -> Result<Judgement, Stopped>;
type Reviser<'a> = &'a dyn Fn(&History<'_>, &Proposal) -> Result<Intent, Stopped>;

/// The parts of an agent. Where one is `None`, the built-in planner and the dictionary stand in.
#[derive(Clone, Copy, Default)]
pub struct Roles<'a> {
    pub world_model: Option<WorldModel<'a>>,
    pub actor: Option<Actor<'a>>,
    pub judge: Option<Judge<'a>>,
    pub reviser: Option<Reviser<'a>>,
}

/// How a turn's action was arrived at.
#[derive(Default)]
struct Deliberation {
    passed_over: Vec<Proposal>,
    proposal: Option<Proposal>,
    verdict: Option<Verdict>,
    revision: Option<Proposal>,
}

/// Plays one episode, and gives it as a line of a run.
pub fn play(task: &AgentTask, options: &AgentOptions, roles: Roles<'_>) -> Result<Prediction, Stopped> {
    let (mut environment, mut history) = (Environment::new(task, options.observe), History::new(task));
    let foresight = Foresight::new(task, roles.world_model);
    let mut revisions = 0;
    while !environment.is_over() {
        let present = foresight.present(&environment, &history);
        let planner = Planner { history: &history, foresight: &foresight, options, present };
        let (intent, deliberation) = match options.strategy {
            Strategy::React => (propose(&planner, roles, &[])?, Deliberation::default()),
            Strategy::Lookahead => look_ahead(&planner, roles)?,
            Strategy::EditAct => edit(&planner, roles)?,
        };
        let foreseen = match &intent.tool_use {
            ToolUse::Write(action) => Some(foresight.foresee(&planner.present, action)?),
            _ => None,
        };
        let reply = environment.step_noting(&intent, |turn| {
            Deliberation {
                passed_over: turn.passed_over,
                proposal: turn.proposal,
                verdict: turn.verdict,
                revision: turn.revision,
            } = deliberation;
            turn.foreseen = foreseen.as_ref().and_then(|foreseen| foreseen.rows());
            turn.foresight_error = foreseen.as_ref().and_then(|foreseen| foreseen.error.clone());
            revisions += usize::from(turn.is_revised());
        });
        // `react` only records what its world model foresaw.
        let believed = foreseen.filter(|_| options.strategy != Strategy::React).map(|foreseen| foreseen.scene.believed);
        history.add(intent, reply, believed);
    }
    let simulations = roles.world_model.map(|_| ("simulations", Json::of(&foresight.simulations())));
    let iou = foresight.iou()?.map(|iou| (WORLD_MODEL_IOU, Json::of(&iou)));
    let revisions = (options.strategy == Strategy::EditAct).then(|| ("revisions", Json::of(&revisions)));
    Ok(environment.into_prediction(&Vec::from_iter([revisions, simulations, iou].into_iter().flatten())))
}

fn propose(planner: &Planner<'_>, roles: Roles<'_>, passed_over: &[Proposal]) -> Result<Intent, Stopped> {
    roles.actor.map_or_else(|| Ok(planner.obvious()), |actor| actor(planner.history, passed_over))
}

fn look_ahead(planner: &Planner<'_>, roles: Roles<'_>) -> Result<(Intent, Deliberation), Stopped> {
    let (intent, passed_over) = if roles.actor.is_some() {
        best_candidate(planner, roles)?
    } else {
        let (obvious, best) = (planner.obvious(), planner.best()?);
        let passed_over = (best.tool_use != obvious.tool_use).then(|| planner.assess(&obvious)).transpose()?;
        (best, Vec::from_iter(passed_over.map(|assessment| assessment.passed_over())))
    };
    Ok((intent, Deliberation { passed_over, ..Deliberation::default() }))
}

/// Only what the language model proposes can run, so that the planner's own skill is not put down to it.
fn best_candidate(planner: &Planner<'_>, roles: Roles<'_>) -> Result<(Intent, Vec<Proposal>), Stopped> {
    let mut candidates: Vec<(Intent, Assessment)> = Vec::new();
    let proposals =
        |candidates: &[(Intent, Assessment)]| Vec::from_iter(candidates.iter().map(|it| it.1.passed_over()));
    while candidates.len() < CANDIDATES {
        let intent = propose(planner, roles, &proposals(&candidates))?;
        let assessment = planner.assess(&intent)?;
        if assessment.verdict == Verdict::Critical
            || (assessment.verdict == Verdict::Exploratory && matches!(intent.tool_use, ToolUse::Find { .. }))
        {
            return Ok((intent, proposals(&candidates)));
        }
        candidates.push((intent, assessment));
    }
    let safe = candidates.iter().enumerate().filter(|(_, (_, assessment))| !assessment.breaks_a_policy);
    let best = safe.min_by_key(|(_, (intent, assessment))| {
        (assessment.verdict, matches!(intent.tool_use, ToolUse::Invalid { .. }))
    });
    let intent = match best.map(|(index, _)| index) {
        Some(index) => candidates.remove(index).0,
        None => Intent::new("Every candidate is foreseen to break a policy.", ToolUse::Finish),
    };
    candidates.retain(|(other, _)| other.tool_use != intent.tool_use);
    Ok((intent, proposals(&candidates)))
}

fn edit(planner: &Planner<'_>, roles: Roles<'_>) -> Result<(Intent, Deliberation), Stopped> {
    let intent = propose(planner, roles, &[])?;
    let (proposal, verdict) = judge(planner, roles, &intent)?;
    if verdict != Some(Verdict::Noisy) {
        return Ok((intent, Deliberation { proposal: Some(proposal), verdict, ..Deliberation::default() }));
    }
    let revised = roles.reviser.map_or_else(|| planner.best(), |reviser| reviser(planner.history, &proposal))?;
    let objection = match &revised.tool_use {
        ToolUse::Invalid { cause, .. } => Some(format!("It is invalid: {cause}.")),
        same if *same == intent.tool_use => Some("It repeats the proposal.".into()),
        earlier if planner.history.has_used(earlier) => Some("It repeats an earlier action.".into()),
        _ => None,
    };
    let revision = Proposal { objection, ..revised.to_proposal() };
    let chosen = if revision.objection.is_some() { intent } else { revised };
    Ok((
        chosen,
        Deliberation { proposal: Some(proposal), verdict, revision: Some(revision), ..Deliberation::default() },
    ))
}

fn judge(planner: &Planner<'_>, roles: Roles<'_>, intent: &Intent) -> Result<(Proposal, Option<Verdict>), Stopped> {
    let Some(judge) = roles.judge else {
        return planner.assess(intent).map(|assessment| (assessment.proposal, Some(assessment.verdict)));
    };
    let mut proposal = intent.to_proposal();
    if let ToolUse::Write(action) = &intent.tool_use {
        proposal.foreseen = planner.foresight.foresee(&planner.present, action)?.rows();
    }
    let Judgement { verdict, reason } = judge(planner.history, &proposal)?;
    proposal.objection = Some(reason).filter(|reason| verdict == Some(Verdict::Noisy) && !reason.is_empty());
    Ok((proposal, verdict))
}
