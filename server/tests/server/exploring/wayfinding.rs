//! The tabs, the palette's list, the manual, and the links that commands print.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader},
    process::Stdio,
};

use cascadeboard_model::{Keyword, Page};
use cascadeboard_testing::in_repository;

use crate::{
    app::{TestApp, record},
    snapshots::PageText,
    truthful::{links_to, page},
};

fn app() -> TestApp {
    let app = TestApp::new();
    app.benchmark((1..=30).rev().map(|n| record(&format!("case{n}"), &["t.a"])));
    app.run("Shifty <b>", [record("case1", &[])]);
    app
}

#[test]
fn a_tab_says_what_the_benchmark_lacks() {
    let text = PageText::of(&page(&app(), "/b/b")).text;
    for tab in [
        "(/b/b/shift)«Nothing to show: the samples have no splits",
        "(/b/b/compare)«Nothing",
        "(/b/b/cost)«Nothing",
        "(/b/b/tiers)[",
    ] {
        assert!(text.contains(tab), "{tab} in {text}");
    }
}

#[test]
fn the_closest_name_is_found_first_and_links_keep_the_view() {
    let app = app();
    let found = |query: &str| {
        page(&app, &format!("/find?benchmark=b&metric=strict&{query}"))
            .split(r#"id="found""#)
            .nth(1)
            .unwrap()
            .to_owned()
    };
    let shift = links_to("/", &found("q=SHIFT"));
    assert!(
        shift[0] == "/b/b/shift?metric=strict"
            && shift[1].starts_with("/b/b/runs/")
            && shift[2] == "/manual/pages#shift",
        "{shift:?}"
    );
    let cases = found("q=case1");
    assert!(links_to("/", &cases)[0].ends_with("sample=case1") && cases.contains("6 of 11 samples"));
    assert_eq!(links_to("/", &found("q=health")), ["/b/b/health?metric=strict"]);
    assert_eq!(links_to("/", &found("q=import"))[0], "/import");
    assert!(found("q=zzz").contains("Nothing has that name."));
}

#[test]
fn the_manual_has_every_doc_and_every_link_into_it_leads_to_a_heading() {
    let app = app();
    let mut links: BTreeSet<_> = links_to("/manual", &page(&app, "/import")).into_iter().collect();
    for own in Page::ALL.iter().filter(|own| ![Page::Classes, Page::Agents].contains(own)) {
        let help = links_to("/manual/", &page(&app, &format!("/b/b/{}", own.key())));
        assert_eq!(help.len(), 1, "{own:?}");
        links.extend(help);
    }
    let docs = std::fs::read_dir(in_repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in docs.filter_map(|name| name.strip_suffix(".md").map(String::from)) {
        let html = page(&app, &format!("/manual/{name}"));
        links.extend(links_to("/manual/", &html));
        links.extend(links_to("#", &html).iter().map(|anchor| format!("/manual/{name}{anchor}")));
        assert!(!html.contains("style="), "{name}");
    }
    for (path, anchor) in links.iter().filter_map(|link| link.split_once('#')) {
        assert!(page(&app, path).contains(&format!(r#"id="{anchor}""#)), "{path}#{anchor}");
    }
}

#[test]
fn a_command_links_to_the_server_that_is_running_and_not_to_one_that_was_killed() {
    let app = app();
    app.file("r.jsonl", record("case1", &[]).to_string());
    let mut command = app.command(&["serve", "--listen", "127.0.0.1:0", "--base-path", "/tools"]);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let greeting = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let import = || app.cli(&["import", "run", "r.jsonl", "--benchmark", "b"]).text;
    let printed = import();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(
        printed.contains(&format!("{}b/b/runs/", greeting.trim_start_matches("Serving on "))),
        "{greeting} {printed}"
    );
    assert!(import().contains("http://127.0.0.1:3000/b/b/runs/"));
}
