//! Checkpoints, seeds and metrics of a training loop's own.

mod bulk;
mod groups;
mod metrics;
mod scores;
mod series;

use serde_json::{Value, json};

use crate::app::{TestApp, TestResponse, record, with};

const FIELDS: [&str; 10] = ["t.a", "t.b", "t.c", "t.d", "t.e", "t.f", "t.g", "t.h", "t.i", "t.j"];

impl TestApp {
    /// The benchmark `b`, of 24 samples with ten changes each: 0 to 11 in the split `validation`, the rest in `test`.
    fn with_two_splits() -> Self {
        let app = Self::new();
        let keys = |id: usize| json!({"split": (["validation", "test"][id / 12]), "world": format!("w{}", id % 12), "tags": {"team": "=red"}});
        app.benchmark((0..24).map(|id| with(record(&id.to_string(), &FIELDS), keys(id))));
        app
    }

    /// `named` is how many of its ten fields the run names, on `validation` and on `test`.
    fn checkpoint(&self, recipe: &str, seed: u32, epoch: u32, named: [usize; 2]) -> String {
        let header = json!({"run": {"tags": {"recipe": recipe, "seed": seed, "epoch": epoch}}});
        let predictions = (0..24).map(|id: usize| record(&id.to_string(), &FIELDS[..named[id / 12]]));
        self.run(&format!("{recipe}-s{seed}-e{epoch}"), [header].into_iter().chain(predictions))
    }

    /// Recipe A's seeds name 2, 3 and 4 fields on `test` at epoch 1, and B's 7, 8 and 9. At epoch 2 each names one more,
    /// and at epoch 10 none. On `validation` epoch 1 is best, except for seed 3, whose epoch 2 is.
    fn with_sweep() -> Self {
        let app = Self::with_two_splits();
        for (recipe, least) in [("A", 1), ("B", 6)] {
            for seed in 1..=3 {
                let named = least + seed as usize;
                app.checkpoint(recipe, seed, 1, [5, named]);
                app.checkpoint(recipe, seed, 2, [if seed == 3 { 6 } else { 4 }, named + 1]);
                app.checkpoint(recipe, seed, 10, [0, 0]);
            }
        }
        app
    }

    /// The text of a page, without its markup.
    fn page_text(&self, path: &str) -> String {
        let html = self.get(&format!("/b/b{path}")).expect(200).text;
        regex::Regex::new("<[^>]*>").unwrap().replace_all(&html, "").into()
    }

    fn words(&self, line: &str) -> TestResponse {
        self.cli(&line.split(' ').collect::<Vec<_>>())
    }
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(key).unwrap_or(&Value::Null)).collect()
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text}");
}
