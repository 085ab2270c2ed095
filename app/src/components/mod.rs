//! The pieces that pages are made of.

mod card;
mod caveats;
mod chart_card;
mod data_table;
mod facts;
mod folded;
mod forms;
mod link;
mod link_buttons;
mod masthead;
mod notice;
mod run_name;
mod share;
mod simulated_badge;
mod stats;
mod table_cell;
mod term;
mod toolbar;

pub use card::Card;
pub use caveats::{Caveat, Caveats};
pub use chart_card::ChartCard;
pub use data_table::{CutFooter, DataTable, TableGrid};
pub use facts::Facts;
pub use folded::Folded;
pub use forms::{HiddenFields, PostButton, TextArea, TextField};
pub use link::Link;
pub use link_buttons::LinkButtons;
pub use masthead::Masthead;
pub use notice::{Notice, Tone};
pub use run_name::RunName;
pub use share::ShareOffer;
pub use simulated_badge::SimulatedBadge;
pub use stats::{Stat, Stats};
pub use term::Term;
pub use toolbar::{Control, Toolbar, ToolbarData};
