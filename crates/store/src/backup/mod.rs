//! Copies everything that is stored to a file, and back, in a form that is the same for both databases.

mod error;
mod file;
mod inspection;
mod restore;
mod snapshot;
mod tables;

pub use error::BackupError;
pub use file::SIGNATURE;
pub use inspection::{Contents, Damage, Inspection, verify};
pub use snapshot::Snapshot;
pub use tables::{LEFT_OUT, TABLES};
