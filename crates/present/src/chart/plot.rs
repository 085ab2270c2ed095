//! Lines, bands, bars and points on two axes.

use std::ops::Range;

use cascadeboard_model::RunRef;
use cascadeboard_score::stats::Estimate;
use plotters::{element::DashedPathElement, prelude::*, style::text_anchor::HPos};

use super::{
    SvgOptions,
    canvas::{self, CHARACTER_WIDTH, Canvas, Drawn, LegendEntry, Point, font},
    palette::{self, GREY, GRID, INK, MUTED},
};
use crate::words;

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
    /// Of this width on the x axis, with whiskers.
    Bars(f64),
    /// With whiskers and their names. A series with no run is a dashed line behind them.
    Points,
}

pub struct Plot {
    pub size: Size,
    pub style: Style,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

pub struct Axis {
    pub label: String,
    pub range: Range<f64>,
    /// A label may have a second line.
    pub ticks: Vec<(f64, String)>,
}

pub struct Series {
    pub run: Option<RunRef>,
    pub marks: Vec<Mark>,
}

#[derive(Default)]
pub struct Mark {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
    pub tip: String,
    pub href: Option<String>,
}

impl Mark {
    /// `None` if nothing was scored. `subject` starts the tooltip.
    pub fn of(x: f64, estimate: &Estimate, subject: String, href: Option<String>) -> Option<Self> {
        Self::counting("sample", x, estimate, subject, href)
    }

    /// For an estimate whose n counts `noun`.
    pub fn counting(noun: &str, x: f64, estimate: &Estimate, subject: String, href: Option<String>) -> Option<Self> {
        let n = cascadeboard_model::count(estimate.n, noun);
        let tip = format!("{subject}: {} ({}), {n}", words::score(estimate.mean), words::interval(estimate));
        Some(Self { x, y: estimate.mean?, interval: estimate.interval(), tip, href })
    }
}

impl Axis {
    /// From 0 to a round number at or above `top`.
    pub fn up_to(label: impl Into<String>, top: f64) -> Self {
        let rough = if top > 0.0 { top / 5.0 } else { 0.2 };
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(|step| *step >= rough * 0.999)
            .unwrap_or(rough);
        let steps = ((top / step - 1e-9).ceil() as u32).max(1);
        let write = |value: f64| match step {
            1.0.. => cascadeboard_model::with_commas(value.round() as usize),
            _ => format!("{value:.*}", (-step.log10() - 1e-9).ceil() as usize),
        };
        let ticks = (0..=steps).map(|tick| f64::from(tick) * step).map(|value| (value, write(value))).collect();
        Self { label: label.into(), range: 0.0..f64::from(steps) * step, ticks }
    }

    /// A scale for the scores of `series`, from 0.
    pub fn of_scores(label: impl Into<String>, series: &[Series]) -> Self {
        let tops =
            series.iter().flat_map(|series| &series.marks).map(|mark| mark.interval.map_or(mark.y, |(_, high)| high));
        Self::up_to(label, tops.fold(0.1, f64::max).min(1.0))
    }

    /// One place for each name, at 0, 1, 2 and so on.
    pub fn of_names(label: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(names).collect();
        Self { label: label.into(), range: -0.5..ticks.len().max(1) as f64 - 0.5, ticks }
    }
}

impl Plot {
    fn is_small(&self) -> bool {
        self.size == Size::Small
    }

    pub(super) fn runs(&self) -> Vec<&RunRef> {
        let mut runs: Vec<_> = self.series.iter().filter_map(|series| series.run.as_ref()).collect();
        runs.dedup();
        runs
    }

    pub(super) fn to_svg(&self, options: SvgOptions) -> String {
        let (width, height) = if self.is_small() { (400, 250) } else { (1080, 360) };
        let runs = self.runs();
        let names = words::run_labels(runs.iter().copied(), canvas::LONGEST_LABEL);
        let entry = |(run, label): (&&RunRef, String)| LegendEntry {
            label,
            colour: palette::colour(run),
            shape: palette::shape_index(run),
            is_hollow: self.has_earlier_twin(run),
        };
        let has_legend = self.style != Style::Points && (!self.is_small() || options.heading.is_some());
        let legend: Vec<_> = runs.iter().zip(names).filter(|_| has_legend).map(entry).collect();

        canvas::render(options, (width, height), &legend, |canvas, top| {
            let second_line = self.x.ticks.iter().any(|(_, label)| label.contains('\n'));
            let chart = ChartBuilder::on(&canvas.area)
                .margin_top(top + 16)
                .margin_bottom(if second_line { 58 } else { 44 })
                .margin_left(if self.y.range.end >= 1000.0 { 72 } else { 56 })
                .margin_right(if self.style == Style::Points { 28 } else { 12 })
                .build_cartesian_2d(self.x.range.clone(), self.y.range.clone())?;
            let coordinates = chart.as_coord_spec().clone();
            drop(chart);
            let at = |x: f64, y: f64| coordinates.translate(&(x, y.clamp(self.y.range.start, self.y.range.end)));
            self.draw_axes(canvas, &at, top + height)?;
            self.series.iter().try_for_each(|series| self.draw_behind(canvas, series, &at))?;
            self.series.iter().try_for_each(|series| self.draw_marks(canvas, series, &at))?;
            if self.style == Style::Points { self.name_points(canvas, &at) } else { Ok(()) }
        })
    }

