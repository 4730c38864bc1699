//! What an API key looks like, and what is stored in its place.

use sha2::{Digest, Sha256};

use crate::ServiceError;

const PREFIX: &str = "mck_";

pub(crate) fn new_key() -> Result<String, ServiceError> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|cause| ServiceError::new("making a key", cause))?;
    Ok(format!("{PREFIX}{}", hex::encode(bytes)))
}

/// Text that cannot be a key is not worth a read of the table.
pub(crate) fn may_be_a_key(text: &str) -> bool {
    text.starts_with(PREFIX)
}

/// A key is 256 random bits, so it needs neither salt nor a slow hash.
pub(crate) fn digest(key: &str) -> String {
    hex::encode(Sha256::digest(key))
}
