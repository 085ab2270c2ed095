//! The vocabulary as types. No I/O. Internal to cascadeboard: not a stable API.

mod about;
mod by_metric;
mod change;
mod configuration;
pub mod episode;
mod host;
mod ids;
mod json;
mod keyword;
mod metric;
mod name;
mod natural_order;
mod page;
mod prediction;
pub mod query;
mod review;
mod run_ref;
mod sample;
mod tasks;
mod text;
mod written;

pub use about::{BenchmarkAbout, Provenance, Rollout, RunAbout, Warning};
pub use by_metric::ByMetric;
pub use change::{Change, CodedChange, Tier};
pub use configuration::{InstanceConfiguration, InstanceRow, pull_files};
pub use host::is_loopback;
pub use ids::{BenchmarkId, LinkId, NoteId, RunId, ShareId, TokenId};
pub use json::{Extra, Json};
pub use keyword::{Keyword, UnknownValue};
pub use metric::{InvalidMetricName, Metric, MetricName, MetricRange};
pub use name::{InvalidName, Name};
pub use natural_order::natural_order;
pub use page::Page;
pub use prediction::{Prediction, Usage};
pub use query::{
    Exclusion, Filter, GroupBy, HorizonMode, OnFailure, Params, Query, QueryError, RunFilter, Trials, ViewQuery,
};
pub use review::{Decision, Disclosure, LabelState};
pub use run_ref::{Baseline, RunKind, RunRef};
pub use sample::{Sample, Tags, is_inferred};
pub use tasks::{Answer, AnswerShape, Call, Task, TruthSource, Violation};
pub use text::{Text, count, quoted, share, visible, visible_json, with_commas};
/// For the code that [`query!`] expands to.
#[doc(hidden)]
pub use utoipa;
pub use written::{TrailingKeys, WrittenAnswer};
