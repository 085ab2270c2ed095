//! Who is asking, and how far they may go.

use cascadeboard_model::{TokenId, keywords};
use cascadeboard_store::SigningToken;

use super::Role;

keywords! {
    /// Each allows all that those before it do.
    pub enum Clearance {
        Anyone = "anyone",
        Scores = "scores",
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
    Guest {
        scores_only: bool,
    },
    /// Has no token, on a server that lets anyone browse.
    Public,
    Member {
        token: TokenId,
        name: String,
        role: Role,
    },
    /// Uses a server that asks for no token, or the database itself.
    Owner,
}

impl Viewer {
    /// Whether they see what they do only for as long as a token or a share link works.
    pub fn has_credential(&self) -> bool {
        matches!(self, Self::Guest { .. } | Self::Member { .. })
    }

    pub(crate) fn signing_token(&self) -> Option<SigningToken> {
        let Self::Member { token, name, .. } = self else { return None };
        Some(SigningToken { id: token.clone(), name: name.clone() })
    }

    /// `typed`, or if that is blank, the name of their token.
    pub fn signature(&self, typed: &str) -> String {
        match (typed.trim(), self) {
            ("", Self::Member { name, .. }) => name.clone(),
            (typed, _) => typed.into(),
        }
    }

    /// Whether they count as the author of what `writer` wrote. Where no token is needed, all who wrote without one are one.
    pub fn may_edit(&self, writer: Option<&TokenId>) -> bool {
        match self {
            Self::Member { token, .. } => self.clearance() >= Clearance::Write && writer == Some(token),
            Self::Owner => writer.is_none(),
            Self::Stranger | Self::Guest { .. } | Self::Public => false,
        }
    }

    pub fn may_delete(&self, writer: Option<&TokenId>) -> bool {
        self.may_edit(writer) || self.clearance() == Clearance::Admin
    }

    pub fn clearance(&self) -> Clearance {
        match self {
            Self::Stranger => Clearance::Anyone,
            Self::Guest { scores_only: true } => Clearance::Scores,
            Self::Guest { scores_only: false } => Clearance::Share,
            Self::Public => Clearance::Browse,
            Self::Member { role: Role::Read, .. } => Clearance::Read,
            Self::Member { role: Role::Write, .. } => Clearance::Write,
            Self::Member { role: Role::Admin, .. } | Self::Owner => Clearance::Admin,
        }
    }
}
