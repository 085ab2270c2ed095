//! What hosted providers do otherwise than OpenAI.

use cascadeboard_agent::*;
use cascadeboard_model::Task;
use serde_json::{Value, json};

use crate::{harness::*, mock::*};

fn using(usage: Value) -> Answer {
    http(200, json!({"choices": [{"message": {"content": NO_CHANGE}, "finish_reason": "stop"}], "usage": usage}))
}

/// One sample for each length, whose action has that many characters.
fn prompts_of(lengths: &[usize]) -> Job {
    let sample = |(id, length): (usize, &usize)| json!({"id": id, "action": "x".repeat(*length)});
    Job::benchmark(Task::Cascade, &Vec::from_iter(lengths.iter().enumerate().map(sample)))
}

fn extra_body(settings: &mut Settings, body: Value) {
    settings.extra_body = serde_json::from_str(&body.to_string()).unwrap();
}

#[test]
fn thinking_is_output_and_is_counted_once() {
    let details = json!({"reasoning_tokens": 4000});
    let usages = [
        json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 5100}),
        json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 5100, "completion_tokens_details": details}),
        json!({"prompt_tokens": 1000, "completion_tokens": 100, "completion_tokens_details": details}),
        json!({"prompt_tokens": 1000, "completion_tokens": 4100, "total_tokens": 5100, "completion_tokens_details": details}),
        json!({"prompt_tokens": 1000, "completion_tokens": 4100, "total_tokens": 0}),
        json!({"prompt_tokens": 1000, "total_tokens": 5100}),
    ];
    for usage in usages {
        // A call costs $0.50 in and $20.50 out, so the second passes the cap.
        let job = Job::shop().priced().with(|it| it.max_cost = Some(30.0));
        let Progress { done, output_tokens, cost_usd, .. } = job.run(&Mock::always(using(usage.clone()))).progress;
        assert_eq!((done, output_tokens, cost_usd), (2, 8200, Some(42.0)), "{usage}");
    }
}

#[test]
fn the_upstream_cost_is_added_only_where_it_is_billed_apart() {
    let upstream = json!({"upstream_inference_cost": 0.5});
    let costs = [
        (json!({"cost": 0, "is_byok": true, "cost_details": upstream}), Some(0.5)),
        (json!({"cost": 0.125, "is_byok": true, "cost_details": upstream}), Some(0.625)),
        (json!({"cost": 0, "cost_details": upstream}), Some(0.5)),
        (json!({"cost": 0.5, "is_byok": false, "cost_details": upstream}), Some(0.5)),
        (json!({"cost": 0.5, "cost_details": upstream}), Some(0.5)),
        (json!({"cost": 0, "is_byok": true}), None),
        (json!({"cost_in_usd_ticks": 2_500_000_000_u64}), Some(0.25)),
    ];
    for (usage, cost) in costs {
        assert_eq!(prompts_of(&[1]).run(&Mock::always(using(usage.clone()))).progress.cost_usd, cost, "{usage}");
    }
}

