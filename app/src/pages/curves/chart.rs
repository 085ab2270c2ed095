//! The curves, drawn.

use std::ops::Range;

use cascadeboard_board::questions::{Curve, CurveAxis, CurvePoint, Curves, NO_KEY, group_ref};
use cascadeboard_model::{Filter, count};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    words,
};
use jiff::Timestamp;

use crate::{
    context::{PageContext, SHOWN_RUNS},
    pages::grouping,
};

/// Of all the curves together. Each point is a link, in both drawings of the chart.
const MOST_POINTS: usize = 240;

pub fn name_of(curves: &Curves, key: Option<&str>, split: Option<&str>) -> String {
    match (curves.by.as_ref().map(|_| key.unwrap_or(NO_KEY)), split) {
        (Some(key), Some(split)) => format!("{key} · {split}"),
        (key, split) => key.or(split).unwrap_or("the group of all runs").into(),
    }
}

fn moment(seconds: f64, format: &str) -> String {
    Timestamp::from_second(seconds as i64).unwrap_or_default().strftime(format).to_string()
}

/// `epoch 7`, or a time.
pub fn x_in_words(axis: &CurveAxis, x: f64) -> String {
    axis.tag().map_or_else(|| moment(x, "%Y-%m-%d %H:%M:%S UTC"), |tag| format!("{tag} {x}"))
}

pub fn point_url(cx: &PageContext, curve: &Curve, point: &CurvePoint) -> Option<String> {
    let mut view = cx.view.clone();
    if let Some(split) = &curve.split {
        view.filters.retain(|(filter, _)| *filter != Filter::Split);
        view.filters.push((Filter::Split, split.clone()));
    }
    grouping::runs_url(cx, &view, &point.runs, &[])
}

pub fn chart(cx: &PageContext, curves: &Curves) -> Chart {
    let end = |curve: &Curve| {
        curve.points.last().and_then(|point| point.metrics[&curves.metric].estimate.merit()).unwrap_or(f64::MIN)
    };
    let mut drawn: Vec<_> = curves.groups.iter().enumerate().collect();
    drawn.sort_by(|a, b| end(b.1).total_cmp(&end(a.1)));
    drawn.truncate(SHOWN_RUNS);
    drawn.sort_by_key(|(place, _)| *place);
    let room = MOST_POINTS / drawn.len().max(1);
    let series = |(ordinal, (_, curve)): (usize, &(usize, &Curve))| Series {
        run: Some(group_ref(&name_of(curves, curve.key.as_deref(), curve.split.as_deref()), ordinal)),
        marks: thinned(&curve.points, room).filter_map(|point| mark(cx, curves, curve, point)).collect(),
    };
    let points = || drawn.iter().flat_map(|(_, curve)| &curve.points);
    let xs = || points().map(|point| point.x);
    let extent = xs().fold(f64::MAX, f64::min)..xs().fold(f64::MIN, f64::max);
    let x = match curves.axis.tag() {
        Some(tag) => Axis::of_numbers(words::capitalised(tag), extent, xs().all(|x| x.fract() == 0.0)),
        None => time_axis(extent),
    };
    let y = Scale::of_scores(cx.metric_label(curves.metric));
    let plot =
        Plot { size: Size::Full, style: Style::Curves, x, y, series: drawn.iter().enumerate().map(series).collect() };

    let band = match (points().any(|point| point.metrics[&curves.metric].seeds > 1), plot.shows_intervals()) {
        (false, _) => "Each point has one seed, so there is no band.".into(),
        (true, true) => {
            "A line is the mean of the seeds, and its band goes from the lowest seed to the highest.".into()
        }
        (true, false) => format!(
            "A line is the mean of the seeds.{}",
            cx.hint(" Point at one to see its band, from the lowest seed to the highest.")
        ),
    };
    let cut = (drawn.len() < curves.groups.len())
        .then(|| format!(" It shows the {} of {} that end best.", drawn.len(), count(curves.groups.len(), "curve")));
    let is_thinned = drawn.iter().any(|(_, curve)| curve.points.len() > room);
    let thinning = is_thinned.then(|| format!(" A curve shows at most {room} of its points, evenly spaced."));
    let is_pooled = drawn.iter().all(|(_, curve)| curve.split.is_none());
    let splits = (is_pooled && curves.view_of_best != cx.view)
        .then(|| " The curves count all splits, even the one that the best checkpoints were chosen on.".into());
    let title = format!("{} by {}", curves.metric.label(), curves.axis.tag().unwrap_or("time of import"));
    Chart::plot("curves", title, plot)
        .captioned([Some(band), splits, cut, thinning].into_iter().flatten().collect::<String>())
}

/// At most `most`, with the first and the last.
fn thinned(points: &[CurvePoint], most: usize) -> impl Iterator<Item = &CurvePoint> {
    let kept = points.len().min(most);
    (0..kept).map(move |place| &points[place * (points.len() - 1) / (kept - 1).max(1)])
}

fn mark(cx: &PageContext, curves: &Curves, curve: &Curve, point: &CurvePoint) -> Option<Mark> {
    let score = &point.metrics[&curves.metric];
    let mark = Mark::of(
        point.x,
        &score.estimate,
        format!(" at {}", x_in_words(&curves.axis, point.x)),
        point_url(cx, curve, point),
    )?;
    let band = score.min.zip(score.max).filter(|_| score.seeds > 1);
    let seeds = band.map_or("1 seed".into(), |(low, high)| {
        format!("{} from {} to {}", count(score.seeds, "seed"), words::score(Some(low)), words::score(Some(high)))
    });
    Some(Mark { interval: band, figure: format!("{}, {seeds}", words::score(score.estimate.mean)), ..mark })
}

fn time_axis(extent: Range<f64>) -> Axis {
    const WEEK: f64 = 7.0 * 86_400.0;
    let span = (extent.end - extent.start).max(4.0);
    let format = match span {
        ..600.0 => "%H:%M:%S\n%b %-d",
        600.0..WEEK => "%H:%M\n%b %-d",
        _ => "%b %-d\n%Y",
    };
    let places = (0..=4).map(|quarter| extent.start.floor() + (span * f64::from(quarter) / 4.0).round());
    Axis {
        label: "Time of import (UTC)".into(),
        range: extent.start.floor() - span * 0.05..extent.start + span * 1.05,
        ticks: places.map(|at| (at, moment(at, format))).collect(),
    }
}
