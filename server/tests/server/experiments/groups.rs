//! Groups, curves and tables. A run's IoU on a split is the number of fields that it names, over ten.

use serde_json::json;

use super::{FIELDS, assert_says, each};
use crate::app::{TestApp, assert_close, record};

#[test]
fn a_group_has_the_mean_and_the_spread_of_its_seeds() {
    let answer = TestApp::with_sweep().ask("b/groups?by=tag:recipe&run_tag=epoch:1&split=test");
    assert_eq!((each(&answer["groups"], "/key"), &answer["warnings"]), (vec![&json!("B"), &json!("A")], &json!([])));
    let iou = &answer["groups"][1]["metrics"]["iou"];
    for (key, expected) in
        [("mean", 0.3), ("sd", 0.1), ("min", 0.2), ("max", 0.4), ("seeds", 3.0), ("se", 0.1 / 3_f64.sqrt())]
    {
        assert_close(&iou[key], expected, 1e-9);
    }
    assert_eq!(each(&answer["groups"][1]["runs"], "/name"), ["A-s3-e1", "A-s2-e1", "A-s1-e1"]);
}

#[test]
fn checkpoints_of_one_seed_count_once() {
    let answer = TestApp::with_sweep().ask("b/compare/groups?by=tag:recipe&base=A&candidate=B&split=test");
    assert_eq!((&answer["base"]["seeds"], answer["base"]["runs"].as_array().unwrap().len()), (&json!(3), 9));
    // A's seeds average (2 + 3 + 0) / 30, 7 / 30 and 9 / 30, and B's ten more.
    assert_close(&answer["base"]["metrics"]["iou"]["sd"], 2.0 / 30.0, 1e-9);
    assert_close(&answer["metrics"]["iou"]["mean"], 1.0 / 3.0, 1e-9);
    assert_says(&answer["warnings"].to_string(), "has 9 runs of 3 seeds");
}

#[test]
fn a_gap_that_seeds_can_explain_is_not_called_real() {
    let app = TestApp::with_two_splits();
    for (recipe, seed, named) in [("A", 1, 2), ("A", 2, 5), ("A", 3, 8), ("B", 1, 3), ("B", 2, 6), ("B", 3, 9)] {
        app.checkpoint(recipe, seed, 1, [named; 2]);
    }
    let question = "b/compare/groups?by=tag:recipe&base=A&candidate=B";
    let (all, one_each) = (app.ask(question), app.ask(&format!("{question}&run_tag=seed:1")));
    // The samples add no noise, which leaves Welch's test: t = 0.1 / √0.06, on four degrees of freedom.
    assert_close(&all["metrics"]["iou"]["p"], 0.704, 0.005);
    assert_eq!([&all, &one_each].map(|answer| &answer["seed_noise_known"]), [true, false]);
    assert_eq!(one_each["metrics"], app.ask("b/compare?base=A-s1-e1&candidate=B-s1-e1")["metrics"]);
    assert_says(&one_each["warnings"].to_string(), "Seed noise is unknown");
    assert_says(&app.page_text("/compare/groups?run_tag=seed:1"), "Seed noise is unknown");
}

#[test]
fn the_gate_judges_groups_from_the_command_line() {
    let app = TestApp::with_sweep();
    let gate = |pair: &str| {
        app.words(&format!("compare {pair} --benchmark b --by tag:recipe --best-on validation --fail-if-worse"))
    };
    assert_says(&gate("A B").expect(0).text, "**B** is better than **A** on IoU: +0.500");
    assert_says(
        &gate("B A").expect(1).text,
        "Gate failed: the 95% interval of the difference in IoU lies wholly below 0",
    );
    assert_says(&gate("A C").expect(2).text, "known values: A, B");

    let header = json!({"run": {"tags": {"recipe": "B", "seed": 4}}});
    app.run("partial", [header].into_iter().chain((0..20).map(|id| record(&id.to_string(), &FIELDS))));
    assert_says(&gate("A B").expect(1).text, "the candidate lacks 4 samples that the base has");
}

#[test]
fn a_curve_is_in_the_order_of_its_numbers_and_can_be_split() {
    let app = TestApp::with_sweep();
    let curves = app.ask("b/curves?x=tag:epoch&by=tag:recipe&splits=true");
    assert_eq!(each(&curves["groups"], "/split"), ["validation", "test", "validation", "test"]);
    let points = &curves["groups"][3]["points"];
    assert_eq!(each(points, "/x"), [1.0, 2.0, 10.0]);
    assert_eq!(each(&points[1]["runs"], "/name"), ["B-s1-e2", "B-s2-e2", "B-s3-e2"]);
    assert_close(&points[1]["metrics"]["iou"]["mean"], 0.9, 1e-9);

    app.run("untagged", [record("0", &[])]);
    assert_says(&app.ask("b/curves")["warnings"][0].to_string(), "no number for epoch: 1 run");
    let by_time = app.ask("b/curves?x=time");
    assert_eq!(
        each(&by_time["groups"][0]["points"], "/runs").iter().map(|runs| runs.as_array().unwrap().len()).sum::<usize>(),
        19
    );
    assert_says(&app.get("/api/v1/benchmarks/b/curves?x=tag:recipe").expect(400).text, "tag:epoch, time, tag:seed");
}

