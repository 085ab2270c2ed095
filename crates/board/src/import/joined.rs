//! Answers what a run's reader asks of the benchmark that the run joins.

use cascadeboard_formats::KnownBenchmark;
use cascadeboard_model::{Answer, BenchmarkAbout};

use crate::data::Index;

pub struct JoinedBenchmark<'a> {
    pub about: &'a BenchmarkAbout,
    pub index: &'a Index,
}

impl KnownBenchmark for JoinedBenchmark<'_> {
    fn about(&self) -> &BenchmarkAbout {
        self.about
    }

    fn ids(&self) -> Vec<&str> {
        self.index.ids.iter().map(|id| id.as_str()).collect()
    }

    fn truth(&self, id: &str) -> Option<&Answer> {
        self.index.truths.get(self.index.find(id)? as usize)
    }

    fn changes(&self, id: &str) -> Option<usize> {
        Some(self.index.sizes[self.index.find(id)? as usize] as usize)
    }
}
