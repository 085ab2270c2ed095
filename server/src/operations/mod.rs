//! What running a server takes: connections, time limits, caching, health, logs and metrics.

pub mod caching;
pub mod connections;
pub mod health;
pub mod log;
pub mod memory;
pub mod metrics;
pub mod timeouts;
pub mod turns;

use axum::{Router, routing::get};

use crate::AppState;

pub fn routes() -> Router<AppState> {
    Router::new().route("/healthz", get(health::report)).route("/metrics", get(metrics::report))
}
