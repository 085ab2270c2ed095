//! What all charts share: layers, text and the legend.

use cascadeboard_model::RunRef;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{
    SvgOptions,
    hotspots::{self, Hotspot},
    palette::{GROUND, INK, MUTED, SHAPES},
    pixels::{CHARACTER_WIDTH, Point},
};
use crate::words::{sanitize, shortened};

pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// What the word `simulated` takes of the lower right corner.
pub const SIMULATED_WIDTH: i32 = 84;
/// The most characters in a legend's label.
pub const LONGEST_LABEL: usize = 40;
const LEGEND_LINE: i32 = 20;
const FOOTER_LINE: i32 = 16;

pub const WIDE: i32 = 1080;
/// What a card has room for on a phone.
pub const NARROW: i32 = 340;

pub struct Canvas {
    size: (u32, u32),
    links: bool,
    layers: String,
    pub hotspots: Vec<Hotspot>,
}

/// A page's script dims the layers of all runs but the one in focus.
#[derive(Clone, Copy)]
pub enum Layer<'a> {
    Plain,
    Run(&'a RunRef),
    /// It shows only while its run is in focus, and so never in a file.
    InFocus(&'a RunRef),
}

impl<'a> Layer<'a> {
    pub fn of(run: Option<&'a RunRef>) -> Self {
        run.map_or(Self::Plain, Self::Run)
    }
}

pub struct Pen<'a> {
    pub area: DrawingArea<SVGBackend<'a>, Shift>,
}

pub struct LegendEntry {
    pub label: String,
    pub colour: RGBColor,
    pub shape: usize,
    pub is_hollow: bool,
}

/// Draws the heading and the legend, then calls `draw` with the y offset below them. `height` excludes both.
pub fn render(
    options: SvgOptions,
    (width, height): Point,
    legend: &[LegendEntry],
    draw: impl FnOnce(&mut Canvas, i32) -> Drawn,
) -> String {
    let heading_height = if options.heading.is_some() { 30 } else { 0 };
    let places = legend_places(legend, width);
    let top = heading_height + places.last().map_or(0, |(_, y)| y + LEGEND_LINE);
    let room = (f64::from(width - 24) / CHARACTER_WIDTH) as usize;
    let footer: Vec<_> = options.footer.iter().map(|text| sanitize(text)).collect();
    let footer: Vec<_> = footer
        .iter()
        .flat_map(|text| {
            textwrap::wrap(text, textwrap::Options::new(room).word_splitter(textwrap::WordSplitter::NoHyphenation))
        })
        .collect();
    let footer_height = if footer.is_empty() { 0 } else { FOOTER_LINE * (footer.len() as i32 + 1) };
    let size = (width as u32, (top + height + footer_height) as u32);
    let mut canvas = Canvas { size, links: options.links, layers: String::new(), hotspots: Vec::new() };
    let draw_all = |pen: &Pen| {
        if let Some(heading) = options.heading {
            pen.area.fill(&GROUND)?;
            pen.text(&shortened(heading, (f64::from(width) / 7.0) as usize), (12, 16), HPos::Left, INK)?;
        }
        for (entry, (x, y)) in legend.iter().zip(&places) {
            pen.marker((x + 5, heading_height + y + 10), entry.shape, entry.colour, entry.is_hollow)?;
            pen.text(&entry.label, (x + 16, heading_height + y + 10), HPos::Left, INK)?;
        }
        if options.simulated {
            pen.text("simulated", (width - 12, top + height - 9), HPos::Right, MUTED)?;
        }
        for (line, text) in (1..).zip(&footer) {
            pen.text(text, (12, top + height + line * FOOTER_LINE), HPos::Left, MUTED)?;
        }
        Ok(())
    };
    let drawn = draw(&mut canvas, top).and_then(|()| document(size, draw_all));
    let mut svg = drawn.expect("drawing into a string cannot fail");
    let inside = canvas.layers + &hotspots::to_svg(&canvas.hotspots, options.links);
    svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &inside);
    svg
}

fn document(
    size: (u32, u32),
    draw: impl FnOnce(&Pen) -> Drawn,
) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
    let mut svg = String::new();
    let pen = Pen { area: SVGBackend::with_string(&mut svg, size).into_drawing_area() };
    draw(&pen).and_then(|()| pen.area.present())?;
    drop(pen);
    Ok(svg)
}

impl Canvas {
    /// plotters writes no groups, so each layer is drawn as a document, and taken out of it.
    pub fn layer(&mut self, layer: Layer, draw: impl FnOnce(&Pen) -> Drawn) -> Drawn {
        let attributes = match layer {
            Layer::InFocus(_) if !self.links => return Ok(()),
            Layer::InFocus(run) => format!(r#" data-run="{}" opacity="0""#, run.id),
            Layer::Run(run) if self.links => format!(r#" data-run="{}""#, run.id),
            Layer::Run(_) | Layer::Plain => String::new(),
        };
        let svg = document(self.size, draw)?;
        let inside = svg.split_once('>').and_then(|(_, rest)| rest.rsplit_once("</svg>")).unwrap_or_default().0;
        if !inside.trim().is_empty() {
            self.layers += &format!("<g{attributes}>{inside}</g>");
        }
        Ok(())
    }
}

fn legend_places(legend: &[LegendEntry], width: i32) -> Vec<Point> {
    const LEFT: i32 = 12;
    let (mut x, mut y) = (LEFT, 2);
    let place = |entry: &LegendEntry| {
        let length = 34 + (entry.label.chars().count() as f64 * CHARACTER_WIDTH) as i32;
        if x > LEFT && x + length > width {
            (x, y) = (LEFT, y + LEGEND_LINE);
        }
        x += length;
        (x - length, y)
    };
    legend.iter().map(place).collect()
}

pub fn font(colour: &RGBColor, align: HPos) -> TextStyle<'_> {
    // plotters divides the size by 1.24.
    ("sans-serif", 14.88).into_font().color(colour).pos(Pos::new(align, VPos::Center))
}

impl Pen<'_> {
    pub fn text(&self, text: &str, at: Point, align: HPos, colour: RGBColor) -> Drawn {
        self.area.draw_text(&sanitize(text), &font(&colour, align), at)
    }

    pub fn line(&self, points: impl Into<Vec<Point>>, style: impl Into<ShapeStyle>) -> Drawn {
        self.area.draw(&PathElement::new(points, style))
    }

    pub fn marker(&self, (x, y): Point, shape: usize, colour: RGBColor, is_hollow: bool) -> Drawn {
        let outline: Vec<_> = SHAPES[shape].iter().map(|(right, down)| (x + right, y + down)).collect();
        if is_hollow {
            return self.line([&outline[..], &outline[..2]].concat(), colour.stroke_width(2));
        }
        self.area.draw(&Polygon::new(outline, colour.filled()))
    }
}
