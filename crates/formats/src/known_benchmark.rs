//! What a run's reader may ask of the benchmark that the run joins.

use cascadeboard_model::{Answer, BenchmarkAbout};

/// Some files leave out what only their benchmark can tell, such as which sample a result is for.
pub trait KnownBenchmark {
    fn about(&self) -> &BenchmarkAbout;

    fn ids(&self) -> Vec<&str>;

    /// `None` also if the task's truth is no [`Answer`].
    fn truth(&self, id: &str) -> Option<&Answer>;

    /// How many changes the sample has.
    fn changes(&self, id: &str) -> Option<usize>;
}
