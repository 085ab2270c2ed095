//! The configuration of an instance that a benchmark keeps among its unknown keys. It can be megabytes of a company's
//! scripts, so it leaves the database only in backups and in the team's own exports.

use cascadeboard_model::{BenchmarkAbout, InstanceConfiguration};

use crate::Benchmark;

/// With the inactive ones.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ConfigurationCounts {
    pub rules: usize,
    pub slas: usize,
}

pub fn without_configuration(mut about: BenchmarkAbout) -> BenchmarkAbout {
    about.extra.remove(InstanceConfiguration::KEY);
    about
}

impl Benchmark {
    /// `None` if it has no configuration that can be read.
    pub fn configuration_counts(&self) -> Option<ConfigurationCounts> {
        let saved = self.row.about.extra.get(InstanceConfiguration::KEY)?;
        let saved: InstanceConfiguration = serde_json::from_str(saved.as_str()).ok()?;
        Some(ConfigurationCounts { rules: saved.sys_script.len(), slas: saved.contract_sla.len() })
    }
}
