//! The pieces that pages are made of.

mod card;
mod caveats;
mod chart_card;
mod data_table;
mod facts;
mod folded;
mod forms;
mod help_link;
mod keys_dialog;
mod link;
mod link_buttons;
mod markdown;
mod masthead;
mod notice;
mod pager;
mod run_name;
mod sentence;
mod share;
mod signature;
mod simulated_badge;
mod stats;
mod stepper;
mod table_cell;
mod term;
mod toolbar;

pub use card::Card;
pub use caveats::{Caveat, Caveats};
pub use chart_card::ChartCard;
pub use data_table::{CutFooter, DataTable, TableGrid};
pub use facts::Facts;
pub use folded::Folded;
pub use forms::{
    FormRefusal, HiddenFields, PostButton, SelectField, TextArea, TextField, WithError, field_state, field_values,
};
pub use help_link::HelpLink;
pub use keys_dialog::KeysDialog;
pub use link::Link;
pub use link_buttons::{LinkButtons, ReportOffer};
pub use markdown::Markdown;
pub use masthead::Masthead;
pub use notice::{Notice, Tone};
pub use pager::{Cursor, Pager, PagerFooter, RunWindow};
pub use run_name::RunName;
pub use sentence::Sentence;
pub use share::ShareOffer;
pub use signature::{AuthorInput, Signature};
pub use simulated_badge::SimulatedBadge;
pub use stats::{Stat, Stats};
pub use stepper::{Stepper, StepperButtons};
pub use table_cell::TICKED_FORM;
pub use term::Term;
pub use toolbar::{Control, Toolbar, ToolbarData};
