use std::{fs, sync::atomic::Ordering};

use cascadeboard_agent::*;
use serde_json::json;

use crate::{harness::*, mock::*};

/// An answer that alters the state of later steps, and depends on the question alone.
fn inventive(seen: &Seen) -> Answer {
    let change =
        |id| json!({"table": "u_order", "record": id, "field": "u_total", "old": "", "new": seen.user().len()});
    says(json!({"changes": [change("ORD001"), change("ORD002")]}))
}

fn bodies(mocks: &[&Mock]) -> Vec<String> {
    mocks.iter().flat_map(|mock| mock.seen()).map(|seen| seen.raw).collect()
}

fn interrupting(job: &Job, at: usize, answer: fn(&Seen) -> Answer) -> Mock {
    let stop = job.stop.clone();
    Mock::new(move |seen| {
        stop.fetch_or(seen.number == at, Ordering::Relaxed);
        answer(seen)
    })
}

#[test]
fn an_interrupted_job_goes_on_as_if_it_had_never_stopped() {
    let (job, whole, rest) = (Job::shop().priced(), Mock::new(inventive), Mock::new(inventive));
    let start = interrupting(&job, 6, inventive);
    let outcome = job.run(&start);
    assert_eq!((outcome.ending, outcome.progress.done), (Ending::Interrupted, 7));

    job.stop.store(false, Ordering::Relaxed);
    let outcome = job.run(&rest);
    assert_eq!(outcome, JobSummary { resumed: 7, ..Job::shop().priced().run(&whole) });
    assert_eq!(bodies(&[&start, &rest]), bodies(&[&whole]));
    assert_eq!((job.run(&rest).resumed, rest.requests()), (20, 13));
}

#[test]
fn an_agent_goes_on_in_the_middle_of_a_conversation() {
    fn curious(seen: &Seen) -> Answer {
        if seen.of_role("tool").len() < 3 { queries(&[json!({"table": "u_order"})]) } else { inventive(seen) }
    }
    let agent = || Job::shop().agent(9).priced().with(|it| it.limit = Some(5));
    let (job, unbroken, whole, rest) = (agent(), agent(), Mock::new(curious), Mock::new(curious));
    let start = interrupting(&job, 5, curious);
    assert_eq!(job.run(&start).progress.cost_usd, Some(6.0));

    job.stop.store(false, Ordering::Relaxed);
    assert_eq!(job.run(&rest).progress, unbroken.run(&whole).progress);
    assert_eq!(bodies(&[&start, &rest]), bodies(&[&whole]));
    let (resumed, straight) = (&job.predictions()[1], &unbroken.predictions()[1]);
    assert_eq!((&resumed.trace, resumed.usage.cost_usd), (&straight.trace, Some(4.0)));
}

#[test]
fn a_line_that_a_crash_tore_is_asked_again() {
    let job = Job::shop();
    job.run(&Mock::new(inventive));
    let (text, ids) = (job.text(), job.ids());
    for (length, requests) in [(text.len() - 9, 1), (30, 20), (0, 20)] {
        fs::write(&job.settings.out, &text[..length]).unwrap();
        let mock = Mock::new(inventive);
        job.run(&mock);
        assert_eq!((mock.requests(), &job.ids()), (requests, &ids));
    }
}

#[test]
fn failed_calls_are_asked_again_and_bad_answers_are_not() {
    let job = Job::shop();
    let first = Mock::new(|seen| match seen.number {
        1 => http(413, "Too large"),
        2 => says("No idea."),
        _ => says(NO_CHANGE),
    });
    assert_eq!(job.run(&first).progress.failed, 2);

    let second = Mock::always(says(NO_CHANGE));
    let outcome = job.run(&second);
    assert_eq!((outcome.progress.done, outcome.progress.failed, outcome.failed_calls), (20, 1, 0));
    assert_eq!(bodies(&[&second]), [first.seen()[1].raw.clone()]);
    assert_eq!(job.ids()[20], job.ids()[1]);
}

#[test]
fn a_higher_limit_asks_only_what_is_new() {
    let (job, mock) = (Job::shop().with(|it| it.limit = Some(5)), Mock::always(says(NO_CHANGE)));
    job.run(&mock);
    assert_eq!((job.with(|it| it.limit = Some(15)).run(&mock).resumed, mock.requests()), (5, 15));
}

#[test]
fn a_limit_that_leaves_out_answered_samples_is_refused() {
    let (job, mock) = (Job::shop().with(|it| it.limit = Some(15)), Mock::always(says(NO_CHANGE)));
    job.run(&mock);
    let (text, job) = (job.text(), job.with(|it| it.limit = Some(5)));
    assert_says(&job.fail(&mock), "it has 10 samples that this --limit or --split leaves out");
    assert_eq!((job.text(), mock.requests()), (text, 15));
}

