//! Predictors that call a language model, through any OpenAI-compatible server.
//! `docs/predictors.md` describes them. Internal to cascadeboard: not a stable API.

mod answer;
mod api;
mod configuration;
mod conversation;
mod error;
mod job;
mod json;
mod prompts;
mod questions;
mod saved;
mod settings;
mod supervisor;

pub use api::{http_client, is_azure};
pub use configuration::ConfigurationSource;
pub use error::Error;
pub use job::{JobSummary, OnNotice, predict};
pub use prompts::write_prompts;
pub use questions::Subject;
pub use settings::{Method, Settings};
pub use supervisor::{Ending, Progress};