#[test]
fn a_model_that_calls_tools_only_without_reasoning_names_the_flag() {
    let mock = Mock::new(|seen| match seen.body["reasoning_effort"].as_str() {
        Some("none") => says(NO_CHANGE),
        _ => error(400, "invalid_request_error", "Function tools with reasoning_effort are not supported"),
    });
    assert_says(&Job::shop().agent(5).fail(&mock), "give --reasoning-effort none");
    assert_eq!(mock.requests(), 1);

    let job = Job::shop().agent(5).with(|it| it.reasoning_effort = Some("none".into()));
    assert_eq!((job.run(&mock).progress.failed, &*job.about().tags["reasoning_effort"]), (0, "none"));
    assert_says(&job.with(|it| it.reasoning_effort = None).fail(&mock), r#"--reasoning-effort was "none""#);
}

#[test]
fn a_refused_parameter_stops_the_job_at_once_and_names_its_flag() {
    let refusals = [
        ("The model does not support parameter reasoningEffort", "change --reasoning-effort"),
        ("Unknown parameter: 'top_k'", "change --extra-body"),
    ];
    for (message, phrase) in refusals {
        let job = Job::shop().with(|it| it.reasoning_effort = Some("low".into()));
        let mock = Mock::always(error(400, "invalid_request_error", message));
        assert_says(&job.with(|it| extra_body(it, json!({"top_k": 5}))).fail(&mock), phrase);
        assert_eq!(mock.requests(), 1);
    }
}

#[test]
fn an_extra_body_is_sent_and_not_saved() {
    let job = Job::shop().with(|it| extra_body(it, json!({"provider": {"only": ["hush"]}})));
    let mock = Mock::always(says(NO_CHANGE));
    job.run(&mock);
    assert_eq!(mock.seen()[0].body["provider"], json!({"only": ["hush"]}));
    assert!(!job.text().contains("hush"));
    assert_says(&job.with(|it| it.extra_body.clear()).fail(&mock), "the hash of --extra-body");
    assert_says(&Job::shop().with(|it| extra_body(it, json!({"model": "b"}))).fail(&mock), r#"cannot set "model""#);
}

#[test]
fn headers_are_sent_and_reach_no_file_and_no_message() {
    let headers = ["X-Gateway: Bearer hush-0123456789", "X-Pin=4711", "X-Team: u_product"];
    let job = Job::shop().with(|it| it.headers = headers.map(Into::into).into());
    let mock = Mock::new(|seen| match seen.number {
        0 => says(json!({"changes": [{"table": "u_product", "field": "f", "old": "", "new": "hush-0123456789"}]})),
        1 => http(413, "Too large for hush-0123456789 with '4711'"),
        _ => error(401, "denied", "No access for Bearer hush-0123456789"),
    });
    let error = job.fail(&mock);

    let sent = &mock.seen()[0].headers;
    assert_eq!([&sent["x-gateway"], &sent["x-pin"]], ["Bearer hush-0123456789", "4711"]);
    let kept = format!("{:?} {:?} {error:?}", job.predictions()[0].output, job.predictions()[1].error);
    assert!(!job.text().contains("hush") && !kept.contains("hush") && !kept.contains("'4711'"), "{kept}");
    assert_eq!(job.predictions()[0].changes[0].table, "u_product");

    let error = Job::shop().with(|it| it.headers = vec!["hush-0123456789".into()]).fail(&mock);
    assert_eq!(error.to_string(), "--header number 1 is not a name and a value");
}

#[test]
fn a_filtered_answer_costs_one_request_and_is_kept_as_a_failure() {
    let draft = json!({"content": NO_CHANGE});
    let choices = [
        json!({"finish_reason": "content_filter: PROHIBITED_CONTENT"}),
        json!({"finish_reason": "content_filter: RECITATION", "message": draft}),
        json!({"finish_reason": "SAFETY", "message": null}),
        json!({"finish_reason": "error", "native_finish_reason": "RECITATION", "message": draft}),
    ];
    for choice in choices {
        for job in [Job::shop(), Job::shop().agent(5)] {
            let (job, mock) =
                (job.with(|it| it.limit = Some(5)), Mock::always(http(200, json!({"choices": [choice]}))));
            assert_eq!([job.run(&mock).progress.failed, job.run(&mock).resumed, mock.requests()], [5; 3], "{choice}");
            assert!(job.predictions()[0].error.as_ref().unwrap().contains("content filter"));
        }
    }
}

#[test]
fn a_wait_in_the_body_is_heeded() {
    let limited = |quota: &str, wait: &str| {
        let details = json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": wait}]);
        http(429, json!([{"error": {"code": 429, "message": "You exceeded your current quota", "details": details}}]))
    };
    assert_says(&Job::shop().fail(&Mock::always(limited("RequestsPerMinute", "3600s"))), "a wait of 60 minutes");

    let short = limited("RequestsPerMinute", "0.001s");
    let mock = Mock::new(move |seen| if seen.number < 6 { short.clone() } else { says(NO_CHANGE) });
    assert_eq!((Job::shop().run(&mock).progress.failed, mock.requests()), (0, 26));

    let mock = Mock::always(limited("RequestsPerDay", "0.001s"));
    assert_says(&Job::shop().fail(&mock), "no credit");
    assert_eq!(mock.requests(), 2);
}

#[test]
fn a_cap_on_spending_is_no_credit_after_one_request() {
    let caps = [
        (400, "You have reached your specified API usage limits."),
        (400, "You have reached your specified workspace API usage limits."),
        (429, "You have reached your specified API usage limits."),
        (403, "Key limit exceeded (monthly limit)"),
        (403, "Your newly created team doesn't have any credits yet."),
    ];
    for (status, message) in caps {
        let mock = Mock::always(error(status, "invalid_request_error", message));
        assert_says(&Job::shop().with(|it| it.concurrency = 4).fail(&mock), "has no credit left");
        assert_eq!(mock.requests(), 1);
    }
}

#[test]
fn azure_gets_the_key_in_its_own_header() {
    for (path, requests) in [("/openai/deployments/d?api-version=1", 20), ("/openai/v1", 21), ("/v1", 21)] {
        let mock = Mock::new(|seen| match (seen.headers.get("api-key"), seen.headers.get("authorization")) {
            (Some(key), None) if key == KEY => says(NO_CHANGE),
            _ => error(401, "401", "Access denied due to invalid subscription key or wrong API endpoint."),
        });
        let endpoint = mock.endpoint().replace("/v1", path);
        assert_eq!((Job::shop().try_at(&endpoint).unwrap().progress.failed, mock.requests()), (0, requests));

        let error = Job::shop().with(|it| it.api_key = Some("another-key".into())).try_at(&endpoint).unwrap_err();
        assert_says(&error, "refused the API key");
        assert_eq!(mock.requests(), requests + 2);
    }
}

#[test]
fn a_prompt_that_the_server_cut_is_marked() {
    let cases: [(&[usize], u64, &[bool]); 5] = [
        (&[40_000], 4096, &[true]),
        (&[9000], 2050, &[true]),
        (&[40_000], 5000, &[true]),
        (&[12_000, 15_000], 4096, &[false, true]),
        (&[12_000, 15_000], 4000, &[false, false]),
    ];
    for (lengths, tokens, marks) in cases {
        let (job, mock) = (prompts_of(lengths), Mock::always(using(json!({"prompt_tokens": tokens}))));
        let marked = marks.iter().filter(|mark| **mark).count();
        assert_eq!([job.run(&mock).progress.truncated, job.run(&mock).progress.truncated], [marked; 2]);
        assert_eq!(Vec::from_iter(job.predictions().iter().map(|it| it.extra.contains_key("prompt_truncated"))), marks);
    }
}

#[test]
fn an_error_that_is_billed_counts_towards_the_cap_in_every_command() {
    let choice = json!({"finish_reason": "error", "error": {"code": 502, "message": "The provider broke off"}});
    let mock = Mock::always(http(200, json!({"choices": [choice], "usage": {"cost": 1.0}})).retry_at_once());
    let job = Job::shop().with(|it| it.max_cost = Some(2.5));
    for _ in 0..2 {
        let summary = job.run(&mock);
        assert_eq!((summary.ending, summary.progress.cost_usd, mock.requests()), (Ending::CostLimit, Some(3.0), 3));
    }
}

#[test]
fn prices_hide_no_higher_cost_and_zero_tokens_are_no_count() {
    // At the job's prices these tokens cost a dollar.
    for (reported, cost) in [(0.25, 1.0), (8.0, 8.0)] {
        let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100, "cost": reported});
        assert_eq!(prompts_of(&[1]).priced().run(&Mock::always(using(usage))).progress.cost_usd, Some(cost));
    }
    let mock = Mock::always(using(json!({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0})));
    assert_says(&Job::shop().priced().with(|it| it.max_cost = Some(1.0)).fail(&mock), "reports no usage");
    assert_eq!(mock.requests(), 1);
}

#[test]
fn a_blocked_prompt_costs_one_request_and_is_kept_as_a_failure() {
    let mock = Mock::always(http(200, json!({"choices": [], "promptFeedback": {"blockReason": "OTHER"}})));
    let job = prompts_of(&[1]);
    assert_eq!([job.run(&mock).progress.failed, job.run(&mock).resumed, mock.requests()], [1; 3]);
}
