//! How a page asks for the toolbar's inputs.

use cascadeboard_model::{Filter, Keyword, RunFilter, RunRef, Trials};

use crate::context::PageContext;

pub(super) const SEARCH_KEY: &str = "q";
const COMMON_KEY: &str = "common";

/// One input of the toolbar.
pub enum Control {
    /// Each option is a value and its label. An empty value is the default.
    Select {
        name: &'static str,
        label: &'static str,
        help: &'static str,
        options: Vec<(String, String)>,
        chosen: String,
    },
    Switch {
        name: &'static str,
        label: &'static str,
        help: &'static str,
    },
    /// With its placeholder.
    Search(&'static str),
    /// The picker of runs, for pages about several.
    Runs,
    /// The filters on runs alone, for the list of all runs.
    RunFilters,
    /// The filters on samples.
    Filters,
}

impl Control {
    const COMMON: Self = Self::Switch {
        name: COMMON_KEY,
        label: "Common samples",
        help: "Keep only the samples that every chosen run has scored.",
    };

    /// The option that is chosen is the one in the URL, or else the first, which must be the default.
    pub fn select<V: Into<String>, L: Into<String>>(
        cx: &PageContext,
        name: &'static str,
        label: &'static str,
        help: &'static str,
        options: impl IntoIterator<Item = (V, L)>,
    ) -> Self {
        let mut options: Vec<(String, String)> =
            options.into_iter().map(|(value, label)| (value.into(), label.into())).collect();
        let default = options.first_mut().map(|(value, _)| std::mem::take(value));
        let chosen = cx.params.get(name).filter(|given| Some(*given) != default.as_deref()).unwrap_or_default().into();
        Self::Select { name, label, help, options, chosen }
    }

    /// A choice of one run. It is always written into the URL, since no run is a lasting default.
    pub fn run<'a>(
        name: &'static str,
        label: &'static str,
        runs: impl IntoIterator<Item = &'a RunRef>,
        chosen: &str,
    ) -> Self {
        let options = runs.into_iter().map(|run| (run.id.to_string(), run.label())).collect();
        Self::Select { name, label, help: "", options, chosen: chosen.into() }
    }

    /// As [`Self::select`], for a page that picks its own default.
    pub fn with_default(
        cx: &PageContext,
        name: &'static str,
        label: &'static str,
        default: &str,
        options: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        let mut options = Vec::from_iter(options);
        let chosen =
            cx.params.get(name).filter(|given| *given != default && options.iter().any(|(value, _)| value == given));
        options.iter_mut().filter(|(value, _)| value == default).for_each(|(value, _)| value.clear());
        Self::Select { name, label, help: "", chosen: chosen.unwrap_or_default().into(), options }
    }

    /// The settings that change how a sample is scored.
    pub fn scoring(cx: &PageContext) -> Vec<Self> {
        // The page has been loaded by now, so this cannot fail anew.
        let metrics = cx.board.metrics(&cx.benchmark, &cx.view).unwrap_or_default();
        let metrics = metrics.iter().map(|metric| (metric.key(), cx.metric_label(*metric)));
        let profiles = cx.board.profiles().into_iter().map(|named| (named.name.clone(), named.name));
        let profile_help =
            "raw compares changes as they were logged. content respells values and drops bookkeeping and clock fields.";
        let failed = [("zero", "score 0"), ("skip", "left out"), ("empty", "count as empty")];
        let mut controls = vec![Self::select(cx, "metric", "Metric", "What a sample's score measures.", metrics)];
        controls.extend(
            cx.task().scores_changes().then(|| Self::select(cx, "profile", "Scoring profile", profile_help, profiles)),
        );
        controls.push(Self::select(
            cx,
            "failed",
            "Failed calls",
            "A call failed if it gave an error or no readable answer.",
            failed,
        ));
        if cx.view.trials != Trials::Mean || cx.benchmark.has_trials() {
            let trials = [("mean", "their mean"), ("any", "the best (pass@k)"), ("all", "the worst (pass^k)")];
            controls.push(Self::select(cx, "trials", "Trials", "How the trials of one sample make its score.", trials));
        }
        controls
    }

    /// The controls of a page that sets several runs side by side.
    pub fn of_runs(cx: &PageContext, own: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let rest = [Self::Runs, Self::Filters, Self::COMMON];
        own.into_iter().chain(Self::scoring(cx)).chain(rest).collect()
    }

    /// As [`Self::of_runs`], with the switch for the reference lines.
    pub fn with_baselines(cx: &PageContext, own: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let help =
            "Add two predictors that need no model: \"no change\", and a lookup of what the same tool usually did.";
        let switch =
            cx.task().scores_changes().then_some(Self::Switch { name: "baselines", label: "Reference lines", help });
        Self::of_runs(cx, own).into_iter().chain(switch).collect()
    }

    /// The tabs carry `common` to pages with no switch for it, where it would narrow the samples unseen.
    pub(super) fn revealing_common(cx: &PageContext, mut controls: Vec<Self>) -> Vec<Self> {
        let sets = |key| controls.iter().any(|control| control.keys().contains(&key));
        if cx.view.common && sets(Filter::Split.key()) && !sets(COMMON_KEY) {
            controls.push(Self::COMMON);
        }
        controls
    }

    /// Where the address names the runs to show, and no control does, the view's picker would seem to do nothing.
    pub(super) fn without_idle_picker(cx: &PageContext, mut controls: Vec<Self>) -> Vec<Self> {
        let is_fixed = |key| cx.given(key).is_some() && !controls.iter().any(|control| control.keys().contains(&key));
        if is_fixed("focus") || is_fixed("candidate") {
            controls.retain(|control| !matches!(control, Self::Runs));
        }
        controls
    }

    /// The query parameters that this control sets.
    pub(super) fn keys(&self) -> Vec<&'static str> {
        match self {
            Self::Select { name, .. } | Self::Switch { name, .. } => vec![name],
            Self::Search(_) => vec![SEARCH_KEY],
            Self::Runs => RunFilter::ALL.iter().map(|filter| filter.key()).chain(["run"]).collect(),
            Self::RunFilters => RunFilter::ALL.iter().map(|filter| filter.key()).collect(),
            Self::Filters => Filter::ALL.iter().flat_map(|filter| [filter.key(), filter.opposite().key()]).collect(),
        }
    }
}
