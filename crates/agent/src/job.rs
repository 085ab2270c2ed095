//! A whole job: from the settings to a run on disk.

use std::{
    collections::HashSet,
    sync::{Mutex, atomic::AtomicBool},
    thread,
};

use cascadeboard_model::{Text, Usage};

use crate::{
    Ending, Error, Method, Progress, Settings, Subject,
    api::{Client, Endpoint},
    conversation::{RequestTemplate, SampleRunner},
    questions::Sequence,
    saved::{Header, RunFile, SavedPredictions, Turns},
    supervisor::{Halted, Supervisor, Tally, lock},
};

#[derive(Debug, Clone, PartialEq)]
pub struct JobSummary {
    pub progress: Progress,
    pub ending: Ending,
    /// Of `progress.done`, the samples that earlier commands had answered.
    pub resumed: usize,
    /// Of `progress.failed`, the samples that got no answer, and that the same command would ask again.
    pub failed_calls: usize,
}

/// Is given each line that the user should read: what is sent where, and warnings.
pub type OnNotice<'a> = &'a (dyn Fn(&str) + Sync);

/// Writes a native run at `settings.out`, or resumes the one that is there. A job that gets no prediction leaves no
/// file.
///
/// Once `stop` is set no request is sent, but those under way are waited for, since they are paid for. The process
/// may be ended at any time. `on_progress` is called at the start and then from the job's threads, one at a time.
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
    let script = RequestTemplate::new(&plan, settings)?;
    let ids = plan.sequences.iter().flat_map(|sequence| sequence.ids()).collect();
    let (run, earlier) = RunFile::open(settings, &Header::new(settings, &endpoint, &plan, &script), &ids)?;
    let turns = Turns::open(&settings.out, run.is_new, &earlier)?;
    let tally = tally_so_far(&ids, &earlier, &turns, settings);
    let resumed = tally.done;

    let supervisor = Supervisor::new(tally, settings.max_cost, stop, on_progress);
    let client = Client::new(&endpoint, settings, &supervisor);
    let runner = SampleRunner { script: &script, form: &plan.form, client, turns: &turns, supervisor: &supervisor };
    let threads = settings.concurrency.min(plan.sequences.len());
    let queue = Mutex::new(plan.sequences.into_iter());
    let next = || lock(&queue).next();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| std::iter::from_fn(next).try_for_each(|mut it| play(&mut *it, &runner, &earlier, &run)));
        }
    });

    let (tally, ending) = supervisor.finish();
    let is_complete = tally.done == tally.total && tally.failed_calls == 0;
    let has_nothing = tally.done == 0 && earlier.is_empty() && turns.is_empty();
    let tidied = if is_complete { turns.discard() } else { Ok(()) };
    let closed = if has_nothing { run.discard() } else { run.close() };
    let outcome = JobSummary { progress: tally.progress(), ending: ending?, resumed, failed_calls: tally.failed_calls };
    tidied.and(closed).map(|()| outcome)
}

fn tally_so_far(ids: &HashSet<Text>, earlier: &SavedPredictions, turns: &Turns, settings: &Settings) -> Tally {
    let answers: Vec<_> = ids.iter().filter_map(|id| earlier.answers.get(id)).collect();
    let paid = earlier
        .answers
        .values()
        .map(|(_, spent)| *spent)
        .chain(turns.spent())
        .chain(earlier.billed_errors.iter().copied());
    // Prices may have been given only now, to keep a --max-cost.
    let priced = paid.map(|spent| if spent.cost_usd.is_some() { spent } else { settings.priced(spent) });
    Tally {
        done: answers.len(),
        total: ids.len(),
        failed: answers.iter().filter(|(prediction, _)| prediction.failed()).count(),
        failed_calls: 0,
        truncated: earlier.truncated,
        spent: priced.fold(Usage::default(), |sum, spent| sum + spent),
    }
}

fn play(
    sequence: &mut dyn Sequence,
    runner: &SampleRunner,
    earlier: &SavedPredictions,
    run: &RunFile,
) -> Result<(), Halted> {
    let supervisor = runner.supervisor;
    for id in sequence.ids() {
        if let Some((prediction, _)) = earlier.answers.get(&id) {
            sequence.advance(prediction);
            continue;
        }
        let Some(question) = sequence.question() else { break };
        let prediction = runner.ask(&id, question)?;
        run.add(&prediction).map_err(|error| supervisor.abort(error))?;
        match (&prediction.error, &prediction.output) {
            (Some(cause), None) => supervisor.count_failed_call(cause, earlier.failed_calls.contains(&id)),
            _ => supervisor.count_answer(!prediction.failed()),
        }
        sequence.advance(&prediction);
    }
    Ok(())
}
