//! Draws a plot.

use cascadeboard_model::RunRef;
use plotters::{element::DashedPathElement, prelude::*, style::text_anchor::HPos};

use super::{
    Mark, Plot, Series, Size, Style, SvgOptions,
    canvas::{self, Canvas, Drawn, Layer, LegendEntry, Pen},
    frame::Frame,
    hotspots::{Hotspot, Reach},
    labels,
    palette::{self, GREY, MUTED},
    pixels::{CHARACTER_WIDTH, Point},
};
use crate::words;

/// How far apart the runs' marks at one place stand, in pixels, if there is room.
const DODGE: f64 = 7.0;

struct Drawing<'a> {
    plot: &'a Plot,
    frame: Frame,
    runs: Vec<&'a RunRef>,
    /// The width that each run has at one place of the x axis.
    slot: f64,
}

impl Plot {
    pub(super) fn to_svg(&self, options: SvgOptions) -> String {
        let (width, height) = match self.size {
            Size::Small => (400, 250),
            Size::Full if options.narrow => (canvas::NARROW, 320),
            Size::Full => (canvas::WIDE, if self.style == Style::Scatter { 460 } else { 360 }),
        };
        let (runs, end_labels) = (self.runs(), self.end_labels(options.narrow));
        let longest = end_labels.iter().map(|label| label.chars().count()).max();
        let margin = longest.map_or(if self.is_of_points() { 20 } else { 12 }, |longest| {
            24 + (longest as f64 * CHARACTER_WIDTH) as i32
        });
        // Names have half a column's room beyond the last one.
        let spare =
            if self.style == Style::Lines { (width - margin) / (2 * self.x.ticks.len().max(1) as i32) - 48 } else { 0 };
        let margin = (margin - spare.max(0)).max(12);
        canvas::render(options, (width, height), &self.legend(options), |canvas, top| {
            let frame = Frame::new(self.axes(), (0, top), (width - margin, top + height));
            let drawing = Drawing { plot: self, slot: self.slot(&frame, runs.len()), frame, runs };
            canvas.layer(Layer::Plain, |pen| {
                drawing.frame.draw(pen, options.simulated.then_some(width - canvas::SIMULATED_WIDTH))
            })?;
            drawing.draw(canvas)?;
            drawing.label(canvas, &end_labels, width)
        })
    }

    /// A page has a legend of its own, with links.
    fn legend(&self, options: SvgOptions) -> Vec<LegendEntry> {
        if options.links || !self.has_legend() || (self.size == Size::Small && options.heading.is_none()) {
            return Vec::new();
        }
        let entry = |(run, label): (&RunRef, String)| LegendEntry {
            label,
            colour: palette::colour(run),
            shape: palette::shape_index(run),
            is_hollow: self.has_earlier_twin(run),
        };
        self.runs().into_iter().zip(words::run_labels(self.runs(), canvas::LONGEST_LABEL)).map(entry).collect()
    }

    /// One for each run, or none.
    fn end_labels(&self, narrow: bool) -> Vec<String> {
        let has_room = match self.style {
            Style::Bands | Style::Curves => true,
            Style::Lines => !narrow || self.x.ticks.len() <= 2,
            Style::Bars(_) | Style::Points | Style::KeyedPoints | Style::Scatter => false,
        };
        if has_room && self.size == Size::Full {
            words::run_labels(self.runs(), if narrow { 10 } else { 26 })
        } else {
            Vec::new()
        }
    }

    /// Marks stand side by side, so that runs with the same score can each be seen and clicked.
    fn slot(&self, frame: &Frame, runs: usize) -> f64 {
        let runs = runs.max(1) as f64;
        let spacing = f64::from(frame.right - frame.left) / self.x.ticks.len().max(1) as f64;
        match self.style {
            Style::Bars(width) if self.runs().is_empty() => frame.width_of(width),
            Style::Bars(width) => frame.width_of(width.min(0.2 * runs + 0.2)) / runs,
            Style::Lines | Style::Bands => DODGE.min(0.5 * spacing / runs),
            Style::Curves | Style::Points | Style::KeyedPoints | Style::Scatter => 0.0,
        }
    }
}

