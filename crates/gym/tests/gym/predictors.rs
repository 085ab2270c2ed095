//! What each built-in predictor may see, and what it makes of it.

use std::collections::BTreeSet;

use cascadeboard_gym::{GenerateOptions, Method, PredictOptions, world::Access};
use serde_json::Value;

use crate::fixtures::{SHOP, STRICT, TestGym, changed, list, mean_iou, text};

fn answers(predictions: &[Value]) -> Vec<&Value> {
    predictions.iter().map(|prediction| &prediction["changes"]).collect()
}

fn traced<'a>(prediction: &'a Value, key: &str) -> BTreeSet<&'a str> {
    list(prediction, "trace").iter().flat_map(|entry| list(entry, key)).map(|name| name.as_str().unwrap()).collect()
}

#[test]
fn schema_is_exact_in_a_world_without_rules() {
    let source = TestGym::invented(2, 1);
    source.edit_worlds(|world| (world.rules, world.slas, world.access) = Default::default());
    let gym =
        TestGym::new(GenerateOptions { from: Some(source.path("worlds")), transitions: 300, ..Default::default() });
    for (sample, prediction) in gym.benchmark().iter().zip(&gym.predictions(Method::Schema)) {
        assert_eq!(changed(prediction, STRICT), changed(sample, STRICT));
    }
}

#[test]
fn rules_and_discovery_are_exact_where_nothing_collides_or_is_denied() {
    let source = TestGym::invented(4, 1);
    source.edit_worlds(|world| {
        world.access = Access::default();
        world.rules.iter_mut().zip(0..).for_each(|(rule, order)| rule.order = order);
    });
    let gym =
        TestGym::new(GenerateOptions { from: Some(source.path("worlds")), transitions: 600, ..Default::default() });
    assert_eq!(gym.generated.tiers[2], 0);
    for method in [Method::Rules, Method::Discovery, Method::Hybrid] {
        let run = gym.run(method, &PredictOptions { budget: 1000, ..PredictOptions::default() });
        for (sample, prediction) in gym.benchmark().iter().zip(&run[1..]) {
            assert_eq!(changed(prediction, STRICT), changed(sample, STRICT), "{method:?} {}", sample["id"]);
        }
    }
}

#[test]
fn rules_and_discovery_cannot_see_the_engines_order() {
    let gym = TestGym::of(SHOP, 100);
    let predict = || [Method::Rules, Method::Discovery].map(|method| gym.predictions(method));
    let before = predict();
    for seed in 1..5 {
        gym.edit_worlds(|world| world.engine_seed = seed);
        assert_eq!(predict(), before);
    }
}

#[test]
fn discovery_falls_to_schema_when_it_may_read_no_rules() {
    let gym = TestGym::invented(3, 300);
    let schema = gym.predictions(Method::Schema);
    assert_ne!(answers(&gym.predictions(Method::Discovery)), answers(&schema));
    let no_budget = gym.run(Method::Discovery, &PredictOptions { budget: 0, ..PredictOptions::default() });
    assert_eq!(answers(&no_budget[1..]), answers(&schema));

    // Reading records still corrects its state, which first matters in the second step.
    gym.edit_worlds(|world| world.access.deny_rules_of = world.dictionary.0.keys().cloned().collect());
    let discovery = gym.predictions(Method::Discovery);
    assert!(answers(&discovery).iter().step_by(5).eq(answers(&schema).iter().step_by(5)));

    gym.edit_worlds(|world| world.access.deny_records_of = world.access.deny_rules_of.clone());
    assert_eq!(answers(&gym.predictions(Method::Discovery)), answers(&schema));
}

#[test]
fn discovery_keeps_to_its_budget() {
    let run = TestGym::of(SHOP, 100).run(Method::Discovery, &PredictOptions { budget: 3, ..PredictOptions::default() });
    assert_eq!(run.iter().map(|prediction| list(prediction, "trace").len()).max(), Some(3));
}

