//! A stacked bar for each run.

use cascadeboard_model::RunRef;
use plotters::{prelude::*, style::text_anchor::HPos};

use super::{
    SvgOptions,
    canvas::{self, CHARACTER_WIDTH, LegendEntry},
    palette::{self, INK, MUTED},
};
use crate::words;

/// Written on the segments, which are light in both themes.
const ON_SEGMENT: RGBColor = RGBColor(0x11, 0x11, 0x11);

pub struct Stacked {
    pub axis: String,
    /// The name and the colour of each segment, from left to right.
    pub parts: Vec<(&'static str, [u8; 3])>,
    pub stacks: Vec<Stack>,
}

pub struct Stack {
    pub run: RunRef,
    pub segments: Vec<Segment>,
}

pub struct Segment {
    pub share: f64,
    pub tip: String,
    pub href: String,
}

impl Stacked {
    pub(super) fn to_svg(&self, options: SvgOptions) -> String {
        const WIDTH: i32 = 1080;
        const ROW: i32 = 34;
        let colour = |[red, green, blue]: [u8; 3]| RGBColor(red, green, blue);
        let legend: Vec<_> = self
            .parts
            .iter()
            .map(|&(label, rgb)| LegendEntry { label: label.into(), colour: colour(rgb), shape: 1, is_hollow: false })
            .collect();
        let names = words::run_labels(self.stacks.iter().map(|stack| &stack.run), 36);
        let left =
            44 + (names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64 * CHARACTER_WIDTH) as i32;
        let along = |share: f64| left + (share * f64::from(WIDTH - 24 - left)).round() as i32;
        let bars = ROW * self.stacks.len() as i32;

        canvas::render(options, (WIDTH, bars + 52), &legend, |canvas, top| {
            for ((row, stack), name) in (0..).zip(&self.stacks).zip(&names) {
                let (y, mut start) = (top + 16 + row * ROW, 0.0);
                canvas.marker((17, y + 13), palette::shape_index(&stack.run), palette::colour(&stack.run), false)?;
                canvas.text(name, (28, y + 13), HPos::Left, INK)?;
                for (segment, &(part, rgb)) in
                    stack.segments.iter().zip(&self.parts).filter(|(segment, _)| segment.share > 0.0)
                {
                    let (from, to) = (along(start), along(start + segment.share));
                    canvas
                        .area
                        .draw(&Rectangle::new([(from, y), ((to - 1).max(from + 1), y + 26)], colour(rgb).filled()))?;
                    let percent = words::percent(Some(segment.share));
                    let fits = |label: &String| (label.len() + 1) as f64 * CHARACTER_WIDTH < f64::from(to - from);
                    if let Some(label) = [format!("{part} {percent}"), percent].into_iter().find(fits) {
                        canvas.text(&label, (from.midpoint(to), y + 13), HPos::Center, ON_SEGMENT)?;
                    }
                    canvas.hotspot([(from, y), (to, y + 26)], &segment.tip, Some(&segment.href));
                    start += segment.share;
                }
            }
            for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
                canvas.text(&words::percent(Some(share)), (along(share), top + bars + 22), HPos::Center, MUTED)?;
            }
            canvas.text(&self.axis, (along(0.5), top + bars + 42), HPos::Center, MUTED)
        })
    }
}
