//! A multiple-choice document, which has each choice's log-likelihood in place of a model's text.

use cascadeboard_model::{Keyword, Prediction};

use crate::{AnswerSpec, Warnings, answer::Choices, error::ParseError, json::Node};

const AS_OUTCOME: &str = "import it into a benchmark of the outcome task, which takes the harness's own score";

pub struct Likelihoods<'j> {
    line: Node<'j>,
    requests: Vec<Request>,
}

struct Request {
    context: String,
    choice: String,
    likelihood: f64,
}

impl<'j> Likelihoods<'j> {
    /// `None` unless every response is a pair of a likelihood and whether that choice is the greedy one.
    pub fn of(line: Node<'j>) -> Option<Self> {
        let listed = line.get("arguments");
        // Older versions write lists where newer ones write `gen_args_N` and `arg_N`.
        let values = |node: Node<'j>| node.members().map(|(_, value)| value).chain(node.items());
        let mut arguments = values(listed);
        let request = |response: Node| {
            let [likelihood, is_greedy] = response.items().take(3).collect::<Vec<_>>()[..] else { return None };
            is_greedy.text().to_ascii_lowercase().parse::<bool>().ok()?;
            let likelihood = likelihood.present().map_or(Some(f64::NAN), |given| given.text().parse().ok())?;
            let mut given = arguments.next().into_iter().flat_map(values);
            let (context, choice) = (given.next().map(Node::text), given.next());
            // A generation's second argument is its settings.
            if choice.is_some_and(Node::is_object) {
                return None;
            }
            Some(Request {
                context: context.unwrap_or_default(),
                choice: choice.map(Node::text).unwrap_or_default(),
                likelihood,
            })
        };
        let mut requests: Vec<_> = line.get("filtered_resps").items().map(request).collect::<Option<_>>()?;
        // `acc_mutual_info` asks for each choice again, with no context.
        if !requests.first()?.context.is_empty() {
            requests.retain(|request| !request.context.is_empty());
        }
        Some(Self { line, requests })
    }

    pub fn choices(&self, spec: &AnswerSpec) -> Result<Choices, ParseError> {
        if self.requests.iter().all(|request| request.choice == self.requests[0].choice) {
            return Err(ParseError::new("the line has likelihoods, but no choices that could be labels", AS_OUTCOME));
        }
        Ok(Choices::numbered(self.requests.iter().map(|request| request.choice.clone()), spec))
    }

    /// The likeliest choice, and the first among equals.
    pub fn prediction(&self, spec: &AnswerSpec, warnings: &mut Warnings) -> Result<Prediction, ParseError> {
        if !spec.task.answers_with_class() {
            let cause =
                format!("the line has the likelihoods of choices, and no answer to the {} task", spec.task.key());
            return Err(ParseError::new(cause, "import it into a benchmark of the label or the outcome task"));
        }
        let (choices, length) = (self.choices(spec)?, self.length());
        let weighed =
            self.requests.iter().map(|request| request.likelihood / length(request.choice.trim_start()) as f64);
        let best = weighed
            .enumerate()
            .filter(|(_, it)| !it.is_nan())
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        let chosen = best.and_then(|(index, _)| choices.prediction(&index.to_string(), spec, warnings));
        let failed = || Prediction { error: Some("no choice has a likelihood".into()), ..Prediction::default() };
        Ok(Prediction { output: Some(self.line.get("filtered_resps").text()), ..chosen.unwrap_or_else(failed) })
    }

    /// What a likelihood is divided by: 1 for `acc`, and the choice's length in a task that has only a normalised accuracy.
    fn length(&self) -> fn(&str) -> usize {
        let has = |metric: &str| self.line.get("metrics").items().any(|name| name.text() == metric);
        match (has("acc"), has("acc_norm"), has("acc_bytes")) {
            (false, true, _) => |choice| choice.chars().count(),
            (false, _, true) => str::len,
            _ => |_| 1,
        }
    }
}
