//! Macro-F1 and the figures for each class, against scikit-learn and a bootstrap in NumPy.

use serde_json::json;

use super::{loaded, standing};
use crate::app::{assert_close, named};

#[test]
fn each_class_has_the_figures_of_scikit_learn() {
    let app = loaded(&["label"]);
    let classes = app.ask("label/classes");
    // `precision_recall_fscore_support`, with a failed call as a prediction of no class.
    for (run, class, figures) in [
        ("strong", "critical", [0.84615385, 0.91666667, 0.88, 12.0]),
        ("strong", "exploratory", [0.92857143, 0.72222222, 0.8125, 18.0]),
        ("strong", "noisy", [0.44444444, 0.66666667, 0.53333333, 6.0]),
        ("weak", "critical", [0.61538462, 0.66666667, 0.64, 12.0]),
        ("weak", "exploratory", [0.63157895, 0.66666667, 0.64864865, 18.0]),
        ("weak", "noisy", [1.0, 0.33333333, 0.5, 6.0]),
    ] {
        let all = named(&classes["runs"], run)["classes"].as_array().unwrap();
        let found = all.iter().find(|one| one["class"] == class).unwrap();
        for (key, figure) in ["precision", "recall", "f1", "support"].into_iter().zip(figures) {
            assert_close(&found[key], figure, 1e-8);
        }
    }
    let skipping = app.ask("label/leaderboard?failed=skip");
    assert_close(&named(&skipping["runs"], "weak")["metrics"]["macro_f1"]["mean"], 0.6085714285714285, 1e-12);
}

#[test]
fn each_cell_of_the_matrix_opens_its_own_samples() {
    let app = loaded(&["label"]);
    let classes = app.ask("label/classes");
    let cells = named(&classes["runs"], "weak")["cells"].as_array().unwrap();
    assert!(cells.contains(&json!({"truth": "noisy", "predicted": "exploratory", "count": 3.0, "samples": 3})));
    assert_eq!(cells.len(), 8);
    for cell in cells {
        let predicted = cell["predicted"].as_str().map_or("status=failed".into(), |class| format!("predicted={class}"));
        let behind = app.ask(&format!("label/samples?run=weak&truth={}&{predicted}", cell["truth"].as_str().unwrap()));
        assert_eq!(behind["total"].as_f64(), cell["count"].as_f64(), "{cell}");
    }
}

#[test]
fn the_bootstrap_agrees_with_an_independent_one() {
    let app = loaded(&["label"]);
    let of_run = |run| standing(&app, "label", run)["metrics"]["macro_f1"].clone();
    let difference = app.ask("label/compare?base=weak&candidate=strong")["metrics"]["macro_f1"].clone();
    // The least and most that 300 bootstraps of the 12 trajectories gave, with 1,000 draws each.
    for (estimate, range, runs) in [
        (of_run("strong"), 0.0875..0.1007, 1.0),
        (of_run("weak"), 0.0914..0.1025, 1.0),
        (difference, 0.1658..0.1863, 2.0),
    ] {
        let [mean, se] = ["mean", "se"].map(|key| estimate[key].as_f64().unwrap());
        assert!(range.contains(&se), "{estimate}");
        // Two classes are in all 12 trajectories, and one in 6. Student's t is for 11 degrees of freedom.
        let unseen = runs * (2.0 / 169.0 + 1.0 / 49.0) / 9.0;
        let reach = 2.200985 * (se * se + unseen).sqrt();
        assert_close(&estimate["low"], mean - reach, 1e-6);
        assert_close(&estimate["high"], mean + reach, 1e-6);
    }
}
