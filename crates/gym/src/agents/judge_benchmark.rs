//! An Action Judge benchmark: proposed actions on the way to a task's solution, each labelled by the engine's search.

use std::{collections::BTreeMap, io::Write};

use cascadeboard_formats::native::{write_benchmark_header, write_line};
use cascadeboard_model::{BenchmarkAbout, Json, Keyword, Sample, Task, count, episode::Verdict};
use compact_str::format_compact;
use rayon::prelude::*;

use super::{
    AgentOptions, AgentTask, Environment, History, Intent, Observe, Stopped, ToolUse, foresight::Foresight,
    planner::Planner,
};
use crate::{Error, chat::Message, draw::Draw, world::FieldValues};

pub const JUDGE_BENCHMARK: &str = "gym-action-judge";
const INSTRUCTION: &str = "An agent works on an enterprise system whose business rules are hidden. Judge the action that it \
    proposes next. critical: it shortens the safe way to the goal. exploratory: it is safe, and leaves that way as long. \
    noisy: it breaks a policy, changes nothing, repeats a look, makes the way longer or closes it.";

impl AgentTask {
    /// Writes a label benchmark, and gives the number of samples in each class.
    pub fn write_judge_benchmark(
        tasks: &[Self],
        seed: u64,
        mut out: &mut (dyn Write + Send),
    ) -> Result<BTreeMap<Verdict, usize>, Error> {
        let cases = tasks.par_iter().flat_map_iter(|task| cases(task, seed).expect("the engine always answers"));
        let cases: Vec<_> = cases.collect();
        if cases.is_empty() {
            let help = "give tasks that `cascadeboard gym tasks` wrote".into();
            return Err(Error::Options { cause: "the engine's search solves none of these tasks".into(), help });
        }
        let description = format!(
            "{} on simulated tasks, from seed {seed}. The labels come from the rule engine's search for safe plans, and \
             from no person or model.",
            count(cases.len(), "proposed action")
        );
        let about = BenchmarkAbout { description, simulated: true, ..BenchmarkAbout::default() };
        write_benchmark_header(&mut out, JUDGE_BENCHMARK, Task::Label, &about).map_err(Error::Output)?;
        let mut classes = BTreeMap::new();
        for (verdict, sample) in &cases {
            *classes.entry(*verdict).or_default() += 1;
            write_line(&mut out, sample).map_err(Error::Output)?;
        }
        Ok(classes)
    }
}

/// At one turn of the task's solution: its next action, the obvious one, a detour and a look at the records.
fn cases(task: &AgentTask, seed: u64) -> Result<Vec<(Verdict, Sample)>, Stopped> {
    let (draw, options) = (&mut Draw::new(seed, format_args!("judge {}", task.id)), &AgentOptions::default());
    let Some(solution) = task.solve().filter(|solution| !solution.is_empty()) else { return Ok(Vec::new()) };
    let (mut environment, mut history) = (Environment::new(task, Observe::Reply), History::new(task));
    let taken = draw.between(0, solution.len() as i64 - 1) as usize;
    let table = draw.pick(history.briefing.records.tables());
    let look = table.map(|table| ToolUse::Find { table: table.clone(), filter: FieldValues::default() });
    // Half of the looks have just been made, so that a tool's name does not give its label away.
    let earlier_look = look.clone().filter(|_| draw.percent(50));
    for tool_use in solution[..taken].iter().cloned().map(ToolUse::Write).chain(earlier_look) {
        let intent = Intent::new("", tool_use);
        let reply = environment.step(&intent);
        history.add(intent, reply, None);
    }
    let foresight = &Foresight::of_engine(task);
    let planner = Planner { history: &history, foresight, options, present: foresight.present(&environment, &history) };
    let (records, next) = (&planner.present.believed, &solution[taken]);
    let obvious = planner.goal().obvious_actions(records);
    let detour = draw.pick(planner.detours(records, &obvious, &[]));
    let writes = [next.clone()].into_iter().chain(obvious.first().cloned()).chain(detour).map(ToolUse::Write);
    let mut proposals: Vec<ToolUse> = Vec::new();
    for proposal in writes.chain(look) {
        if !proposals.contains(&proposal) {
            proposals.push(proposal);
        }
    }
    // The place in the list must not give the label away.
    draw.shuffle(&mut proposals);
    let mark = if seed == 1 { String::new() } else { format!("s{seed}/") };
    let case = |(tool_use, number): (ToolUse, u32)| {
        let intent = Intent::new("", tool_use);
        let verdict = planner.assess(&intent)?.verdict;
        let mut sample = Sample {
            id: format_compact!("{mark}{}/{number}", task.id),
            world: Some(task.site.name.clone()),
            split: Some(task.site.split.key().into()),
            action: Some(intent.tool_use.to_json()),
            extra: [("messages".into(), Json::of(&messages(&history)))].into(),
            ..Sample::default()
        };
        sample.set_truth(Task::Label, Json::of(&verdict));
        Ok((verdict, sample))
    };
    proposals.into_iter().zip(1..).map(case).collect()
}

fn messages(history: &History<'_>) -> Vec<Message> {
    let message = |role, content: Json| Message { role, content: content.into() };
    let start = [Message { role: "system", content: INSTRUCTION.into() }, message("user", Json::of(&history.briefing))];
    let turns = history.turns.iter().flat_map(|(intent, reply)| {
        [message("assistant", intent.tool_use.to_json()), message("user", Json::of(reply))]
    });
    start.into_iter().chain(turns).collect()
}
