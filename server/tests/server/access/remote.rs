//! The data commands, through `--server`.

use std::{fs, net::TcpListener};

use serde_json::Value;

use super::{running::Running, token};
use crate::app::{TestApp, TestResponse, lines, record};

/// Runs in `local`'s folder, whose database must stay unused.
fn through(local: &TestApp, url: &str, secret: &str, command: &str) -> TestResponse {
    let mut command = local.command(&command.split(' ').collect::<Vec<_>>());
    let output = command.env("CASCADEBOARD_SERVER", url).env("CASCADEBOARD_TOKEN", secret).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    TestResponse { status: output.status.code().unwrap() as u16, headers: Default::default(), text }
}

fn example(name: &str) -> Vec<u8> {
    fs::read(cascadeboard_testing::in_repository("examples/formats").join(name)).unwrap()
}

fn write_inputs(app: &TestApp) {
    let [one, two] = [record("s1", &["user.active"]), record("s2", &["user.name"])].map(|record| lines([record]));
    for folder in ["parts", "single"] {
        fs::create_dir(app.database.folder.path().join(folder)).unwrap();
    }
    for name in ["output.jsonl", "errors.jsonl"] {
        app.file(&format!("parts/{name}"), example(&format!("openai-batch/{name}")));
    }
    app.file("truth.jsonl", example("benchmark.jsonl"));
    for name in ["one.jsonl", "single/a.jsonl", "é\"q;.jsonl"] {
        app.file(name, &one);
    }
    app.file("two.jsonl", &two);
    app.file("bad.jsonl", lines([record("nowhere", &[])]));
}

#[test]
fn an_import_through_a_server_says_what_a_local_one_does() {
    let (local, far) = (TestApp::new(), TestApp::new());
    let (secret, server) = (token(&far, "write"), Running::start(&far, &[]));
    write_inputs(&local);
    let without_links = |reply: TestResponse| {
        (reply.status, reply.text.lines().filter(|line| !line.contains("http://")).collect::<String>())
    };
    for command in [
        "import benchmark --split near=one.jsonl --split far=two.jsonl --name A/b",
        "import run single/ two.jsonl é\"q;.jsonl --benchmark A/b",
        "import run one.jsonl two.jsonl --name both --tag k=v --benchmark A/b",
        "import run one.jsonl two.jsonl --benchmark A/b --dry-run",
        "import benchmark truth.jsonl --name c --dry-run",
        "import benchmark truth.jsonl --name c",
        "import run parts --benchmark c",
        "import run parts --benchmark c",
        "import run bad.jsonl --benchmark A/b",
        "import run one.jsonl --benchmark x/y",
        "leaderboard --benchmark A/b --split far --run both",
        "export run parts --benchmark c",
        "export benchmark A/b",
    ] {
        let here = local.cli(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(here.status == 0, !command.contains("bad") && !command.contains("x/y"), "{}", here.text);
        assert_eq!(without_links(through(&local, &server.url, &secret, command)), without_links(here), "{command}");
    }
}

#[test]
fn every_data_command_works_under_a_base_path() {
    let (local, far) = (TestApp::new(), TestApp::new());
    let (secret, server) = (token(&far, "admin"), Running::start(&far, &["--base-path", "/tools/board"]));
    write_inputs(&local);
    let run = |command| through(&local, &server.url, &secret, command).expect(0).text;
    assert!(run("import benchmark one.jsonl two.jsonl --name b").contains(&format!("{}/b/b", server.url)));
    for command in [
        "import benchmark one.jsonl --name c",
        "import run one.jsonl two.jsonl --benchmark b",
        "compare --benchmark b one two",
        "report --benchmark b --out report.html",
        "edit run one --benchmark b --name first",
        "copy run first --benchmark b --to c",
        "profile list",
        "token create ci --role write",
        "token revoke ci",
        "share create --benchmark b --run first",
        "delete run two --benchmark b --yes",
    ] {
        run(command);
    }
    assert!(run("share list").contains("first"));
    let listed: Value = serde_json::from_str(&run("list --format json")).unwrap();
    assert_eq!([&listed["benchmarks"][0]["runs"], &listed["benchmarks"][1]["runs"]], [1, 1]);
    assert_eq!(local.cli(&["list", "--format", "json"]).text.trim(), r#"{"benchmarks":[]}"#);
}

#[test]
fn a_refusal_says_what_to_do() {
    let (local, far) = (TestApp::new(), TestApp::new());
    let (secret, server) = (token(&far, "read"), Running::start(&far, &[]));
    local.file("large.jsonl", "\n".repeat(20 << 20));
    assert!(through(&local, &server.url, "", "list").expect(2).text.contains("CASCADEBOARD_TOKEN"));
    assert!(through(&local, &server.url, "wrong", "list").expect(2).text.contains("token is wrong"));
    assert!(
        through(&local, &server.url, &secret, "import benchmark large.jsonl").expect(2).text.contains("write role")
    );
    assert!(!through(&local, "http://me:hunter2@localhost", "", "list").expect(2).text.contains("hunter2"));
    through(&local, &server.url, "", "list --database other.db").expect(0);

    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", mute.local_addr().unwrap());
    std::thread::spawn(move || drop(mute.accept()));
    assert!(through(&local, &url, "", "list").expect(3).text.contains("no answer came from"));
}

#[cfg(unix)]
#[test]
fn an_upload_may_have_more_files_than_a_process_can_hold_open() {
    let (local, far) = (TestApp::new(), TestApp::new());
    let server = Running::start(&far, &[]);
    for number in 0..100 {
        local.file(&format!("{number}.jsonl"), lines([record(&number.to_string(), &["t.a"])]));
    }
    let script = r#"ulimit -n 50 && "$0" import benchmark *.jsonl --name b --server "$1""#;
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_cascadeboard"), &server.url])
        .current_dir(local.database.folder.path());
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(server.get("/api/v1/benchmarks/b", &[]).json()["samples"], 100);
}
