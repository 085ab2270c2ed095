use std::{
    fs,
    sync::{
        Arc, Barrier, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use cascadeboard_agent::*;
use cascadeboard_model::{Keyword, Rollout};
use serde_json::{Value, json};

use crate::{harness::*, mock::*};

#[test]
fn a_run_is_native_and_says_how_it_was_made() {
    let job = Job::shop().priced().with(|it| (it.temperature, it.max_tokens) = (Some(0.5), Some(300)));
    let mock = Mock::always(says(r#"{"changes":[{"table":"t","record":"","field":"f","old":"","new":"1"}]}"#));
    let outcome = job.run(&mock);

    let progress = Progress {
        done: 20,
        total: 20,
        failed: 0,
        truncated: 0,
        input_tokens: 20_000,
        output_tokens: 2000,
        cost_usd: Some(20.0),
    };
    assert_eq!(outcome, JobSummary { progress, ending: Ending::Finished, resumed: 0, failed_calls: 0 });
    let (about, first, request) = (job.about(), &job.predictions()[0], &mock.seen()[0]);
    assert_eq!((about.model.as_deref(), about.rollout), (Some("tiny"), Some(Rollout::Free)));
    assert_eq!([&about.tags["temperature"], &about.tags["max_tokens"]], ["0.5", "300"]);
    assert!(about.tags["endpoint"].starts_with("127.0.0.1"));
    assert_eq!(first.changes, [cascadeboard_model::Change::new("t", "f", "", "1")]);
    assert_eq!((first.usage.input_tokens, first.usage.cost_usd), (Some(1000), Some(1.0)));
    assert_eq!((&*request.url, &request.headers["authorization"]), ("/v1/chat/completions", &format!("Bearer {KEY}")));
    assert_eq!((&request.body["temperature"], &request.body["max_tokens"]), (&json!(0.5), &json!(300)));
}

#[test]
fn only_prompted_rules_is_shown_the_rules() {
    for &method in Method::ALL {
        let mock = Mock::always(says(NO_CHANGE));
        Job::shop().with(|it| it.method = method).run(&mock);
        let request = &mock.seen()[0];
        assert_eq!(request.raw.contains("Total the order"), method == Method::PromptedRules);
        assert!(request.part("Schema")["u_order"].is_object() && request.part("Action")["tool"].is_string());
    }
}

#[test]
fn each_step_starts_from_the_models_own_state() {
    let invented = |id| json!({"table": "u_order", "record": id, "field": "u_total", "old": "", "new": "777"});
    let mock = Mock::always(says(json!({"changes": [invented("ORD001"), invented("ORD002")]})));
    Job::shop().run(&mock);

    let (first, later): (Vec<_>, Vec<_>) = mock.seen().into_iter().partition(|seen| seen.number % 5 == 0);
    assert!(first.iter().all(|seen| !seen.user().contains("777")));
    assert!(later.iter().any(|seen| seen.user().contains("777")));
}

/// Every true value is replaced by a mark that names its step. Only earlier steps' marks may reach the model, and those
/// only through an agent's queries of the true records.
#[test]
fn no_prompt_or_tool_result_holds_a_samples_answer() {
    for &method in Method::ALL {
        let mut job = Job::shop().with(|it| it.method = method);
        let mut samples = job.truth();
        for sample in &mut samples {
            let mark = format!("SECRET{}", sample.step.unwrap());
            sample.changes.iter_mut().for_each(|change| change.new = mark.as_str().into());
        }
        let lines: String = samples.iter().map(|sample| format!("{}\n", json!(sample))).collect();
        fs::write(job.path("benchmark.jsonl"), lines).unwrap();
        job.subject = Subject::Gym(cascadeboard_gym::Gym::open(&job.path("")).unwrap());
        let everything = ["u_product", "u_order", "u_line", "u_task", "u_clock"].map(|table| json!({"table": table}));
        let mock = Mock::new(move |seen| match seen.body["tools"].is_array() && seen.of_role("tool").is_empty() {
            true => queries(&everything),
            false => says(NO_CHANGE),
        });
        job.run(&mock);

        for seen in mock.seen() {
            let step = (1..=5).find(|step| seen.user().contains(&format!("before step {step}"))).unwrap();
            assert!((step..=5).all(|step| !seen.raw.contains(&format!("SECRET{step}"))));
        }
        assert_eq!(mock.seen().iter().any(|seen| seen.raw.contains("SECRET")), method == Method::DiscoveryAgent);
    }
}

#[test]
fn a_limit_draws_whole_trajectories_by_its_seed() {
    let drawn = |seed| {
        let job = Job::shop().with(|it| (it.limit, it.seed) = (Some(12), seed));
        job.run(&Mock::always(says(NO_CHANGE)));
        job.ids()
    };
    let steps: String = drawn(1).iter().filter_map(|id| id.chars().last()).collect();
    assert_eq!(steps, "1234512345");
    assert_eq!(drawn(1), drawn(1));
    assert!((2..8).any(|seed| drawn(seed) != drawn(1)));
}

#[test]
fn calls_go_side_by_side_up_to_the_concurrency() {
    let (under_way, most, meeting) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)), Barrier::new(3));
    let noted = most.clone();
    let mock = Mock::new(move |seen| {
        noted.fetch_max(under_way.fetch_add(1, SeqCst) + 1, SeqCst);
        if (1..=3).contains(&seen.number) {
            meeting.wait();
        }
        under_way.fetch_sub(1, SeqCst);
        says(NO_CHANGE)
    });
    let job = Job::shop().with(|it| (it.concurrency, it.endpoint) = (3, mock.endpoint()));
    let reports = Mutex::new(Vec::new());
    predict(&job.subject, &job.settings, &job.stop, &|progress| reports.lock().unwrap().push(progress.done), &|_| ())
        .unwrap();

    let reports = reports.into_inner().unwrap();
    assert_eq!((most.load(SeqCst), job.predictions().len()), (3, 20));
    assert!(reports.is_sorted() && reports.first() == Some(&0) && reports.last() == Some(&20));
}

#[test]
fn a_bad_answer_is_a_failed_prediction_with_its_text() {
    let answers = [
        says("I would rather not say."),
        completion(json!({"content": NO_CHANGE}), "length"),
        completion(json!({"content": null, "refusal": "No."}), "stop"),
        completion(json!({"content": Value::Null}), "content_filter"),
        completion(json!({"content": [{"type": "text", "text": NO_CHANGE}]}), "stop"),
    ];
    let job = Job::shop().with(|it| it.limit = Some(5));
    let outcome = job.run(&Mock::new(move |seen| answers[seen.number].clone()));

    let predictions = job.predictions();
    let errors: Vec<_> = predictions.iter().map(|it| it.error.as_deref().unwrap_or("none")).collect();
    for (error, phrase) in errors.iter().zip(["no list of changes", "cut off", "refused", "content filter", "none"]) {
        assert!(error.contains(phrase), "{error}");
    }
    assert_eq!(predictions[0].output.as_deref(), Some("I would rather not say."));
    assert_eq!((outcome.progress.failed, outcome.failed_calls), (4, 0));
}
