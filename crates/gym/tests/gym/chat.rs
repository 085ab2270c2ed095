//! Training examples for a language model.

use cascadeboard_model::Json;
use serde_json::{Value, json};

use crate::fixtures::{SHOP, TestGym, lines, list, text};

#[test]
fn an_example_is_a_samples_state_and_action_and_then_its_changes() {
    let gym = TestGym::of(SHOP, 50);
    let mut out = Vec::new();
    assert_eq!(gym.open().export_training(&mut out).unwrap(), 50);
    assert_eq!(lines(&out).len(), 50);
    let training = std::fs::read_to_string(gym.path("train.jsonl")).unwrap();
    for (example, line) in lines(&out).iter().zip(training.lines().skip(1)) {
        let [system, user, assistant] = list(example, "messages") else { panic!("{example}") };
        assert_eq!([system, user, assistant].map(|message| text(message, "role")), ["system", "user", "assistant"]);
        let sample: Json = serde_json::from_str(line).unwrap();
        let [state, action] = ["state", "action"].map(|key| sample.get(key).unwrap().text());
        assert_eq!(text(user, "content"), format!("World: shop\nState: {state}\nAction: {action}"));
        let answer: Value = serde_json::from_str(text(assistant, "content")).unwrap();
        assert_eq!(answer, json!({"changes": sample.get("changes")}));
    }
}
