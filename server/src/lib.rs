//! The `cascadeboard` binary's command line, API and site. This library is internal: not a stable API.

mod api;
mod assets;
mod auth;
pub mod cli;
mod importing;
mod monitoring;
mod operations;
mod problem;
mod router;
mod site;
mod staged_uploads;
mod state;
mod upload;

pub use auth::AuthConfig;
pub use router::router;
pub use state::AppState;
