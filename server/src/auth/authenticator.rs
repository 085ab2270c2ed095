//! Looks up the token, session or share link for a secret.

use std::{sync::Arc, time::Instant};

use cascadeboard_board::{
    Board, Error, Result,
    access::{Credential, Keyring},
};
use parking_lot::RwLock;

use super::sign_in_limiter::SignInLimiter;
use crate::{
    operations::{client_address::ClientAddress, health},
    problem::Problem,
};

/// The flags and the address that decide whether the server asks for tokens.
#[derive(Debug, Clone, Copy, Default)]
pub struct AuthConfig {
    /// The server listens on an address other than loopback.
    pub is_exposed: bool,
    pub no_auth: bool,
    pub public_read: bool,
}

impl AuthConfig {
    pub fn asks_for_no_token(self, keyring: &Keyring) -> bool {
        self.no_auth || !(self.is_exposed || self.public_read || keyring.has_had_tokens())
    }
}

pub struct Authenticator {
    board: Arc<Board>,
    keyring: RwLock<Option<Arc<Keyring>>>,
    sign_ins: SignInLimiter,
}

impl Authenticator {
    pub fn new(board: Arc<Board>) -> Self {
        Self { board, keyring: RwLock::default(), sign_ins: SignInLimiter::default() }
    }

    fn current(&self) -> Option<Arc<Keyring>> {
        self.keyring.read().clone().filter(|keyring| keyring.revision == self.board.revision())
    }

    /// Brings the board and the keyring up to date with the database. It blocks.
    pub fn catch_up(&self) -> Result<Arc<Keyring>> {
        self.board.refresh()?;
        if let Some(keyring) = self.current() {
            return Ok(keyring);
        }
        let keyring = Arc::new(self.board.keyring()?);
        *self.keyring.write() = Some(keyring.clone());
        Ok(keyring)
    }

    async fn reload(self: &Arc<Self>) -> Result<Arc<Keyring>, Problem> {
        health::check(&self.board).await?;
        let authenticator = self.clone();
        Ok(tokio::task::spawn_blocking(move || authenticator.catch_up()).await.map_err(Error::internal)??)
    }

    /// Reads the database only if its revision has changed.
    pub async fn keyring(self: &Arc<Self>) -> Result<Arc<Keyring>, Problem> {
        match self.current() {
            Some(keyring) => Ok(keyring),
            None => self.reload().await,
        }
    }

    pub async fn find(self: &Arc<Self>, secret: &str) -> Result<Option<Credential>, Problem> {
        match self.keyring().await?.find(secret) {
            // Another server may have made it since the last poll.
            None => Ok(self.reload().await?.find(secret)),
            found => Ok(found),
        }
    }

    /// For a sign-in: as [`Self::find`], unless the client has failed too often.
    pub async fn attempt(self: &Arc<Self>, client: ClientAddress, secret: &str) -> Result<Option<Credential>, Problem> {
        self.sign_ins.begin(client, Instant::now())?;
        let found = self.find(secret).await;
        if !matches!(found, Ok(None)) {
            self.sign_ins.forgive(client);
        }
        found
    }
}
