//! An upload that breaks off.

use std::{io::Write, net::Shutdown};

use super::harness::{Installation, answer_on, assert_says, predictions, wait_until};

#[test]
fn a_dropped_upload_leaves_nothing_behind() {
    let installation = Installation::new();
    installation.benchmark(100);
    let (server, file) = (installation.serve(), predictions(100, 100));
    // Whole lines, which would import well if they were taken for the file.
    let half: String = file.split_inclusive('\n').take(50).collect();
    let send_half = || {
        let mut stream = server.begin("POST", "/api/v1/benchmarks/b/runs?name=r", file.len());
        stream.write_all(half.as_bytes()).unwrap();
        wait_until("the upload is being saved", || installation.has_temporary_files());
        stream
    };

    let still_listening = send_half();
    still_listening.shutdown(Shutdown::Write).unwrap();
    assert_says(&answer_on(still_listening).expect(400), "the upload broke off");
    installation.assert_no_run();

    drop(send_half());
    wait_until("the upload is removed", || !installation.has_temporary_files());
    installation.assert_no_run();

    assert_eq!(server.post("/benchmarks/b/runs?name=r", &file).expect(201).json()["records"], 100);
}
