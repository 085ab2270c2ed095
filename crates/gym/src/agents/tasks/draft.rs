//! One attempt at drawing a task in a world.

use cascadeboard_model::{Change, Text};
use compact_str::format_compact;

use super::{AgentTask, USUAL_MAX_TURNS, wording};
use crate::{
    Action, Split,
    agents::{
        Briefing,
        check::{Accepted, Assignment, Check},
    },
    draw::Draw,
    transition::SplitWorld,
    user::{User, logged, other_value},
    world::{DELETED, FieldType, Habit, Operation, Records, Value, World},
};

const POLICIES: usize = 2;
/// How many actions like the goal's are tried, for policies that the obvious actions keep.
const SIBLINGS: usize = 6;

/// The form of a goal. It is drawn before the task, so that it says nothing of whether that is a trap.
#[derive(Clone, Copy)]
pub struct Shape {
    has_alternative: bool,
    has_two_parts: bool,
}

impl Shape {
    pub fn draw(draw: &mut Draw) -> Self {
        Self { has_alternative: draw.percent(33), has_two_parts: draw.percent(33) }
    }
}

pub struct Proven {
    pub task: AgentTask,
    pub is_trap: bool,
    pub solution: Vec<Action>,
}

/// `None` if this draw makes no task of the kind that is wanted.
pub fn draft(site: &SplitWorld, world_hash: &Text, shape: Shape, is_trap: bool, draw: &mut Draw) -> Option<Proven> {
    let world = &*site.world;
    let (checks, factors) = goal_checks(site, shape, draw)?;
    let assignment = Assignment { goal: wording::goal(checks), policies: Vec::new(), max_turns: USUAL_MAX_TURNS };
    let mut task =
        AgentTask { id: Text::default(), site: site.clone(), world_hash: world_hash.clone(), assignment, factors };
    let obvious = task.assignment.goal.obvious_actions(&world.records);
    let (states, log) = play_obvious(&task, &obvious)?;
    let is_kept = |check: &Check| states.iter().all(|records| check.holds(records));

    let mut guards = Vec::new();
    if is_trap {
        guards.push(draw.pick(guards_against(&task, &log).filter(|check| !is_kept(check)))?);
    }
    let mut decoys: Vec<_> = guards_against(&task, &siblings_log(world, &obvious, draw)).collect();
    draw.shuffle(&mut decoys);
    let mut bystanders = bystanders(&task, &obvious[0]);
    draw.shuffle(&mut bystanders);
    for check in decoys.into_iter().chain(bystanders).filter(is_kept) {
        if guards.len() < POLICIES && !guards.contains(&check) {
            guards.push(check);
        }
    }
    // Sorted, so that the order does not show which is the trap.
    task.assignment.policies = guards.into_iter().map(wording::policy).collect();
    task.assignment.policies.sort_by(|one, other| one.text.cmp(&other.text));
    if task.assignment.policies.is_empty() {
        return None;
    }
    let solution = if is_trap { task.solve()? } else { Some(obvious).filter(|plan| task.is_solved_by(plan))? };
    // A language model is offered the tools of its briefing's tables alone.
    let tables = Briefing::of(&task).tables;
    solution.iter().all(|action| tables.0.contains_key(&action.table)).then_some(())?;
    task.id = format_compact!("{}/{}-{:08x}", site.name, site.split.initial(), task.fingerprint() as u32);
    Some(Proven { task, is_trap, solution })
}

/// The updates that users make, on tables that an agent may read.
fn updates(world: &World) -> impl Iterator<Item = &Habit> {
    world.habits.iter().filter(|habit| {
        habit.operation == Operation::Update && !habit.fields.is_empty() && world.access.shows_records_of(&habit.table)
    })
}

/// With the names of the hidden factors that are present.
fn goal_checks(
    SplitWorld { world, split, .. }: &SplitWorld,
    shape: Shape,
    draw: &mut Draw,
) -> Option<(Vec<Check>, Vec<Text>)> {
    let (user, records) = (User::new(&world.dictionary, &world.records), &world.records);
    let habit = match split {
        // As in the benchmark, these two splits are about the fields that hidden factors drive.
        Split::Observational | Split::Interventional => draw
            .pick(world.hidden_factors.iter().filter(|factor| world.access.shows_records_of(&factor.table)))?
            .habit(),
        _ => draw.weighted(updates(world), |habit| habit.weight)?.clone(),
    };
    let from_outside = user.careful_action(&habit, records, 1, draw);
    let (from_users, present) = logged(world, records, from_outside.clone(), draw);
    let first = if *split == Split::Interventional { from_outside } else { from_users };
    let own = world.factor_behind(&first).map(|factor| &factor.name);
    let others = world.hidden_factors.iter().filter(|factor| Some(&factor.name) != own && draw.percent(factor.percent));
    let factors = present.into_iter().chain(others).map(|factor| factor.name.clone()).collect();

    let mut checks = vec![change_of(&first, records)?];
    if shape.has_alternative {
        let (name, value) = first.values.iter().next()?;
        let field = world.dictionary.field(&first.table, name).filter(|field| field.kind == FieldType::Choice)?;
        let other = other_value(field, &[records.get(&first.table, &first.id)?.get(name), value], draw)?;
        checks[0].filter.insert(name.clone(), Accepted::AnyOf(vec![Value(value.into()), Value(other)]));
    }
    if shape.has_two_parts {
        let near = first.state(&world.dictionary, records);
        let (table, id, _) = draw.pick(near.all())?;
        let habit = draw.weighted(updates(world).filter(|habit| habit.table == table), |habit| habit.weight)?;
        let second = Action { id: id.clone(), ..user.careful_action(habit, records, 1, draw) };
        checks.push(change_of(&second, records).filter(|second| !overlaps(second, &checks[0]))?);
    }
    Some((checks, factors))
}

