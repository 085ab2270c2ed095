use cascadeboard_model::{Answer, Rollout, Task};
use serde_json::{Value, json};

use crate::{harness::*, mock::*};

fn step(trajectory: usize, step: usize) -> Value {
    json!({
        "id": format!("t{trajectory}/{step}"), "trajectory": format!("t{trajectory}"), "step": step,
        "action": {"tool": format!("tool{step}"), "parameters": {"number": step}, "response": "SECRET"},
        "tool_response": "SECRET", "state_diff": "SECRET", "tags": {"outcome": "SECRET"},
        "changes": [{"table": "SECRET", "field": "SECRET", "old": "", "new": "SECRET"}],
    })
}

#[test]
fn without_states_a_rollout_builds_on_its_own_predictions_for_five_steps() {
    let job = Job::benchmark(Task::Cascade, &Vec::from_iter((1..=7).rev().map(|number| step(1, number))));
    let changes = json!([{"table": "guessed", "field": "f", "old": "", "new": "1"}]);
    let mock = Mock::always(says(json!({"changes": changes})));
    job.run(&mock);

    let (seen, action) = (mock.seen(), json!({"tool": "tool1", "parameters": {"number": 1}}));
    assert_eq!(job.ids(), ["t1/1", "t1/2", "t1/3", "t1/4", "t1/5"]);
    assert_eq!((seen[0].user().lines().count(), seen[0].part("Action")), (1, action.clone()));
    assert_eq!(seen[1].part("Earlier"), json!([{"action": action, "changes": changes}]));
    assert!(seen.iter().all(|seen| !seen.raw.contains("SECRET")));
    assert_eq!(job.about().rollout, Some(Rollout::Free));
}

#[test]
fn with_states_every_step_is_asked_by_itself() {
    let mut samples = Vec::from_iter((1..=7).map(|number| step(1, number)));
    samples.iter_mut().for_each(|sample| (sample["state"], sample["schema"]) = (json!({"a": 1}), json!(["b"])));
    let (job, mock) = (Job::benchmark(Task::Cascade, &samples), Mock::always(says(NO_CHANGE)));
    job.run(&mock);

    let last = &mock.seen()[6];
    assert_eq!((last.part("State"), last.part("Schema")), (json!({"a": 1}), json!(["b"])));
    assert!(!last.raw.contains("tool6") && !last.raw.contains("SECRET"));
    assert_eq!(job.about().rollout, Some(Rollout::TeacherForced));
}

#[test]
fn a_limit_draws_whole_trajectories_and_a_higher_one_the_same_and_more() {
    let samples: Vec<_> = (1..=9).flat_map(|trajectory| [step(trajectory, 1), step(trajectory, 2)]).collect();
    let drawn = |limit, seed| {
        let job = Job::benchmark(Task::Cascade, &samples).with(|it| (it.limit, it.seed) = (Some(limit), seed));
        job.run(&Mock::always(says(NO_CHANGE)));
        job.ids()
    };
    assert_eq!([1, 5, 99].map(|limit| drawn(limit, 1).len()), [2, 4, 18]);
    let more = drawn(8, 1);
    assert!(drawn(4, 1).iter().all(|id| more.contains(id)) && more != drawn(8, 2));
}

#[test]
fn a_gym_and_its_imported_benchmark_draw_the_same_samples() {
    let mock = Mock::always(says(NO_CHANGE));
    for seed in 1..=4 {
        let gym = Job::shop();
        let imported = Job::of_samples(Task::Cascade, gym.truth());
        let [of_gym, of_benchmark] = [gym, imported].map(|job| {
            let job = job.with(|it| (it.limit, it.seed) = (Some(10), seed));
            job.run(&mock);
            job.ids()
        });
        assert_eq!((of_gym.len(), &of_gym), (10, &of_benchmark));
    }
}

#[test]
fn the_real_benchmark_is_asked_without_its_tool_responses() {
    let Some(folder) = shared("wow/trajectories") else { return };
    let samples = samples_in(&folder);
    let (job, mock) = (Job::of_samples(Task::Cascade, samples.clone()), Mock::always(says(NO_CHANGE)));
    assert_eq!(job.run(&mock).progress.done, 171);

    for (id, seen) in job.ids().iter().zip(mock.seen()) {
        let sample = samples.iter().find(|sample| sample.id == id).unwrap();
        assert_eq!(seen.part("Action"), json!({"tool": sample.tool(), "parameters": sample.parameters()}));
        assert!(seen.user().lines().all(|line| line.starts_with("Action: ") || line.starts_with("Earlier")));
        assert!(!seen.user().contains(sample.response().unwrap().as_str()));
    }
}

