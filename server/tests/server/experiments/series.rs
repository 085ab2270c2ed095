//! Which runs are one training, however people tag them.

use serde_json::{Value, json};

use super::{FIELDS, assert_says};
use crate::app::{TestApp, record};

impl TestApp {
    fn tagged(&self, name: &str, tags: Value, samples: std::ops::Range<usize>) {
        let predictions = samples.map(|id| record(&id.to_string(), &FIELDS[..(id + name.len()) % 10]));
        self.run(name, [json!({"run": {"tags": tags}})].into_iter().chain(predictions));
    }

    /// Two recipes of three checkpoints, named like `A2`, with no seed.
    fn with_series(more: impl Fn(&str, u32) -> Value) -> Self {
        let app = Self::with_two_splits();
        for epoch in 1..=3 {
            for recipe in ["A", "B"] {
                let tags = crate::app::with(json!({"arm": recipe}), more(recipe, epoch));
                app.tagged(&format!("{recipe}{epoch}"), tags, 0..24);
            }
        }
        app
    }
}

#[test]
fn tags_that_describe_a_checkpoint_split_no_series_and_invent_no_seeds() {
    let taggings: [fn(&str, u32) -> Value; 8] = [
        |_, epoch| json!({"epoch": epoch, "lr": if epoch < 3 { 0.1 } else { 0.01 }}),
        |arm, epoch| json!({"epoch": epoch, "best": (arm, epoch) == ("A", 2)}),
        |arm, epoch| {
            if (arm, epoch) == ("A", 2) { json!({"epoch": epoch, "keep": true}) } else { json!({"epoch": epoch}) }
        },
        |arm, epoch| json!({"epoch": epoch, "path": format!("/out/{arm}/{epoch}.pt")}),
        |_, epoch| json!({"epoch": epoch, "tokens": 1000 * epoch}),
        |_, epoch| json!({"epoch": epoch / 2, "step": 100 * epoch}),
        |_, epoch| json!({"checkpoint": format!("checkpoint-{}", 50 * epoch)}),
        // The two never log at the same step.
        |arm, epoch| json!({"step": 100 * epoch + if arm == "A" { 0 } else { 50 }}),
    ];
    for tagging in taggings {
        let app = TestApp::with_series(tagging);
        for (candidate, base) in [("A3", "A2"), ("A2", "A1"), ("B3", "B2")] {
            assert_says(
                &app.page_text(&format!("/compare?candidate={candidate}")),
                &format!("{candidate} against {base}"),
            );
        }
        let answer = app.ask("b/compare/groups?by=tag:arm&base=A&candidate=B");
        assert_eq!([&answer["base"]["seeds"], &answer["candidate"]["seeds"]], [1, 1], "{}", tagging("A", 2));
        assert!(!answer["warnings"].to_string().contains("differ in"), "{answer}");
    }
}

#[test]
fn a_sweep_of_learning_rates_is_not_passed_off_as_seeds() {
    let app = TestApp::with_two_splits();
    for run in 0..6 {
        app.tagged(&format!("r{run}"), json!({"arm": run % 2, "lr": 0.001 * f64::from(run + 1)}), 0..24);
    }
    assert_says(
        &app.ask("b/compare/groups?by=tag:arm&base=0&candidate=1")["warnings"].to_string(),
        r#"differ in \"lr\""#,
    );
    assert_says(&app.ask("b/groups?by=tag:amr")["warnings"].to_string(), "No run has the tag");
}

#[test]
fn a_seed_with_nothing_to_choose_on_fails_the_gate() {
    let app = TestApp::with_sweep();
    app.tagged("B-s4", json!({"recipe": "B", "seed": 4, "epoch": 1}), 12..24);
    let verdict = app.ask("b/gate?by=tag:recipe&base=A&candidate=B&best_on=validation");
    assert_eq!(verdict["reasons"], json!(["the candidate has 1 run with no score"]));
    assert_says(&verdict["warnings"].to_string(), "B-s4");
}

#[test]
fn curves_do_not_lead_to_a_test_that_takes_their_checkpoints_for_seeds() {
    let app = TestApp::with_series(|_, epoch| json!({"tokens": 1000 * epoch}));
    let page = app.page_text("/curves?x=tag:tokens&by=tag:arm&best_on=validation");
    assert!(page.contains("take each for a seed of its own") && !page.contains("Test one group"), "{page}");
    assert_says(&app.page_text("/compare/groups?by=tag:arm&best_on=validation"), "nothing to choose among");
}

#[test]
fn a_batch_size_names_a_series_though_it_moves_the_steps() {
    let app = TestApp::with_two_splits();
    for (batch, epoch) in [(32, 1), (32, 2), (64, 1), (64, 2), (128, 1), (128, 2)] {
        let tags = json!({"batch": batch, "epoch": epoch, "step": epoch * 6400 / batch, "seed": 0});
        app.tagged(&format!("b{batch}-e{epoch}"), tags, 0..24);
    }
    assert_says(&app.page_text("/compare?candidate=b64-e2"), "b64-e2 against b64-e1");
}
