//! A plot's axes, placed on the canvas.

use plotters::{prelude::*, style::text_anchor::HPos};

use super::{
    Axis,
    canvas::{Drawn, Pen, font},
    palette::{GREY, GRID, INK, MUTED},
    pixels::{CHARACTER_WIDTH, Point},
};
use crate::words;

pub struct Frame {
    pub x: Axis,
    pub y: Axis,
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
    /// The lower edge of the x axis's label.
    foot: i32,
}

impl Frame {
    /// Fits the axes, with their labels, between the two corners.
    pub fn new([mut x, y]: [Axis; 2], (left, top): Point, (right, foot): Point) -> Self {
        let longest = y.ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
        let left = left + 34 + (longest as f64 * CHARACTER_WIDTH) as i32;
        let room = f64::from(right - left) / x.ticks.len().max(1) as f64 / CHARACTER_WIDTH;
        for (_, label) in
            x.ticks.iter_mut().filter(|(_, label)| label.chars().count() as f64 > room && !label.contains('\n'))
        {
            *label = label.replacen(['_', ' '], "\n", 1);
        }
        let has_second_line = x.ticks.iter().any(|(_, label)| label.contains('\n'));
        Self { x, y, left, right, top: top + 16, bottom: foot - if has_second_line { 58 } else { 44 }, foot }
    }

    pub fn at(&self, x: f64, y: f64) -> Point {
        let along = |from: i32, to: i32, share: f64| from + (f64::from(to - from) * share).round() as i32;
        (along(self.left, self.right, self.x.share(x)), along(self.bottom, self.top, self.y.share(y)))
    }

    /// How many pixels a stretch of the x axis takes.
    pub fn width_of(&self, stretch: f64) -> f64 {
        f64::from(self.right - self.left) * stretch / (self.x.range.end - self.x.range.start)
    }

    /// The x axis's label ends before `taken`, where its line has something else.
    pub fn draw(&self, pen: &Pen, taken: Option<i32>) -> Drawn {
        let &Self { left, right, top, bottom, foot, .. } = self;
        for (value, label) in &self.y.ticks {
            let (_, y) = self.at(0.0, *value);
            pen.line([(left, y), (right, y)], if *value == 0.0 { GREY } else { GRID })?;
            pen.text(label, (left - 8, y), HPos::Right, MUTED)?;
        }
        // Short labels are thinned out where they would collide, and long ones shortened.
        let room = f64::from(right - left) / self.x.ticks.len().max(1) as f64 / CHARACTER_WIDTH;
        let longest = self.x.ticks.iter().flat_map(|(_, label)| label.lines()).map(least_length).max();
        let every = (longest.unwrap_or(1) as f64 / room).ceil().max(1.0) as usize;
        for (value, label) in self.x.ticks.iter().step_by(every) {
            for (line, text) in (0..).zip(label.lines().take(2)) {
                let text = fitted(text, (room * every as f64) as usize, line > 0);
                let at = (self.at(*value, 0.0).0, bottom + 14 + 14 * line);
                pen.text(&text, at, HPos::Center, if line == 0 { INK } else { MUTED })?;
            }
        }
        let end = taken.unwrap_or(right + 15);
        let label =
            words::shortened(&self.x.label, (f64::from((right - left + 30).min(end)) / CHARACTER_WIDTH) as usize);
        let half = (label.chars().count() as f64 * CHARACTER_WIDTH / 2.0) as i32;
        pen.text(&label, (left.midpoint(right).min(end - half), foot - 9), HPos::Center, MUTED)?;
        let label = words::shortened(&self.y.label, (f64::from(bottom - top + 30) / CHARACTER_WIDTH) as usize);
        let upright = font(&MUTED, HPos::Center).transform(FontTransform::Rotate270);
        pen.area.draw_text(&label, &upright, (12, top.midpoint(bottom)))
    }
}

/// Of a second line, such as a tier's name, the first word says more than the two ends.
fn fitted(text: &str, room: usize, is_second_line: bool) -> String {
    let room = room.max(least_length(text));
    let is_cut = is_second_line && text.chars().count() > room;
    let first_word =
        text.split('-').next().filter(|word| is_cut && word.len() < room && word.chars().all(char::is_alphabetic));
    first_word.map_or_else(|| words::shortened(text, room), |word| format!("{word}…"))
}

/// The room that a tick's label needs. A figure, such as `n = 15,521`, would become another if it were shortened.
fn least_length(label: &str) -> usize {
    let is_figure = label.chars().filter(|character| character.is_alphabetic()).count() <= 1;
    if is_figure { label.chars().count().min(20) + 1 } else { label.chars().count().min(7) }
}
