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
pub use configuration::{ConfigurationTable, read_configuration};
pub use credentials::Credentials;
pub use error::Error;
pub use filter::Filter;
pub use paging::{PAGE_SIZE, Query, Rows};
pub use pull::{Period, Progress, Pull, Pulled};
pub use url::InstanceUrl;
