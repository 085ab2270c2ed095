//! Edits at once, and through several servers.

use std::thread;

use serde_json::{Value, json};

use super::harness::{Installation, Server, predictions};

fn two_servers() -> (Installation, [Server; 2]) {
    let installation = Installation::new();
    installation.benchmark(3);
    let servers = [installation.serve(), installation.serve()];
    servers[0].post("/benchmarks/b/runs?name=r", predictions(3, 0)).expect(201);
    (installation, servers)
}

#[test]
fn edits_at_once_are_all_kept() {
    let (_installation, servers) = two_servers();
    let run = servers[0].get("/api/v1/benchmarks/b/runs/r").json()["id"].as_str().unwrap().to_owned();
    let of_both = json!({"name": "renamed", "description": "described"});
    let of_run = json!({"name": "renamed", "description": "d", "model": "m", "method": "x", "rollout": "free", "archived": true});
    for (path, others) in [("/benchmarks/b".to_owned(), of_both), (format!("/benchmarks/b/runs/{run}"), of_run)] {
        let others = others.as_object().unwrap();
        let tags = (0..40).map(|number| json!({"tags": {format!("t{number}"): "set"}}));
        let edits: Vec<Value> = others.iter().map(|(key, value)| json!({key: value})).chain(tags).collect();
        thread::scope(|threads| {
            for first in 0..8 {
                let (server, path, edits) = (&servers[first % 2], &path, edits.iter().skip(first).step_by(8));
                threads
                    .spawn(move || edits.for_each(|edit| _ = server.send("PATCH", path, edit.to_string()).expect(200)));
            }
        });
        let edited = servers[1].get(&format!("/api/v1{path}")).json();
        assert_eq!(edited["about"]["tags"].as_object().unwrap().len(), 40);
        others
            .iter()
            .for_each(|(key, value)| assert_eq!(edited.get(key).unwrap_or(&edited["about"][key]), value, "{key}"));
    }
}

#[test]
fn a_second_server_knows_at_once_what_the_first_has_stored() {
    let (installation, [first, second]) = two_servers();
    for turn in 0..10 {
        let import =
            |name: &str| first.post(&format!("/benchmarks/b/runs?name={name}{turn}"), predictions(3, 0)).expect(201);
        import("gated");
        let gate = format!("compare r gated{turn} --benchmark b --fail-if-worse --server http://{}", second.address);
        installation.run(&gate).expect(0);
        import("listed");
        assert!(second.get("/b/b").text.contains(&format!("listed{turn}")));
        let note =
            first.post("/benchmarks/b/notes", json!({"run": "r", "author": "a", "text": "t"}).to_string()).json();
        second.send("DELETE", &format!("/benchmarks/b/notes/{}", note["id"].as_str().unwrap()), "").expect(204);
    }
}
