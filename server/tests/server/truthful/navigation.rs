//! A view changes only when the reader changes it, and a link outlives what it is not about.

use regex::Regex;
use serde_json::json;

use super::{copied_link, finding, found, links_to, page, tabs, untidy};
use crate::app::{TestApp, record};

#[test]
fn the_order_of_the_runs_does_not_turn_regressions_into_gains() {
    let app = untidy("cascade");
    let worse = &app.ask("b/compare?base=retried&candidate=tidy")["metrics"]["iou"];
    assert_ne!(worse["worse"], worse["better"]);
    let old_address = page(&app, "/b/b/samples?run=retried&run=tidy&difference=-1..0");
    // The form sends its hidden fields again, and would send the runs in the picker's order.
    let hidden = Regex::new(r#"name="((?:base|candidate|difference)" value="[^"]*)"#).unwrap();
    let carried = found(&hidden, &old_address).join("&").replace("\" value=\"", "=");
    let sorted = page(&app, &format!("/b/b/samples?sort=id&run=tidy&run=retried&{carried}"));
    for html in [page(&app, &copied_link(&app, "b", &old_address)), old_address, sorted] {
        assert!(finding(&html).starts_with(&format!("{} samples", worse["worse"])), "{}", finding(&html));
    }
}

#[test]
fn a_choice_of_runs_survives_the_samples_and_their_diffs() {
    let app = untidy("cascade");
    for view in ["", "run=flaky", "run=flaky&run=tidy"] {
        let start = tabs(&page(&app, &format!("/b/b?{view}")));
        let list = page(&app, &format!("/b/b/samples?sort=disagreement&{view}"));
        let diff = page(&app, &links_to("/b/b/diff?", &list)[0]);
        let others = links_to("/b/b/diff?", &diff).into_iter().chain(links_to("/b/b/runs/", &diff));
        let others = others.filter(|address| !address.contains("download")).map(|address| page(&app, &address));
        [list, diff.clone()].into_iter().chain(others).for_each(|html| assert_eq!(tabs(&html), start));
    }
}

#[test]
fn a_regression_is_drawn_for_both_runs_and_noted_for_the_candidate_and_wrong_values_are_not_green() {
    let app = TestApp::new();
    app.benchmark([record("s", &["a.x=1", "b.y=1"])]);
    app.run("before", [record("s", &["a.x=1", "b.y=1"])]);
    let candidate = app.run("after", [record("s", &["a.x=2"])]);
    let compare = page(&app, "/b/b/compare?base=before&candidate=after");
    let sorted = page(&app, "/b/b/samples?base=before&candidate=after&difference=-1..0&sort=id");
    let [nodes, drawn_for, note_about] = [
        r##"href="#row-\d+" class="node (\w+)""##,
        r#"<h2><span class="run-name[^>]*>(\w+)</span>"#,
        r#"<select name="run">.*?value="(\w+)""#,
    ]
    .map(|pattern| Regex::new(pattern).unwrap());
    for list in [compare, sorted] {
        let diff = page(&app, &links_to("/b/b/diff?", &list)[0]);
        assert_eq!(found(&nodes, &diff), ["match", "match", "wrong", "missed"]);
        assert_eq!(found(&drawn_for, &diff), ["before", "after"]);
        assert_eq!(found(&note_about, &diff), [&*candidate]);
        assert!(page(&app, &links_to("/b/b/compare", &diff)[0]).contains("<h1>after against before<"));
    }
}

#[test]
fn a_link_to_a_diff_outlives_other_runs() {
    for view in ["", "run=tidy&run=flaky", "base=flaky&candidate=tidy&difference=0..1"] {
        let app = untidy("cascade");
        let tidy = format!("run={}", app.ask("b/runs/tidy")["id"].as_str().unwrap());
        let diffs = links_to("/b/b/diff?", &page(&app, &format!("/b/b/samples?{view}")));
        let address =
            diffs.iter().find(|address| address.contains(&tidy) && address.matches("run=").count() == 1).unwrap();
        let before = page(&app, address);
        let (copied, to_all) = (copied_link(&app, "b", &before), copied_link(&app, "b", &page(&app, "/b/b")));
        let health = copied_link(&app, "b", &page(&app, "/b/b/health"));
        app.request("DELETE", "/api/v1/benchmarks/b/runs/flaky", "text/plain", ()).expect(204);
        for address in [address, &copied] {
            assert_eq!(finding(&page(&app, address)), finding(&before), "{address}");
        }
        app.get(&health).expect(200);
        // A leaderboard without the run would be another leaderboard.
        app.get(&to_all).expect(410);
    }
}

#[test]
fn a_label_whose_last_note_is_gone_matches_nothing() {
    let app = untidy("cascade");
    let note = json!({"sample": "1", "author": "a", "labels": ["odd"]});
    let note = app.submit("POST", "/benchmarks/b/notes", note).expect(201).json();
    assert!(finding(&page(&app, "/b/b/samples?label=odd")).starts_with("1 sample"));
    let path = format!("/api/v1/benchmarks/b/notes/{}", note["id"].as_str().unwrap());
    app.request("DELETE", &path, "text/plain", ()).expect(204);
    let list = page(&app, "/b/b/samples?label=odd");
    assert_eq!(finding(&list), "No sample matches.");
    for address in tabs(&list).into_iter().chain(tabs(&page(&app, "/b/b?run_label=odd"))) {
        assert!(page(&app, &address).contains("Nothing has the label"), "{address}");
    }
    assert_eq!(
        app.ask("b/samples?label=odd")["warnings"],
        json!(["nothing has the label \"odd\", so it matches nothing"])
    );
}
