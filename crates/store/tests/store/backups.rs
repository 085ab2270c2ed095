//! A backup carries everything, from one moment, and only a whole one is restored.

use std::io::Cursor;

use cascadeboard_model::{Prediction, Task};
use cascadeboard_store::{
    Catalog, LabelContent, Parts, PinnedView, ProfileRow, ReviewContent, Store,
    backup::{BackupError, LEFT_OUT, Snapshot, TABLES, verify},
    block::Block,
};
use cascadeboard_testing::ScratchDatabase;
use tokio::runtime::Handle;

use crate::harness::*;

/// A store with a row in every table that a backup carries.
async fn full() -> (Store, ScratchDatabase) {
    let (store, database) = scratch().await;
    publish(&store, &["r1", "r2", "gone"]).await.unwrap();
    store.delete_runs(&["gone".into()], NOW).await.unwrap();
    store.add_note(&note("n", Some("r1"))).await.unwrap();
    store.add_link(&link("l")).await.unwrap();
    store.add_profile(&ProfileRow { name: "p".into(), definition: "{}".into(), created: NOW.into() }).await.unwrap();
    sql(&database, "INSERT INTO tokens VALUES ('t', 'ci', 'write', 'hash', 'then', '')").await;
    sql(&database, "INSERT INTO shares VALUES ('s', 'l', 'hash', 'then', 'later', 'since', 'named', 'scores')").await;
    let (benchmark, view) = ("b".into(), PinnedView { name: AWKWARD.into(), link: "l".into() });
    let label = LabelContent {
        name: AWKWARD.into(),
        samples: [("r1".into(), [AWKWARD.into()].into())].into(),
        ..Default::default()
    };
    let review = ReviewContent {
        title: AWKWARD.into(),
        summary: AWKWARD.into(),
        verdict: Default::default(),
        author: AWKWARD.into(),
        token: None,
        base: "r1".into(),
        candidate: "r2".into(),
        params: Vec::new(),
        criteria: vec![AWKWARD.into()],
        named_runs: Default::default(),
        views: vec![view.clone()],
        edited: None,
    };
    store.edit_entry(&benchmark, "label", NOW, |_| Some(label)).await.unwrap();
    store.edit_entry(&benchmark, "view", NOW, |_| Some(view)).await.unwrap();
    store.edit_entry(&benchmark, "review", NOW, |_| Some(review)).await.unwrap();
    (store, database)
}

async fn written(mut snapshot: Snapshot) -> Vec<u8> {
    let write = move || {
        let mut bytes = Vec::new();
        let inspection = snapshot.inspect(&Handle::current()).unwrap();
        assert_eq!(inspection.damage(), []);
        snapshot.write_backup(&Handle::current(), &inspection, &mut bytes).unwrap();
        bytes
    };
    tokio::task::spawn_blocking(write).await.unwrap()
}

async fn backup(store: &Store) -> Vec<u8> {
    written(store.snapshot().await.unwrap()).await
}

async fn catalog(store: &Store) -> Catalog {
    Catalog { revision: 0, ..store.catalog().await.unwrap() }
}

#[tokio::test]
async fn every_table_and_column_is_carried_or_left_out_on_purpose() {
    let (_store, database) = scratch().await;
    let mut in_schema = columns(&database).await;
    in_schema.retain(|column| {
        !LEFT_OUT.contains(&column.split('.').next().unwrap()) && !LEFT_OUT.contains(&column.as_str())
    });
    let carried =
        TABLES.iter().flat_map(|table| table.columns.iter().map(|(name, _)| format!("{}.{name}", table.name)));
    let mut carried: Vec<_> = carried.collect();
    carried.sort();
    assert_eq!(carried, in_schema);
}

#[tokio::test]
async fn a_restore_gives_back_every_table() {
    let ((store, _source), (restored, database)) = (full().await, scratch().await);
    let before = restored.notes(&Default::default()).await.unwrap();
    let contents = restored.restore(Cursor::new(backup(&store).await)).await.unwrap().contents;

    for table in TABLES {
        assert!(contents.rows(table.name) > 0, "this test puts nothing in {}", table.name);
    }
    assert_eq!(catalog(&restored).await, catalog(&store).await);
    assert_eq!(restored.blocks("r2", 0..2, Parts::Whole).await.unwrap(), [block(2), block(3)]);
    assert_eq!(restored.notes(&before).await.unwrap().all, [note("n", Some("r1")).into()]);
    assert_eq!(restored.link("l").await.unwrap(), Some(link("l")));
    let contents = async |store: &Store| {
        let entries = store.entries(&Default::default()).await.unwrap();
        (entries.labels[0].content.clone(), entries.saved_views[0].content.clone(), entries.reviews[0].content.clone())
    };
    assert_eq!(contents(&restored).await, contents(&store).await);
    assert_eq!(restored.shares().await.unwrap(), store.shares().await.unwrap());
    let access = "SELECT tokens.name || role || tokens.secret_hash || link || expires || shares.revoked || shares.name FROM tokens, shares";
    assert_eq!(sql(&database, access).await, ["ciwritehashllatersincenamed"]);
    assert_eq!(restored.revision().await.unwrap(), 1);
}

