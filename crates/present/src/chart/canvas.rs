//! What all charts share: the drawing area, text, the legend, and the layer of links.

use html_escape::encode_double_quoted_attribute;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{
    SvgOptions,
    palette::{GROUND, INK, MUTED, SHAPES},
};
use crate::words::{sanitize, shortened};

pub type Point = (i32, i32);
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// About as wide as a character of the labels, on average. With no fonts at hand, text cannot be measured.
pub const CHARACTER_WIDTH: f64 = 6.6;
/// The most characters in a legend's label.
pub const LONGEST_LABEL: usize = 40;
const LEGEND_LINE: i32 = 20;
const FOOTER_LINE: i32 = 16;

pub struct Canvas<'a> {
    pub area: DrawingArea<SVGBackend<'a>, Shift>,
    links: bool,
    overlay: String,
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
    let mut svg = String::new();
    let whole =
        SVGBackend::with_string(&mut svg, (width as u32, (top + height + footer_height) as u32)).into_drawing_area();
    let mut canvas =
        Canvas { area: whole.split_vertically(top + height).0, links: options.links, overlay: String::new() };
    let draw_all = || {
        if let Some(heading) = options.heading {
            whole.fill(&GROUND)?;
            canvas.text(&shortened(heading, (f64::from(width) / 7.0) as usize), (12, 16), HPos::Left, INK)?;
        }
        for (entry, (x, y)) in legend.iter().zip(places) {
            canvas.marker((x + 5, heading_height + y + 10), entry.shape, entry.colour, entry.is_hollow)?;
            canvas.text(&entry.label, (x + 16, heading_height + y + 10), HPos::Left, INK)?;
        }
        if options.simulated {
            canvas.text("simulated", (width - 12, top + 6), HPos::Right, MUTED)?;
        }
        draw(&mut canvas, top)?;
        for (line, text) in (1..).zip(&footer) {
            whole.draw_text(text, &font(&MUTED, HPos::Left), (12, top + height + line * FOOTER_LINE))?;
        }
        whole.present()
    };
    draw_all().expect("drawing into a string cannot fail");
    let overlay = std::mem::take(&mut canvas.overlay);
    drop((canvas, whole));
    svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &overlay);
    svg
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

impl Canvas<'_> {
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

    /// A part of the chart that has a tooltip, and leads to `href`. plotters writes neither.
    pub fn hotspot(&mut self, [(left, top), (right, bottom)]: [Point; 2], tip: &str, href: Option<&str>) {
        let (width, height, tip) = ((right - left).max(1), (bottom - top).max(1), sanitize(tip));
        let tip = encode_double_quoted_attribute(&tip);
        let spot = format!(
            r##"<rect class="hotspot" x="{left}" y="{top}" width="{width}" height="{height}" rx="3" fill="#000" fill-opacity="0"><title>{tip}</title></rect>"##
        );
        self.overlay += &match href.filter(|_| self.links) {
            Some(href) => {
                format!(r#"<a href="{}" aria-label="{tip}">{spot}</a>"#, encode_double_quoted_attribute(href))
            }
            None => spot,
        };
    }
}
