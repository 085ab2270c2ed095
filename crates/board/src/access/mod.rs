//! Who may see what: tokens, sign-ins and share links.

mod keyring;
mod narrowing;
mod secret;
mod shares;
mod tokens;
mod viewer;

pub use keyring::{Credential, Keyring};
pub use narrowing::Grant;
pub(crate) use narrowing::Shared;
pub use secret::holds_secret;
pub use shares::{DEFAULT_SHARE_DAYS, LONGEST_SHARE_NAME, MadeShare, NewShare, Share, SharePreview, ShareState};
pub use tokens::{MadeToken, NewToken, Role, SESSION_SECONDS, Token};
pub use viewer::{Clearance, Viewer};
