use std::{
    net::{TcpListener, TcpStream},
    sync::atomic::Ordering,
    time::Duration,
};

use cascadeboard_agent::*;
use serde_json::json;

use crate::{harness::*, mock::*};

#[test]
fn a_fault_of_the_whole_job_stops_it_after_one_request() {
    let google = json!([{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}]);
    let faults = [
        (error(401, "invalid_api_key", "Incorrect API key provided"), "refused the API key", true),
        (error(403, "forbidden", "Region not supported"), "Region not supported", true),
        (http(400, google), "refused the API key", true),
        (error(402, "payment", "Insufficient credits"), "no credit", false),
        (error(429, "insufficient_quota", "You exceeded your current quota"), "no credit", false),
        (error(400, "invalid_request_error", "Your credit balance is too low"), "no credit", false),
        (http(200, json!({"error": {"code": 402, "message": "Insufficient credits"}})), "no credit", false),
        (error(404, "model_not_found", "The model does not exist"), "check --model", true),
        (http(200, "<html>Welcome</html>"), "not a chat completion", true),
        (http(307, "").with("Location", "/elsewhere"), "redirects are not followed", true),
        (error(429, "rate_limit", "Daily limit").with("Retry-After", "7200"), "a wait of 120 minutes", false),
    ];
    for (answer, phrase, is_bad_input) in faults {
        let (job, mock) = (Job::shop().with(|it| it.concurrency = 4), Mock::always(answer));
        let error = job.fail(&mock);
        assert_says(&error, phrase);
        assert_eq!((mock.requests(), error.is_bad_input(), job.settings.out.exists()), (1, is_bad_input, false));
    }
}

#[test]
fn a_refused_temperature_is_named() {
    let mock = Mock::always(error(400, "unsupported_value", "'temperature' does not support 0 with this model"));
    assert_says(&Job::shop().with(|it| it.temperature = Some(0.0)).fail(&mock), "change --temperature");
}

#[test]
fn a_server_that_is_not_there_stops_the_job() {
    // A connection's near end holds a port on which nothing listens, and which no other test can take.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connection = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let own_closed_port = connection.local_addr().unwrap();
    assert_says(&Job::shop().try_at(&format!("http://{own_closed_port}/v1")).unwrap_err(), "cannot reach");
}

#[test]
fn credit_that_runs_out_records_no_failure() {
    let job = Job::shop();
    job.fail(&Mock::new(|seen| if seen.number < 7 { says(NO_CHANGE) } else { error(402, "payment", "No credit") }));
    assert_eq!(job.predictions().iter().map(|it| it.failed()).collect::<Vec<_>>(), [false; 7]);
    assert_eq!(job.run(&Mock::always(says(NO_CHANGE))).resumed, 7);
}

#[test]
fn passing_faults_are_retried() {
    let faults = [
        Answer::Garbage,
        error(429, "rate_limit_exceeded", "Slow down").retry_at_once(),
        http(503, "<html>Busy</html>").with("retry-after-ms", "1"),
        http(200, json!({"error": {"code": 502, "message": "Provider down"}})).retry_at_once(),
        completion(json!({"content": ""}), "error").retry_at_once(),
        http(200, r#"{"choices": [{"mess"#).retry_at_once(),
    ];
    let mock = Mock::new(move |seen| faults.get(seen.number).cloned().unwrap_or(says(NO_CHANGE)));
    assert_eq!((Job::shop().run(&mock).progress.failed, mock.requests()), (0, 26));
}

#[test]
fn nothing_is_sent_while_the_server_asks_for_a_wait() {
    let job = Job::shop().with(|it| it.concurrency = 4);
    let stop = job.stop.clone();
    let mock = Mock::new(move |_| {
        let stop = stop.clone();
        // Longer than the first backoff, after which a client that ignored the header would be back.
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(700));
            stop.store(true, Ordering::Relaxed);
        });
        error(429, "rate_limit_exceeded", "Slow down").with("Retry-After", "300")
    });
    assert_eq!((job.run(&mock).ending, mock.requests()), (Ending::Interrupted, 1));
}

#[test]
fn a_call_that_times_out_twice_is_a_failed_prediction() {
    let job = Job::benchmark(Default::default(), &[json!({"id": "a", "action": "close"})]);
    let job = job.with(|it| it.timeout = Duration::from_millis(50));
    assert_eq!(job.run(&Mock::always(Answer::Never)).failed_calls, 1);
    assert_eq!(job.predictions()[0].error.as_deref(), Some("no reply came within --timeout"));
}

#[test]
fn a_flagged_prompt_fails_only_its_sample() {
    let flagged = error(403, "forbidden", "This model requires moderation, and your input was flagged");
    let mock = Mock::new(move |seen| if seen.number == 2 { flagged.clone() } else { says(NO_CHANGE) });
    assert_eq!((Job::shop().run(&mock).failed_calls, mock.requests()), (1, 20));
}

#[test]
fn a_row_of_failures_stops_the_job_but_not_the_next() {
    let (job, mock) = (Job::shop(), Mock::always(error(500, "server_error", "Broken").retry_at_once()));
    assert_says(&job.fail(&mock), "8 calls in a row failed, the last with: HTTP 500: Broken");
    assert_eq!((job.predictions().len(), mock.requests()), (8, 8 * 7));

    let mock = Mock::new(|seen| if seen.number < 8 { http(413, "Too large") } else { says(NO_CHANGE) });
    assert_eq!(job.run(&mock).progress.done, 20);
}

#[test]
fn the_key_reaches_no_file_and_no_message() {
    let job = Job::shop().agent(5);
    let mock = Mock::new(|seen| match seen.number {
        0 => says(format!("Your key is {KEY}")),
        1 => http(413, json!({"sent": KEY}).to_string().replace('/', "\\/")),
        2 => queries(&[json!({"table": KEY})]),
        _ => error(401, "invalid_api_key", &format!("Incorrect key {KEY}, or sk-ma*****6789\u{1b}[2J")),
    });
    let error = job.fail(&mock);

    let turns = std::fs::read_to_string(job.path("run.jsonl.turns")).unwrap();
    for text in [job.text(), turns, format!("{error} {error:?}")] {
        assert!(text.contains("[key]") && !text.contains("6789") && !text.contains('\u{1b}'), "{text}");
    }
    assert!(!format!("{:?}", job.settings).contains("6789"));
}
