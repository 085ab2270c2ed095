//! A stacked bar for each run.

use cascadeboard_model::RunRef;
use plotters::{prelude::*, style::text_anchor::HPos};

use super::{
    SvgOptions,
    canvas::{self, Layer, LegendEntry, Pen},
    hotspots::{Hotspot, Reach},
    palette::{self, INK, MUTED},
    pixels::{CHARACTER_WIDTH, Point},
};
use crate::words;

/// Written on the segments, which are light in both themes.
const ON_SEGMENT: RGBColor = RGBColor(0x11, 0x11, 0x11);

#[derive(Clone)]
pub struct Stacked {
    pub axis: String,
    /// The name and the colour of each segment, from left to right.
    pub parts: Vec<(&'static str, [u8; 3])>,
    pub stacks: Vec<Stack>,
}

#[derive(Clone)]
pub struct Stack {
    pub run: RunRef,
    pub segments: Vec<Segment>,
}

#[derive(Clone)]
pub struct Segment {
    pub share: f64,
    pub tip: String,
    pub href: String,
}

impl Stacked {
    pub(super) fn to_svg(&self, options: SvgOptions) -> String {
        // On a phone a run's name stands above its bar.
        let (width, above) = if options.narrow { (canvas::NARROW, 22) } else { (canvas::WIDE, 0) };
        let row_height = 34 + above;
        let colour = |[red, green, blue]: [u8; 3]| RGBColor(red, green, blue);
        let legend: Vec<_> = self
            .parts
            .iter()
            .map(|&(label, rgb)| LegendEntry { label: label.into(), colour: colour(rgb), shape: 1, is_hollow: false })
            .collect();
        let names = words::run_labels(self.stacks.iter().map(|stack| &stack.run), 36);
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let left = if options.narrow { 12 } else { 44 + (longest as f64 * CHARACTER_WIDTH) as i32 };
        let along = |share: f64| left + (share * f64::from(width - 24 - left)).round() as i32;
        let bars = row_height * self.stacks.len() as i32;
        canvas::render(options, (width, bars + 70), &legend, |canvas, top| {
            let mut hotspots = Vec::new();
            canvas.layer(Layer::Plain, |pen| {
                for ((row, stack), name) in (0..).zip(&self.stacks).zip(&names) {
                    let (y, mut start) = (top + 16 + row * row_height + above, 0.0);
                    let (run, beside) = (&stack.run, y + 13 - above);
                    pen.marker((17, beside), palette::shape_index(run), palette::colour(run), false)?;
                    pen.text(name, (28, beside), HPos::Left, INK)?;
                    for (segment, &(part, rgb)) in
                        stack.segments.iter().zip(&self.parts).filter(|(segment, _)| segment.share > 0.0)
                    {
                        let corners = [(along(start), y), (along(start + segment.share).max(along(start) + 1), y + 26)];
                        draw_segment(pen, corners, colour(rgb), part, segment.share)?;
                        let (tip, href) = (segment.tip.clone(), Some(segment.href.clone()));
                        hotspots.push(Hotspot { reach: Reach::Box(corners), run: None, column: None, tip, href });
                        start += segment.share;
                    }
                }
                for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
                    pen.text(&words::percent(Some(share)), (along(share), top + bars + 22), HPos::Center, MUTED)?;
                }
                pen.text(&self.axis, (along(0.5), top + bars + 42), HPos::Center, MUTED)
            })?;
            canvas.hotspots = hotspots;
            Ok(())
        })
    }
}

fn draw_segment(
    pen: &Pen,
    [(from, top), (to, bottom)]: [Point; 2],
    colour: RGBColor,
    part: &str,
    share: f64,
) -> canvas::Drawn {
    pen.area.draw(&Rectangle::new([(from, top), ((to - 1).max(from + 1), bottom)], colour.filled()))?;
    let percent = words::percent(Some(share));
    let fits = |label: &String| (label.len() + 1) as f64 * CHARACTER_WIDTH < f64::from(to - from);
    let label = [format!("{part} {percent}"), percent].into_iter().find(fits);
    label.map_or(Ok(()), |label| pen.text(&label, (from.midpoint(to), top.midpoint(bottom)), HPos::Center, ON_SEGMENT))
}
