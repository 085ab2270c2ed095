//! Places and sizes in a drawing.

pub type Point = (i32, i32);

/// About as wide as a character of the labels, on average. With no fonts at hand, text cannot be measured.
pub const CHARACTER_WIDTH: f64 = 6.6;
