//! What makes the pages a place to explore: the horizon, charts, the diff, forms, and finding the way.

mod charts;
mod diffs;
mod forms;
mod horizon;
mod wayfinding;
