//! What several pages' tables and charts share.

use cascadeboard_board::{Result, Scope, questions::Focus};
use cascadeboard_model::{ByMetric, Metric, RunRef, ViewQuery, count, query};
use cascadeboard_present::table::Cell;

use crate::context::{PageContext, SHOWN_RUNS};

query! {
    pub struct FocusedView {
        view: ViewQuery,
        focus: Focus,
    }
}

/// The runs that a chart has room for: those that the finding names, and then the first.
pub struct Drawn {
    runs: Vec<RunRef>,
    are_the_first: bool,
    total: usize,
}

impl Drawn {
    pub fn of(scope: &Scope, named: &[RunRef]) -> Self {
        let mut room = SHOWN_RUNS.saturating_sub(scope.runs().filter(|run| named.contains(run)).count());
        let mut has_room = || room.checked_sub(1).map(|left| room = left).is_some();
        let runs: Vec<_> = scope.runs().filter(|run| named.contains(run) || has_room()).cloned().collect();
        Self { are_the_first: scope.runs().take(runs.len()).eq(&runs), runs, total: scope.runs().len() }
    }

    pub fn scope(&self, scope: &Scope) -> Scope {
        scope.with_runs(self.runs.iter().map(|run| run.id.as_str()))
    }

    /// The items of the drawn runs, and then those of the reference lines.
    pub fn pick<'a, T>(&self, runs: &'a [T], baselines: &'a [T], run_of: fn(&T) -> &RunRef) -> Vec<&'a T> {
        runs.iter().filter(|item| self.runs.contains(run_of(item))).chain(baselines).collect()
    }

    /// `caption`, followed by a note if runs are left out.
    pub fn caption(&self, cx: &PageContext, caption: &str) -> String {
        let (shown, all) = (self.runs.len(), count(self.total, "run"));
        let which = match self.are_the_first {
            _ if shown == self.total => return caption.into(),
            true => format!("the top {shown} of {all}"),
            false => format!("{shown} of {all}: those that the finding names, and the top ones"),
        };
        format!("{caption} It shows {which}.{}", cx.hint(" Pick others in the list of runs above.")).trim_start().into()
    }
}

/// The runs in `focus`, on the samples that the runs of `scope` decide. With no focus, `scope` itself.
pub fn focused(cx: &PageContext, scope: Scope, focus: &Focus) -> Result<Scope> {
    if focus.runs.is_empty() { Ok(scope) } else { cx.board.scope_focused(&cx.benchmark, &scope.view, &focus.runs) }
}

/// What a choice of one run offers.
pub fn with_reference_lines(scope: &Scope) -> Vec<RunRef> {
    let lines = scope.benchmark.reference_lines().filter(|_| !scope.metric.is_custom());
    scope.runs().filter(|run| !run.is_baseline()).cloned().chain(lines).collect()
}

pub fn run_cell(cx: &PageContext, run: &RunRef) -> Cell {
    Cell::run(run).link(cx.run_page(run))
}

/// The item with the highest figure, of those that have one. The first wins a tie.
pub fn highest<T>(items: impl IntoIterator<Item = T>, figure: impl Fn(&T) -> Option<f64>) -> Option<(T, f64)> {
    let figures = items.into_iter().filter_map(|item| figure(&item).map(|figure| (item, figure)));
    figures.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// The metrics of `figures`: the task's in its own order, and then those that runs report.
pub fn metrics_in_order<T>(cx: &PageContext, figures: &ByMetric<T>) -> Vec<Metric> {
    let built_in = cx.task().metrics().iter().filter(|metric| figures.get(metric).is_some());
    built_in.chain(figures.iter().map(|(metric, _)| metric).filter(|metric| metric.is_custom())).copied().collect()
}
