//! Values that are written differently and mean the same. The stored spelling stays, so that no event is raised.

use std::{borrow::Cow, collections::BTreeSet};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::{DataHash, Won};

pub(super) trait SameAs: PartialEq {
    fn same_as(&self, other: &Self) -> bool {
        self == other
    }
}

impl SameAs for bool {}
impl SameAs for u8 {}
impl SameAs for u32 {}
impl SameAs for u64 {}
impl SameAs for Won {}
impl SameAs for DataHash {}

impl SameAs for String {
    fn same_as(&self, other: &Self) -> bool {
        self == other || self.nfc().eq(other.nfc())
    }
}

impl<T: SameAs> SameAs for Option<T> {
    fn same_as(&self, other: &Self) -> bool {
        self.as_ref().zip(other.as_ref()).map_or(self == other, |(a, b)| a.same_as(b))
    }
}

impl<T: SameAs> SameAs for Vec<T> {
    fn same_as(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same_as(b))
    }
}

/// Text in Unicode's composed form.
pub fn composed(text: &str) -> Cow<'_, str> {
    if is_nfc(text) { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

/// An address without its scheme, which the marketplace may leave out.
pub fn without_scheme(address: &str) -> &str {
    ["https://", "http://", "//"].iter().find_map(|scheme| address.strip_prefix(scheme)).unwrap_or(address)
}

/// Whether two lists name the same addresses in the same order, whatever their schemes and repeats.
pub(super) fn are_same_addresses(a: &[String], b: &[String]) -> bool {
    fn distinct(addresses: &[String]) -> impl Iterator<Item = Cow<'_, str>> {
        let mut seen = BTreeSet::new();
        addresses
            .iter()
            .map(|address| composed(without_scheme(address)))
            .filter(move |address| seen.insert(address.clone()))
    }
    distinct(a).eq(distinct(b))
}

/// The hash that names a description. One stored under another spelling of the same text keeps its hash.
pub(super) fn description_hash(text: &str, stored: Option<DataHash>) -> DataHash {
    let hash_of = |text: &str| DataHash::of(text.as_bytes());
    let hash = hash_of(&composed(text));
    let is_respelt = |stored: &DataHash| {
        *stored != hash && (*stored == hash_of(text) || *stored == hash_of(&text.nfd().collect::<String>()))
    };
    stored.filter(is_respelt).unwrap_or(hash)
}
