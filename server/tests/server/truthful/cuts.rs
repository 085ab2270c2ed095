//! Nothing is cut, dropped or ignored in silence.

use serde_json::json;

use super::{finding, links_to, page, untidy};
use crate::app::{TestApp, named, record, with};

/// 214 samples, each with a tool and a table of its own, which `good` predicts and `poor` does not.
fn wide() -> TestApp {
    let (app, field) = (TestApp::new(), |id: u32| format!("t{id}.f"));
    let sample = |id: u32| {
        with(
            record(&id.to_string(), &[&field(id), &format!("u{id}.f")]),
            json!({"action": {"tool": format!("tool{id}")}}),
        )
    };
    app.benchmark((0..214).map(sample));
    app.run("good", (0..214).map(|id| record(&id.to_string(), &[&field(id)])));
    app.run("poor", (0..214).map(|id| record(&id.to_string(), &[])));
    app
}

#[test]
fn a_cut_list_says_how_long_it_is_and_leads_to_the_rest() {
    let app = wide();
    for (address, cut, name, last) in [
        ("/b/b/failures", "15 of 214 fields", "missed", "u99.f"),
        ("/b/b/failures?class=missed_table&focus=poor", "25 of 428 tables", "tables", ">u99<"),
        ("/b/b/failures?class=missed_table&focus=poor", "25 of 428 fields", "fields", ">u99.f<"),
        ("/b/b/compare", "15 of 214 fields", "fields", "t99.f"),
        ("/b/b/compare", "5 of 216 slices", "slices", "<code>tool213<"),
        ("/b/b", "150 of 214 values", "tool-filter", "tool213"),
    ] {
        let html = page(&app, address);
        assert!(html.contains(cut) && !html.contains(last), "{address} does not say {cut}");
        let whole = links_to("/b/b", &html).into_iter().find(|link| link.contains(&format!("all={name}"))).unwrap();
        let whole = page(&app, &whole);
        assert!(whole.contains(last) && !whole.contains(cut), "{address} does not offer {last}");
    }
    let report = app.get("/api/v1/benchmarks/b/report").text;
    assert!(report.contains("5 of 216 slices") && report.contains("The other 211 slices"));
    let lengths = ["", "&all=true"].map(|all| {
        let breakdown = app.ask(&format!("b/failures/breakdown?run=poor{all}"));
        json!([breakdown["fields"].as_array().unwrap().len(), breakdown["totals"]["fields"]])
    });
    assert_eq!(json!(lengths), json!([[25, 428], [428, 428]]));
}

#[test]
fn runs_with_no_cost_are_counted_and_listed() {
    let app = untidy("cascade");
    let html = page(&app, "/b/b/cost");
    assert!(finding(&html).ends_with("2 of the 3 runs give no cost, and are not in the chart."), "{}", finding(&html));
    assert_eq!((html.matches("no cost given").count(), app.ask("b/cost")["without"].as_array().unwrap().len()), (2, 2));
}

#[test]
fn an_archived_run_is_marked_on_every_page_and_has_no_rank() {
    let app = untidy("cascade");
    app.submit("PATCH", "/benchmarks/b/runs/tidy", json!({"archived": true})).expect(200);
    let view = "run=tidy&run=retried";
    let runs = app.ask(&format!("b/leaderboard?{view}"))["runs"].clone();
    assert_eq!(
        json!(["rank", "unranked", "archived"].map(|key| &named(&runs, "tidy")[key])),
        json!([null, "archived", true])
    );
    for below in [
        "",
        "shift",
        "tiers",
        "horizon",
        "slices",
        "samples",
        "diff",
        "compare",
        "failures",
        "cost",
        "profile",
        "runs/tidy",
    ] {
        let html = page(&app, &format!("/b/b/{below}?{view}"));
        let marked = html.matches(">tidy (archived)").count();
        assert!(marked > 0 && !html.contains(">tidy<") && !html.contains("\ntidy\n"), "{below}");
    }
}

#[test]
fn the_models_table_keeps_methods_apart() {
    let app = TestApp::new();
    app.benchmark([record("s", &["a.x", "a.y"])]);
    for (method, changes) in [("oracle", &["a.x", "a.y"][..]), ("prompted", &["a.x"])] {
        app.run(method, [json!({"run": {"model": "m", "method": method}}), record("s", changes)]);
    }
    let home = page(&app, "/");
    let row = |method: &str| home.split("<tr>").skip(1).find(|row| row.contains(method)).unwrap().to_owned();
    assert!(row("oracle").contains("1.000") && row("prompted").contains("0.500"));
}

#[test]
fn a_parameter_that_does_nothing_is_accepted_and_named() {
    let app = untidy("cascade");
    for (below, key) in [("leaderboard", "splt"), ("leaderboard", "tier"), ("horizon", "tier"), ("samples", "splt")] {
        let (plain, mut warned) = (app.ask(&format!("b/{below}")), app.ask(&format!("b/{below}?{key}=2")));
        let warnings = warned.as_object_mut().unwrap().remove("warnings");
        assert_eq!(
            (warnings, warned),
            (Some(json!([format!("this route has no parameter \"{key}\", and ignores it")])), plain)
        );
        let html = page(&app, &format!("/b/b/{}?{key}=2", below.replace("leaderboard", "")));
        assert!(html.contains(&format!("has no parameter \"{key}\"")) && !html.contains("class=\"chip\""), "{below}");
    }
    assert!(app.ask("b/samples?tier=2&split=shift").get("warnings").is_none());
    assert!(
        app.get("/api/v1/benchmarks/b/leaderboard?format=csv&splt=a").header("cascadeboard-warning").contains("splt")
    );
    assert!(page(&app, "/b/b/health?split=shift").contains("does not follow the view"));
}

#[test]
fn no_link_of_the_site_has_a_parameter_that_its_page_ignores() {
    let app = untidy("cascade");
    let pages =
        super::tabs(&page(&app, "/b/b?failed=skip")).into_iter().chain(["/b/b/runs/flaky".into(), "/b/b/diff".into()]);
    let mut kinds = std::collections::BTreeMap::new();
    for link in
        pages.flat_map(|address| links_to("/b/b", &page(&app, &address))).filter(|link| !link.contains("download="))
    {
        let keys: Vec<_> = link.split(['?', '&']).map(|pair| pair.split('=').next().unwrap().to_owned()).collect();
        kinds.insert(keys, link);
    }
    assert!(kinds.len() > 30);
    kinds.values().for_each(|link| assert!(!page(&app, link).contains("has no parameter"), "{link}"));
}
