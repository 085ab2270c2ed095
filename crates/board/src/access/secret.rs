//! Makes and hashes secrets.

use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// A prefix tells people, secret scanners and our own log what a secret is.
pub const TOKEN: &str = "cbt_";
pub const SESSION: &str = "cbc_";
pub const SHARE: &str = "cbs_";

pub fn generate(prefix: &str) -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::internal(format!("the system gave no random bytes: {cause}")))?;
    Ok(format!("{prefix}{}", hex::encode(bytes)))
}

/// The same secret for the same seed. It is no harder to guess than the seed.
pub fn derive(prefix: &str, seed: &[u8]) -> String {
    format!("{prefix}{}", hex::encode(&Sha256::new().chain_update(prefix).chain_update(seed).finalize()[..24]))
}

/// A fast hash with no salt will do, since 192 random bits cannot be guessed as a password can.
pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

pub fn holds_secret(text: &str) -> bool {
    [TOKEN, SESSION, SHARE].iter().any(|prefix| text.contains(prefix))
}
