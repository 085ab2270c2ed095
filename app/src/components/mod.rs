//! The pieces that pages are made of.

mod basics;
mod copy_link;
mod notes;
mod share;
mod toolbar;

pub use basics::{
    Card, Notice, Tone, facts, folded, hidden_fields, post_button, run_finder, run_name, stats, term, text_area,
    text_field,
};
pub use copy_link::copy_link;
pub use notes::notes;
pub use share::share;
pub use toolbar::{Control, toolbar};
