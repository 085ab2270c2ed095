//! The files of an input, as streams of UTF-8 text, however they were packed and encoded.

mod archive;
mod encoding;
mod file;
mod listing;
mod member;
mod meter;
mod subfolder;
mod unlabelled;

pub use encoding::{TextEncoding, UnknownEncoding};
pub use file::{Source, Stream, no_scratch};
pub use listing::Listing;
pub use meter::Meter;
pub use subfolder::{CASE_FILES, is_read_in_subfolder, repeat_number};
