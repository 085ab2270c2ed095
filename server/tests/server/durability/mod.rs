//! Nothing is lost, and nothing is left half done.

mod backups;
mod crowd;
mod damage;
mod deleting;
mod edits;
mod full_disk;
mod guard;
pub mod harness;
mod kills;
mod nul;
mod pooling;
mod python;
mod stalls;
mod uploads;