    /// Among hundreds of runs, two in one chart can have the same colour and shape. The later is hollow, and dashed.
    fn has_earlier_twin(&self, run: &RunRef) -> bool {
        let look = |run| (palette::colour_index(run), palette::shape_index(run));
        let runs = self.series.iter().filter_map(|series| series.run.as_ref());
        self.style != Style::Points && runs.take_while(|other| *other != run).any(|other| look(other) == look(run))
    }

    fn draw_axes(&self, canvas: &Canvas, at: &dyn Fn(f64, f64) -> Point, foot: i32) -> Drawn {
        let ((left, bottom), (right, top)) =
            (at(self.x.range.start, self.y.range.start), at(self.x.range.end, self.y.range.end));
        for (value, label) in &self.y.ticks {
            let (_, y) = at(self.x.range.start, *value);
            canvas.line([(left, y), (right, y)], if y == bottom { GREY } else { GRID })?;
            canvas.text(label, (left - 8, y), HPos::Right, MUTED)?;
        }
        // Short labels are thinned out where they would collide, and long ones shortened.
        let room = f64::from(right - left) / self.x.ticks.len().max(1) as f64 / CHARACTER_WIDTH;
        let longest = self.x.ticks.iter().flat_map(|(_, label)| label.lines()).map(least_length).max();
        let every = (longest.unwrap_or(1) as f64 / room).ceil().max(1.0) as usize;
        for (value, label) in self.x.ticks.iter().step_by(every) {
            for (line, text) in (0..).zip(label.lines().take(2)) {
                let text = words::shortened(text, ((room * every as f64) as usize).max(least_length(text)));
                canvas.text(
                    &text,
                    (at(*value, 0.0).0, bottom + 14 + 14 * line),
                    HPos::Center,
                    if line == 0 { INK } else { MUTED },
                )?;
            }
        }
        canvas.text(&self.x.label, (left.midpoint(right), foot - 9), HPos::Center, MUTED)?;
        let upright = font(&MUTED, HPos::Center).transform(FontTransform::Rotate270);
        canvas.area.draw_text(&self.y.label, &upright, (12, top.midpoint(bottom)))
    }

    /// Bands and lines. They are drawn first, so that they hide no series' marks.
    fn draw_behind(&self, canvas: &Canvas, series: &Series, at: &dyn Fn(f64, f64) -> Point) -> Drawn {
        let colour = series.run.as_ref().map_or(GREY, palette::colour);
        if self.style == Style::Bands {
            for stretch in series.marks.split(|mark| mark.interval.is_none()) {
                let edge = |end: fn((f64, f64)) -> f64| {
                    stretch.iter().filter_map(move |mark| Some(at(mark.x, end(mark.interval?))))
                };
                let outline: Vec<_> = edge(|(low, _)| low).chain(edge(|(_, high)| high).rev()).collect();
                canvas.area.draw(&Polygon::new(outline, colour.mix(0.11).filled()))?;
            }
        }
        let points: Vec<_> = series.marks.iter().map(|mark| at(mark.x, mark.y)).collect();
        let is_solid = series.run.as_ref().is_some_and(|run| !run.is_baseline() && !self.has_earlier_twin(run));
        match self.style {
            Style::Lines | Style::Bands if is_solid => canvas.line(points, colour.stroke_width(2)),
            Style::Bars(_) => Ok(()),
            Style::Points if series.run.is_some() => Ok(()),
            _ => canvas.area.draw(&DashedPathElement::new(points, 6, 4, colour.stroke_width(2))),
        }
    }

