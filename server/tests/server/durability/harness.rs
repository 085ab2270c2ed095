//! The real binary on a scratch database, which nothing in this process holds open.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use axum::http::HeaderMap;
use cascadeboard_testing::ScratchDatabase;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection, sqlite::SqliteConnectOptions};
use tokio::runtime::Runtime;

use crate::app::{TestResponse, lines, record, with};

pub struct Installation {
    pub database: ScratchDatabase,
    /// What its commands and servers are given as `TMPDIR`.
    pub temporary: PathBuf,
}

impl Installation {
    pub fn new() -> Self {
        let database = ScratchDatabase::create();
        let temporary = database.folder.path().join("temporary");
        fs::create_dir(&temporary).unwrap();
        Self { database, temporary }
    }

    /// Also where the tests otherwise use PostgreSQL.
    pub fn on_sqlite() -> Self {
        let mut installation = Self::new();
        installation.database.address = installation.path("sqlite.db").to_string_lossy().into();
        installation
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.database.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// `line` is the arguments, with spaces between.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cascadeboard"));
        command.args(line.split(' ')).current_dir(self.path(""));
        command.env("CASCADEBOARD_DATABASE", &self.database.address).env("TMPDIR", &self.temporary);
        command
    }

    pub fn run(&self, line: &str) -> TestResponse {
        reply_of(self.command(line).output().unwrap())
    }

    /// Imports the benchmark `b`.
    pub fn benchmark(&self, size: usize) {
        self.write("b.jsonl", lines((0..size).map(|number| record(&number.to_string(), &["t.a", "t.b"]))));
        self.run("import benchmark b.jsonl").expect(0);
    }

    pub fn run_names(&self) -> Vec<String> {
        let list = self.run("list --benchmark b --format json").expect(0).json();
        list["runs"].as_array().unwrap().iter().map(|run| run["name"].as_str().unwrap().into()).collect()
    }

    pub fn serve(&self) -> Server {
        self.serve_with("")
    }

    /// `flags` starts with a space.
    pub fn serve_with(&self, flags: &str) -> Server {
        let mut process = self
            .command(&format!("serve --listen 127.0.0.1:0{flags}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).unwrap_or_default().trim().to_owned();
        let server = Server { process, address };
        assert!(!server.address.is_empty(), "the server did not start");
        server
    }

    pub fn sql(&self) -> Sql {
        Sql::connect(&self.database.address)
    }

    /// Fails if any part of a run is stored, or a temporary file is left.
    #[track_caller]
    pub fn assert_no_run(&self) {
        let of_runs =
            "SELECT id FROM runs UNION SELECT owner FROM blocks WHERE owner NOT IN (SELECT id FROM benchmarks)";
        assert_eq!(self.sql().rows(of_runs), [""; 0]);
        wait_until("no temporary file is left", || !self.has_temporary_files());
    }

    /// The file in which a server on PostgreSQL gives its address is meant to last, and does not count.
    pub fn has_temporary_files(&self) -> bool {
        files_in(&self.temporary).iter().any(|file| !file.to_string_lossy().ends_with("-server"))
    }
}

/// The exit status as the reply's, and both outputs as the text.
pub fn reply_of(Output { status, stdout, stderr }: Output) -> TestResponse {
    let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into();
    TestResponse { status: status.code().unwrap() as u16, headers: HeaderMap::new(), text }
}

pub struct Server {
    process: Child,
    pub address: String,
}

impl Server {
    /// Sends the head of a request. HTTP/1.0 keeps the answer free of chunks.
    pub fn begin(&self, method: &str, path: &str, length: usize) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let headers = format!("Host: {}\r\nContent-Type: application/json\r\nContent-Length: {length}", self.address);
        stream.write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n").as_bytes()).unwrap();
        stream
    }

    pub fn get(&self, path: &str) -> TestResponse {
        answer_on(self.begin("GET", path, 0))
    }

    /// `path` is below `/api/v1`.
    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> TestResponse {
        self.send("POST", path, body)
    }

    /// `path` is below `/api/v1`.
    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> TestResponse {
        let mut stream = self.begin(method, &format!("/api/v1{path}"), body.as_ref().len());
        // A server may answer before it has read everything.
        _ = stream.write_all(body.as_ref());
        answer_on(stream)
    }

    /// The page that a short link leads to.
    pub fn follow(&self, link: &str) -> TestResponse {
        let reply = self.get(&format!("/s/{link}"));
        if reply.status == 303 { self.get(reply.header("location")) } else { reply }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn answer_on(mut stream: TcpStream) -> TestResponse {
    let mut bytes = Vec::new();
    let ending = stream.read_to_end(&mut bytes);
    let text = String::from_utf8_lossy(&bytes);
    let (head, body) = text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("no answer: {ending:?}"));
    let headers = head.lines().filter_map(|line| line.split_once(": "));
    TestResponse {
        status: head.split(' ').nth(1).unwrap().parse().unwrap(),
        headers: headers.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect(),
        text: body.into(),
    }
}

/// A connection to the database that goes around the product.
pub struct Sql {
    connection: Either,
    runtime: Runtime,
}

enum Either {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Sql {
    pub fn connect(address: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let connection = if address.starts_with("postgres://") {
            Either::Postgres(runtime.block_on(PgConnection::connect(address)).unwrap())
        } else {
            let options = SqliteConnectOptions::new().filename(address).busy_timeout(Duration::ZERO);
            Either::Sqlite(runtime.block_on(SqliteConnection::connect_with(&options)).unwrap())
        };
        Self { connection, runtime }
    }

    fn try_rows(&mut self, statement: &str) -> sqlx::Result<Vec<String>> {
        let statement = AssertSqlSafe(statement);
        match &mut self.connection {
            Either::Sqlite(sqlite) => self.runtime.block_on(sqlx::query_scalar(statement).fetch_all(sqlite)),
            Either::Postgres(postgres) => self.runtime.block_on(sqlx::query_scalar(statement).fetch_all(postgres)),
        }
    }

    /// The first column, which must be text.
    pub fn rows(&mut self, statement: &str) -> Vec<String> {
        let mut outcome = Ok(Vec::new());
        wait_until("the database is free", || {
            outcome = self.try_rows(statement);
            !outcome.as_ref().is_err_and(is_locked)
        });
        outcome.unwrap()
    }

    /// Whether anyone holds the database's write lock.
    pub fn is_being_written(&mut self) -> bool {
        if let Either::Postgres(_) = self.connection {
            return self.rows("SELECT CAST(revision AS TEXT) FROM cascadeboard FOR UPDATE SKIP LOCKED").is_empty();
        }
        let busy = self.try_rows("BEGIN IMMEDIATE; ROLLBACK").err();
        busy.inspect(|error| assert!(is_locked(error), "{error}")).is_some()
    }
}

fn is_locked(error: &sqlx::Error) -> bool {
    error.to_string().contains("database is locked")
}

const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(1));
    }
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// A run of the benchmark `b` whose IoU is 0.5. Each prediction has `noise` bytes of output that hardly compress.
pub fn predictions(size: usize, noise: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let prediction = |number: usize| -> Value {
        let output: String = (0..noise).map(|_| random.alphanumeric()).collect();
        with(record(&number.to_string(), &["t.a"]), json!({"output": output}))
    };
    lines((0..size).map(prediction))
}

#[track_caller]
pub fn assert_says(reply: &TestResponse, words: &str) {
    assert!(reply.text.contains(words), "no {words:?} in {}", reply.text);
}

/// The test runner would hide what `eprintln!` writes.
pub fn skip(why: &str) {
    _ = writeln!(std::io::stderr(), "skipped: {why}");
}