#[test]
fn prices_that_come_later_are_written_to_the_run() {
    let (job, mock) = (Job::shop().with(|it| it.limit = Some(5)), Mock::always(says(NO_CHANGE)));
    let costs = |job: &Job| Vec::from_iter(job.predictions().iter().map(|it| it.usage.cost_usd));
    job.run(&mock);
    let job = job.priced().with(|it| it.limit = Some(10));
    assert_eq!((job.run(&mock).progress.cost_usd, costs(&job)), (Some(10.0), vec![Some(1.0); 10]));
    assert_eq!([&job.about().tags["input_price"], &job.about().tags["output_price"]], ["500", "5000"]);

    let job = job.with(|it| (it.limit, it.input_price, it.output_price) = (Some(15), Some(1000.0), Some(10000.0)));
    assert_eq!(job.run(&mock).progress.cost_usd, Some(20.0));
    assert_eq!(costs(&job), [vec![Some(1.0); 10], vec![Some(2.0); 5]].concat());
    assert_eq!((&*job.about().tags["input_price"], job.about().model.as_deref()), ("1000", Some("tiny")));
}

#[test]
fn the_cost_limit_holds_across_commands() {
    let (job, mock) = (Job::shop().priced().with(|it| it.max_cost = Some(2.5)), Mock::always(says(NO_CHANGE)));
    for _ in 0..2 {
        let outcome = job.run(&mock);
        assert_eq!((outcome.ending, outcome.progress.cost_usd, mock.requests()), (Ending::CostLimit, Some(3.0), 3));
    }
    assert_eq!((job.with(|it| it.max_cost = Some(20.0)).run(&mock).ending, mock.requests()), (Ending::Finished, 20));
}

#[test]
fn a_cost_limit_needs_prices_or_a_server_that_reports_costs() {
    let job = Job::shop().with(|it| (it.max_cost, it.concurrency) = (Some(1.0), 4));
    let silent = Mock::always(says(NO_CHANGE));
    assert_says(&job.fail(&silent), "give --input-price");
    assert_eq!((job.priced().run(&silent).ending, silent.requests()), (Ending::CostLimit, 1));

    let body = json!({"choices": [{"message": {"content": NO_CHANGE}}], "usage": {"cost": 0.25}});
    let outcome = Job::shop().with(|it| it.max_cost = Some(1.0)).run(&Mock::always(http(200, body)));
    assert_eq!((outcome.ending, outcome.progress.done), (Ending::CostLimit, 4));
}

#[test]
fn a_run_is_not_mixed_with_another() {
    let (job, mock) = (Job::shop().with(|it| it.limit = Some(5)), Mock::always(says(NO_CHANGE)));
    job.run(&mock);
    let text = job.text();
    let others = [
        (Job::shop().with(|it| it.model = "huge".into()), r#"--model was "tiny", and is now "huge""#),
        (Job::shop().agent(5), "--method was"),
        (Job::shop().with(|it| it.temperature = Some(1.0)), "--temperature was not set"),
        (Job::shop().with_prompt("engine.md", "Guess."), "the prompt's hash"),
        (Job::shop_from_seed(2), "the samples' hash"),
    ];
    for (other, phrase) in others {
        assert_says(&other.with(|it| it.out = job.settings.out.clone()).fail(&mock), phrase);
    }
    assert_eq!((job.text(), mock.requests()), (text, 5));
}

#[test]
fn another_file_is_left_alone() {
    let (job, mock) = (Job::shop(), Mock::always(says(NO_CHANGE)));
    for text in ["my notes", "my notes\n", "{\"run\":{\"name\":\"learned\"}}\n"] {
        fs::write(&job.settings.out, text).unwrap();
        assert_says(&job.fail(&mock), "is no language model's run");
        assert_eq!(job.text(), text);
    }
}

#[test]
fn a_damaged_line_is_named() {
    let (job, mock) = (Job::shop(), Mock::always(says(NO_CHANGE)));
    job.run(&mock);
    fs::write(&job.settings.out, job.text().replacen("\"id\"", "id", 1)).unwrap();
    assert_says(&job.fail(&mock), "run.jsonl line 2: the line is not a prediction");
}

#[test]
fn two_commands_cannot_write_one_run() {
    let job = Job::shop();
    let held = fs::File::create(&job.settings.out).unwrap();
    held.lock().unwrap();
    assert_says(&job.fail(&Mock::always(says(NO_CHANGE))), "another command is writing this run");
}
