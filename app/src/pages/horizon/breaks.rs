//! Where trajectories first break.

use cascadeboard_board::questions::{Horizon, RunHorizon};
use cascadeboard_model::Metric;
use cascadeboard_present::table::{Cell, Look, Table};

use super::most_rows;
use crate::{context::PageContext, pages::figures::run_cell};

const NAME: &str = "breaks";

pub fn table(cx: &PageContext, horizon: &Horizon, metric: Metric, remark: &str) -> Table {
    let steps = horizon.steps();
    let row = |run: &RunHorizon| {
        let at = |k: u32| Some(run.points.iter().find(|point| point.k == k)?.first_breaks.as_ref()?[&metric]);
        let most = steps.iter().filter_map(|&k| at(k)).max().unwrap_or_default();
        let cell = |&k: &u32| match at(k) {
            Some(breaks @ 1..) => Cell::count(breaks)
                .look(Look::Heat(breaks as f64 / most as f64))
                .link(cx.samples_url(&run.first_breaks(k))),
            Some(0) => Cell::count(0),
            None => Cell::missing(),
        };
        [run_cell(cx, &run.run)].into_iter().chain(steps.iter().map(cell)).collect::<Vec<_>>()
    };
    let caption = format!("How many trajectories have their first {} below 1 at step k.{remark}", metric.label());
    Table::new(NAME, "Where trajectories first break")
        .captioned(caption)
        .columns(["Run"])
        .columns(steps.iter().map(|k| format!("k = {k}")))
        .rows(horizon.runs.iter().take(most_rows(cx, NAME, steps.len())).map(row))
        .out_of(horizon.runs.len(), "run")
}
