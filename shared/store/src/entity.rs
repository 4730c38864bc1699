//! A record's key and lifetime, and the revision that makes writing it safe.

use crawler_domain::Time;
use derive_more::{Deref, DerefMut};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    BodyKind, FORMAT_VERSION, Item, Key, Revision, StoreError,
    upgrade::{self, Upgrade},
};

/// Something that has a place in the table.
pub trait Entity: Serialize + DeserializeOwned + Send + Sync {
    type Id: Sync;

    /// What brings its JSON of an older format up to date.
    const UPGRADE: Upgrade = upgrade::unchanged;

    fn key_of(id: &Self::Id) -> Key;

    fn key(&self) -> Key;

    fn index_key(&self) -> Option<Key> {
        None
    }

    fn expires_at(&self) -> Option<Time> {
        None
    }

    /// For a record that is kept as long as the history is: when that begins. Of the two ends, the later counts.
    fn history_from(&self) -> Option<Time> {
        None
    }
}

/// A value with the revision that it was read at. Writing it fails if the item has moved on since.
#[derive(Clone, Debug, Deref, DerefMut)]
pub struct Stored<T> {
    #[deref]
    #[deref_mut]
    value: T,
    pub(crate) revision: Option<Revision>,
}

impl<T> Stored<T> {
    /// A value that is not in the table yet. Writing it fails if its place is taken.
    pub fn new(value: T) -> Self {
        Self { value, revision: None }
    }

    /// A value to write in the place of what was read there, if anything.
    pub fn replacing(old: Option<Self>, value: T) -> Self {
        Self { value, revision: old.and_then(|old| old.revision) }
    }

    pub fn is_new(&self) -> bool {
        self.revision.is_none()
    }

    pub fn into_inner(self) -> T {
        self.value
    }

    /// Notes that a transaction has written it, so that it can be written again.
    pub fn committed(&mut self, revision: Revision) {
        self.revision = Some(revision);
    }
}

impl<T: Entity> Stored<T> {
    pub(crate) fn from_item(item: &Item) -> Result<Self, StoreError> {
        let corrupt = |cause: &str| StoreError::corrupt(&item.key, cause);
        let data = item.text(BodyKind::Data).ok_or_else(|| corrupt("it has no data"))?;
        let revision = item.revision.ok_or_else(|| corrupt("it has no revision"))?;
        let format = item.format.unwrap_or(FORMAT_VERSION);
        let value = decode(data, format).map_err(|cause| corrupt(&cause.to_string()))?;
        Ok(Self { value, revision: Some(revision) })
    }
}

/// `format` is the version that the item was written in.
pub(crate) fn decode<T: Entity>(data: &str, format: u32) -> serde_json::Result<T> {
    if format == FORMAT_VERSION {
        return serde_json::from_str(data);
    }
    let mut fields = serde_json::from_str(data)?;
    T::UPGRADE(format, &mut fields);
    serde_json::from_value(fields.into())
}

impl<T: Default> Default for Stored<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}