#[tokio::test]
async fn a_backup_is_of_one_moment_and_holds_up_no_writer() {
    let ((store, _source), (restored, _database)) = (full().await, scratch().await);
    let (before, snapshot) = (catalog(&store).await, store.snapshot().await.unwrap());
    store.delete_runs(&["r1".into()], NOW).await.unwrap();
    store.publish(None, &[run("late")], &spool()).await.unwrap();

    restored.restore(Cursor::new(written(snapshot).await)).await.unwrap();
    assert_eq!(catalog(&restored).await, before);
    assert_eq!(restored.blocks("r1", 0..2, Parts::Whole).await.unwrap(), [block(2), block(3)]);
}

#[tokio::test]
async fn tokens_that_are_there_stay_as_they_are() {
    let (store, _source) = full().await;
    for (there, expected) in [
        ("('a', 'admin', 'admin', 'other', 'now', '')", &["admin", "ci"][..]),
        ("('t', 'ci', 'write', 'hash', 'then', ' revoked')", &["ci revoked"]),
    ] {
        let (restored, database) = scratch().await;
        sql(&database, &format!("INSERT INTO tokens VALUES {there}")).await;
        restored.restore(Cursor::new(backup(&store).await)).await.unwrap();
        assert_eq!(sql(&database, "SELECT name || revoked FROM tokens ORDER BY name").await, expected);
    }
}

#[tokio::test]
async fn a_restore_never_overwrites() {
    let ((store, _source), (other, _database)) = (full().await, scratch().await);
    other.publish(Some(&benchmark("other")), &[], &spool()).await.unwrap();
    let before = other.catalog().await.unwrap();

    let outcome = other.restore(Cursor::new(backup(&store).await)).await;
    assert!(matches!(outcome, Err(BackupError::NotEmpty("benchmarks"))), "{outcome:?}");
    assert_eq!(other.catalog().await.unwrap(), before);
}

#[tokio::test]
async fn a_backup_that_is_cut_or_changed_anywhere_restores_nothing_wrong() {
    let ((store, _source), (restored, _database)) = (full().await, scratch().await);
    let whole = backup(&store).await;
    let frame = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    let plain = |bytes: &[u8]| zstd::decode_all(&bytes[frame..]).ok();
    for place in 0..whole.len() {
        assert!(restored.restore(Cursor::new(&whole[..place])).await.is_err(), "cut at {place}");
        let mut changed = whole.clone();
        changed[place] ^= 0x04;
        // A zstd frame has a few bits that mean nothing.
        let is_same = place >= frame && plain(&changed) == plain(&whole);
        assert!(is_same || verify(&changed[..]).is_err(), "changed at {place}");
    }
    assert_eq!(restored.catalog().await.unwrap(), Catalog::default());
}

#[test]
fn a_newer_backup_and_another_file_are_told_apart() {
    for first_line in ["cascadeboard backup 2 of any kind\n", "cascadeboard backup 1 schema 1000\n"] {
        assert!(matches!(verify(first_line.as_bytes()), Err(BackupError::Newer(_))), "{first_line}");
    }
    assert!(matches!(verify(&b"SQLite format 3\0"[..]), Err(BackupError::Foreign)));
}

#[test]
fn a_block_with_any_bit_flipped_is_refused_or_reads_the_same() {
    let whole = block(1);
    let read = |block: &Block| block.decode::<Prediction>(Task::Cascade).ok();
    for bit in 0..8 * (whole.core.len() + whole.detail.len()) {
        let mut changed = whole.clone();
        *changed.core.iter_mut().chain(&mut changed.detail).nth(bit / 8).unwrap() ^= 1 << (bit % 8);
        assert!(changed.unpack().is_err() || read(&changed) == read(&whole), "bit {bit}");
    }
}
