//! The questions of an imported benchmark.

use std::{collections::VecDeque, sync::Arc};

use cascadeboard_gym::{draw_trajectories, group_trajectories};
use cascadeboard_model::{Json, Keyword, Prediction, Rollout, Sample, Task, Text, quoted};
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::{Plan, Question, Sequence, configured::Configured, shown};
use crate::{ConfigurationSource, Error, Method, OnNotice, Settings, answer::AnswerForm, json, prompts::PromptValues};

/// As in the study, and in World of Workflows' published runs, with which a run can then be ranked.
const ROLLOUT_STEPS: usize = 5;

type Show = Arc<dyn Fn(&Sample) -> PromptValues + Send + Sync>;

pub fn plan<'s>(
    name: &str,
    task: Task,
    samples: &'s [Sample],
    configuration: Option<&'s ConfigurationSource>,
    settings: &Settings,
    on_notice: OnNotice<'s>,
) -> Result<Plan<'s>, Error> {
    let name = quoted(name);
    let configuration = needed_configuration(&name, task, configuration, settings.method)?;
    let (prompt_file, placeholders, form, show): (_, &[_], _, Show) = match task {
        Task::Cascade => {
            let (file, placeholders) = cascade_prompt(settings.method);
            (file, placeholders, AnswerForm::Changes, Arc::new(shown::cause))
        }
        Task::Action => {
            let tools = shown::tools(samples);
            ("action.md", &["tools", "changes"], AnswerForm::Call, Arc::new(move |it| shown::effect(it, &tools)))
        }
        Task::Label => {
            let classes = Arc::new(shown::classes(samples));
            let form = AnswerForm::Label { classes: classes.clone() };
            let placeholders = &["classes", "context", "state", "action"];
            ("label.md", placeholders, form, Arc::new(move |it| shown::case(it, &classes)))
        }
        Task::Constraint | Task::Outcome => {
            let cause = format!("the benchmark {name} has the {} task, which predict does not ask", task.key());
            return Err(Error::settings(cause, "choose a benchmark of the cascade, action or label task"));
        }
    };
    let evidence: &[_] = match form {
        AnswerForm::Changes => &["action", "state"],
        AnswerForm::Call => &["changes"],
        AnswerForm::Label { .. } => &["context", "action", "state"],
    };
    if !samples.iter().map(&*show).any(|values| evidence.iter().any(|key| values.contains_key(key))) {
        let keys = evidence.iter().map(|key| quoted(key)).collect::<Vec<_>>().join(" or ");
        let cause = format!("the benchmark {name} has nothing to show a model");
        return Err(Error::settings(cause, format!("import it with {keys} on its samples")));
    }

    let mut trajectories = group_trajectories(samples);
    trajectories.iter_mut().for_each(|steps| steps.retain(|sample| sample.is_in_any(&settings.splits)));
    trajectories.retain(|steps| !steps.is_empty());
    let has_steps = task.scores_changes() && trajectories.iter().any(|steps| steps.len() > 1);
    let has_states = samples.iter().any(|sample| sample.filled_state().is_some());
    let rollout = has_steps.then_some(if has_states { Rollout::TeacherForced } else { Rollout::Free });
    // Samples that were cut from a log follow each other only in time, so each is asked by itself.
    let runs_free = rollout == Some(Rollout::Free) && !samples.iter().any(Sample::action_is_inferred);
    if runs_free {
        trajectories.iter_mut().for_each(|steps| steps.truncate(ROLLOUT_STEPS));
    }
    let mut drawn = draw_trajectories(&trajectories, settings.limit, settings.seed);
    if !runs_free {
        drawn = drawn.into_iter().flatten().map(std::slice::from_ref).collect();
    }
    let configured = configuration.map(|source| Configured::new(source, &drawn.concat(), settings, on_notice));
    let configured = configured.transpose()?.map(Arc::new);
    let sequence = |steps: &[&'s Sample]| {
        let (show, configured) = (show.clone(), configured.clone());
        Box::new(Steps { remaining: steps.to_vec().into(), show, configured, history: Vec::new() }) as _
    };
    let sequences = drawn.into_iter().map(sequence).collect();
    let fingerprint = fingerprint(samples, configuration);
    Ok(Plan { prompt_file, placeholders, form, rollout, configuration, fingerprint, sequences })
}

/// `None` for a method that reads none.
fn needed_configuration<'s>(
    name: &str,
    task: Task,
    given: Option<&'s ConfigurationSource>,
    method: Method,
) -> Result<Option<&'s ConfigurationSource>, Error> {
    let key = method.key();
    match given {
        _ if method == Method::Prompted => Ok(None),
        _ if task != Task::Cascade => Err(Error::settings(
            format!("{key} predicts changes, and the benchmark {name} has the {} task", task.key()),
            "use --method prompted, or choose a benchmark of the cascade task",
        )),
        None => Err(Error::settings(
            format!("{key} needs a world's rules, and the benchmark {name} has no saved configuration"),
            "give --instance URL, or import a folder that `cascadeboard servicenow pull` wrote; for a gym give --gym \
             in place of --benchmark; or use --method prompted",
        )),
        given => Ok(given),
    }
}

fn cascade_prompt(method: Method) -> (&'static str, &'static [&'static str]) {
    match method {
        Method::Prompted => ("imported.md", &["world", "step", "schema", "state", "action", "history"]),
        Method::PromptedRules => (
            "imported-rules.md",
            &["world", "step", "schema", "state", "action", "history", "rules", "dictionary", "left_out"],
        ),
        Method::DiscoveryAgent => {
            ("imported-agent.md", &["world", "step", "schema", "state", "action", "history", "budget"])
        }
    }
}

fn fingerprint(samples: &[Sample], configuration: Option<&ConfigurationSource>) -> u64 {
    let mut hash = Xxh3::new();
    samples.iter().for_each(|sample| hash.update(json::text(sample).as_bytes()));
    if let Some(ConfigurationSource::Saved(saved)) = configuration {
        hash.update(saved.as_str().as_bytes());
    }
    hash.digest()
}

struct Steps<'s> {
    remaining: VecDeque<&'s Sample>,
    show: Show,
    configured: Option<Arc<Configured<'s>>>,
    /// Stands in for the state, where a benchmark has none.
    history: Vec<PastStep>,
}

#[derive(Serialize)]
struct PastStep {
    action: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Json>,
}

impl<'s> Sequence<'s> for Steps<'s> {
    fn ids(&self) -> Vec<Text> {
        self.remaining.iter().map(|sample| sample.id.clone()).collect()
    }

    fn question(&self) -> Option<Question<'s>> {
        let sample = self.remaining.front()?;
        let mut question = Question { values: (self.show)(sample), ..Question::default() };
        if !self.history.is_empty() {
            question.values.insert("history", json::text(&self.history));
        }
        self.configured.iter().for_each(|configured| configured.add_to(&mut question, &sample.id));
        Some(question)
    }

    fn advance(&mut self, prediction: &Prediction) {
        let action = self.remaining.pop_front().and_then(shown::action);
        let changes = (!prediction.failed()).then(|| shown::rows(&prediction.changes));
        self.history.push(PastStep { action, changes });
    }
}
