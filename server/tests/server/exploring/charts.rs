//! What the address can say of a chart.

use serde_json::json;

use crate::{
    app::{TestApp, record, with},
    snapshots::PageText,
    truthful::{finding, page},
};

/// Run `n` is right on all but `n + 1` of the 40 shifted samples. Gives their ids too.
fn runs(count: usize) -> (TestApp, Vec<String>) {
    let app = TestApp::new();
    let keys = |n: usize| json!({"split": (["in_distribution", "shift"][n / 40]), "trajectory": (n / 2).to_string(), "step": 1 + n % 2});
    app.benchmark((0..80).map(|n| with(record(&n.to_string(), &["t.a"]), keys(n))));
    let answer =
        |run: usize, n: usize| record(&n.to_string(), if (40..=40 + run).contains(&n) { &[] } else { &["t.a"] });
    let ids = (0..count).map(|run| app.run(&format!("run{run}"), (0..80).map(|n| answer(run, n)))).collect();
    (app, ids)
}

fn drawn(app: &TestApp, address: &str) -> String {
    PageText::of(&app.get(address).expect(200).text).text
}

#[test]
fn a_hidden_run_leaves_the_chart_and_its_file_and_no_figure_changes() {
    let (app, ids) = runs(2);
    let address = format!("/b/b/shift?hide={}", ids[1]);
    let html = page(&app, &address);
    assert!(html.contains("run0 on shift: 0.975") && !html.contains("run1 on shift"));
    assert_eq!(finding(&html), finding(&page(&app, "/b/b/shift")));
    let file = drawn(&app, &format!("{address}&download=shift.svg"));
    assert!(
        file.contains("1 of its 2 runs is hidden. View") && file.contains("Run: run0.") && !file.contains("run1 on"),
        "{file}"
    );
}

#[test]
fn the_axis_fits_the_data_unless_it_is_asked_to_start_at_zero() {
    let (app, _) = runs(1);
    let has_tick = |address: &str| drawn(&app, address).contains(" 0.2 ");
    assert!(!has_tick("/b/b/shift?download=shift.svg") && has_tick("/b/b/shift?download=shift.svg&zero=true"));
}

#[test]
fn bands_are_for_a_few_runs_and_the_scatter_is_for_all() {
    let (app, ids) = runs(20);
    let bands =
        |view| app.get(&format!("/b/b/horizon?download=horizon.svg&{view}")).text.matches(r#"opacity="0.16""#).count();
    assert_eq!([bands("run=run0&run=run1"), bands("")], [2, 0]);
    let scatter = drawn(&app, "/b/b/shift?download=scatter.svg");
    assert_eq!(scatter.matches(") on in_distribution").count(), 20);
    assert!(scatter.contains("run19 on shift: 0.500"));
    let without_one = app.get(&format!("/b/b/shift?download=scatter.svg&hide={}", ids[19])).text;
    assert!(!without_one.contains("run19 on") && without_one.contains("\n19 runs.\n"), "{without_one}");
}
