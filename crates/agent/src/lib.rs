//! Predictors and agents that call a language model, through any OpenAI-compatible server.
//! `docs/predictors.md` and `docs/agents.md` describe them. Internal to cascadeboard: not a stable API.

mod acting;
mod answer;
mod api;
mod configuration;
mod conversation;
mod error;
mod exchange;
mod job;
mod json;
mod predicting;
mod prompts;
mod questions;
mod saved;
mod settings;
mod supervisor;

pub use acting::{Agent, ExportedEpisodes, WorldModel, act, export_episodes};
pub use api::{http_client, is_azure};
pub use configuration::ConfigurationSource;
pub use error::Error;
pub use job::JobSummary;
pub use predicting::{OnNotice, predict};
pub use prompts::write_prompts;
pub use questions::Subject;
pub use settings::{Method, Settings};
pub use supervisor::{Ending, Progress};