impl Drawing<'_> {
    fn draw(&self, canvas: &mut Canvas) -> Drawn {
        let Self { plot, frame, .. } = self;
        if plot.style == Style::Scatter {
            canvas.layer(Layer::Plain, |pen| {
                let diagonal = [(frame.left, frame.bottom), (frame.right, frame.top)];
                pen.area.draw(&DashedPathElement::new(diagonal, 6, 4, GREY))?;
                let mut sides = ["worse under shift", "better under shift"];
                if plot.range().lower_is_better {
                    sides.reverse();
                }
                pen.text(sides[0], (frame.right - 4, frame.bottom - 12), HPos::Right, MUTED)?;
                pen.text(sides[1], (frame.left + 6, frame.top + 24), HPos::Left, MUTED)
            })?;
        }
        // Bands, then lines, then marks, so that no run hides another's marks.
        let shows_intervals = plot.shows_intervals();
        for series in &plot.series {
            let layer = match &series.run {
                Some(run) if !shows_intervals => Layer::InFocus(run),
                run => Layer::of(run.as_ref()),
            };
            canvas.layer(layer, |pen| self.draw_intervals(pen, series))?;
        }
        for series in &plot.series {
            canvas.layer(Layer::of(series.run.as_ref()), |pen| self.draw_line(pen, series))?;
        }
        for series in plot.series.iter().filter(|series| series.run.is_some() || !plot.is_of_points()) {
            canvas.layer(Layer::of(series.run.as_ref()), |pen| self.draw_marks(pen, series))?;
            canvas.hotspots.extend(series.marks.iter().map(|mark| self.hotspot(series, mark)));
        }
        Ok(())
    }

    fn at(&self, series: &Series, x: f64, y: f64) -> Point {
        let place = self.runs.iter().filter(|_| self.slot > 0.0).position(|run| Some(*run) == series.run.as_ref());
        let offset = place.map_or(0.0, |place| (place as f64 - (self.runs.len() - 1) as f64 / 2.0) * self.slot);
        let (x, y) = self.frame.at(x, y);
        (x + offset.round() as i32, y)
    }

    fn colour(series: &Series) -> RGBColor {
        series.run.as_ref().map_or(palette::RUN_COLOURS[0], palette::colour)
    }

    fn draw_intervals(&self, pen: &Pen, series: &Series) -> Drawn {
        match self.plot.style {
            Style::Bands | Style::Curves if series.marks.len() > 1 => {
                series.marks.split(|mark| mark.interval.is_none()).try_for_each(|stretch| {
                    let edge = |end: fn((f64, f64)) -> f64| {
                        stretch.iter().filter_map(move |mark| Some(self.at(series, mark.x, end(mark.interval?))))
                    };
                    let outline: Vec<_> = edge(|(low, _)| low).chain(edge(|(_, high)| high).rev()).collect();
                    pen.area.draw(&Polygon::new(outline, Self::colour(series).mix(0.16).filled()))
                })
            }
            // A bar's whisker lies on top of it.
            Style::Bars(_) => Ok(()),
            _ if series.run.is_none() => Ok(()),
            _ => series.marks.iter().try_for_each(|mark| self.draw_whiskers(pen, series, mark, Self::colour(series))),
        }
    }

    fn draw_whiskers(&self, pen: &Pen, series: &Series, mark: &Mark, stroke: RGBColor) -> Drawn {
        if let Some((low, high)) = mark.interval {
            let ((x, low), (_, high)) = (self.at(series, mark.x, low), self.at(series, mark.x, high));
            pen.line([(x - 3, low), (x + 3, low), (x, low), (x, high), (x - 3, high), (x + 3, high)], stroke)?;
        }
        if let Some((low, high)) = mark.x_interval {
            let ((low, y), (high, _)) = (self.at(series, low, mark.y), self.at(series, high, mark.y));
            pen.line([(low, y - 3), (low, y + 3), (low, y), (high, y), (high, y - 3), (high, y + 3)], stroke)?;
        }
        Ok(())
    }

    fn draw_line(&self, pen: &Pen, series: &Series) -> Drawn {
        let style = series.run.as_ref().map_or(GREY, palette::colour).stroke_width(2);
        let points: Vec<_> = series.marks.iter().map(|mark| self.at(series, mark.x, mark.y)).collect();
        match (self.plot.style, &series.run) {
            (Style::Bars(_), _) | (Style::Points | Style::KeyedPoints | Style::Scatter, Some(_)) => Ok(()),
            (_, Some(run)) if !run.is_baseline() && !self.plot.has_earlier_twin(run) => pen.line(points, style),
            _ => pen.area.draw(&DashedPathElement::new(points, 6, 4, style)),
        }
    }

    fn draw_marks(&self, pen: &Pen, series: &Series) -> Drawn {
        // Where markers would hide the line, only some are drawn. Its last always is.
        let spacing = f64::from(self.frame.right - self.frame.left) / series.marks.len().max(1) as f64;
        let every =
            if matches!(self.plot.style, Style::Bands | Style::Curves) { (36.0 / spacing).ceil() as usize } else { 1 };
        for mark in series.marks.iter().rev().step_by(every) {
            let at = self.at(series, mark.x, mark.y);
            if let Style::Bars(_) = self.plot.style {
                let [left, right] = self.sides(at.0);
                let corners = [(left + 1, at.1), ((right - 1).max(left + 2), self.frame.at(0.0, 0.0).1)];
                pen.area.draw(&Rectangle::new(corners, Self::colour(series).mix(0.55).filled()))?;
                self.draw_whiskers(pen, series, mark, MUTED)?;
            }
            if let Some(run) = &series.run {
                pen.marker(at, palette::shape_index(run), palette::colour(run), self.plot.has_earlier_twin(run))?;
            }
        }
        Ok(())
    }

    /// The left and right edges of a bar.
    fn sides(&self, middle: i32) -> [i32; 2] {
        [-0.5, 0.5].map(|side| middle + (side * self.slot).round() as i32)
    }

    fn hotspot(&self, series: &Series, mark: &Mark) -> Hotspot {
        let at = self.at(series, mark.x, mark.y);
        let reach = match (self.plot.style, self.sides(at.0)) {
            (Style::Bars(_), [left, right]) => {
                Reach::Box([(left, at.1.min(self.frame.at(0.0, 0.0).1) - 8), (right, self.frame.bottom)])
            }
            _ => Reach::Nearest(at),
        };
        let name = series.run.as_ref().map(RunRef::label).unwrap_or_default();
        Hotspot {
            reach,
            run: series.run.clone(),
            column: (!self.plot.is_of_points()).then_some(mark.x),
            tip: format!("{name}{}: {}", mark.place, mark.figure),
            href: mark.href.clone(),
        }
    }

    fn label(&self, canvas: &mut Canvas, end_labels: &[String], width: i32) -> Drawn {
        let last_point = |run: &&RunRef| {
            let mut own = self.plot.series.iter().rev().filter(|series| series.run.as_ref() == Some(run));
            own.find_map(|series| series.marks.last().map(|mark| self.at(series, mark.x, mark.y)))
        };
        let placed: Vec<_> = if self.plot.is_of_points() {
            let (runs, points): (Vec<_>, Vec<_>) =
                self.runs.iter().filter_map(|run| Some((*run, last_point(run)?))).unzip();
            let names = words::run_labels(runs.iter().copied(), if width < canvas::WIDE { 16 } else { 28 });
            let places = labels::beside_points(&names, &points, width);
            runs.into_iter().zip(names).zip(places).filter_map(|((run, name), at)| Some((run, name, at?))).collect()
        } else {
            // The name of a curve that ends early would lie across the others. The legend has it.
            let last = self.runs.iter().filter_map(last_point).map(|(x, _)| x).max().unwrap_or_default();
            let ends = self
                .runs
                .iter()
                .zip(end_labels)
                .filter_map(|(run, name)| Some(((*run, name.clone()), last_point(run)?)))
                .filter(|(_, (x, _))| self.plot.style != Style::Curves || last - x < 40);
            let (named, points): (Vec<_>, Vec<_>) = ends.unzip();
            let places = labels::at_ends(&points, self.frame.top..self.frame.bottom);
            named.into_iter().zip(places).map(|((run, name), at)| (run, name, at)).collect()
        };
        placed.into_iter().try_for_each(|(run, name, (x, y))| {
            canvas.layer(Layer::Run(run), |pen| {
                if self.plot.is_of_points() {
                    return pen.text(&name, (x, y), HPos::Left, palette::INK);
                }
                // A label that had to make way still shows which line it names.
                pen.line([(x, y), (x + 6, y)], palette::colour(run).stroke_width(3))?;
                pen.text(&name, (x + 9, y), HPos::Left, palette::INK)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use cascadeboard_model::RunKind;

    use super::*;
    use crate::chart::{Axis, Scale};

    fn empty(size: Size, x: Axis) -> Plot {
        Plot { size, style: Style::Bands, x, y: Scale::of_scores("y"), series: Vec::new() }
    }

    #[test]
    fn a_count_on_a_crowded_axis_is_never_cut() {
        let x = Axis::of_names("", (0..6).map(|_| "a-long-name-of-a-tool\nn = 15,521".to_owned()));
        let svg = empty(Size::Small, x).to_svg(SvgOptions::default());
        assert_eq!(svg.matches("n = ").count(), svg.matches("n = 15,521").count());
        assert!(svg.contains("n = 15,521") && svg.contains('…'));
    }

    #[test]
    fn curves_stand_at_their_own_x() {
        let mark = |x| Mark { x, y: 0.5, ..Mark::default() };
        let curve = |name: &str, ordinal| {
            let run = RunRef { id: name.into(), name: name.into(), archived: false, kind: RunKind::Group { ordinal } };
            Series { run: Some(run), marks: vec![mark(1.0), mark(2.0)] }
        };
        let plot = Plot {
            style: Style::Curves,
            series: vec![curve("a", 0), curve("b", 1)],
            ..empty(Size::Full, Axis::up_to("x", 2.0))
        };
        let svg = plot.to_svg(SvgOptions::default());
        let lines = svg.lines().filter(|line| line.starts_with("<polyline") && line.contains("stroke-width=\"2\""));
        let points: Vec<_> = lines.filter_map(|line| line.split_once("points=")).map(|(_, points)| points).collect();
        assert!(matches!(points[..], [first, second] if first == second), "{points:?}");
    }

    #[test]
    fn a_footer_moves_nothing_in_the_chart() {
        let plot = empty(Size::Full, Axis::up_to("x", 1.0));
        let lines = |footer| {
            let svg = plot.to_svg(SvgOptions { heading: Some("h"), footer, ..SvgOptions::default() });
            svg.lines().filter(|line| line.starts_with("<polyline")).map(String::from).collect::<Vec<_>>()
        };
        let footer = ["a".to_owned(), "b".to_owned()];
        assert!(lines(&[]).len() > 4 && lines(&[]) == lines(&footer));
    }
}
