//! What a model sent back, as a prediction.

use cascadeboard_model::Prediction;

use crate::{AnswerSpec, NoAnswer, Warnings, json::Node};

const SEVERAL_CALLS: &str = "a reply has several tool calls that hold an answer, of which the last was taken";

#[derive(Default)]
pub struct ModelReply {
    pub prose: String,
    /// The arguments of each tool call.
    pub calls: Vec<String>,
    /// The provider says that it stopped the model.
    pub truncated: bool,
    pub error: Option<String>,
}

impl ModelReply {
    pub fn into_prediction(self, spec: &AnswerSpec, warnings: &mut Warnings) -> Prediction {
        let parts = std::iter::once(&self.prose).chain(&self.calls).filter(|part| !part.is_empty());
        let whole = parts.map(String::as_str).collect::<Vec<_>>().join("\n\n");
        // What looks whole in a stopped reply may be a draft, or a call that the provider closed.
        let error = self.error.or_else(|| self.truncated.then(|| NoAnswer::CutOff.to_string()));
        if error.is_some() {
            return Prediction { error, output: Some(whole).filter(|text| !text.is_empty()), ..Prediction::default() };
        }
        let is_attempt = |call: &String| !matches!(spec.check(call), Err(NoAnswer::NotFound | NoAnswer::Empty));
        let mut attempts: Vec<_> = self.calls.into_iter().filter(is_attempt).collect();
        if attempts.len() > 1 {
            warnings.add(SEVERAL_CALLS);
        }
        Prediction { output: Some(whole), ..spec.prediction(attempts.pop().unwrap_or(self.prose), warnings) }
    }
}

/// A message's content, which is a string or a list of parts, without its reasoning.
pub fn prose(content: Node) -> String {
    if !content.is_list() {
        return content.text();
    }
    let is_text = |part: &Node| matches!(part.get("type").text().as_str(), "text" | "output_text");
    content.items().filter(is_text).map(|part| part.get("text").text()).collect()
}

/// What an error says, if it is one.
pub fn message(error: Node) -> Option<String> {
    error.error().map(|error| error.get("message").filled().unwrap_or_else(|| error.text()))
}
