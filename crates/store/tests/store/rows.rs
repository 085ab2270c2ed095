//! What is written is what is read, and a write is whole or absent.

use cascadeboard_store::{Deleted, Error, Parts, ProfileRow, RunRow, ScoresKey, access::ShareRow};

use crate::harness::*;

const SCORES: ScoresKey = ScoresKey { benchmark: "b", run: "r1", profile: "raw", scorer_version: 1 };

#[tokio::test]
async fn rows_and_blocks_come_back_with_nul_in_them() {
    let (store, _database) = scratch().await;
    publish(&store, &["r1", "r2"]).await.unwrap();
    store.add_note(&note("n", Some("r1"))).await.unwrap();
    store.add_link(&link("l")).await.unwrap();

    let catalog = store.catalog().await.unwrap();
    assert_eq!(catalog.benchmarks, [benchmark("b").row]);
    assert_eq!(catalog.runs, [run("r1").row, RunRow { ordinal: 1, ..run("r2").row }]);
    assert_eq!(notes(&store).await, [note("n", Some("r1"))]);
    assert_eq!(store.link("l").await.unwrap(), Some(link("l")));
    assert_eq!(store.link("l\0").await.unwrap(), None);
    assert_eq!(store.blocks("r2", 0..2, Parts::Whole).await.unwrap(), [block(2), block(3)]);
    let core = store.blocks("b", 1..2, Parts::Core).await.unwrap().remove(0);
    assert_eq!((core.core, core.detail), (block(1).core, Vec::new()));
}

#[tokio::test]
async fn a_publication_that_fails_at_its_last_run_leaves_nothing() {
    let (store, database) = scratch().await;
    let mut twin = run("r2");
    twin.row.name = run("r1").row.name;
    let outcome = store.publish(Some(&benchmark("b")), &[run("r1"), twin], &spool()).await;

    assert!(matches!(outcome, Err(Error::NameTaken { kind: "run", .. })), "{outcome:?}");
    assert_eq!(store.catalog().await.unwrap(), Default::default());
    assert!(sql(&database, "SELECT owner FROM blocks UNION SELECT run FROM scores").await.is_empty());
}

#[tokio::test]
async fn an_edit_may_not_take_another_name() {
    let (store, _database) = scratch().await;
    publish(&store, &["r1", "r2"]).await.unwrap();
    let taken = store.edit_run(&"r1".into(), |row| row.name = run("r2").row.name).await;
    assert!(matches!(taken, Err(Error::NameTaken { .. })), "{taken:?}");

    let edited = RunRow { name: "new\0name".parse().unwrap(), archived: true, ..run("r1").row };
    store.edit_run(&edited.id, |row| *row = edited.clone()).await.unwrap();
    assert_eq!(store.catalog().await.unwrap().runs[0], edited);
}

#[tokio::test]
async fn deleting_takes_what_belongs_to_it_and_keeps_links() {
    let (store, database) = scratch().await;
    publish(&store, &["r1", "r2"]).await.unwrap();
    store.add_note(&note("on-run", Some("r1"))).await.unwrap();
    store.add_note(&note("on-sample", None)).await.unwrap();
    store.add_link(&link("l")).await.unwrap();

    store.delete_runs(&["r1".into()], NOW).await.unwrap();
    assert_eq!(notes(&store).await, [note("on-sample", None)]);
    assert_eq!(sql(&database, "SELECT DISTINCT owner FROM blocks ORDER BY owner").await, ["b", "r2"]);
    assert!(matches!(store.add_note(&note("late", Some("r1"))).await, Err(Error::Gone("run"))));

    store.delete_benchmark(&"b".into(), NOW).await.unwrap();
    let left = "SELECT owner FROM blocks UNION SELECT run FROM scores UNION SELECT id FROM notes";
    assert!(sql(&database, left).await.is_empty());
    let deletions = store.catalog().await.unwrap().deletions;
    let kinds: Vec<_> = deletions.iter().map(|deletion| deletion.kind.clone()).collect();
    assert_eq!(kinds, [Deleted::Benchmark { slug: benchmark("b").row.slug }, Deleted::Run, Deleted::Run]);
    let names: Vec<_> = deletions.into_iter().map(|deletion| deletion.name).collect();
    assert_eq!(names, [benchmark("b").row.name, run("r1").row.name, run("r2").row.name]);
    assert!(store.link("l").await.unwrap().is_some());
    assert!(matches!(store.publish(None, &[run("late")], &spool()).await, Err(Error::Gone("benchmark"))));
}

