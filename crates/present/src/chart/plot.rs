//! Lines, bands, bars and points on two axes, as data.

use cascadeboard_model::{MetricRange, RunRef, count};
use cascadeboard_score::stats::Estimate;

use super::{Axis, palette};
use crate::words;

/// More runs than this show their bands, or a scatter its whiskers, only while one is in focus.
const FEW_RUNS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Size {
    Full,
    /// One of three in a row. The table above them serves as their legend.
    Small,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    /// Joined, with a whisker at each mark.
    Lines,
    /// Joined, inside a band.
    Bands,
    /// As `Bands`, where x is a figure to be read off the axis, so that no run is moved aside.
    Curves,
    /// With whiskers. The runs' bars at one place share this width of the x axis.
    Bars(f64),
    /// With whiskers and their names. A series with no run is a dashed line behind them.
    Points,
    /// As `Points`, and with a legend, since points that crowd have no room for their names.
    KeyedPoints,
    /// Points around the diagonal. The x axis takes its range from the y axis.
    Scatter,
}

#[derive(Clone)]
pub struct Plot {
    pub size: Size,
    pub style: Style,
    pub x: Axis,
    pub y: Scale,
    pub series: Vec<Series>,
}

/// How the y axis is chosen. All but the first follow the series that are drawn.
#[derive(Clone)]
pub enum Scale {
    Fixed(Axis),
    Scores {
        label: String,
        from_zero: bool,
    },
    /// It always holds 0.
    Differences {
        label: String,
    },
}

#[derive(Clone)]
pub struct Series {
    pub run: Option<RunRef>,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Default)]
pub struct Mark {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
    pub x_interval: Option<(f64, f64)>,
    /// Follows the run's name in the tooltip, such as ` at step 2`.
    pub place: String,
    /// Ends the tooltip, after a colon.
    pub figure: String,
    pub href: Option<String>,
    /// Of the metric that y is in.
    pub range: MetricRange,
}

impl Mark {
    /// `None` if nothing was scored.
    pub fn of(x: f64, estimate: &Estimate, place: String, href: Option<String>) -> Option<Self> {
        Self::counting("sample", x, estimate, place, href)
    }

    /// For an estimate whose n counts `noun`.
    pub fn counting(noun: &str, x: f64, estimate: &Estimate, place: String, href: Option<String>) -> Option<Self> {
        let figure =
            format!("{} ({}), {}", words::score(estimate.mean), words::interval(estimate), count(estimate.n, noun));
        Some(Self {
            x,
            y: estimate.mean?,
            interval: estimate.interval(),
            x_interval: None,
            place,
            figure,
            href,
            range: estimate.range,
        })
    }

    pub fn of_difference(x: f64, gap: &Estimate, place: String, href: Option<String>) -> Option<Self> {
        let figure =
            format!("{} ({}), {}", words::signed(gap.mean), words::signed_interval(gap), count(gap.n, "sample"));
        Some(Self { figure, ..Self::of(x, gap, place, href)? })
    }
}

impl Scale {
    /// Fitted to the data, unless it is drawn as bars.
    pub fn of_scores(label: impl Into<String>) -> Self {
        Self::Scores { label: label.into(), from_zero: false }
    }
}

impl Plot {
    pub(super) fn runs(&self) -> Vec<&RunRef> {
        let mut runs: Vec<_> = self.series.iter().filter_map(|series| series.run.as_ref()).collect();
        runs.dedup();
        runs
    }

    pub(super) fn range(&self) -> MetricRange {
        self.series.iter().flat_map(|series| &series.marks).next().map(|mark| mark.range).unwrap_or_default()
    }

    pub(super) fn is_of_points(&self) -> bool {
        matches!(self.style, Style::Points | Style::KeyedPoints | Style::Scatter)
    }

    pub(super) fn has_legend(&self) -> bool {
        !matches!(self.style, Style::Points | Style::Scatter)
    }

    /// False if a run's intervals show only while it is in focus.
    pub fn shows_intervals(&self) -> bool {
        match self.style {
            Style::Bands => self.runs().len() <= FEW_RUNS,
            // The spread of the seeds is what curves are read for.
            Style::Curves => self.runs().len() <= 2 * FEW_RUNS,
            Style::Scatter => self.runs().len() <= 3 * FEW_RUNS,
            Style::Lines | Style::Bars(_) | Style::Points | Style::KeyedPoints => true,
        }
    }

    /// Among hundreds of runs, two in one chart can have the same colour and shape. The later is hollow, and dashed.
    pub(super) fn has_earlier_twin(&self, run: &RunRef) -> bool {
        let look = |run| (palette::colour_index(run), palette::shape_index(run));
        let runs = self.series.iter().filter_map(|series| series.run.as_ref());
        !self.is_of_points() && runs.take_while(|other| *other != run).any(|other| look(other) == look(run))
    }

    pub(super) fn axes(&self) -> [Axis; 2] {
        let with_intervals = self.shows_intervals();
        let values = self.series.iter().flat_map(|series| &series.marks).flat_map(|mark| {
            let ends = [mark.interval, mark.x_interval].into_iter().flatten().filter(move |_| with_intervals);
            ends.flat_map(<[f64; 2]>::from).chain([mark.y]).chain((self.style == Style::Scatter).then_some(mark.x))
        });
        let extent = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = extent.unwrap_or((0.0, 1.0));
        let starts_at_zero = matches!(self.y, Scale::Scores { from_zero: true, .. } | Scale::Differences { .. })
            || matches!(self.style, Style::Bars(_));
        let y = match &self.y {
            Scale::Fixed(axis) => axis.clone(),
            Scale::Scores { label, .. } | Scale::Differences { label } if !self.range().is_share() => {
                let data = if starts_at_zero { low.min(0.0)..high.max(0.0) } else { low..high };
                Axis::around(label, data.clone(), if data.start == 0.0 { 0.0 } else { f64::MIN }..f64::MAX)
            }
            Scale::Scores { label, .. } if starts_at_zero => Axis::up_to(label, high.clamp(0.1, 1.0)),
            Scale::Scores { label, .. } => Axis::around(label, low.max(0.0)..high.min(1.0), 0.0..1.0),
            Scale::Differences { label } => Axis::around(label, low.clamp(-1.0, 0.0)..high.clamp(0.0, 1.0), -1.0..1.0),
        };
        let x = if self.style == Style::Scatter {
            Axis { label: self.x.label.clone(), ..y.clone() }
        } else {
            self.x.clone()
        };
        [x, y]
    }
}
