//! API keys, and the one that a caller presents.

use crawler_contract::{Identity, Key};
use crawler_domain::ApiKeys;
use crawler_store::Reader;

use crate::{error::Result, key_text};

pub struct KeyQueries {
    pub(super) store: Reader,
}

impl KeyQueries {
    pub async fn all(&self) -> Result<Vec<Key>> {
        Ok(self.store.get::<ApiKeys>(&()).await?.unwrap_or_default().iter().map(Key::from).collect())
    }

    /// It is read each time, so that a deleted key stops working at once in every process.
    pub async fn identify(&self, offered: &str) -> Result<Option<Identity>> {
        if !key_text::may_be_a_key(offered) {
            return Ok(None);
        }
        let digest = key_text::digest(offered);
        let keys = self.store.get::<ApiKeys>(&()).await?.unwrap_or_default();
        Ok(keys
            .iter()
            .find(|key| key.digest == digest)
            .map(|key| Identity { name: Some(key.name.to_string()), role: key.role }))
    }
}
