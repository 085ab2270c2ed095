//! The configuration of the ServiceNow instance behind an imported benchmark, as a model is shown it.

mod queries;
mod relevant;
mod row;
mod tables;

use cascadeboard_model::Json;
use cascadeboard_servicenow::{Client, Credentials, InstanceUrl};

pub use self::{
    queries::{ConfigurationQueries, QUERY_GUIDE},
    relevant::{RuleSelection, Target, select_rules},
    tables::Tables,
};
use crate::{Error, http_client};

pub enum ConfigurationSource {
    /// An `InstanceConfiguration`, as a benchmark keeps it.
    Saved(Json),
    Live(Box<Client>),
}

impl ConfigurationSource {
    /// With the credentials in the environment. `on_wait` is told why reading is held up.
    pub fn live(url: &str, on_wait: fn(&str)) -> Result<Self, Error> {
        let url = InstanceUrl::parse(url)?;
        let client = Client::new(http_client(url.host()).build().into(), url, Credentials::from_env()?);
        Ok(Self::Live(client.with_listener(move |notice| on_wait(&notice.to_string())).into()))
    }

    /// For a run's tags.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Saved(_) => "saved",
            Self::Live(client) => client.url().host(),
        }
    }
}
