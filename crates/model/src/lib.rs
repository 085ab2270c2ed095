//! The words of `docs/scoring.md` as types. No I/O. Internal to cascadeboard: not a stable API.

mod about;
mod answer;
mod change;
mod json;
mod keyword;
mod name;
mod prediction;
mod sample;
mod task;
mod text;
mod view;

pub use about::{BenchmarkAbout, Provenance, Rollout, RunAbout, Warning};
pub use answer::{Answer, Call, Violation};
pub use change::{Change, CodedChange, Tier};
pub use json::{Extra, Json};
pub use keyword::{Keyword, UnknownValue};
pub use name::{InvalidName, Name};
pub use prediction::{Prediction, Usage};
pub use sample::{Sample, Tags};
pub use task::{Metric, Task};
pub use text::{Text, count, quoted, share, visible, with_commas};
pub use view::{Filter, HorizonMode, OnFailure, Params, RunFilter, ViewQuery};
