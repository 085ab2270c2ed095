//! No small input makes a large page. `scripts/benchmark shapes` times the same shapes.

use serde_json::{Value, json};

use crate::app::{TestApp, record, with};

/// The page, which must be under 2 MB.
#[track_caller]
fn light(app: &TestApp, below: &str) -> String {
    let page = app.get(&format!("/b/b/{below}")).expect(200).text.replace("<!>", "");
    assert!(page.len() < 2_000_000, "{below} has {} bytes", page.len());
    page
}

/// The run `r` is right on the even samples, and has nothing right on the odd ones.
fn benchmark_with(samples: usize, keys: impl Fn(usize) -> Value) -> TestApp {
    let app = TestApp::new();
    app.benchmark((0..samples).map(|number| with(record(&format!("s{number}"), &["t.a"]), keys(number))));
    for name in ["r", "q"] {
        app.run(name, (0..samples).map(|number| record(&format!("s{number}"), &[["t.a", "t.b"][number % 2]])));
    }
    app
}

#[test]
fn each_sample_may_have_a_tag_of_its_own() {
    // Dense codes would take 6.4 GB.
    let app = benchmark_with(40_000, |number| json!({"tags": {format!("n{number}"): format!("v{number}")}}));
    let score = |filter: &str| app.ask(&format!("b/leaderboard?{filter}"))["runs"][0]["metrics"]["iou"].clone();
    assert_eq!((&score("tag=n8:v8")["mean"], &score("tag=n9:v9")["mean"]), (&json!(1.0), &json!(0.0)));
    assert_eq!(score("tag=n8:v8&tag=n9:v9")["n"], 0);
    assert_eq!(app.ask("b/samples?q=v39999")["total"], 1);
    light(&app, "");
}

#[test]
fn a_long_table_is_cut_after_it_is_sorted() {
    let app = benchmark_with(20_000, |number| json!({"tags": {"key": format!("v{number}")}}));
    assert!(light(&app, "slices?by=tag:key").contains("300 of 20,000 rows"));
    assert!(light(&app, "slices?by=tag:key&order=-slices.key").contains(">v19999<"));
    assert_eq!(app.get("/b/b/slices?by=tag:key&download=slices.csv").text.lines().count(), 20_001);
}

#[test]
fn many_steps_are_thinned_and_each_opens_its_samples() {
    let app = benchmark_with(1500, |number| json!({"trajectory": format!("t{}", number % 3), "step": number / 3 + 1}));
    let page = light(&app, "horizon?mode=upto");
    assert!(page.contains("100 of 500 steps are shown") && page.contains("k = 1<") && page.contains("last_step=500"));
    assert_eq!(app.ask("b/samples?last_step=7")["total"], 21);
    assert!(app.get("/b/b/horizon?mode=upto&download=horizon.csv").text.contains("k = 499"));
}

#[test]
fn an_address_has_a_limit_and_its_chips_are_few() {
    let app = benchmark_with(2, |_| json!({}));
    let filters = |number: usize| (0..number).map(|table| format!("table=t{table}&")).collect::<String>();
    assert!(light(&app, &format!("samples?{}", filters(700))).contains("table: 700 values"));
    assert!(app.get(&format!("/b/b/samples?{}", filters(5000))).expect(400).text.contains("limit of 8,000 characters"));
}

#[test]
fn a_huge_value_and_a_long_trace_are_cut_and_say_so() {
    let (app, huge) = (TestApp::new(), |letter: &str| format!("t.a=start{}end", letter.repeat(5_000_000)));
    app.benchmark([with(record("s", &[&huge("x")]), json!({"state": huge("z")}))]);
    let trace: Vec<_> = (0..50_000).map(|number| json!({"role": "user", "content": number.to_string()})).collect();
    app.run("r", [with(record("s", &[&huge("y")]), json!({"trace": trace}))]);
    let page = light(&app, "diff?sample=s");
    assert!(page.contains("4,980,000 characters not shown") && page.contains("The first 150 of 50,000 entries"));
}

#[test]
fn a_page_has_the_latest_notes() {
    let app = benchmark_with(2, |_| json!({}));
    for number in 0..60 {
        let note = json!({"run": "r", "sample": "s0", "author": "a", "text": format!("note {number}.")});
        app.submit("POST", "/benchmarks/b/notes", note).expect(201);
    }
    for page in ["runs/r?", "diff?sample=s0"] {
        let latest = light(&app, page);
        assert!(
            latest.contains("The latest 50 of 60 threads")
                && latest.contains("note 59.")
                && !latest.contains("note 0.")
        );
        assert!(light(&app, &format!("{page}&all=notes")).contains("note 0."));
    }
}

#[test]
fn json_on_standard_output_has_no_control_or_direction_characters() {
    let (app, awkward) = (benchmark_with(2, |_| json!({})), "a\u{1b}\u{7f}\u{9b}\u{202e}\u{200f}\u{2066}z");
    app.submit("PATCH", "/benchmarks/b/runs/r", json!({"name": awkward})).expect(200);
    for command in [&["list"][..], &["leaderboard"], &["compare", "q", awkward]] {
        let printed = app.cli(&[command, &["--benchmark", "b", "--format", "json"]].concat()).expect(0);
        assert!(printed.text.trim_end().bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{}", printed.text);
        assert!(printed.json().to_string().contains(&json!(awkward).to_string()));
    }
}
