//! What running a server takes: connections, time limits, caching, health, logs and metrics.

pub mod caching;
pub mod client_address;
pub mod connections;
pub mod downloads;
pub mod health;
pub mod log;
pub mod memory;
pub mod metrics;
pub mod timeouts;
pub mod work_limiter;
