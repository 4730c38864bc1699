//! Makes and revokes API keys.

use crawler_contract::{IssuedKey, Key};
use crawler_domain::{ApiKey, ApiKeys, KeyName, Role, Subject};

use crate::{Context, EngineError, error::Result, key_text};

pub struct KeyCommands {
    pub(super) context: Context,
}

impl KeyCommands {
    pub async fn issue(&self, name: KeyName, role: Role) -> Result<IssuedKey> {
        let key = key_text::new_key()?;
        let record = ApiKey { name, role, digest: key_text::digest(&key), created_at: self.context.now() };
        self.context.store.update(&(), |keys: &mut ApiKeys| keys.add(record.clone())).await??;
        Ok(IssuedKey { about: Key::from(&record), key })
    }

    pub async fn revoke(&self, name: &KeyName) -> Result<Key> {
        let revoked = self.context.store.update(&(), |keys: &mut ApiKeys| keys.revoke(name)).await?;
        revoked.as_ref().map(Key::from).ok_or_else(|| EngineError::not_found(Subject::Key, name))
    }
}
