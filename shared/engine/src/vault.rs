//! Guest tokens and destinations' secrets at rest: AES-256-GCM, bound to their owner.

use aes_gcm::{
    Aes256Gcm, Nonce,
    aead::{Aead, KeyInit, Payload},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use crawler_domain::{AgentId, OutboxId, Sealed, SealedToken, Time, Token};
use crawler_marketplace::GuestToken;

use crate::ServiceError;

const NONCE_BYTES: usize = 12;

#[derive(Clone)]
pub struct Vault(Aes256Gcm);

impl Vault {
    pub fn new(key: [u8; 32]) -> Self {
        Self(Aes256Gcm::new(&key.into()))
    }

    /// The key is 64 hexadecimal digits.
    pub fn from_hex(key: &str) -> Option<Self> {
        hex::FromHex::from_hex(key).ok().map(Self::new)
    }

    pub(crate) fn seal(&self, agent: AgentId, guest: &GuestToken, now: Time) -> Result<SealedToken, ServiceError> {
        let plain = format!("{}\n{}", guest.token.expose_bearer(), guest.token.expose_cookies());
        let ciphertext = self.encrypt(&[agent.get()], &plain)?;
        Ok(SealedToken { ciphertext, issued_at: now, expires_at: guest.expires_at })
    }

    /// A token sealed under another key is as good as none: the agent asks for a new one.
    pub(crate) fn open(&self, agent: AgentId, sealed: &SealedToken) -> Option<Token> {
        let plain = self.decrypt(&[agent.get()], &sealed.ciphertext)?;
        let (bearer, cookies) = plain.split_once('\n')?;
        Token::new(bearer, cookies).ok()
    }

    pub(crate) fn seal_text(&self, outbox: OutboxId, text: &str) -> Result<Sealed, ServiceError> {
        self.encrypt(owner_name(outbox).as_bytes(), text).map(Sealed)
    }

    pub(crate) fn open_text(&self, outbox: OutboxId, sealed: &Sealed) -> Option<String> {
        self.decrypt(owner_name(outbox).as_bytes(), &sealed.0)
    }

    fn encrypt(&self, owner: &[u8], plain: &str) -> Result<String, ServiceError> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce).map_err(|cause| ServiceError::new("encryption", cause))?;
        let sealed = self.0.encrypt(&Nonce::from(nonce), Payload { msg: plain.as_bytes(), aad: owner });
        let sealed = sealed.map_err(|cause| ServiceError::new("encryption", cause))?;
        Ok(BASE64_STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    fn decrypt(&self, owner: &[u8], ciphertext: &str) -> Option<String> {
        let bytes = BASE64_STANDARD.decode(ciphertext).ok()?;
        let (&nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        String::from_utf8(self.0.decrypt(&Nonce::from(nonce), Payload { msg, aad: owner }).ok()?).ok()
    }
}

fn owner_name(outbox: OutboxId) -> String {
    match outbox {
        OutboxId::Default => String::new(),
        OutboxId::Added(id) => id.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_opens_only_with_its_own_key_and_agent() {
        let guest = GuestToken {
            token: Token::new("secret-bearer", "nid=1").unwrap(),
            expires_at: Time::UNIX_EPOCH,
            missing_cookies: Vec::new(),
        };
        let vault = Vault::from_hex(&"0f".repeat(32)).unwrap();
        let sealed = vault.seal(AgentId::FIRST, &guest, Time::UNIX_EPOCH).unwrap();

        let opened = vault.open(AgentId::FIRST, &sealed).unwrap();
        assert_eq!((opened.expose_bearer(), opened.expose_cookies()), ("secret-bearer", "nid=1"));
        assert!(vault.open(AgentId::new(2).unwrap(), &sealed).is_none());
        assert!(Vault::new([1; 32]).open(AgentId::FIRST, &sealed).is_none());
        assert_ne!(vault.seal(AgentId::FIRST, &guest, Time::UNIX_EPOCH).unwrap(), sealed);
    }
}