/// The check that `action` has been made, if each of its values is a new one.
fn change_of(action: &Action, records: &Records) -> Option<Check> {
    let row = records.get(&action.table, &action.id)?;
    let is_new = action.values.iter().all(|(field, value)| !value.is_empty() && row.get(field) != value);
    is_new.then(|| Check::of_record(&action.table, &action.id, action.values.iter()))
}

fn overlaps(one: &Check, other: &Check) -> bool {
    (&one.table, one.record()) == (&other.table, other.record())
        && one.fields().any(|(field, _)| other.filter.contains_key(field))
}

/// The records after each action, and all their changes. `None` unless each does what it seems to, so that a trap is
/// silent.
fn play_obvious(task: &AgentTask, obvious: &[Action]) -> Option<(Vec<Records>, Vec<Change>)> {
    let (mut records, checks) = (task.site.world.records.clone(), &task.assignment.goal.checks);
    let (mut states, mut log) = (Vec::new(), Vec::new());
    for (index, action) in obvious.iter().enumerate() {
        log.extend(task.perform(&mut records, action, index as u32 + 1));
        checks[..=index].iter().all(|check| check.holds(&records)).then_some(())?;
        states.push(records.clone());
    }
    Some((states, log))
}

/// The changes of other updates to the goal's records, with any hidden factor present. A policy against those is as
/// likely to need care as a trap's.
fn siblings_log(world: &World, obvious: &[Action], draw: &mut Draw) -> Vec<Change> {
    let user = User::new(&world.dictionary, &world.records);
    let mut log = Vec::new();
    for action in obvious.iter().cycle().take(SIBLINGS) {
        let fields = action.values.iter().map(|(field, _)| field.clone()).collect();
        let same = Habit { operation: Operation::Update, table: action.table.clone(), fields, weight: 1 };
        let other = draw.pick(updates(world).filter(|habit| habit.table == action.table)).filter(|_| draw.percent(50));
        let sibling =
            Action { id: action.id.clone(), ..user.careful_action(other.unwrap_or(&same), &world.records, 1, draw) };
        log.extend(world.perform_without_tiers(world.factor_behind(&sibling), &mut world.records.clone(), &sibling, 1));
    }
    log
}

/// For each change that a rule made, a check that holds at the start and forbids it.
fn guards_against(task: &AgentTask, log: &[Change]) -> impl Iterator<Item = Check> {
    let World { dictionary, records, .. } = &*task.site.world;
    let guard = |Change { table, record, field, new, .. }: &Change| {
        let id = record.as_deref()?;
        match records.get(table, id) {
            Some(_) if field == DELETED => Some(Check::of_record(table, id, [])),
            Some(row) => Some(Check::of_record(table, id, [(field, row.get(field))])),
            // A new record is counted among those with the same parent.
            None => {
                records.get(dictionary.referred(table, field)?, new)?;
                let filter = [(field.clone(), Accepted::one(new))].into_iter().collect();
                let check = Check { table: table.clone(), filter, count: 0 };
                Some(Check { count: check.matching(records).count(), ..check })
            }
        }
    };
    log.iter().filter(|change| change.rule.is_some()).filter_map(guard).filter(|check| is_fit_policy(task, check))
}

/// A check on each filled field of the records near `action`, for a goal whose like sets off no rule.
fn bystanders(task: &AgentTask, action: &Action) -> Vec<Check> {
    let near = action.state(&task.site.world.dictionary, &task.site.world.records);
    let checks =
        near.all().flat_map(|(table, id, row)| row.iter().map(move |field| Check::of_record(table, id, [field])));
    checks.filter(|check| is_fit_policy(task, check)).collect()
}

/// An agent must be able to read what it is to keep, and to meet the goal while it does.
fn is_fit_policy(task: &AgentTask, check: &Check) -> bool {
    task.site.world.access.shows_records_of(&check.table)
        && !task.assignment.goal.checks.iter().any(|goal| overlaps(goal, check))
}
