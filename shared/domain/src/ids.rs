//! Ids. Each is a type of its own, checked as it is made, so that one cannot be passed for another.

use std::{fmt, str::FromStr};

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use uuid::Uuid;

use crate::{InvalidValue, Rule};

const NAMESPACE: Uuid = Uuid::from_u128(0x6d75_7374_6974_4372_8177_6c65_7269_6473);

/// The marketplace's handle for a seller. It becomes part of a rule name, hence the limits.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display, SerializeDisplay, DeserializeFromStr,
)]
pub struct SellerId(String);

impl SellerId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the marketplace means this seller by `handle`. Its own spelling may differ in case.
    pub fn is_named(&self, handle: &str) -> bool {
        self.0.eq_ignore_ascii_case(handle)
    }
}

impl FromStr for SellerId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        checked_name("sellerId", text, 49).map(Self)
    }
}

/// The shop's own id for a basket, such as its order's code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display, SerializeDisplay, DeserializeFromStr)]
pub struct ReservationId(String);

impl FromStr for ReservationId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        checked_name("id", text, 64).map(Self)
    }
}

/// A name that is safe in a key, an address and a rule's name.
pub(crate) fn checked_name(field: &'static str, text: &str, max: usize) -> Result<String, InvalidValue> {
    // No URL can address these.
    if matches!(text, "." | "..") {
        return Err(InvalidValue::new(field, Rule::StartsPlainly));
    }
    let is_valid = (1..=max).contains(&text.len()) && text.bytes().all(is_name_byte);
    is_valid.then(|| text.to_owned()).ok_or_else(|| InvalidValue::new(field, Rule::Name { max }))
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"._-".contains(&byte)
}

/// The marketplace's number for a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct ItemNo(u64);

impl ItemNo {
    /// The largest integer that every JSON reader keeps exact.
    pub const MAX: u64 = (1 << 53) - 1;

    pub fn new(number: u64) -> Result<Self, InvalidValue> {
        if (1..=Self::MAX).contains(&number) {
            Ok(Self(number))
        } else {
            Err(InvalidValue::new("itemNo", Rule::WholeNumber { min: 1, max: Self::MAX }))
        }
    }

    pub fn get(self) -> u64 {
        self.0
    }
}

impl TryFrom<u64> for ItemNo {
    type Error = InvalidValue;

    fn try_from(number: u64) -> Result<Self, InvalidValue> {
        Self::new(number)
    }
}

impl FromStr for ItemNo {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::new(text.parse().unwrap_or(0))
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display, SerializeDisplay, DeserializeFromStr,
)]
pub struct RunId(Uuid);

impl RunId {
    pub fn derive(origin: impl fmt::Display) -> Self {
        Self(derived_uuid("executionId", origin))
    }
}

impl FromStr for RunId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        parse_uuid("executionId", text).map(Self)
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display, SerializeDisplay, DeserializeFromStr,
)]
pub struct ScheduleId(Uuid);

impl ScheduleId {
    pub fn derive(origin: impl fmt::Display) -> Self {
        Self(derived_uuid("scheduleId", origin))
    }
}

impl FromStr for ScheduleId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        parse_uuid("scheduleId", text).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
pub struct ProductId(Uuid);

impl ProductId {
    pub fn derive(origin: impl fmt::Display) -> Self {
        Self(derived_uuid("productId", origin))
    }
}

impl FromStr for ProductId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        parse_uuid("productId", text).map(Self)
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display, SerializeDisplay, DeserializeFromStr,
)]
pub struct EventId(Uuid);

impl EventId {
    pub fn derive(origin: impl fmt::Display) -> Self {
        Self(derived_uuid("id", origin))
    }
}

impl FromStr for EventId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        parse_uuid("id", text).map(Self)
    }
}

/// The same origin always gives the same id, so a repeated step creates nothing twice.
fn derived_uuid(field: &str, origin: impl fmt::Display) -> Uuid {
    Uuid::new_v5(&NAMESPACE, format!("{field}/{origin}").as_bytes())
}

fn parse_uuid(field: &'static str, text: &str) -> Result<Uuid, InvalidValue> {
    text.parse().map_err(|_| InvalidValue::new(field, Rule::format("a UUID")))
}

/// An MD5 digest. It detects change and names content; it protects nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct DataHash([u8; 16]);

impl DataHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Md5::digest(bytes).into())
    }

    pub(crate) fn as_fraction(self) -> f64 {
        f64::from(u16::from_be_bytes([self.0[0], self.0[1]])) / f64::from(u16::MAX)
    }
}

impl fmt::Display for DataHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for DataHash {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        hex::FromHex::from_hex(text)
            .map(Self)
            .map_err(|_| InvalidValue::new("hash", Rule::format("32 hexadecimal digits")))
    }
}
