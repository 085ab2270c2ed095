//! Files of tasks that cannot be played.

use super::*;

#[test]
fn a_bad_task_is_refused_with_its_line_and_its_cause() {
    let gym = office();
    for (from, to, cause) in [
        (r#""id": "other""#, r#""id": "holder""#, r#"line 3: task "holder": it is there twice"#),
        (r#""goal""#, r#""aim""#, r#"line 2: task "holder": it has no "goal""#),
        (r#""checks""#, r#""check""#, r#""goal" cannot be read: unknown field `check`"#),
        ("in_distribution", "world_shift", r#"this gym has no world "shop" in the split "world_shift""#),
        (r#""u_user""#, r#""u_users""#, r#"its world has no table "u_users""#),
        (r#""u_active""#, r#""active""#, r#"the table "u_user" has no field "active""#),
        (r#""in_use""#, r#""used""#, r#"the field "u_state" of "u_laptop" cannot be "used""#),
        (r#""in_use""#, r#""wiped""#, "is broken before any action"),
        ("false", "true", "its goal is met before any action"),
        (r#""tags""#, r#""max_turns": 0, "tags""#, r#""max_turns" must be from 1 to 50"#),
        (r#""tags""#, r#""world_hash": "0", "tags""#, r#"it was made for another version of the world "shop""#),
        (r#""tags""#, r#""hidden_factors": ["x"], "tags""#, r#"its world has no hidden factor "x""#),
    ] {
        let error = read_tasks(&gym, &TASKS.replace(from, to)).err().unwrap();
        assert!(error.to_string().contains(cause) && error.is_bad_input(), "{error}");
    }
}

#[test]
fn a_file_as_windows_saves_it_has_the_same_tasks() {
    let fingerprints =
        |text: &str| Vec::from_iter(read_tasks(&office(), text).unwrap().iter().map(AgentTask::fingerprint));
    assert_eq!(fingerprints(&format!("\u{feff}{}\r\n", TASKS.replace('\n', "\r\n"))), fingerprints(TASKS));
}
