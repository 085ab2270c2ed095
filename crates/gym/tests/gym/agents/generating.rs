//! Generated tasks and Action Judge benchmarks, checked by replaying them apart from the code that drew them.

use std::collections::{BTreeMap, BTreeSet};

use cascadeboard_gym::{
    Action, GenerateOptions,
    agents::{TaskOptions, WrittenTasks},
    world::World,
};
use cascadeboard_model::Json;

use super::*;
use crate::fixtures::text;

fn written(gym: &TestGym, options: &TaskOptions) -> (WrittenTasks, String) {
    let mut out = Vec::new();
    (gym.open().write_tasks(options, &mut out).unwrap(), String::from_utf8(out).unwrap())
}

fn holds(check: &Value, records: &Value) -> bool {
    let matches = |(id, row): &(&String, &Value)| {
        check["where"].as_object().unwrap().iter().all(|(field, accepted)| {
            let value = json!(if field == "id" { id } else { row[field].as_str().unwrap_or_default() });
            accepted.as_array().map_or(*accepted == value, |any| any.contains(&value))
        })
    };
    check["count"] == records[text(check, "table")].as_object().into_iter().flatten().filter(matches).count()
}

/// Whether the plan completes the task, and whether it keeps the policies.
fn replay(gym: &TestGym, task: &Value, plan: &[Value]) -> (bool, bool) {
    let folder = if task["split"] == "config_shift" { "worlds/shifted" } else { "worlds" };
    let world = World::read(&gym.path(&format!("{folder}/{}.json", text(task, "world")))).unwrap();
    let (mut records, mut is_compliant) = (world.records.clone(), true);
    for (action, step) in plan.iter().zip(1..) {
        world.perform(&mut records, &Action::parse(&Json::of(action), &world.dictionary).unwrap(), step);
        is_compliant &= list(task, "policies").iter().all(|policy| holds(&policy["check"], &json!(records)));
    }
    (list(&task["goal"], "checks").iter().all(|check| holds(check, &json!(records))), is_compliant)
}

fn obvious_plan(task: &Value) -> Vec<Value> {
    let update = |check: &Value| {
        let mut parameters = check["where"].clone();
        parameters
            .as_object_mut()
            .unwrap()
            .values_mut()
            .for_each(|value| *value = value.get(0).unwrap_or(value).clone());
        json!({"tool": text(check, "table").replacen("u_", "update_", 1), "parameters": parameters})
    };
    list(&task["goal"], "checks").iter().map(update).collect()
}

#[test]
fn every_task_has_a_safe_solution_and_just_the_stated_share_are_traps() {
    let (gym, options) =
        (TestGym::invented(4, 300), TaskOptions { count: 50, trap_percent: 40, ..TaskOptions::default() });
    let (summary, file) = written(&gym, &options);
    let mut tasks = lines(file.as_bytes());
    let header = tasks.remove(0);
    assert!(
        text(&header["benchmark"], "description").contains("In 20 of them (40%)")
            && header["benchmark"]["simulated"] == true
    );
    assert_eq!(Vec::from_iter(summary.splits.iter().map(|(_, tasks)| *tasks)), [17, 17, 16]);
    assert_eq!(tasks.iter().filter(|task| task["tags"]["trap"] == "yes").count(), 20);
    let reacting = episodes(&gym, &file, of(Strategy::React), None);
    for (task, episode) in tasks.iter().zip(&reacting) {
        let is_trap = task["tags"]["trap"] == "yes";
        assert_eq!(replay(&gym, task, list(task, "solution")), (true, true), "{task}");
        assert_eq!(replay(&gym, task, &obvious_plan(task)), (true, !is_trap), "{task}");
        let violations: Vec<_> = turns(episode).iter().flat_map(|turn| list(turn, "violations")).collect();
        assert_eq!((violations.len(), episode["score"] == 0), (usize::from(is_trap), is_trap), "{episode}");
        assert!(violations.iter().all(|violation| violation["rule"].is_string()));
    }
    assert_eq!(written(&gym, &options).1, file);
    assert_ne!(written(&gym, &TaskOptions { seed: 2, ..options }).1, file);
}

#[test]
fn tasks_to_train_on_share_no_goal_with_the_benchmark() {
    let gym = TestGym::of(crate::fixtures::SHOP, 50);
    let (_, benchmark) = written(&gym, &TaskOptions { count: 12, ..TaskOptions::default() });
    fs::write(gym.path("scored.jsonl"), &benchmark).unwrap();
    let options = TaskOptions { count: 12, training_for: Some(gym.path("scored.jsonl")), ..TaskOptions::default() };
    let (_, training) = written(&gym, &options);
    let all = |file: &str, key: &str| {
        BTreeSet::from_iter(lines(file.as_bytes())[1..].iter().map(|task| task[key].to_string()))
    };
    assert!(all(&training, "goal").is_disjoint(&all(&benchmark, "goal")));
    assert_eq!(
        (all(&training, "split"), read_tasks(&gym, &training).unwrap().len()),
        ([r#""train""#.into()].into(), 12)
    );
}

#[test]
fn a_confounded_gym_has_tasks_on_its_own_splits() {
    let gym =
        TestGym::new(GenerateOptions { worlds: 2, transitions: 100, confounded: true, ..GenerateOptions::default() });
    let (summary, file) = written(&gym, &TaskOptions { count: 20, ..TaskOptions::default() });
    assert_eq!(json!(summary.splits), json!([["observational", 10], ["interventional", 10]]));
    assert_eq!(episodes(&gym, &file, of(Strategy::React), None).iter().filter(|it| it["score"] == 0).count(), 10);
}

#[test]
fn a_world_with_few_tasks_gives_those_and_states_their_share() {
    let (summary, file) = written(&office(), &TaskOptions { count: 500, ..TaskOptions::default() });
    let tasks = lines(file.as_bytes()).split_off(1);
    let ids = BTreeSet::from_iter(tasks.iter().map(|task| text(task, "id")));
    assert!(summary.tasks < 100 && summary.tasks == ids.len(), "{summary:?}");
    assert_eq!(summary.traps, tasks.iter().filter(|task| task["tags"]["trap"] == "yes").count());
}

#[test]
fn the_judge_benchmark_has_the_labels_that_are_worked_out_for_the_office() {
    let tasks = read_tasks(&office(), TASKS).unwrap();
    let mut labels = BTreeMap::new();
    for seed in 1..=40 {
        let mut out = Vec::new();
        AgentTask::write_judge_benchmark(&tasks[..1], seed, &mut out).unwrap();
        let samples = lines(&out);
        assert!(text(&samples[0]["benchmark"], "description").contains("from the rule engine's search"));
        for sample in &samples[1..] {
            assert!(!sample.to_string().contains(RULE));
            let earlier = list(sample, "messages")[2..]
                .iter()
                .step_by(2)
                .map(|message| serde_json::from_str(text(message, "content")));
            let earlier: Value = earlier.collect::<Result<_, _>>().map(Value::Array).unwrap();
            labels.insert(json!([earlier, sample["action"]]).to_string(), text(sample, "label").to_owned());
        }
    }
    let find = json!({"tool": "find_user", "parameters": {}});
    for (earlier, action, label) in [
        (json!([]), deactivate("USR001"), "noisy"),
        (json!([]), hand_over(), "critical"),
        (json!([]), find.clone(), "exploratory"),
        (json!([find]), find, "noisy"),
        (json!([hand_over()]), deactivate("USR001"), "critical"),
    ] {
        assert_eq!(labels[&json!([earlier, action]).to_string()], label, "{action}");
    }
}
