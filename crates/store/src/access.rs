//! Tokens, the browsers that signed in with them, and share links. Only the hashes of their secrets are stored.
//!
//! Every write here raises the revision, which is how the other servers learn of it.

use crate::{
    Error, LinkRow, Store,
    connection::{Value::Text, from_json},
};
use cascadeboard_model::{ShareId, TokenId};

#[derive(Debug, Clone, PartialEq)]
pub struct TokenRow {
    pub id: TokenId,
    pub name: String,
    pub role: String,
    pub secret_hash: String,
    pub created: String,
    pub revoked: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SessionRow {
    pub secret_hash: String,
    pub token: TokenId,
    pub expires: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShareRow {
    pub id: ShareId,
    pub link: LinkRow,
    pub secret_hash: String,
    pub created: String,
    pub expires: String,
    pub revoked: Option<String>,
}

fn time_if_any(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

impl Store {
    /// The oldest first, with those that are revoked.
    pub async fn tokens(&self) -> Result<Vec<TokenRow>, Error> {
        let sql = "SELECT id, name, role, secret_hash, created, revoked FROM tokens ORDER BY created, id";
        let token = |(id, name, role, secret_hash, created, revoked)| TokenRow {
            id: String::into(id),
            name,
            role,
            secret_hash,
            created,
            revoked: time_if_any(revoked),
        };
        Ok(self.fetch(sql, &[]).await?.into_iter().map(token).collect())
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
        let rows = self.fetch("SELECT secret_hash, token, expires FROM sessions", &[]).await?;
        Ok(rows
            .into_iter()
            .map(|(secret_hash, token, expires)| SessionRow { secret_hash, token: String::into(token), expires })
            .collect())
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
        let sql = "SELECT shares.id, secret_hash, shares.created, expires, revoked, link, benchmark, target, links.created \
                   FROM shares JOIN links ON links.id = shares.link ORDER BY shares.created, shares.id";
        let share = |(id, secret_hash, created, expires, revoked, link, benchmark, target, linked)| {
            let target: String = target;
            let link = LinkRow {
                id: String::into(link),
                benchmark: String::into(benchmark),
                target: from_json(&target)?,
                created: linked,
            };
            Ok(ShareRow { id: String::into(id), link, secret_hash, created, expires, revoked: time_if_any(revoked) })
        };
        self.fetch(sql, &[]).await?.into_iter().map(share).collect()
    }

    pub async fn add_share(&self, row: &ShareRow) -> Result<(), Error> {
        let mut write = self.write().await?;
        let sql =
            "INSERT INTO shares (id, link, secret_hash, created, expires, revoked) VALUES ($1, $2, $3, $4, $5, '')";
        let values = [row.id.as_str(), &row.link.id, &row.secret_hash, &row.created, &row.expires].map(Text);
        write.execute(sql, &values).await?;
        write.commit().await
    }

    pub async fn revoke_share(&self, id: &str, now: &str) -> Result<(), Error> {
        let mut write = self.write().await?;
        write.execute("UPDATE shares SET revoked = $1 WHERE id = $2 AND revoked = ''", &[Text(now), Text(id)]).await?;
        write.commit().await
    }
}
