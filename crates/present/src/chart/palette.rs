//! A chart's colours and markers. They are the light theme's; `style/charts.css` maps each to its dark twin.

use cascadeboard_model::{Baseline, RunKind, RunRef};
use plotters::style::RGBColor;

pub const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub const GRID: RGBColor = RGBColor(0xE4, 0xE7, 0xEB);
pub const GROUND: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub const GREY: RGBColor = RGBColor(0x8C, 0x95, 0x9F);

/// Okabe and Ito's colour-blind-safe set, with two of Paul Tol's in place of its yellow and black.
pub const RUN_COLOURS: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0x99, 0x99, 0x33),
];

/// Outlines around the origin, for a radius of about 5.
pub const SHAPES: [&[(i32, i32)]; 5] = [
    &[(-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
];

/// `None` for a reference line, which is grey.
pub fn colour_index(run: &RunRef) -> Option<usize> {
    match run.kind {
        RunKind::Imported { ordinal } | RunKind::Group { ordinal } => Some(ordinal % RUN_COLOURS.len()),
        RunKind::Baseline(_) => None,
    }
}

/// With eight colours and five shapes, forty runs in a row all differ.
pub fn shape_index(run: &RunRef) -> usize {
    match run.kind {
        RunKind::Imported { ordinal } | RunKind::Group { ordinal } => ordinal % SHAPES.len(),
        RunKind::Baseline(Baseline::NoChange) => 1,
        RunKind::Baseline(Baseline::Lookup) => 3,
    }
}

pub fn colour(run: &RunRef) -> RGBColor {
    colour_index(run).map_or(GREY, |index| RUN_COLOURS[index])
}

/// The class that gives a page's element the run's colour.
pub fn colour_class(run: &RunRef) -> String {
    colour_index(run).map_or("colour-none".into(), |colour| format!("colour-{colour}"))
}

/// The classes that draw a run's marker on a page.
pub fn marker_class(run: &RunRef) -> String {
    format!("run-name {} shape-{}", colour_class(run), shape_index(run))
}
