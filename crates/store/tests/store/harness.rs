//! A store on a scratch database, and small builders for its rows.

use cascadeboard_model::{Prediction, Provenance, Task};
use cascadeboard_store::{
    BenchmarkRow, Error, LinkRow, LinkTarget, NewBenchmark, NewRun, Note, NoteContent, RunRow, Spool, Store,
    block::Block,
};
use cascadeboard_testing::{ScratchDatabase, postgres};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection, sqlite::SqliteConnectOptions};

pub const NOW: &str = "2026-01-02T03:04:05.678Z";

/// Text that a database or an encoding might mangle.
pub const AWKWARD: &str = "a\0b 'é' \\x00 \u{1F980}";

pub async fn scratch() -> (Store, ScratchDatabase) {
    let database = ScratchDatabase::create();
    (Store::open(&database.address).await.unwrap(), database)
}

/// Runs a statement without the store, and gives the first column, which must be text.
pub async fn sql(database: &ScratchDatabase, statement: &str) -> Vec<String> {
    let statement = AssertSqlSafe(statement);
    if postgres().is_some() {
        let mut connection = PgConnection::connect(&database.address).await.unwrap();
        return sqlx::query_scalar(statement).fetch_all(&mut connection).await.unwrap();
    }
    let options = SqliteConnectOptions::new().filename(&database.address).create_if_missing(true);
    let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
    let rows = sqlx::query_scalar(statement).fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    rows
}

/// Every column of the schema, as `table.column`, sorted.
pub async fn columns(database: &ScratchDatabase) -> Vec<String> {
    let statement = match postgres() {
        Some(_) => {
            "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'public'"
        }
        None => "SELECT t.name || '.' || c.name FROM sqlite_master t, pragma_table_info(t.name) c",
    };
    let mut columns = sql(database, statement).await;
    columns.sort();
    columns
}

pub fn block(number: u8) -> Block {
    Block::encode(&[Prediction { id: format!("{number}\0").into(), ..Prediction::default() }]).unwrap()
}

/// Holds blocks 0 to 3: two for a benchmark, and two for any run.
pub fn spool() -> Spool {
    let spool = Spool::default();
    (0..4).for_each(|number| spool.push(&block(number)).unwrap());
    spool
}

pub fn benchmark(id: &str) -> NewBenchmark {
    let mut row = BenchmarkRow {
        id: id.into(),
        slug: format!("slug-{id}"),
        name: format!("{id} {AWKWARD}").parse().unwrap(),
        task: Task::Cascade,
        samples: 300,
        blocks: 2,
        about: Default::default(),
        provenance: Provenance { sources: vec![AWKWARD.into()], ..Default::default() },
        created: NOW.into(),
        revises: None,
    };
    row.about.description = AWKWARD.into();
    NewBenchmark { row, first_block: 0, notes: Vec::new(), labels: Vec::new() }
}

/// A run of the benchmark `b`.
pub fn run(id: &str) -> NewRun {
    let mut row = RunRow {
        id: id.into(),
        benchmark: "b".into(),
        ordinal: 0,
        name: format!("{id} {AWKWARD}").parse().unwrap(),
        archived: false,
        blocks: 2,
        about: Default::default(),
        provenance: Default::default(),
        created: NOW.into(),
    };
    row.about.tags.insert(AWKWARD.into(), AWKWARD.into());
    NewRun { row, first_block: 2, scores: vec![0, 1], scorer_version: 1 }
}

pub fn note(id: &str, run: Option<&str>) -> Note {
    let content = NoteContent {
        sample: Some(AWKWARD.into()),
        author: AWKWARD.into(),
        text: AWKWARD.into(),
        ..Default::default()
    };
    Note { id: id.into(), benchmark: "b".into(), run: run.map(Into::into), content, created: NOW.into() }
}

pub fn link(id: &str) -> LinkRow {
    let params = vec![("sample".into(), AWKWARD.into())];
    let target = LinkTarget { page: "diff".into(), params, anchor: String::new(), runs: vec!["r1".into()] };
    LinkRow { id: id.into(), benchmark: "b".into(), target, created: NOW.into() }
}

/// Publishes the benchmark `b` with these runs.
pub async fn publish(store: &Store, runs: &[&str]) -> Result<(), Error> {
    store.publish(Some(&benchmark("b")), &runs.iter().map(|id| run(id)).collect::<Vec<_>>(), &spool()).await
}

pub async fn notes(store: &Store) -> Vec<Note> {
    store.notes(&Default::default()).await.unwrap().all.iter().map(|note| Note::clone(note)).collect()
}
