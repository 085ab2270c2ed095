//! Finding the answer in a model's raw text.

mod changes;
mod literal;
mod prediction;
mod spec;
mod value;

pub(crate) use changes::truth_from_text;
pub use changes::{ChangesAnswer, NoAnswer, answer_from_text};
pub use spec::AnswerSpec;
pub(crate) use value::whole as value_from_text;
