//! The address of a comparison, which many pages link to.

use cascadeboard_model::{RunRef, ViewQuery, query};

use super::show_all::ShowAll;

query! {
    pub struct CompareQuery {
        view: ViewQuery,
        /// The default is the candidate's predecessor, or else the best other run.
        base: Option<String>,
        /// The default is the best run other than the base.
        candidate: Option<String>,
        slices: ShowAll,
    }
}

impl CompareQuery {
    pub fn of_pair(view: ViewQuery, base: &RunRef, candidate: &RunRef) -> Self {
        Self { view, base: Some(base.id.to_string()), candidate: Some(candidate.id.to_string()), ..Self::default() }
    }
}
