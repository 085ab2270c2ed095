//! A job that asks a language model about each sample.

use std::sync::atomic::AtomicBool;

use crate::{
    Error, JobSummary, Method, Progress, Settings, Subject,
    api::{Client, Endpoint},
    conversation::RequestTemplate,
    exchange::Exchange,
    job::Job,
    questions::Sequence,
    saved::Header,
    supervisor::Halted,
};

/// Is given each line that the user should read: what is sent where, and warnings.
pub type OnNotice<'a> = &'a (dyn Fn(&str) + Sync);

/// Writes or resumes the run at `settings.out`, until it is whole or `stop` is set.
pub fn predict(
    subject: &Subject,
    settings: &Settings,
    stop: &AtomicBool,
    on_progress: &(dyn Fn(&Progress) + Sync),
    on_notice: OnNotice,
) -> Result<JobSummary, Error> {
    let endpoint = Endpoint::new(settings)?;
    settings.check()?;
    if settings.method != Method::Prompted && matches!(subject, Subject::Benchmark { configuration: Some(_), .. }) {
        on_notice(&format!(
            "This sends the instance's rule scripts, and more of its configuration, to the model's endpoint at {}.",
            endpoint.host()
        ));
    }
    let plan = subject.plan(settings, on_notice)?;
    let template = RequestTemplate::new(&plan, settings)?;
    let ids = plan.sequences.iter().flat_map(|sequence| sequence.ids()).collect();
    let header = Header::of_predictor(settings, &endpoint, &plan, &template.wording());
    Job::run(settings, &header, &ids, stop, on_progress, |job| {
        let client = Client::new(&endpoint, settings, job.supervisor);
        job.in_parallel(plan.sequences, |mut sequence| play(&mut *sequence, &template, &client, job));
    })
}

fn play(sequence: &mut dyn Sequence, template: &RequestTemplate, client: &Client, job: &Job) -> Result<(), Halted> {
    for id in sequence.ids() {
        if let Some((prediction, _)) = job.earlier.answers.get(&id) {
            sequence.advance(prediction);
            continue;
        }
        let Some(mut question) = sequence.question() else { break };
        let mut exchange = Exchange::for_one_answer(&id, job);
        let outcome = template.ask(client, &mut exchange, &mut question);
        let mut prediction = exchange.close(outcome)?;
        prediction.extra.extend(question.extra);
        prediction.trace = question.instance.map(|instance| instance.trace());
        job.save(&prediction)?;
        sequence.advance(&prediction);
    }
    Ok(())
}
