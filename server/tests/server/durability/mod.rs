//! Nothing is lost, and nothing is left half done.

mod backups;
mod crowd;
mod deleting;
mod full_disk;
mod guard;
pub mod harness;
mod kills;
mod nul;
mod python;
mod uploads;
