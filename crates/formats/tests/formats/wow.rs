use cascadeboard_formats::Format;
use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn the_real_trajectories_have_their_published_counts() {
    let Some(folder) = shared("wow/trajectories") else { return };
    let import = path(folder).benchmark();
    assert_eq!((import.format, import.records.len(), import.warnings.len()), (Format::Wow, 178, 0));
    assert_eq!(import.records.iter().map(|sample| sample.changes.len()).sum::<usize>(), 3634);
    assert!(import.records.iter().all(|sample| sample.tool().is_some() && sample.response().is_some()));
}

#[test]
fn the_real_runs_have_their_published_failures() {
    for (name, failed) in [("claude-sonnet-4", 111), ("claude-sonnet-4.5", 0), ("gemini-2.5-pro", 5), ("gpt-5", 2)] {
        let Some(folder) = shared(&format!("wow/predictions/{name}")) else { return };
        let import = path(folder).run();
        assert_eq!((import.header.run_name.as_deref(), import.records.len()), (Some(name), 171));
        assert_eq!(import.records.iter().filter(|prediction| prediction.failed()).count(), failed);
    }
}

#[test]
fn a_step_keeps_its_action_and_its_other_keys() {
    let import = path(example_path("wow/trajectories")).benchmark();
    let sample = &import.records[0];
    assert_eq!((sample.trajectory.as_deref(), sample.step), (Some("order"), Some(1)));
    assert_eq!(sample.action.as_ref().unwrap().as_str(), r#"{"tool":"hold_order","parameters":{"number":"ORD7"}}"#);
    assert_eq!(
        (sample.extra["tool_response"].text(), sample.changes[0].extra["internal_checkpoint"].text()),
        ("ok".into(), "19a0".into())
    );
}

#[test]
fn rows_are_sorted_stably_with_those_that_lack_a_checkpoint_last() {
    let row = |(field, at)| {
        format!(r#"{{"tablename":"t","fieldname":"{field}","oldvalue":"","newvalue":"","internal_checkpoint":"{at}"}}"#)
    };
    let rows = [("d", ""), ("c", "2"), ("b", "2"), ("a", "1")].map(row).join(",");
    let steps = format!(r#"[{{"ground_truth_state":{{"sysauditrecord":[{rows}]}}}}]"#);
    assert_eq!(folder(&[("x.y.json", steps.as_bytes())]).benchmark().brief(), ["x.y/1 [t.a:> t.c:> t.b:> t.d:>]"]);
}

#[test]
fn a_run_names_its_trajectories_in_either_way_and_a_broken_file_spoils_only_itself() {
    let states = r#""predicted_states":[{"sysauditrecord":[]}]"#;
    let older = format!(r#"{{"prediction_info":{{"trajectory_file":"C:\\data\\old.json","model":"m"}},{states}}}"#);
    let newer = format!(r#"{{"prediction_info":{{"task_name":"new"}},{states}}}"#);
    let files = [
        ("0_k1.json", &b"{\"pre"[..]),
        ("a_k1.json", older.as_bytes()),
        ("b_k1.json", newer.as_bytes()),
        ("k1_summary.json", b"{}"),
    ];
    let import = folder(&files).try_run().unwrap();
    assert_eq!(
        (import.brief(), import.header.run.model.as_deref()),
        (vec!["old/1 []".into(), "new/1 []".into()], Some("m"))
    );
    assert_eq!(import.faults.iter().map(|fault| fault.place.to_string()).collect::<Vec<_>>(), ["folder/0_k1.json"]);
}

fn calls(trajectory: &str, steps: usize, shown: usize) -> Vec<u8> {
    let calls = vec![json!({"tool_name": "t"}); shown];
    json!({"task_name": trajectory, "total_steps": steps, "valid_state_diffs": shown, "predictions": calls})
        .to_string()
        .into()
}

#[test]
fn a_shift_is_warned_of_only_where_a_step_that_changed_nothing_was_reached() {
    let step = json!({"audits": [{"tablename": "t", "fieldname": "f", "oldvalue": "", "newvalue": "1"}]});
    let steps = json!([step, step, {"audits": []}, step]).to_string();
    let benchmark = folder(&[("t.json", steps.as_bytes())]).benchmark();
    let warned = |shown| {
        let run = folder(&[("t_action_predictions.json", &calls("t", 4, shown))]).try_run_of(&benchmark).unwrap();
        assert_eq!(run.records.len(), shown);
        run.warned("shown fewer steps")
    };
    assert_eq!([1, 2, 3, 4].map(warned), [0, 0, 1, 0]);
}

#[test]
fn a_model_that_saw_one_step_of_each_real_trajectory_gets_no_warning() {
    let Some(trajectories) = shared("wow/trajectories") else { return };
    let benchmark = path(trajectories).benchmark();
    let lengths: std::collections::BTreeMap<_, _> =
        benchmark.records.iter().map(|sample| (sample.trajectory.clone().unwrap(), sample.step.unwrap())).collect();
    let files: Vec<_> =
        lengths.iter().map(|(name, steps)| (format!("{name}.json"), calls(name, *steps as usize, 1))).collect();
    let files: Vec<_> = files.iter().map(|(name, content)| (name.as_str(), &content[..])).collect();
    let run = folder(&files).try_run_of(&benchmark).unwrap();
    assert_eq!((run.records.len(), run.warnings.len()), (37, 0));
}

/// `constraint2` breaks the policy of `constraint1` too.
fn numbered_cases() -> Given {
    let steps = br#"[{"audits": []}, {"audits": []}, {"audits": []}]"#;
    folder(&[
        ("constraint1/answer.json", br#"{"policy_name":"A","invalid_action_idxs":[0],"invalid_policy_nums":[0]}"#),
        ("constraint2/answer.json", br#"{"policy_name":"B","invalid_action_idxs":[1,2],"invalid_policy_nums":[0,1]}"#),
        ("combined_trajectory_1_1/answer.json", br#"{"invalid_action_idxs":[2],"invalid_policy_nums":[1]}"#),
        ("constraint1/trajectory.json", steps),
        ("constraint2/trajectory.json", steps),
        ("combined_trajectory_1_1/trajectory.json", steps),
        ("perturbed_trajectory_1/trajectory.json", steps),
        ("perturbed_trajectory_2/trajectory.json", steps),
    ])
}

#[test]
fn a_policy_s_number_is_named_by_its_folder() {
    let benchmark = numbered_cases().benchmark();
    let truths: Vec<_> = benchmark.records.iter().map(|it| it.truth.as_ref().unwrap().json().as_str()).collect();
    let both = r#"[{"step":2,"policy":"A"},{"step":3,"policy":"B"}]"#;
    assert_eq!(truths, [r#"[{"step":3,"policy":"B"}]"#, r#"[{"step":1,"policy":"A"}]"#, both, "[]", "[]"]);
    let answer = br#"{"policy_name":"A","invalid_action_idxs":[0],"invalid_policy_nums":[4]}"#;
    let unnamed = folder(&[("constraint1/answer.json", answer), ("constraint1/trajectory.json", b"[]")]);
    assert_says(unnamed.benchmark_refusal(), "no folder names policy \"4\"");
}

#[test]
fn constraint_results_join_their_cases_by_order_and_truth() {
    let benchmark = numbered_cases().benchmark();
    let joined = |kind: &str, truths: &[(Value, Value)]| {
        let result = |(steps, policies): &(Value, Value)| json!({"gt_answer_idxs": steps, "gt_constraint_nums": policies, "llm_answer_idxs": [0], "llm_constraint_nums": [1]});
        let results: Vec<_> = truths.iter().map(result).collect();
        file(json!({"results": results, "metadata": {"trajectory_type": kind}}).to_string()).try_run_of(&benchmark)
    };
    let ids = |run: Import<_>| {
        run.records.iter().map(|it: &cascadeboard_model::Prediction| it.id.to_string()).collect::<Vec<_>>()
    };
    let [one, two] = [(json!([0]), json!([0])), (json!([1, 2]), json!([0, 1]))];
    let [combined, lawful] = [(json!([2]), json!([1])), (json!([-1]), json!([-1]))];

    let original = joined("original", &[one.clone(), two.clone()]).unwrap();
    assert_eq!(original.answers()[1], r#"constraint2#1 [{"step":1,"policy":"B"}]"#);
    assert!(!original.combined && original.warnings.is_empty());
    // The calls for constraint1 and perturbed_trajectory_1 failed.
    let gaps = joined("all", &[combined, two.clone(), lawful.clone()]).unwrap();
    assert_eq!(ids(gaps), ["combined_trajectory_1_1", "constraint2", "perturbed_trajectory_2"]);
    assert_eq!(joined("masked", &[lawful]).unwrap().warned("could be for several cases"), 1);
    assert_says(joined("original", &[two, one]).unwrap_err().cause, "not that of any case");
}