#[test]
fn the_action_task_shows_the_changes_and_not_the_call() {
    let sample = |id: &str, tool: &str| {
        let change = json!({"table": "t", "field": "f", "old": "", "new": "1", "rule": "SECRET"});
        json!({"id": id, "action": {"tool": tool, "parameters": {"name": "SECRET"}}, "changes": [change]})
    };
    let job = Job::benchmark(Task::Action, &[sample("a", "open"), sample("b", "close"), sample("c", "close")]);
    let answers = [
        r#"<think>{"tool": "draft"}</think> So: {"tool": "open", "parameters": {"name": "x"}}"#,
        r#"{"tool": "close", "parameters": {"tool": "inner"}"#,
        "No idea.",
    ];
    let mock = Mock::new(move |seen| says(answers[seen.number]));
    job.run(&mock);

    let (seen, predictions) = (mock.seen(), job.predictions());
    assert!(seen[0].raw == seen[1].raw && !seen[0].raw.contains("SECRET"));
    assert!(seen[0].of_role("system")[0].contains(r#"{"close":["name"],"open":["name"]}"#));
    let answer = predictions[0].answer_to(Task::Action).unwrap().cloned();
    assert_eq!(json!(answer), json!({"action": {"tool": "open", "parameters": {"name": "x"}}}));
    assert!(predictions[1].failed() && predictions[2].failed());
}

#[test]
fn the_label_task_shows_the_context_and_not_the_label() {
    let answers = [
        (r#"{"label": "Noisy"}"#, Some("noisy")),
        ("I say <action_type>critical</action_type>", Some("critical")),
        ("<think>noisy?</think> **Critical**.", Some("critical")),
        (r#"{"label": "other"}"#, Some("other")),
        ("Either critical or noisy.", None),
    ];
    let sample = |(id, label): (usize, &str)| {
        let verdict = json!({"role": "assistant", "content": format!("<action_type>{label}</action_type>")});
        json!({"id": id, "label": label, "reason": label, "messages": [{"role": "user", "content": "ls"}, verdict]})
    };
    let samples: Vec<_> = ["critical", "noisy"].into_iter().cycle().enumerate().take(5).map(sample).collect();
    let (job, mock) = (Job::benchmark(Task::Label, &samples), Mock::new(move |seen| says(answers[seen.number].0)));
    job.run(&mock);

    let seen = mock.seen();
    assert_eq!((&seen[0].raw, seen[0].part("Context")), (&seen[1].raw, json!([{"role": "user", "content": "ls"}])));
    let schema = &seen[0].body["response_format"]["json_schema"]["schema"];
    assert_eq!(schema["properties"]["label"]["enum"], json!(["critical", "noisy"]));
    let read: Vec<_> = job.predictions().iter().map(|it| it.answer_to(Task::Label).unwrap().cloned()).collect();
    assert_eq!(read, answers.map(|(_, label)| label.map(|label| Answer::Label(label.into()))));
}

#[test]
fn what_cannot_be_asked_is_refused() {
    let mock = Mock::always(says(NO_CHANGE));
    assert_says(&Job::benchmark(Task::Cascade, &[step(1, 1)]).agent(5).fail(&mock), "needs a world's rules");
    assert_says(&Job::benchmark(Task::Outcome, &[step(1, 1)]).fail(&mock), "has the outcome task");
    assert_says(&Job::benchmark(Task::Cascade, &[json!({"id": "a"})]).fail(&mock), "nothing to show");
}

#[test]
fn only_the_chosen_splits_are_asked() {
    let samples = ["train", "test", "later"].map(|split| json!({"id": split, "split": split, "action": "go"}));
    let job = Job::benchmark(Task::Cascade, &samples).with(|it| it.splits = vec!["later".into(), "test".into()]);
    job.run(&Mock::always(says(NO_CHANGE)));
    assert_eq!(job.ids(), ["test", "later"]);
}