#[test]
fn a_trace_says_which_of_the_truths_rules_were_read_or_refused() {
    let gym = TestGym::of(SHOP, 200);
    let mut refusals = 0;
    for (sample, prediction) in gym.benchmark().iter().zip(&gym.predictions(Method::Discovery)) {
        let rules = list(sample, "changes").iter().filter_map(|change| change["rule"].as_str());
        for rule in rules.filter(|_| sample["split"] == "in_distribution") {
            let is_denied = rule == "Release stock";
            assert_eq!(traced(prediction, "rules_refused").contains(rule), is_denied, "{rule}");
            assert_eq!(traced(prediction, "rules_read").contains(rule), !is_denied, "{rule}");
            refusals += usize::from(is_denied);
        }
    }
    assert!(refusals > 0);
}

#[test]
fn learned_gives_the_same_answers_whatever_the_rule_files_say() {
    let gym = TestGym::invented(3, 300);
    let predict = || [Method::Learned, Method::Rules].map(|method| gym.predictions(method));
    let [learned, rules] = predict();
    gym.edit_worlds(|world| (world.rules, world.slas, world.access, world.engine_seed) = Default::default());
    let [learned_after, rules_after] = predict();
    assert!(learned_after == learned && rules_after != rules);
}

#[test]
fn learned_induces_a_threshold_and_a_product_and_keeps_to_them_after_a_shift() {
    let world = r#"{
        "tables": {"u_line": {"u_quantity": {"type": "integer", "range": [1, 9]}, "u_price": {"type": "integer"},
                              "u_amount": {"type": "integer"}}},
        "rules": [{"name": "Price", "table": "u_line", "when": "before", "if": ["u_quantity above 4"],
                   "then": [{"do": "set", "values": {"u_amount": "=u_quantity * u_price"}}]}],
        "actions": [{"operation": "update", "table": "u_line", "fields": ["u_quantity"]}],
        "records": {"u_line": {"A": {"u_price": 11}, "B": {"u_price": 13}, "C": {"u_price": 17}}}}"#;
    let gym = TestGym::of(world, 500);
    for (sample, prediction) in gym.benchmark().iter().zip(&gym.predictions(Method::Learned)).step_by(5) {
        let parameters = &sample["action"]["parameters"];
        let quantity = text(parameters, "u_quantity").parse().unwrap_or(0);
        let price: u32 = text(&sample["state"]["u_line"][text(parameters, "id")], "u_price").parse().unwrap();
        let amount = list(prediction, "changes").iter().find(|change| change["field"] == "u_amount");
        assert_eq!(amount.map(|it| text(it, "new").parse().unwrap()), (quantity > 4).then_some(quantity * price));
    }
}

#[test]
fn hybrid_learns_what_discovery_is_refused() {
    let gym = TestGym::of(&SHOP.replace(r#"["Release stock"]"#, r#"["Total the order"]"#), 600);
    let score = |method| mean_iou(&gym.benchmark(), &gym.predictions(method), "in_distribution");
    let [schema, discovery, hybrid, learned] =
        [Method::Schema, Method::Discovery, Method::Hybrid, Method::Learned].map(score);
    assert!(schema < discovery && discovery < hybrid && schema < learned, "{schema} {discovery} {hybrid} {learned}");
}

#[test]
fn a_run_says_whose_state_it_went_on_from() {
    let gym = TestGym::of(SHOP, 25);
    for (method, name, rollout) in [
        (Method::Schema, "schema", "free"),
        (Method::Learned, "learned", "free"),
        (Method::Discovery, "discovery", "teacher_forced"),
        (Method::Rules, "rules", "free"),
        (Method::Hybrid, "hybrid", "teacher_forced"),
    ] {
        let header = &gym.run(method, &PredictOptions { seed: 7, ..PredictOptions::default() })[0]["run"];
        assert_eq!(header["tags"]["seed"], "7");
        assert_eq!(["name", "method", "rollout"].map(|key| text(header, key)), [name, name, rollout]);
    }
}
