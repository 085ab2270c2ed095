//! JSON as people write it: with `NaN`, halves of surrogate pairs, and numbers whose every digit counts.

mod cursor;
mod flat;
mod lines;
mod node;
mod outline;
mod records;
mod scanner;
mod surrogates;

pub use cursor::{Cursor, compact, parse};
pub use node::Node;
pub use outline::{Outline, member};
pub use records::{RawRecords, inside, records, surveyed};

pub fn string(text: &str) -> cascadeboard_model::Json {
    cascadeboard_model::Json::of(&text)
}
