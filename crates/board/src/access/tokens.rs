//! Tokens, and the sessions that browsers trade them for.

use cascadeboard_model::{Keyword, TokenId, UnknownValue, keywords, quoted};
use cascadeboard_store::access::{SessionRow, TokenRow};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::secret;
use crate::{Board, Error, Result, ids};

pub const SESSION_SECONDS: u32 = 30 * 24 * 3600;

keywords! {
    /// `read` may browse and make short links. `write` may also import, edit, note and save profiles. `admin` may do all.
    pub enum Role {
        Read = "read",
        Write = "write",
        Admin = "admin",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// Who or what will use it.
    #[schema(min_length = 1, max_length = 100)]
    pub name: String,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Token {
    #[schema(value_type = String)]
    pub id: TokenId,
    pub name: String,
    pub role: Role,
    pub created: String,
    /// When it was revoked.
    pub revoked: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct MadeToken {
    #[serde(flatten)]
    pub token: Token,
    /// It is not stored, and cannot be shown again.
    pub secret: String,
}

impl Token {
    pub(super) fn of(row: &TokenRow) -> Result<Self> {
        let TokenRow { id, name, role, created, revoked, .. } = row.clone();
        Ok(Self { id, name, role: Role::parse("role", &role).map_err(Error::internal)?, created, revoked })
    }
}

impl Board {
    /// The oldest first, with those that are revoked.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.database.wait(self.store().tokens())?.iter().map(Token::of).collect()
    }

    pub fn create_token(&self, NewToken { name, role }: &NewToken) -> Result<MadeToken> {
        let name = ids::checked_name("token", name)?;
        let secret = secret::generate(secret::TOKEN)?;
        let row = TokenRow {
            id: ids::new_id(),
            name: name.into(),
            role: role.key().into(),
            secret_hash: secret::hash(&secret),
            created: ids::now(),
            revoked: None,
        };
        if !self.change(self.store().add_token(&row))? {
            let message = format!("a token named {} is already there", quoted(name));
            return Err(Error::conflict(message, "choose another name, or revoke that token first"));
        }
        Ok(MadeToken { token: Token::of(&row)?, secret })
    }

    pub fn revoke_token(&self, id: &str) -> Result<()> {
        let tokens = self.tokens()?;
        if !tokens.iter().any(|token| token.id == id) {
            let known = UnknownValue::new("token", id, tokens.iter().map(|token| &token.id));
            return Err(Error::not_found(format!("there is no token {}", quoted(id)), known.help()));
        }
        self.change(self.store().revoke_token(id, &ids::now()))
    }

    /// The secret of a new session, so that a browser never keeps the token itself.
    pub fn start_session(&self, token: &Token) -> Result<String> {
        let secret = secret::generate(secret::SESSION)?;
        let expires = ids::in_seconds(SESSION_SECONDS);
        let row = SessionRow { secret_hash: secret::hash(&secret), token: token.id.clone(), expires };
        self.change(self.store().add_session(&row, &ids::now())).map(|()| secret)
    }

    pub fn end_session(&self, secret: &str) -> Result<()> {
        self.change(self.store().delete_session(&secret::hash(secret)))
    }
}
