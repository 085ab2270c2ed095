//! Reads a ServiceNow instance through its Table API, and never writes to it.
//! `docs/servicenow.md` describes its use. Internal to cascadeboard: not a stable API.

mod client;
mod configuration;
mod credentials;
mod error;
mod filter;
mod page;
mod paging;
mod pull;
mod retry;
mod url;

pub use client::{Client, Notice};
pub use configuration::{ConfigurationTable, GLOBAL, TABLES, VALUES_A_QUERY, read_configuration};
pub use credentials::Credentials;
pub use error::Error;
pub use filter::{Filter, is_name};
pub use paging::{PAGE_SIZE, Query, Rows};
pub use pull::{Period, Progress, Pull, Pulled};
pub use retry::retry_after;
pub use url::InstanceUrl;
