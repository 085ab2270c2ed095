//! `check`, and what `backup` and the home page do about damaged data.

use std::fs;

use cascadeboard_testing::postgres;
use serde_json::json;

use super::harness::{Installation, assert_says, predictions};

const BAD_RUN: &str = r#"the run "bad" of the benchmark "b", which has 1 note: "#;

/// With the runs `bad` and `good`, a note on each, and a backup in `nightly`. Gives the id of `bad` too.
fn backed_up(installation: Installation) -> (Installation, String) {
    installation.benchmark(600);
    let server = installation.serve();
    let [bad, _] = ["bad", "good"].map(|name| {
        let made = server.post(&format!("/benchmarks/b/runs?name={name}"), predictions(600, 300)).expect(201).json();
        server.post("/benchmarks/b/notes", json!({"run": name, "author": "a", "text": name}).to_string()).expect(201);
        made["id"].as_str().unwrap().to_owned()
    });
    drop(server);
    installation.run("backup nightly").expect(0);
    (installation, bad)
}

fn flip_a_bit(installation: &Installation, owner: &str, part: &str) {
    let (mut sql, place) = (installation.sql(), format!("WHERE owner = '{owner}' AND position = 1"));
    let [read, write] =
        if postgres().is_some() { ["encode(PART, 'hex')", "decode('HEX', 'hex')"] } else { ["hex(PART)", "x'HEX'"] };
    let mut hex = sql.rows(&format!("SELECT {} FROM blocks {place}", read.replace("PART", part))).remove(0);
    let middle = hex.len() / 2;
    let flipped = u8::from_str_radix(&hex[middle..=middle], 16).unwrap() ^ 1;
    hex.replace_range(middle..=middle, &format!("{flipped:x}"));
    sql.rows(&format!("UPDATE blocks SET {part} = {} {place}", write.replace("HEX", &hex)));
}

/// `place` is empty, or names a server.
#[track_caller]
fn assert_refused_and_saved(installation: &Installation, place: &str) {
    let earlier = fs::read(installation.path("nightly")).unwrap();
    for command in ["check", "backup nightly"] {
        assert_says(&installation.run(&format!("{command}{place}")).expect(3), BAD_RUN);
    }
    assert_says(&installation.run(&format!("backup nightly --skip-damaged{place}")).expect(3), "name a new file");
    assert_eq!(fs::read(installation.path("nightly")).unwrap(), earlier);
    assert_says(&installation.run("check nightly").expect(0), "Nothing is damaged in 1 benchmark, 2 runs, 2 notes");

    let target = Installation::new();
    let save = format!("backup {} --skip-damaged{place}", target.path("saved").display());
    assert_says(&installation.run(&save).expect(0), BAD_RUN);
    target.run("restore saved").expect(0);
    assert_says(&target.run("check").expect(0), "1 benchmark, 1 run, 1 note");
    assert_eq!(target.run("export run good --benchmark b").expect(0).text.lines().count(), 601);
}

#[test]
fn a_flipped_bit_is_named_and_never_replaces_a_good_backup() {
    for part in ["core", "detail"] {
        let (installation, bad) = backed_up(Installation::new());
        flip_a_bit(&installation, &bad, part);
        let server = (part == "core").then(|| installation.serve());
        let place = server.as_ref().map(|server| format!(" --server http://{}", server.address));
        assert_refused_and_saved(&installation, &place.unwrap_or_default());
    }
}

#[test]
fn so_are_a_missing_block_and_a_row_that_keeps_the_database_from_opening() {
    for damage in ["DELETE FROM blocks WHERE position = 2 AND owner", "UPDATE runs SET about = '{' WHERE id"] {
        let (installation, bad) = backed_up(Installation::new());
        installation.sql().rows(&format!("{damage} = '{bad}'"));
        assert_says(&installation.run("export run bad --benchmark b").expect(3), "damaged");
        assert_refused_and_saved(&installation, "");
    }
}

#[test]
fn a_page_of_a_sqlite_file_that_is_wiped_costs_only_its_run() {
    let (installation, bad) = backed_up(Installation::on_sqlite());
    let query = format!("SELECT hex(substr(detail, 30000, 32)) FROM blocks WHERE owner = '{bad}' AND position = 1");
    let hex = installation.sql().rows(&query).remove(0);
    let marker: Vec<_> = (0..32).map(|at| u8::from_str_radix(&hex[2 * at..2 * at + 2], 16).unwrap()).collect();
    let mut file = fs::read(&installation.database.address).unwrap();
    // Both runs have these bytes, and `bad` was written first.
    let page = file.windows(32).position(|bytes| bytes == marker).unwrap() / 16_384 * 16_384;
    file[page..page + 16_384].fill(0);
    fs::write(&installation.database.address, file).unwrap();
    assert_refused_and_saved(&installation, "");
}

#[test]
fn a_file_that_was_cut_short_fails_the_check() {
    let (installation, _) = backed_up(Installation::on_sqlite());
    let (database, backup) = (installation.database.address.clone().into(), installation.path("nightly"));
    let cuts = [(&database, 40_000, "check", "restore a backup"), (&database, 0, "check", "is an empty file")];
    for (path, length, command, advice) in cuts.into_iter().chain([(&backup, 2000, "check nightly", "backup")]) {
        fs::File::options().write(true).open(path).unwrap().set_len(length).unwrap();
        assert_says(&installation.run(command).expect(3), advice);
        assert_eq!(fs::metadata(path).unwrap().len(), length);
    }
}

#[test]
fn a_damaged_benchmark_does_not_fail_the_home_page() {
    let installation = Installation::new();
    installation.benchmark(600);
    let damaged = installation.sql().rows("SELECT id FROM benchmarks").remove(0);
    installation.run("import benchmark b.jsonl --name sound").expect(0);
    installation.write("r.jsonl", predictions(600, 0));
    installation.run("import run r.jsonl --benchmark sound").expect(0);
    flip_a_bit(&installation, &damaged, "core");
    let server = installation.serve();
    super::harness::wait_until("both are listed", || {
        let home = server.get("/").expect(200).text;
        home.contains("cannot be ranked: stored data is damaged") && home.contains("0.500")
    });
}
