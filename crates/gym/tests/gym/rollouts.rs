//! Taking an outside predictor through a gym.

use cascadeboard_gym::{GenerateOptions, Method, PredictOptions, Step};
use cascadeboard_model::{Change, Prediction, Rollout, RunAbout};
use serde_json::{Value, json};

use crate::fixtures::{SHOP, TestGym, lines, list, text};

/// Every step sets the one field of the one record.
const DIAL: &str = r#"{"tables": {"u_dial": {"u_n": {"type": "integer", "range": [1, 1000000]}}},
                       "actions": [{"operation": "update", "table": "u_dial", "fields": ["u_n"]}],
                       "records": {"u_dial": {"D": {"u_n": 0}}}}"#;

fn believed(step: &Step<'_>) -> String {
    step.state().get("u_dial", "D").unwrap().get("u_n").into()
}

fn run(gym: &TestGym, predictor: impl Fn(&Step<'_>) -> Result<Prediction, &'static str> + Sync) -> Vec<Value> {
    let mut out = Vec::new();
    gym.open().run("mine", &RunAbout::default(), &PredictOptions::default(), &mut out, predictor).unwrap();
    lines(&out).split_off(1)
}

#[test]
fn a_predictor_carries_on_from_its_own_changes_even_without_record_ids() {
    let predictions = run(&TestGym::of(DIAL, 5), |step| {
        let old = believed(step);
        Ok(Prediction { changes: vec![Change::new("u_dial", "u_n", &old, &format!("{old}1"))], ..Default::default() })
    });
    let olds: Vec<_> = predictions.iter().map(|prediction| text(&prediction["changes"][0], "old")).collect();
    assert_eq!(olds, ["0", "01", "011", "0111", "01111"]);
}

#[test]
fn after_a_failure_only_the_action_is_taken_as_done() {
    let gym = TestGym::of(DIAL, 2);
    let predictions = run(&gym, |step| match step.number {
        1 => Err("timeout"),
        _ => Ok(Prediction { output: Some(believed(step)), ..Prediction::default() }),
    });
    assert_eq!(predictions[0], json!({"id": "shop/i1/1", "changes": [], "error": "timeout"}));
    assert_eq!(predictions[1]["output"], gym.benchmark()[0]["action"]["parameters"]["u_n"]);
}

#[test]
fn a_query_sees_the_true_state_before_the_action() {
    let gym = TestGym::of(DIAL, 25);
    let predictions = run(&gym, |step| {
        Ok(Prediction { trace: Some(step.instance(1).query(r#"{"table": "u_dial"}"#)), ..Prediction::default() })
    });
    for (sample, prediction) in gym.benchmark().iter().zip(predictions) {
        assert_eq!(prediction["trace"]["result"], sample["state"]["u_dial"]);
    }
}

#[test]
fn a_limit_draws_whole_trajectories_by_seed() {
    let gym = TestGym::of(SHOP, 200);
    let ids = |limit, seed| -> Vec<String> {
        let run = gym.run(Method::Schema, &PredictOptions { limit: Some(limit), seed, ..PredictOptions::default() });
        run[1..].iter().map(|prediction| text(prediction, "id").into()).collect()
    };
    let drawn = ids(23, 1);
    assert_eq!(drawn.iter().map(|id| &id[id.len() - 1..]).collect::<String>(), "12345".repeat(4));
    assert!(drawn == ids(23, 1) && drawn != ids(23, 2));
    assert!(drawn.iter().all(|id| ids(50, 1).contains(id)));
    assert_eq!((ids(1, 1).len(), ids(999, 1).len()), (5, 200));
    let none = PredictOptions { limit: Some(0), ..PredictOptions::default() };
    assert!(gym.open().rollouts(&none).err().unwrap().is_bad_input());
}

#[test]
fn a_rollout_that_is_asked_for_decides_both_what_is_believed_and_what_is_queried() {
    let gym = TestGym::of(DIAL, 2);
    let truth = gym.benchmark()[0]["changes"][0]["new"].as_str().unwrap().to_owned();
    for (rollout, expected) in [(Rollout::Free, "-7"), (Rollout::TeacherForced, truth.as_str())] {
        let (options, opened) = (PredictOptions { rollout: Some(rollout), ..PredictOptions::default() }, gym.open());
        let mut trajectory = opened.rollouts(&options).unwrap().remove(0);
        trajectory
            .advance(&Prediction { changes: vec![Change::new("u_dial", "u_n", "0", "-7")], ..Default::default() });
        let step = trajectory.step().unwrap();
        assert_eq!(believed(&step), expected);
        assert!(step.instance(1).query(r#"{"table": "u_dial"}"#).as_str().contains(expected), "{rollout:?}");
    }
}

#[test]
fn long_trajectories_reach_every_step_and_define_their_rules() {
    let options =
        GenerateOptions { worlds: 2, transitions: 750, steps: 50, with_rules: true, ..GenerateOptions::default() };
    let samples = TestGym::new(options).benchmark();
    for step in 1..=50 {
        assert_eq!(samples.iter().filter(|sample| sample["step"] == step).count(), 15);
    }
    let fired = samples.iter().flat_map(|sample| {
        list(sample, "changes").iter().filter_map(move |change| Some((sample, change["rule"].as_str()?)))
    });
    assert!(fired.inspect(|(sample, rule)| assert_eq!(sample["rules"][rule]["name"], *rule)).count() > 100);
}
