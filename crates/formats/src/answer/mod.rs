//! Finding the answer in a model's raw text.

mod call;
mod changes;
mod choice;
mod literal;
mod prediction;
mod reasoning;
mod spec;
mod value;
mod wrapper;

pub(crate) use call::ToolCall;
pub use changes::{ChangesAnswer, NoAnswer, answer_from_text};
pub(crate) use changes::{REPAIRED, truth_from_text};
pub(crate) use choice::Choices;
pub use spec::AnswerSpec;
pub(crate) use value::whole as value_from_text;
pub(crate) use wrapper::Found;
