//! The files of an input, as streams of UTF-8 text, however they were packed and encoded.

mod archive;
mod encoding;
mod file;
mod listing;
mod member;
mod meter;
mod unlabelled;

pub use encoding::{TextEncoding, UnknownEncoding};
pub use file::{Source, Stream, no_scratch};
pub use listing::{CASE_FILES, Listing};
pub use meter::Meter;
