//! Who is asking, and how far they may go.

use cascadeboard_model::keywords;

use super::Role;

keywords! {
    /// Each allows all that those before it do.
    pub enum Clearance {
        Anyone = "anyone",
        Share = "share",
        Browse = "browse",
        Read = "read",
        Write = "write",
        Admin = "admin",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Viewer {
    Stranger,
    /// Holds a share link.
    Guest,
    /// Has no token, on a server that lets anyone browse.
    Public,
    Member {
        name: String,
        role: Role,
    },
    /// Uses a server that asks for no token, or the database itself.
    Owner,
}

impl Viewer {
    /// Whether they see what they do only for as long as a token or a share link works.
    pub fn has_credential(&self) -> bool {
        matches!(self, Self::Guest | Self::Member { .. })
    }

    pub fn clearance(&self) -> Clearance {
        match self {
            Self::Stranger => Clearance::Anyone,
            Self::Guest => Clearance::Share,
            Self::Public => Clearance::Browse,
            Self::Member { role: Role::Read, .. } => Clearance::Read,
            Self::Member { role: Role::Write, .. } => Clearance::Write,
            Self::Member { role: Role::Admin, .. } | Self::Owner => Clearance::Admin,
        }
    }
}
