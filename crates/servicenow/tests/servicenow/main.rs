//! The client and the pull, against the stand-in.

mod access;
mod configuration;
mod harness;
mod paging;
mod resuming;