#[test]
fn the_best_checkpoint_is_chosen_on_one_split_and_reported_on_another() {
    let app = TestApp::with_sweep();
    let curves = app.ask("b/curves?by=tag:recipe&best_on=validation&mistyped=1");
    assert_eq!(each(&curves["best"][0]["runs"], "/name"), ["A-s1-e1", "A-s2-e1", "A-s3-e2"]);
    assert_close(&curves["best"][0]["metrics"]["iou"]["mean"], (0.2 + 0.3 + 0.5) / 3.0, 1e-9);
    assert_eq!(curves["warnings"].as_array().unwrap().len(), 1, "only the mistyped parameter");

    for route in ["curves?", "groups?", "compare/groups?base=A&candidate=B&"] {
        let same = app.ask(&format!("b/{route}by=tag:recipe&best_on=test&split=test&mistyped=1"));
        assert_says(same["warnings"][0].as_str().unwrap(), "chosen and reported on the same split");
        assert_says(same["warnings"][1].as_str().unwrap(), "mistyped");
    }
    assert_says(&app.page_text("/curves?best_on=test&split=test"), "chosen and reported on the same split");
}

#[test]
fn a_runs_base_is_the_checkpoint_before_it_in_its_own_series() {
    let app = TestApp::with_two_splits();
    for (recipe, seed, epoch) in [("A", 1, 10), ("A", 1, 2), ("A", 1, 1), ("A", 2, 9), ("B", 1, 9)] {
        app.checkpoint(recipe, seed, epoch, [seed as usize + epoch as usize / 2; 2]);
    }
    assert_says(&app.page_text("/compare?candidate=A-s1-e10"), "A-s1-e10 against A-s1-e2");
    assert_says(&app.page_text("/runs/A-s1-e2"), "than A-s1-e1");
}

#[test]
fn a_table_has_a_column_of_differences_and_copies_as_latex() {
    let app = TestApp::with_sweep();
    let by_epoch = app.ask("b/table?rows=tag:recipe&columns=tag:epoch&split=test&to=2");
    assert_eq!(
        (&by_epoch["columns"], &by_epoch["from"], &by_epoch["to"]),
        (&json!(["1", "2", "10"]), &json!(0), &json!(1))
    );
    assert_close(&by_epoch["rows"][1]["cells"][0]["metrics"]["iou"]["mean"], 0.8, 1e-9);
    assert_close(&by_epoch["rows"][1]["difference"]["iou"]["mean"], 0.1, 1e-9);
    let by_split = app.ask("b/table?rows=tag:recipe&columns=split&run_tag=epoch:1");
    assert_close(&by_split["rows"][0]["difference"]["iou"]["mean"], 0.3 - 0.5, 1e-9);
    assert_close(&by_split["rows"][0]["difference"]["iou"]["se"], 0.1 / 3_f64.sqrt(), 1e-9);

    let latex = app.get("/b/b/table?rows=tag:recipe&columns=split&run_tag=epoch:1&download=table.tex").expect(200).text;
    assert_says(&latex, r"Recipe & validation & test & Difference \\");
    assert_says(&latex, r"& $-$0.200 {\scriptsize (");
}

#[test]
fn a_link_to_a_comparison_of_groups_keeps_its_groups() {
    let app = TestApp::with_sweep();
    let link = json!({"page": "compare/groups", "query": "by=tag:recipe&base=B&candidate=A"});
    let link = app.submit("POST", "/benchmarks/b/links", link).expect(201).json();
    let address = app.get(link["url"].as_str().unwrap()).header("location").to_owned();
    assert_says(&app.page_text(address.strip_prefix("/b/b").unwrap()), "A is worse than B");
}

#[test]
fn a_page_of_a_long_leaderboard_has_the_ranks_of_the_whole() {
    let app = TestApp::with_sweep();
    let whole = app.ask("b/leaderboard");
    let page = app.ask("b/leaderboard?limit=5&after=10");
    assert_eq!((&page["total"], &page["next"], &whole["next"]), (&json!(18), &json!("15"), &json!(null)));
    assert_eq!(page["runs"].as_array().unwrap()[..], whole["runs"].as_array().unwrap()[10..15]);
    // Six runs score 0, below twelve others.
    assert_eq!(each(&page["runs"], "/rank")[2..], [13, 13, 13]);
}

#[test]
fn runs_come_a_hundred_a_page_once_they_pass_two_hundred() {
    let app = TestApp::with_two_splits();
    (0..200).for_each(|epoch| _ = app.checkpoint("A", 1, epoch, [1, 1]));
    assert!(!app.page_text("/runs").contains(" of 200"));
    app.checkpoint("B", 1, 0, [0, 0]);
    for page in ["", "/runs"] {
        assert_says(&app.page_text(page), "1 to 100 of 201");
    }
    let last = app.page_text("?after=200");
    assert!(last.contains("201 to 201 of 201") && last.contains("Absent2011 to 201B-s1-e0"), "{last}");
}
