//! What several pages' tables, charts and findings share.

use cascadeboard_board::{Result, Scope, questions::Focus};
use cascadeboard_model::{RunRef, count};
use cascadeboard_present::table::Cell;

use crate::context::{PageContext, SHOWN_RUNS};

/// A figure on fewer samples is too noisy to name in a finding.
pub const ENOUGH: usize = 5;

/// The first runs of `scope`: as many as a chart can show.
pub fn foremost(scope: &Scope) -> Scope {
    scope.with_runs(scope.runs().take(SHOWN_RUNS).map(|run| run.id.as_str()))
}

/// The runs in `focus`, on the samples that the runs of `scope` decide. With no focus, `scope` itself.
pub fn focused(cx: &PageContext, scope: Scope, focus: &Focus) -> Result<Scope> {
    if focus.runs.is_empty() { Ok(scope) } else { cx.board.scope_focused(&cx.benchmark, &scope.view, &focus.runs) }
}

/// The runs that a chart shows, and then the reference lines.
pub fn charted<'a, T>(runs: &'a [T], baselines: &'a [T]) -> Vec<&'a T> {
    runs.iter().take(SHOWN_RUNS).chain(baselines).collect()
}

/// `caption`, followed by a note if the chart leaves runs out.
pub fn chart_caption(cx: &PageContext, caption: &str, runs: usize) -> String {
    if runs <= SHOWN_RUNS {
        return caption.into();
    }
    let hint = cx.hint(" Pick others in the list of runs above.");
    format!("{caption} It shows the top {SHOWN_RUNS} of {}.{hint}", count(runs, "run"))
}

/// The x offset of the `index`th of `all` marks, which stand side by side within `width` around 0.
pub fn dodge(index: usize, all: usize, width: f64) -> f64 {
    ((index as f64 + 0.5) / all as f64 - 0.5) * width
}

pub fn run_cell(cx: &PageContext, run: &RunRef) -> Cell {
    Cell::run(run).link(cx.run_page(run))
}

/// The item with the highest figure, of those that have one. The first wins a tie.
pub fn highest<T>(items: impl IntoIterator<Item = T>, figure: impl Fn(&T) -> Option<f64>) -> Option<(T, f64)> {
    let figures = items.into_iter().filter_map(|item| figure(&item).map(|figure| (item, figure)));
    figures.reduce(|best, next| if next.1 > best.1 { next } else { best })
}