#[tokio::test]
async fn scores_are_kept_for_one_scorer_and_raise_no_revision() {
    let (store, _database) = scratch().await;
    publish(&store, &["r1"]).await.unwrap();
    let newer = ScoresKey { scorer_version: 2, ..SCORES };
    assert_eq!(store.scores(SCORES).await.unwrap(), Some(vec![0, 1]));
    assert_eq!(store.scores(newer).await.unwrap(), None);

    store.put_scores(newer, &[7]).await.unwrap();
    assert_eq!(store.scores(newer).await.unwrap(), Some(vec![7]));
    assert_eq!(store.scores(SCORES).await.unwrap(), None);
    assert_eq!(store.revision().await.unwrap(), 1);
}

#[tokio::test]
async fn a_share_and_its_link_each_keep_their_own_id_and_time() {
    let (store, _database) = scratch().await;
    store.add_link(&link("l")).await.unwrap();
    let share = ShareRow {
        name: "named".into(),
        shows: cascadeboard_model::Disclosure::Scores,
        id: "s".into(),
        link: link("l"),
        secret_hash: "hash".into(),
        created: "2027".into(),
        expires: "2029".into(),
        revoked: None,
    };
    store.add_share(&share).await.unwrap();
    assert_eq!(store.shares().await.unwrap(), std::slice::from_ref(&share));
    store.revoke_share("s", "2028").await.unwrap();
    assert_eq!(store.shares().await.unwrap(), [ShareRow { revoked: Some("2028".into()), ..share }]);
}

#[tokio::test]
async fn a_column_that_cannot_be_read_is_reported_as_damage() {
    for damage in ["UPDATE runs SET about = '{'", "UPDATE benchmarks SET task = 'other'"] {
        let (store, database) = scratch().await;
        publish(&store, &["r1"]).await.unwrap();
        sql(&database, damage).await;
        let outcome = store.catalog().await;
        assert!(matches!(outcome, Err(Error::Damaged(_))), "{outcome:?}");
    }
}

#[tokio::test]
async fn a_profile_never_changes() {
    let (store, _database) = scratch().await;
    let profile = ProfileRow { name: "p".into(), definition: "{}".into(), created: NOW.into() };
    assert!(store.add_profile(&profile).await.unwrap());
    assert!(!store.add_profile(&profile).await.unwrap());
    let other = store.add_profile(&ProfileRow { definition: "[]".into(), ..profile.clone() }).await;
    assert!(matches!(other, Err(Error::NameTaken { kind: "profile", .. })), "{other:?}");
    assert_eq!(store.catalog().await.unwrap().profiles, [profile]);
}

#[tokio::test]
async fn only_the_notes_that_are_new_are_read() {
    let (store, database) = scratch().await;
    publish(&store, &["r1"]).await.unwrap();
    for id in ["a", "b"] {
        store.add_note(&note(id, None)).await.unwrap();
    }
    let known = store.notes(&Default::default()).await.unwrap();
    // Reading it again would fail.
    sql(&database, "UPDATE notes SET content = '' WHERE id = 'a'").await;
    store.delete_note("b").await.unwrap();
    store.add_note(&note("c", Some("r1"))).await.unwrap();
    assert_eq!(store.notes(&known).await.unwrap().all, [note("a", None), note("c", Some("r1"))].map(Into::into));
}
