//! The pieces that pages are made of.

mod basics;
mod notes;
mod toolbar;

pub use basics::{
    Card, Notice, Tone, facts, folded, hidden_fields, post_button, run_finder, run_name, stats, term, text_area,
    text_field,
};
pub use notes::notes;
pub use toolbar::{Control, toolbar};
