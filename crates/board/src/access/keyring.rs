//! All credentials, in memory, so that checking one needs no query.

use std::{collections::HashMap, sync::Arc};

use cascadeboard_model::ShareId;
use cascadeboard_store::access::ShareRow;

use super::{Grant, ShareState, Token, secret};
use crate::{Benchmark, Board, Result, ids};

/// The token, session or share link that a secret belongs to.
#[derive(Debug, Clone)]
pub enum Credential {
    Token(Token),
    Session(Token),
    Share { id: ShareId, grant: Grant, state: ShareState },
}

/// Each map is keyed by the hash of a secret, so the time that a look-up takes tells nothing of any secret.
pub struct Keyring {
    /// The database's, when this was read.
    pub revision: i64,
    tokens: HashMap<String, Token>,
    /// The token, and when the session expires.
    sessions: HashMap<String, (Token, String)>,
    shares: HashMap<String, ShareRow>,
    benchmarks: Vec<Arc<Benchmark>>,
}

impl Keyring {
    /// Those that are revoked count, so that revoking the last token does not open a server to all.
    pub fn has_had_tokens(&self) -> bool {
        !self.tokens.is_empty()
    }

    pub fn has_working_token(&self) -> bool {
        self.tokens.values().any(|token| token.revoked.is_none())
    }

    /// A token or a session is found only while it works. A share link says what became of it.
    pub fn find(&self, secret: &str) -> Option<Credential> {
        let hash = secret::hash(secret);
        if let Some(token) = self.tokens.get(&hash) {
            return token.revoked.is_none().then(|| Credential::Token(token.clone()));
        }
        if let Some((token, expires)) = self.sessions.get(&hash) {
            return (token.revoked.is_none() && ids::now() < *expires).then(|| Credential::Session(token.clone()));
        }
        let share = self.shares.get(&hash)?;
        Some(Credential::Share {
            id: share.id.clone(),
            grant: Grant { link: share.link.clone(), shows: share.shows },
            state: ShareState::of(share, &self.benchmarks),
        })
    }
}

impl Board {
    pub fn keyring(&self) -> Result<Keyring> {
        // Read first, so that a change meanwhile makes the keyring look stale, and never fresh.
        let revision = self.revision();
        let (database, store) = (&self.database, self.store());
        let tokens = database.wait(store.tokens())?;
        let tokens: HashMap<_, _> =
            tokens.iter().map(|row| Ok((row.secret_hash.clone(), Token::of(row)?))).collect::<Result<_>>()?;
        let sessions = database.wait(store.sessions())?.into_iter().filter_map(|row| {
            let token = tokens.values().find(|token| token.id == row.token)?;
            Some((row.secret_hash, (token.clone(), row.expires)))
        });
        let sessions = sessions.collect();
        let shares = database.wait(store.shares())?.into_iter().map(|row| (row.secret_hash.clone(), row)).collect();
        Ok(Keyring { revision, tokens, sessions, shares, benchmarks: self.benchmarks() })
    }
}
