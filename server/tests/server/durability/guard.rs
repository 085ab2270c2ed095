//! A database and a backup of each schema, which every later version must read with the same scores.
//! `guard/make` wrote them. Never write them again: add files for a later schema beside them.

use std::fs;

use cascadeboard_testing::in_repository;
use serde_json::json;

use super::harness::{Installation, assert_says};
use crate::app::{assert_close, named};

const FOLDER: &str = "server/tests/server/durability/guard";
const SCHEMAS: [u8; 2] = [1, 2];

fn mean<const N: usize>(scores: [f64; N]) -> f64 {
    scores.iter().sum::<f64>() / N as f64
}

/// The figures are each sample's and trial's fraction, counted from the files in `guard/`.
fn assert_as_it_was(installation: &Installation, schema: u8) {
    let server = installation.serve();
    let ask = |route: &str| server.get(&format!("/api/v1/benchmarks/guard/{route}")).expect(200);
    let trials = |first_try: f64| mean([mean([first_try, 1.0]), 1.0 / 2.0, mean([1.0, 0.0]), 1.0]);
    for (profile, run, iou, strict) in [
        ("raw", "trials", trials(2.0 / 3.0), trials(1.0 / 4.0)),
        ("raw", "patchy", mean([1.0 / 4.0, 0.0, 1.0]), mean([1.0 / 4.0, 0.0, 0.0])),
        ("quiet", "trials", trials(1.0 / 2.0), trials(1.0 / 2.0)),
        ("quiet", "patchy", mean([1.0 / 3.0, 0.0, 1.0]), mean([1.0 / 3.0, 0.0, 0.0])),
    ] {
        let leaderboard = ask(&format!("leaderboard?profile={profile}")).json();
        let metrics = &named(&leaderboard["runs"], run)["metrics"];
        assert_close(&metrics["iou"]["mean"], iou, 1e-12);
        assert_close(&metrics["strict"]["mean"], strict, 1e-12);
    }
    let runs = &ask("leaderboard").json()["runs"];
    // The two worlds' residuals sum to 1/12 and -1/12.
    assert_close(&named(runs, "trials")["metrics"]["iou"]["se"], 1.0 / 24.0, 1e-12);
    assert_eq!(["answered", "failed", "absent"].map(|count| named(runs, "patchy")[count].clone()), [2, 1, 1]);

    assert_says(&ask("runs/trials/export"), r#""output":"raw \u0000 text""#);
    let notes = &ask("notes").json()["notes"];
    assert_eq!([&notes[0]["text"], &notes[1]["labels"][0]], ["A\0note", "baseline"]);
    let link = installation.sql().rows("SELECT id FROM links ORDER BY created").remove(0);
    assert_says(&server.follow(&link).expect(200), "0.688");
    assert_eq!(named(&ask("labels").json()["labels"], "baseline")["runs"], 1);
    if schema < 2 {
        return;
    }

    assert_eq!(notes[2]["reply_to"], notes[0]["id"]);
    let labels = ask("labels").json();
    let label = named(&labels["labels"], "Bad truth");
    assert_eq!(json!([label["state"], label["owner"], label["samples"]]), json!(["accepted", "Bo", 2]));
    let review = ask(&format!("reviews/{}", ask("reviews").json()["reviews"][0]["id"].as_str().unwrap())).json();
    assert_eq!([&review["results"][0]["outcome"], &review["results"][1]["outcome"]], ["passed", "failed"]);
    assert_eq!(review["views"][0], named(&ask("views").json()["views"], "Quiet")["link"]);
    assert_eq!(named(&server.get("/api/v1/shares").expect(200).json()["shares"], "vendor")["shows"], "scores");
    assert_says(&server.get("/b/guard-v2/versions").expect(200), "1 removed");
}

fn copy_of_the_database(schema: u8) -> Installation {
    let installation = Installation::on_sqlite();
    fs::copy(in_repository(FOLDER).join(format!("schema-{schema}.db")), &installation.database.address).unwrap();
    installation
}

#[test]
fn the_database_opens_with_the_same_scores() {
    for schema in SCHEMAS {
        let installation = copy_of_the_database(schema);
        assert!(installation.sql().rows("SELECT run FROM scores").len() >= 4);
        assert_as_it_was(&installation, schema);
    }
}

#[test]
fn the_database_gives_the_same_scores_from_its_blocks_alone() {
    for schema in SCHEMAS {
        let installation = copy_of_the_database(schema);
        installation.sql().rows("DELETE FROM scores");
        assert_as_it_was(&installation, schema);
    }
}

#[test]
fn the_backup_restores_with_the_same_scores() {
    for schema in SCHEMAS {
        let installation = Installation::new();
        fs::copy(in_repository(FOLDER).join(format!("schema-{schema}.backup")), installation.path("backup")).unwrap();
        installation.run("restore backup").expect(0);
        assert_as_it_was(&installation, schema);
    }
}
