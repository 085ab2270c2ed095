//! Every run's score on the reference, against its score on one other split.

use cascadeboard_board::questions::{RunShift, Shift};
use cascadeboard_model::{Metric, RunRef, count};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    words,
};

use crate::{components::Control, context::PageContext};

/// A page with more points would be too heavy.
const MOST_POINTS: usize = 500;

fn other_splits(shift: &Shift) -> impl Iterator<Item = &str> {
    let splits = shift.runs.first().into_iter().flat_map(|run| &run.splits);
    splits.filter(|split| split.gap.is_some()).map(|split| split.key.as_str())
}

/// The first of `asked` and `named` that the view has besides the reference, or else its first.
pub fn choose_split<'a>(shift: &'a Shift, asked: Option<&str>, named: &[&str]) -> Option<&'a str> {
    let mut wanted = asked.into_iter().chain(named.iter().copied());
    wanted.find_map(|wanted| other_splits(shift).find(|split| *split == wanted)).or(other_splits(shift).next())
}

pub fn control(shift: &Shift, chosen: &str) -> Control {
    Control::Select {
        name: "shifted",
        label: "Scatter of",
        help: "The split that the scatter sets against the reference.",
        options: other_splits(shift).map(|split| (split.into(), split.into())).collect(),
        chosen: chosen.into(),
    }
}

/// The `named` runs are the first to have their names written. `None` if no run is scored on both splits.
pub fn chart(cx: &PageContext, shift: &Shift, metric: Metric, shifted: &str, named: &[RunRef]) -> Option<Chart> {
    let reference = shift.reference.as_deref()?;
    let point = |run: &RunShift| {
        let on = |key: &str| run.splits.iter().find(|split| split.key == key);
        let (usual, split) = (&on(reference)?.metrics[&metric], on(shifted)?);
        let mark = Mark::of(
            usual.mean?,
            &split.metrics[&metric],
            format!(" on {shifted}"),
            cx.samples_url(&split.sample_set),
        )?;
        let figure =
            format!("{}; {} ({}) on {reference}", mark.figure, words::score(usual.mean), words::interval(usual));
        Some(Series { run: Some(run.run.clone()), marks: vec![Mark { x_interval: usual.interval(), figure, ..mark }] })
    };
    let mut series: Vec<_> = shift.runs.iter().filter_map(point).collect();
    series.sort_by_key(|series| !series.run.as_ref().is_some_and(|run| named.contains(run)));
    let (scored, all) = (series.len(), count(shift.runs.len(), "run"));
    series.truncate(MOST_POINTS);
    let cut = match series.len() {
        0 => return None,
        drawn if drawn < scored => format!(" It shows the top {drawn} of {all}."),
        drawn if drawn < shift.runs.len() => format!(" It shows the {drawn} of {all} that are scored on both."),
        _ => String::new(),
    };
    series.extend(shift.baselines.iter().filter_map(point));
    let label = |split: &str| format!("{} on {}", metric.label(), words::shortened(split, 30));
    let (x, y) = (Axis { label: label(reference), ..Axis::default() }, Scale::of_scores(label(shifted)));
    let title = format!("{} against {}", words::shortened(shifted, 60), words::shortened(reference, 60));
    let plot = Plot { size: Size::Full, style: Style::Scatter, x, y, series };
    let whiskers = if plot.shows_intervals() {
        " Whiskers are 95% intervals.".into()
    } else {
        format!(" Whiskers are 95% intervals, drawn for up to nine runs{}.", cx.hint(", or the one that you point at"))
    };
    let caption = format!("Each point is a run. On the diagonal it scores the same on both.{whiskers}{cut}");
    Some(Chart::plot("scatter", title, plot).captioned(caption))
}
