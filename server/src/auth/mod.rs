//! Decides who is asking, and whether they may. Every request passes through [`authorize`].

mod authenticator;
mod authorization;
pub mod cookies;
mod origin;
mod routes;
mod sign_in_limiter;

pub use authenticator::{AuthConfig, Authenticator};
pub use authorization::{Access, authorize};
pub use cascadeboard_board::access::Clearance;
pub use origin::own_origin;
pub use routes::{Policy, Routes, operations_of};
