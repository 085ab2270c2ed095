//! Tokens, the browsers that signed in with them, and share links. Only the hashes of their secrets are stored.
//!
//! Every write here raises the revision, which is how the other servers learn of it.
use sqlx::FromRow;

use crate::{Error, LinkRow, Store, columns::Stored, connection::SqlValue::Text};
use cascadeboard_model::{Disclosure, Keyword, ShareId, TokenId};

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct TokenRow {
    #[sqlx(try_from = "String")]
    pub id: TokenId,
    pub name: String,
    pub role: String,
    pub secret_hash: String,
    pub created: String,
    #[sqlx(try_from = "Stored<Option<String>>")]
    pub revoked: Option<String>,
}

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct SessionRow {
    pub secret_hash: String,
    #[sqlx(try_from = "String")]
    pub token: TokenId,
    pub expires: String,
}

#[derive(Debug, Clone, PartialEq, FromRow)]
pub struct ShareRow {
    #[sqlx(rename = "share_id", try_from = "String")]
    pub id: ShareId,
    #[sqlx(flatten)]
    pub link: LinkRow,
    pub name: String,
    #[sqlx(try_from = "Stored<Disclosure>")]
    pub shows: Disclosure,
    pub secret_hash: String,
    #[sqlx(rename = "share_created")]
    pub created: String,
    pub expires: String,
    #[sqlx(try_from = "Stored<Option<String>>")]
    pub revoked: Option<String>,
}

impl Store {
    /// The oldest first, with those that are revoked.
    pub async fn tokens(&self) -> Result<Vec<TokenRow>, Error> {
        let sql = "SELECT id, name, role, secret_hash, created, revoked FROM tokens ORDER BY created, id";
        self.fetch(sql, &[]).await
    }

    /// Returns false, and adds nothing, if a token that is not revoked has the name.
    pub async fn add_token(&self, row: &TokenRow) -> Result<bool, Error> {
        let mut write = self.write().await?;
        let namesakes: Vec<(String,)> =
            write.fetch("SELECT id FROM tokens WHERE name = $1 AND revoked = ''", &[Text(&row.name)]).await?;
        if !namesakes.is_empty() {
            return Ok(false);
        }
        let sql = "INSERT INTO tokens (id, name, role, secret_hash, created, revoked) VALUES ($1, $2, $3, $4, $5, '')";
        write.execute(sql, &[row.id.as_str(), &row.name, &row.role, &row.secret_hash, &row.created].map(Text)).await?;
        write.commit().await.map(|()| true)
    }

    /// Signs its browsers out too.
    pub async fn revoke_token(&self, id: &str, now: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.execute("UPDATE tokens SET revoked = $1 WHERE id = $2 AND revoked = ''", &[Text(now), Text(id)]).await?;
        write.execute("DELETE FROM sessions WHERE token = $1", &[Text(id)]).await?;
        write.commit().await
    }

    pub async fn sessions(&self) -> Result<Vec<SessionRow>, Error> {
        self.fetch("SELECT secret_hash, token, expires FROM sessions", &[]).await
    }

    /// Clears away the sessions that have expired by `now`.
    pub async fn add_session(&self, row: &SessionRow, now: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.execute("DELETE FROM sessions WHERE expires < $1", &[Text(now)]).await?;
        let sql = "INSERT INTO sessions (secret_hash, token, expires) VALUES ($1, $2, $3)";
        write.execute(sql, &[Text(&row.secret_hash), Text(&row.token), Text(&row.expires)]).await?;
        write.commit().await
    }

    pub async fn delete_session(&self, secret_hash: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        match write.execute("DELETE FROM sessions WHERE secret_hash = $1", &[Text(secret_hash)]).await? {
            0 => Ok(()),
            _ => write.commit().await,
        }
    }

    /// The oldest first, with those that have expired or are revoked.
    pub async fn shares(&self) -> Result<Vec<ShareRow>, Error> {
        let sql =
            "SELECT shares.id AS share_id, name, shows, secret_hash, shares.created AS share_created, expires, revoked,
                          links.id AS id, benchmark, target, links.created AS created
                   FROM shares JOIN links ON links.id = shares.link ORDER BY shares.created, shares.id";
        self.fetch(sql, &[]).await
    }

    /// Adds nothing if a share link has that secret already.
    pub async fn add_share(&self, row: &ShareRow) -> Result<(), Error> {
        let mut write = self.write().await?;
        let sql = "INSERT INTO shares (id, link, name, secret_hash, created, expires, shows, revoked)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, '') ON CONFLICT (secret_hash) DO NOTHING";
        let values =
            [row.id.as_str(), &row.link.id, &row.name, &row.secret_hash, &row.created, &row.expires, row.shows.key()]
                .map(Text);
        write.execute(sql, &values).await?;
        write.commit().await
    }

    pub async fn revoke_share(&self, id: &str, now: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.execute("UPDATE shares SET revoked = $1 WHERE id = $2 AND revoked = ''", &[Text(now), Text(id)]).await?;
        write.commit().await
    }
}
