//! The components that also run in the browser. Each is whole as the server renders it, and works with no script.
//!
//! Props travel twice, as markup and as JSON, so an island takes as props only what its script needs or its own markup
//! shows. The rest is `children`, which stay on the server. An island wraps its view in `Disposable`.
//!
//! Islands and the components inside them are hydrated, so they cannot use `prerender` or the server's context.

mod author_field;
mod choice_panel;
mod confirm_button;
mod copy_button;
mod copy_link;
mod copy_table;
mod disposable;
mod download_png;
mod draft_form;
mod load_file;
mod palette;
mod popover;
mod run_finder;
mod run_switcher;
mod search_box;
mod upload;
mod view_form;

pub use author_field::AuthorField;
pub use choice_panel::ChoicePanel;
pub use confirm_button::ConfirmButton;
pub use copy_button::CopyButton;
pub use copy_link::CopyLink;
pub use copy_table::CopyTable;
use disposable::Disposable;
pub use download_png::DownloadPng;
pub use draft_form::DraftForm;
pub use load_file::LoadFile;
pub use palette::Palette;
pub use popover::Dropdown;
pub use run_finder::RunLabel;
pub use run_switcher::{RunLink, RunSwitcher, RunToggle};
pub use search_box::SearchBox;
pub use upload::Upload;
pub use view_form::ViewForm;
