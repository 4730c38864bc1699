//! The index holds only keys, so an id is read from its key.

use crate::{StoreError, item::Key};

/// The id in a key of the form `KIND#id`.
pub(super) fn id_after_hash<Id: std::str::FromStr>(text: &str, key: &Key) -> Result<Id, StoreError> {
    text.split_once('#')
        .and_then(|(_, id)| id.parse().ok())
        .ok_or_else(|| StoreError::corrupt(key, "its key holds no id"))
}