    fn draw_marks(&self, canvas: &mut Canvas, series: &Series, at: &dyn Fn(f64, f64) -> Point) -> Drawn {
        let colour = series.run.as_ref().map_or(palette::RUN_COLOURS[0], palette::colour);
        for mark in series.marks.iter().filter(|_| series.run.is_some() || self.style != Style::Points) {
            let (x, y) = at(mark.x, mark.y);
            let mut spot = [(x - 8, y - 8), (x + 8, y + 8)];
            if let Style::Bars(width) = self.style {
                let ((left, floor), (right, _)) = (at(mark.x - width / 2.0, 0.0), at(mark.x + width / 2.0, 0.0));
                canvas.area.draw(&Rectangle::new([(left + 1, y), (right - 1, floor)], colour.mix(0.55).filled()))?;
                spot = [(left, y - 8), (right, floor)];
            }
            if let Some((low, high)) = mark.interval.filter(|_| self.style != Style::Bands || series.marks.len() == 1) {
                let (low, high) = (at(mark.x, low).1, at(mark.x, high).1);
                let stroke = if matches!(self.style, Style::Bars(_)) { MUTED } else { colour };
                canvas.line([(x - 3, low), (x + 3, low), (x, low), (x, high), (x - 3, high), (x + 3, high)], stroke)?;
            }
            if let Some(run) = &series.run {
                canvas.marker((x, y), palette::shape_index(run), colour, self.has_earlier_twin(run))?;
            }
            canvas.hotspot(spot, &mark.tip, mark.href.as_deref());
        }
        Ok(())
    }

    /// Writes each name near its point, unless it would run over another name or point. The tooltip always has it.
    fn name_points(&self, canvas: &Canvas, at: &dyn Fn(f64, f64) -> Point) -> Drawn {
        let named = self.series.iter().filter_map(|series| series.run.as_ref().zip(series.marks.first()));
        let (names, points): (Vec<_>, Vec<_>) = named.map(|(run, mark)| (run, at(mark.x, mark.y))).unzip();
        let mut taken: Vec<_> = points.iter().map(|&(x, y)| [(x - 6, y - 6), (x + 6, y + 6)]).collect();
        for (name, (x, y)) in words::run_labels(names, 28).iter().zip(points) {
            let length = (name.chars().count() as f64 * CHARACTER_WIDTH) as i32;
            let left = if x + length + 12 > canvas.area.dim_in_pixel().0 as i32 { x - 10 - length } else { x + 10 };
            let is_free = |y: &i32| {
                !taken.iter().any(|[from, to]| left < to.0 && from.0 < left + length && y - 7 < to.1 && from.1 < y + 7)
            };
            // Below the point if there is room, since the frontier rises from it.
            if let Some(y) = [y + 6, y + 16, y - 16].into_iter().find(is_free) {
                taken.push([(left, y - 7), (left + length, y + 7)]);
                canvas.text(name, (left, y), HPos::Left, INK)?;
            }
        }
        Ok(())
    }
}

/// How far a tick's label may be shortened. A figure, such as `n = 15,521`, would become another.
fn least_length(label: &str) -> usize {
    let is_figure = label.chars().filter(|character| character.is_alphabetic()).count() <= 1;
    label.chars().count().min(if is_figure { 20 } else { 9 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_on_a_crowded_axis_is_never_cut() {
        let x = Axis::of_names("", (0..6).map(|_| "a-long-name-of-a-tool\nn = 15,521".to_owned()));
        let plot = Plot { size: Size::Small, style: Style::Bars(0.8), x, y: Axis::up_to("", 1.0), series: Vec::new() };
        let svg = plot.to_svg(SvgOptions { links: false, heading: None, footer: &[], simulated: false });
        assert_eq!(svg.matches("n = ").count(), svg.matches("n = 15,521").count());
        assert!(svg.contains("n = 15,521") && svg.contains('…'));
    }

    #[test]
    fn a_footer_moves_nothing_in_the_chart() {
        let (x, y) = (Axis::up_to("x", 1.0), Axis::up_to("y", 1.0));
        let plot = Plot { size: Size::Full, style: Style::Bands, x, y, series: Vec::new() };
        let lines = |footer| {
            let svg = plot.to_svg(SvgOptions { links: false, heading: Some("h"), footer, simulated: false });
            svg.lines().filter(|line| line.starts_with("<polyline")).map(String::from).collect::<Vec<_>>()
        };
        let footer = ["a".to_owned(), "b".to_owned()];
        assert!(lines(&[]).len() > 4 && lines(&[]) == lines(&footer));
    }
}
