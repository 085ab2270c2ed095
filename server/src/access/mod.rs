//! Decides who is asking, and whether they may. Every request passes through [`guard`].

mod attempts;
pub mod cookies;
mod door;
mod guard;
mod origin;
pub mod policy;

pub use attempts::Caller;
pub use door::{Admission, Door};
pub use guard::guard;
pub use origin::own_origin;
