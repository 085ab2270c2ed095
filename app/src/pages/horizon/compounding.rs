//! What it costs a predictor to carry on from its own predictions.

use std::collections::BTreeSet;

use cascadeboard_board::questions::{Compounding, Horizon, StepCost};
use cascadeboard_model::{Metric, RunRef, count, with_commas};
use cascadeboard_present::{
    chart::{Chart, Mark, Plot, Scale, Series, Size, Style},
    table::{Cell, Look, Table},
};
use cascadeboard_score::stats::Estimate;

use super::{about_bands, most_rows, step_axis};
use crate::{
    context::{PageContext, SHOWN_RUNS},
    pages::figures::run_cell,
};

const NAME: &str = "compounding";
const MEANING: &str =
    "A predictor's teacher-forced run minus its free run, on the samples of step k alone, whichever the mode.";

fn steps(horizon: &Horizon) -> BTreeSet<u32> {
    horizon.compounding.iter().flat_map(|pair| &pair.points).map(|point| point.k).collect()
}

/// Each line has the look of its free run, and the `named` are drawn first. `None` if there is no pair.
pub fn chart(cx: &PageContext, horizon: &Horizon, metric: Metric, named: &[RunRef]) -> Option<Chart> {
    let curve = |pair: &Compounding| {
        let mark = |StepCost { k, metrics }: &StepCost| {
            let href = cx.samples_url(&pair.sample_set(Some(*k)));
            let cost = metrics[&metric];
            let mark = Mark::of_difference(f64::from(*k), &cost.estimate, format!(", cost at step {k}"), href)?;
            // Where the two agree on everything, as at step 1, the interval is so wide that it would flatten the rest.
            Some(Mark { interval: mark.interval.filter(|_| cost.same < cost.estimate.n), ..mark })
        };
        Series { run: Some(pair.free.clone()), marks: pair.points.iter().filter_map(mark).collect() }
    };
    let mut pairs: Vec<_> = horizon.compounding.iter().collect();
    pairs.sort_by_key(|pair| !named.contains(&pair.free));
    let cut = (pairs.len() > SHOWN_RUNS).then(|| format!(" It shows {SHOWN_RUNS} of {}.", count(pairs.len(), "pair")));
    let plot = Plot {
        size: Size::Full,
        style: Style::Bands,
        x: step_axis("Step k", &steps(horizon), |_| String::new())?,
        y: Scale::Differences { label: format!("{} lost", metric.label()) },
        series: pairs.into_iter().take(SHOWN_RUNS).map(curve).collect(),
    };
    let caption = format!(
        "{MEANING} {} A step at which the two agree on every sample has no band.{}",
        about_bands(cx, &plot),
        cut.unwrap_or_default()
    );
    Some(Chart::plot(NAME, "What compounding costs at each step", plot).captioned(caption))
}

pub fn table(cx: &PageContext, horizon: &Horizon, metric: Metric, remark: &str) -> Table {
    let steps = steps(horizon);
    let row = |pair: &Compounding| {
        // A cost is no gain, so it does not get a difference's colour.
        let cell = |cost: Estimate, k| {
            let plain = Cell::difference(cost).look(Look::Plain);
            plain.note(format!("n = {}", with_commas(cost.n))).link(cx.samples_url(&pair.sample_set(k)))
        };
        let at = |&k: &u32| {
            let point = pair.points.iter().find(|point| point.k == k);
            point.map_or_else(Cell::missing, |point| cell(point.metrics[&metric].estimate, Some(k)))
        };
        let own =
            [run_cell(cx, &pair.free), run_cell(cx, &pair.teacher_forced), cell(pair.metrics[&metric].estimate, None)];
        own.into_iter().chain(steps.iter().map(at)).collect::<Vec<_>>()
    };
    Table::new(NAME, "Cost of compounding, by step")
        .captioned(format!("{MEANING} Where the two agree on every sample the interval is wide, since a rare difference cannot be ruled out.{remark}"))
        .columns(["Free run", "Teacher-forced run", "All steps"])
        .columns(steps.iter().map(|k| format!("k = {k}")))
        .rows(horizon.compounding.iter().take(most_rows(cx, NAME, steps.len())).map(row))
        .out_of(horizon.compounding.len(), "pair")
}
