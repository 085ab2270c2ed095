//! The query of the diff page, to which many other pages link.

use cascadeboard_board::{Benchmark, questions::SampleListQuery};
use cascadeboard_model::{
    Params, QueryError, ViewQuery, query,
    query::{Field, Parameter},
};

use super::show_all::ShowAll;

/// More columns than this leave no room for values.
pub const MOST_RUNS: usize = 4;

query! {
    pub struct DiffQuery {
        /// The list that Previous and Next step through, except that its view names the runs to show.
        list: SampleListQuery,
        among: ListedRuns,
        /// The default is the list's first.
        sample: Option<String>,
        /// The default is the first run's first.
        trial: Option<String>,
        /// Show the changes that the profile drops.
        ignored: bool,
        rows: ShowAll,
    }
}

impl DiffQuery {
    pub fn of_sample(view: ViewQuery, sample: &str) -> Self {
        Self::stepping_through(SampleListQuery { view, ..SampleListQuery::default() }).at(sample)
    }

    /// Steps through `list`, whichever runs it is then made to show.
    pub fn stepping_through(list: SampleListQuery) -> Self {
        let among = if list.view.runs.is_empty() { ListedRuns::All } else { ListedRuns::These(list.view.runs.clone()) };
        Self { list, among, ..Self::default() }
    }

    pub fn at(self, sample: &str) -> Self {
        Self { sample: Some(sample.into()), ..self }
    }

    /// The view that the tabs go back to. The runs that are shown are no part of it, unless they decide its samples.
    pub fn readers_view(&self) -> ViewQuery {
        let mut view = self.listed().view;
        if self.among == ListedRuns::Shown && !view.common {
            view.runs.clear();
        }
        view
    }

    /// A diff outlives the runs that only ordered the list around it.
    pub fn without_missing_runs(mut self, benchmark: &Benchmark) -> Self {
        let exists = |run: &str| benchmark.find_run(run).is_some();
        if let ListedRuns::These(runs) = &mut self.among {
            runs.retain(|run| exists(run));
            if runs.is_empty() {
                self.among = ListedRuns::Shown;
            }
        }
        self.list.focus.runs.retain(|run| exists(run));
        let samples = &mut self.list.samples;
        if samples.pair().is_some_and(|pair| !pair.into_iter().all(exists)) {
            (samples.base, samples.candidate, samples.difference, samples.progress) = (None, None, None, None);
        }
        self
    }

    pub fn showing(mut self, runs: &[&str]) -> Self {
        self.list.view.runs = runs.iter().copied().map(Into::into).collect();
        self
    }

    /// The samples page's query for the list that this one steps through.
    pub fn listed(&self) -> SampleListQuery {
        let mut list = self.list.clone();
        match &self.among {
            ListedRuns::Shown => {}
            ListedRuns::All => list.view.runs.clear(),
            ListedRuns::These(runs) => list.view.runs.clone_from(runs),
        }
        list
    }
}

/// The runs of the reader's view, whose scores order the list.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum ListedRuns {
    #[default]
    Shown,
    All,
    These(Vec<String>),
}

const ALL: &str = "all";

impl Field for ListedRuns {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        let runs = Vec::<String>::read(key, params)?;
        Ok(match &runs[..] {
            [] => Self::Shown,
            [only] if only == ALL => Self::All,
            _ => Self::These(runs),
        })
    }

    fn write(&self, key: &str, params: &mut Params) {
        match self {
            Self::Shown => {}
            Self::All => params.push(key, ALL),
            Self::These(runs) => runs.write(key, params),
        }
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        Vec::<String>::describe(parameter)
    }
}

#[cfg(test)]
mod tests {
    use cascadeboard_board::Urls;
    use cascadeboard_model::Query;

    use super::*;

    #[test]
    fn a_link_to_a_diff_leads_back_to_its_list() {
        for list in ["sort=best&split=a", "run=r&q=x", "run=r&run=s&common=true&focus=s"] {
            let list = SampleListQuery::parse(&Urls::parse_query(list.as_bytes())).unwrap();
            let link = DiffQuery::stepping_through(list.clone()).showing(&["r"]).params();
            assert_eq!(DiffQuery::parse(&link).unwrap().listed(), list);
        }
    }
}
