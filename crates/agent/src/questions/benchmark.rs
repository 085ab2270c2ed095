//! The questions of an imported benchmark.

use std::{collections::VecDeque, sync::Arc};

use cascadeboard_gym::{draw_trajectories, group_trajectories};
use cascadeboard_model::{Json, Keyword, Prediction, Rollout, Sample, Task, Text, quoted};
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::{Plan, Question, Sequence, shown};
use crate::{Error, Method, Settings, answer::AnswerForm, json, prompts::PromptValues};

/// As in the study, and in World of Workflows' published runs, with which a run can then be ranked.
const ROLLOUT_STEPS: usize = 5;

type Show = Arc<dyn Fn(&Sample) -> PromptValues + Send + Sync>;

pub fn plan<'s>(name: &str, task: Task, samples: &'s [Sample], settings: &Settings) -> Result<Plan<'s>, Error> {
    let name = quoted(name);
    if settings.method != Method::Prompted {
        let cause = format!("{} needs a world's rules, which the benchmark {name} lacks", settings.method.key());
        return Err(Error::settings(cause, "use --method prompted, or give --gym in place of --benchmark"));
    }
    let (prompt_file, placeholders, form, show): (_, &[_], _, Show) = match task {
        Task::Cascade => {
            let placeholders = &["world", "step", "schema", "state", "action", "history"];
            ("imported.md", placeholders, AnswerForm::Changes, Arc::new(shown::cause))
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
    let has_steps = task.scores_changes() && trajectories.iter().any(|steps| steps.len() > 1);
    let has_states = samples.iter().any(|sample| shown::state(sample).is_some());
    let rollout = has_steps.then_some(if has_states { Rollout::TeacherForced } else { Rollout::Free });
    let runs_free = rollout == Some(Rollout::Free);
    if runs_free {
        trajectories.iter_mut().for_each(|steps| steps.truncate(ROLLOUT_STEPS));
    }
    let mut drawn = draw_trajectories(&trajectories, settings.limit, settings.seed);
    if !runs_free {
        drawn = drawn.into_iter().flatten().map(std::slice::from_ref).collect();
    }
    let sequence = |steps: &[&'s Sample]| {
        Box::new(Steps { remaining: steps.to_vec().into(), show: show.clone(), history: Vec::new() }) as _
    };
    let sequences = drawn.into_iter().map(sequence).collect();
    Ok(Plan { prompt_file, placeholders, form, rollout, fingerprint: fingerprint(samples), sequences })
}

fn fingerprint(samples: &[Sample]) -> u64 {
    let mut hash = Xxh3::new();
    samples.iter().for_each(|sample| hash.update(json::text(sample).as_bytes()));
    hash.digest()
}

struct Steps<'s> {
    remaining: VecDeque<&'s Sample>,
    show: Show,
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
        let mut values = (self.show)(self.remaining.front()?);
        if !self.history.is_empty() {
            values.insert("history", json::text(&self.history));
        }
        Some(Question { values, instance: None })
    }

    fn advance(&mut self, prediction: &Prediction) {
        let action = self.remaining.pop_front().and_then(shown::action);
        let changes = (!prediction.failed()).then(|| shown::rows(&prediction.changes));
        self.history.push(PastStep { action, changes });
    }
}
