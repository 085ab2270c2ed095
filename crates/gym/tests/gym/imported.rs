//! `learned` on an imported benchmark.

use cascadeboard_gym::{Error, HeldOut, PredictOptions, predict_held_out};
use cascadeboard_model::{Change, Json, Sample};
use serde_json::{Value, json};

use crate::fixtures::{STRICT, changed, lines, text};

fn sample(id: usize, split: &str, action: Value, changes: &[[&str; 4]]) -> Sample {
    Sample {
        id: id.to_string().into(),
        split: Some(split.into()),
        action: Some(Json::of(&action)),
        changes: changes.iter().map(|[table, field, old, new]| Change::new(table, field, old, new)).collect(),
        ..Sample::default()
    }
}

/// Six to train on and two to predict. A ticket takes its title from the action, and an urgent one pages someone.
fn tickets() -> Vec<Sample> {
    let ticket = |id: usize| {
        let (title, urgency) = (format!("title {id}"), ["low", "high"][id % 2]);
        let action = json!({"tool_name": "open_ticket", "parameters": {"title": title, "urgency": urgency}});
        let changes = [["ticket", "title", "", &title], ["page", "state", "idle", "sent"]];
        sample(id, if id < 6 { "train" } else { "test" }, action, &changes[..=id % 2])
    };
    (0..8).map(ticket).collect()
}

fn run(samples: Vec<Sample>, split: Option<&str>) -> Result<(HeldOut, Vec<Value>), Error> {
    let mut out = Vec::new();
    let held_out = predict_held_out(samples, split, &[], &PredictOptions::default(), &mut out)?;
    Ok((held_out, lines(&out)))
}

#[test]
fn it_learns_from_any_action_and_predicts_only_the_other_samples() {
    let (held_out, run) = run(tickets(), None).unwrap();
    assert_eq!(held_out, HeldOut { train_split: "train".into(), trained_on: 6, predictions: 2, unseen_tools: 0 });
    assert_eq!(run[0]["run"]["tags"]["train_split"], "train");
    assert_eq!(Vec::from_iter(run[1..].iter().map(|it| text(it, "id"))), ["6", "7"]);
    assert_eq!(changed(&run[1], STRICT), [["ticket", "title", "", "title 6"]].into());
    assert_eq!(
        changed(&run[2], STRICT),
        [["ticket", "title", "", "title 7"], ["page", "state", "idle", "sent"]].into()
    );
}

#[test]
fn neither_the_truth_nor_the_response_of_another_split_counts() {
    let mut altered = tickets();
    for sample in &mut altered[6..] {
        sample.changes = vec![Change::new("secret", "secret", "", "secret")];
    }
    // In training the response tells the outcome, and outside it tells the opposite.
    for (id, sample) in altered.iter_mut().enumerate() {
        let response = Json::of(&(id % 2 == usize::from(id < 6)));
        let mut action = sample.action.as_ref().unwrap().members().unwrap();
        action.insert("response".into(), response.clone());
        sample.action = Some(Json::of(&action));
        sample.extra.insert("tool_response".into(), response);
    }
    assert_eq!(run(altered, None).unwrap(), run(tickets(), None).unwrap());
}

#[test]
fn old_values_come_from_the_state_whatever_the_records_ids() {
    let sale = |id: usize| {
        let (line, product, stock) = (format!("L{id}"), format!("P{id}"), 50 + id * id);
        let action = json!({"tool": "sell", "parameters": {"line": line, "amount": id + 1}});
        let state = json!({"lines": {line: {"product": product}}, "products": {product: {"stock": stock}}});
        let change = ["products", "stock", &stock.to_string(), &(stock - id - 1).to_string()];
        Sample { state: Some(Json::of(&state)), ..sample(id, if id < 5 { "old" } else { "new" }, action, &[change]) }
    };
    let (_, run) = run((0..6).map(sale).collect(), Some("old")).unwrap();
    assert_eq!(changed(&run[1], STRICT), [["products", "stock", "75", "69"]].into());
}

#[test]
fn an_action_cut_from_a_log_is_learned_by_its_table_and_writes_its_own_fields() {
    let update = |table: &str, fields: Value| json!({"tool": "update", "parameters": {"table": table, "record": "r", "fields": fields}, "inferred": true});
    let closing = [["incident", "state", "2", "7"], ["incident", "active", "1", "0"]];
    let samples = vec![
        sample(0, "train", update("incident", json!({"state": "7"})), &closing),
        sample(1, "test", update("incident", json!({"state": "7"})), &[]),
        sample(2, "test", update("problem", json!({"state": "7"})), &[]),
    ];
    let (held_out, run) = run(samples, None).unwrap();
    assert_eq!(changed(&run[1], STRICT), closing.into());
    assert_eq!((changed(&run[2], STRICT), held_out.unseen_tools), ([["problem", "state", "", "7"]].into(), 1));
}

#[test]
fn a_split_that_cannot_be_trained_on_is_refused() {
    let each = |change: fn(&mut Sample)| {
        let mut samples = tickets();
        samples.iter_mut().for_each(change);
        samples
    };
    let refusals = [
        (tickets(), Some("dev"), r#"give --train-split one of "test", "train""#),
        (tickets().split_off(6), None, r#"no split "train""#),
        (each(|it| it.split = None), None, "--split train=PATH"),
        (each(|it| it.split = Some("train".into())), None, "leaves none to predict"),
        (each(|it| it.action = None), None, "nothing to learn from"),
    ];
    for (samples, split, phrase) in refusals {
        let error = run(samples, split).unwrap_err();
        assert!(format!("{error} {}", error.help().unwrap()).contains(phrase), "{error}");
    }
}
