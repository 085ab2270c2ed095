use serde_json::json;

use crate::{harness::*, mock::*};

fn formats(mock: &Mock) -> Vec<String> {
    mock.seen().iter().map(|seen| seen.body["response_format"]["type"].as_str().unwrap_or("text").into()).collect()
}

#[test]
fn a_strict_schema_is_asked_for_and_nothing_that_was_not_set() {
    let (job, mock) = (Job::shop().with(|it| it.api_key = Some(" ".into())), Mock::always(says(NO_CHANGE)));
    job.run(&mock);

    let request = &mock.seen()[0];
    assert_eq!(Vec::from_iter(request.body.as_object().unwrap().keys()), ["messages", "model", "response_format"]);
    assert_eq!(
        (&request.body["response_format"]["json_schema"]["strict"], request.headers.get("authorization")),
        (&json!(true), None)
    );
    assert_eq!(job.predictions()[0].extra["response_format"].text(), "json_schema");
}

#[test]
fn plainer_formats_are_found_once() {
    for (status, message) in [(400, "bad request"), (422, "bad request"), (500, "response_format is unknown")] {
        let mock = Mock::new(move |seen| match seen.body.get("response_format") {
            Some(_) => error(status, "invalid", message),
            None => says(NO_CHANGE),
        });
        assert_eq!(Job::shop().run(&mock).progress.failed, 0);
        assert_eq!(formats(&mock)[..4], ["json_schema", "json_object", "text", "text"]);
        assert_eq!(mock.requests(), 22);
    }
}

#[test]
fn one_overlong_prompt_does_not_switch_structured_output_off() {
    let too_long = error(400, "context_length_exceeded", "too long");
    let mock =
        Mock::new(move |seen| if seen.number < 3 || seen.number == 4 { too_long.clone() } else { says(NO_CHANGE) });
    assert_eq!(Job::shop().run(&mock).failed_calls, 2);
    assert!(formats(&mock)[3..].iter().all(|format| format == "json_schema"));
}

#[test]
fn a_reasoning_model_gets_max_completion_tokens() {
    let mock = Mock::new(|seen| match seen.body.get("max_tokens") {
        Some(_) => error(400, "unsupported_parameter", "Use 'max_completion_tokens' instead."),
        None => says(NO_CHANGE),
    });
    Job::shop().with(|it| it.max_tokens = Some(99)).run(&mock);
    assert_eq!((mock.requests(), &mock.seen()[20].body["max_completion_tokens"]), (21, &json!(99)));
    assert_eq!(formats(&mock)[20], "json_schema");
}

#[test]
fn an_endpoint_may_be_written_in_several_ways() {
    for (suffix, query) in [("/", ""), ("/chat/completions", ""), ("?api-version=1", "?api-version=1")] {
        let mock = Mock::always(says(NO_CHANGE));
        Job::shop().try_at(&(mock.endpoint() + suffix)).unwrap();
        assert_eq!(mock.seen()[0].url, format!("/v1/chat/completions{query}"));
    }
}
