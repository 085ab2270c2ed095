//! Tables, charts and number formatting, to text, CSV, Markdown, LaTeX and SVG.
//! Internal to cascadeboard: not a stable API.

pub mod chart;
pub mod sentence;
pub mod table;
pub mod words;
