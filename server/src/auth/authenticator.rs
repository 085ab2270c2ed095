//! Looks up the token, session or share link for a secret.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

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

/// A request goes on with what the server knows if the database takes longer to say whether there is more.
const PATIENCE: Duration = Duration::from_secs(2);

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
    /// While it is false, requests leave it to the poll to find the database again.
    is_reachable: AtomicBool,
}

impl Authenticator {
    pub fn new(board: Arc<Board>) -> Self {
        Self { board, keyring: RwLock::default(), sign_ins: SignInLimiter::default(), is_reachable: true.into() }
    }

    fn current(&self) -> Option<Arc<Keyring>> {
        self.keyring.read().clone().filter(|keyring| keyring.revision == self.board.revision())
    }

    /// Brings the board and the keyring up to date with the database. It blocks.
    pub fn catch_up(&self) -> Result<Arc<Keyring>> {
        let refreshed = self.board.refresh();
        self.is_reachable.store(refreshed.is_ok(), Ordering::Relaxed);
        refreshed?;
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

    /// Takes in what other processes have written, so that a request sees every write that ended before it began.
    pub async fn look_for_changes(self: &Arc<Self>) {
        if !self.is_reachable.load(Ordering::Relaxed) {
            return;
        }
        match tokio::time::timeout(PATIENCE, self.board.store().revision()).await {
            Ok(Ok(revision)) if revision == self.board.revision() => {}
            Ok(Ok(_)) => _ = self.reload().await,
            _ => self.is_reachable.store(false, Ordering::Relaxed),
        }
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

    pub fn is_session(&self, secret: &str) -> bool {
        matches!(self.keyring.read().as_ref().and_then(|keyring| keyring.find(secret)), Some(Credential::Session(_)))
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
