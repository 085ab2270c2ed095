//! PostgreSQL behind PgBouncer, which also stands in for a server with TLS.
#![cfg(unix)]

use std::{
    fs,
    net::{TcpListener, TcpStream},
    os::unix::fs::{MetadataExt, PermissionsExt},
    process::{Child, Command, Stdio},
};

use cascadeboard_testing::postgres;

use super::harness::{Installation, assert_says, predictions, skip, wait_until};
use crate::app::TestResponse;

struct Pooler {
    process: Child,
    url: String,
}

impl Pooler {
    /// With PgBouncer's defaults, but for `settings`. `None` where the tests do not use PostgreSQL.
    fn start(installation: &Installation, settings: &str) -> Option<Self> {
        let server_port = postgres()?.rsplit(':').next()?.to_owned();
        let is_installed = |program: &&str| Command::new(program).arg("--version").output().is_ok();
        let Some(program) = ["pgbouncer", "/usr/sbin/pgbouncer"].into_iter().find(is_installed) else {
            assert!(std::env::var_os("CASCADEBOARD_REQUIRE_POSTGRES").is_none(), "pgbouncer is required");
            skip("a test needs pgbouncer");
            return None;
        };
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let databases = format!("[databases]\n* = host=127.0.0.1 port={server_port} user=cascadeboard");
        let own =
            format!("[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any");
        installation.write("pgbouncer.ini", format!("{databases}\n{own}\n{settings}\n"));
        fs::set_permissions(installation.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        // It refuses to run as root.
        let user = (fs::metadata(installation.path("")).unwrap().uid() == 0).then_some("--user=nobody");
        let mut command = Command::new(program);
        let process = command
            .args(user)
            .arg("pgbouncer.ini")
            .current_dir(installation.path(""))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = installation.database.address.replace(&format!(":{server_port}/"), &format!(":{port}/"));
        let pooler = Self { process, url };
        wait_until("pgbouncer listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Some(pooler)
    }

    fn list(&self, installation: &Installation, query: &str) -> TestResponse {
        installation.run(&format!("list --database {}?{query}", self.url))
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn everything_works_behind_session_pooling() {
    let mut installation = Installation::new();
    let Some(pooler) = Pooler::start(&installation, "") else { return };
    installation.database.address = pooler.url.clone();
    installation.benchmark(600);
    let server = installation.serve();
    installation.write("r.jsonl", predictions(600, 10));
    installation.run("import run r.jsonl --benchmark b").expect(0);
    let leaderboard = server.get("/api/v1/benchmarks/b/leaderboard?profile=content").expect(200).json();
    assert_eq!(leaderboard["runs"][0]["metrics"]["iou"]["mean"], 0.5);
    assert_says(&installation.run("backup all").expect(0), "1 benchmark, 1 run");
}

#[test]
fn pooling_that_shares_sessions_is_refused() {
    for settings in [
        "transaction",
        "statement",
        "transaction\nserver_round_robin = 1\nmin_pool_size = 2",
        "transaction\ndefault_pool_size = 1",
    ] {
        let installation = Installation::new();
        let Some(pooler) = Pooler::start(&installation, &format!("pool_mode = {settings}")) else { return };
        for query in ["", "statement-cache-capacity=0"] {
            assert_says(&pooler.list(&installation, query).expect(3), "pool_mode to session");
        }
    }
}

fn openssl(installation: &Installation, line: &str) -> bool {
    Command::new("openssl").args(line.split(' ')).current_dir(installation.path("")).output().unwrap().status.success()
}

/// Its certificate is signed by `ours.crt`, and not by `other.crt`.
fn with_tls(installation: &Installation, is_version_1: bool) -> Option<Pooler> {
    postgres()?;
    let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
    for name in ["ours", "other"] {
        assert!(openssl(installation, &format!("req -x509 {key} -keyout {name}.key -out {name}.crt -subj /CN={name}")));
    }
    let request = format!("req {key} -keyout server.key -subj /CN=db");
    installation.write("extensions", "subjectAltName = DNS:db.example");
    let sign = "x509 -req -in server.csr -CA ours.crt -CAkey ours.key -out server.crt";
    // From OpenSSL 3.2 on, version 1 must be asked for.
    if !(is_version_1 && openssl(installation, &format!("{request} -x509v1 -config /dev/null -out server.crt"))) {
        assert!(openssl(installation, &format!("{request} -out server.csr")));
        assert!(openssl(installation, &format!("{sign}{}", if is_version_1 { "" } else { " -extfile extensions" })));
    }
    fs::set_permissions(installation.path("server.key"), fs::Permissions::from_mode(0o644)).unwrap();
    Pooler::start(
        installation,
        "client_tls_sslmode = allow\nclient_tls_key_file = server.key\nclient_tls_cert_file = server.crt",
    )
}

#[test]
fn require_checks_the_certificate_if_a_root_is_given() {
    let installation = Installation::new();
    let Some(pooler) = with_tls(&installation, false) else { return };
    pooler.list(&installation, "sslmode=require").expect(0);
    pooler.list(&installation, "sslmode=require&sslrootcert=ours.crt").expect(0);
    for query in ["sslmode=require&sslrootcert=other.crt", "sslmode=verify-full&sslrootcert=ours.crt"] {
        assert_says(&pooler.list(&installation, query).expect(3), "the server's certificate does not pass");
    }
    let mut by_variable = installation.command(&format!("list --database {}?sslmode=require", pooler.url));
    assert_eq!(by_variable.env("PGSSLROOTCERT", "other.crt").output().unwrap().status.code(), Some(3));
}

#[test]
fn a_certificate_of_version_1_is_named_as_the_cause() {
    let installation = Installation::new();
    let Some(pooler) = with_tls(&installation, true) else { return };
    for query in ["", "sslmode=require", "sslmode=verify-ca&sslrootcert=ours.crt"] {
        assert_says(&pooler.list(&installation, query).expect(3), "X.509 version 1");
    }
    pooler.list(&installation, "sslmode=disable").expect(0);
}
