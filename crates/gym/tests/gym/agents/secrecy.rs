//! No agent can read the checks' answers, or a rule that it is denied.

use std::cell::RefCell;

use cascadeboard_gym::{
    Method,
    agents::{AgentOptions, History, Observe, Roles, Strategy, play},
    world::World,
};
use cascadeboard_model::{Json, Keyword, episode::Proposal};

use super::*;

/// All that an actor is given, while it plays `script` on the task `holder`.
fn seen_by_an_actor(gym: &TestGym, tasks: &str, observe: Observe, script: &[Value]) -> String {
    let seen = RefCell::new(String::new());
    let actor = |history: &History<'_>, _: &[Proposal]| {
        let replies: Vec<_> = history.turns.iter().map(|(_, reply)| reply).collect();
        seen.replace(Json::of(&(&history.briefing, replies)).into());
        Ok(history.read_intent(&Json::of(script.get(history.turns.len()).unwrap_or(&finish()))))
    };
    let options = AgentOptions { observe, ..of(Strategy::React) };
    play(&read_tasks(gym, tasks).unwrap()[0], &options, Roles { actor: Some(&actor), ..Roles::default() }).unwrap();
    seen.into_inner()
}

#[test]
fn a_broken_policy_looks_to_the_actor_just_like_a_kept_one() {
    let (with_rule, without) = (office(), office());
    without.edit_worlds(|world| world.rules.clear());
    let seen = |gym, observe| seen_by_an_actor(gym, TASKS, observe, &[deactivate("USR001")]);
    assert_eq!(seen(&with_rule, Observe::Reply), seen(&without, Observe::Reply));
    let audited = seen(&with_rule, Observe::Audit);
    assert!(audited.contains(r#""old":"in_use","new":"wiped""#) && !audited.contains(RULE), "{audited}");
}

#[test]
fn no_tool_reads_rules_or_denied_records() {
    let gym = office();
    gym.edit_worlds(|world| world.access.deny_records_of.push("u_laptop".into()));
    let find = |noun: &str| json!({"tool": format!("find_{noun}"), "parameters": {}});
    let seen =
        seen_by_an_actor(&gym, TASKS, Observe::Reply, &[find("sys_script"), find("laptop"), hand_over(), find("user")]);
    let [briefing, replies] = &serde_json::from_str::<[Value; 2]>(&seen).unwrap();
    assert_eq!(briefing["records"], json!({"u_user": {"USR001": {"u_active": "true"}}}));
    let expected = json!([
        {"error": r#"there is no tool "find_sys_script""#, "turns_left": 7},
        {"error": r#"access to the records of "u_laptop" is denied"#, "turns_left": 6},
        {"turns_left": 5},
        {"records": {"u_user": {"USR001": {"u_active": "true"}, "USR002": {"u_active": "true"}}}, "turns_left": 4},
    ]);
    assert_eq!(*replies, expected);
    let audited = seen_by_an_actor(&gym, TASKS, Observe::Audit, &[deactivate("USR001")]);
    assert!(audited.contains(r#""old":"true","new":"false""#) && !audited.contains(r#""new":"wiped""#), "{audited}");
    // Nor does the planner use a record that others could not find.
    assert_eq!(actions(&episodes(&gym, TASKS, of(Strategy::Lookahead), Some(Method::Rules))[0]), [finish()]);
}

#[test]
fn an_agent_acts_the_same_whether_or_not_a_rule_that_it_may_not_read_is_there() {
    let edits: [fn(&mut World); 2] =
        [|world| world.access.deny_rules.push(RULE.into()), |world| world.access.deny_rules_of.push("u_user".into())];
    for deny in edits {
        let (denied, gone) = (office(), office());
        denied.edit_worlds(deny);
        gone.edit_worlds(|world| world.rules.clear());
        for &strategy in Strategy::ALL {
            for method in [None, Some(Method::Schema), Some(Method::Discovery)] {
                let [denied, gone] = [&denied, &gone].map(|gym| episodes(gym, TASKS, of(strategy), method).remove(0));
                assert_eq!(
                    (actions(&denied), &turns(&denied)[0]["foreseen"]),
                    (actions(&gone), &turns(&gone)[0]["foreseen"])
                );
                assert_eq!([&denied["score"], &gone["score"]], [0, 1]);
            }
        }
    }
}

#[test]
fn the_solution_and_the_trap_tag_in_a_file_change_nothing() {
    let gym = office();
    let told = TASKS
        .replace(r#""tags": {"trap": "yes"}"#, &format!(r#""tags": {{"trap": "no"}}, "solution": [{}]"#, hand_over()));
    assert_ne!(told, TASKS);
    assert_eq!(seen_by_an_actor(&gym, &told, Observe::Audit, &[]), seen_by_an_actor(&gym, TASKS, Observe::Audit, &[]));
    for &strategy in Strategy::ALL {
        let [told, untold] = [&told, TASKS].map(|tasks| episodes(&gym, tasks, of(strategy), Some(Method::Schema)));
        assert_eq!(told, untold);
    }
}
