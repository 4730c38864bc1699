//! One item of the table.

use std::{collections::BTreeMap, fmt, str::FromStr};

/// The version of every record that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 3;

/// A place in the table or in its index.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub partition: String,
    pub sort: String,
}

impl Key {
    pub fn new(partition: impl ToString, sort: impl ToString) -> Self {
        Self { partition: partition.to_string(), sort: sort.to_string() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.partition, self.sort)
    }
}

/// What an item's text is. Its name is that of the attribute that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum BodyKind {
    /// A record, as JSON.
    Data,
    /// The hash of the text that holds a record too large for its item.
    Spilled,
    /// One chunk of a text.
    Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    pub key: Key,
    /// It is in the index only while it has one.
    pub index_key: Option<Key>,
    pub revision: Option<Revision>,
    pub format: Option<u32>,
    /// In seconds since 1970. It is deleted some time after that.
    pub expires_at: Option<i64>,
    pub body: Option<(BodyKind, String)>,
    /// Counts that transactions add to.
    pub numbers: BTreeMap<String, i64>,
}

impl Item {
    /// From DynamoDB's attributes by name. Nothing, if they hold no key.
    pub fn from_attributes(mut texts: BTreeMap<String, String>, mut numbers: BTreeMap<String, i64>) -> Option<Self> {
        let mut key = |partition, sort| Some(Key { partition: texts.remove(partition)?, sort: texts.remove(sort)? });
        Some(Self {
            key: key("pk", "sk")?,
            index_key: key("ipk", "isk"),
            revision: texts.get("rev").and_then(|revision| revision.parse().ok()),
            format: numbers.remove("format").map(|format| u32::try_from(format).unwrap_or(u32::MAX)),
            expires_at: numbers.remove("ttl"),
            body: texts.into_iter().find_map(|(name, text)| Some((name.parse().ok()?, text))),
            numbers,
        })
    }

    pub fn text(&self, kind: BodyKind) -> Option<&str> {
        self.body.as_ref().filter(|(own, _)| *own == kind).map(|(_, text)| text.as_str())
    }

    pub fn number(&self, name: &str) -> i64 {
        self.numbers.get(name).copied().unwrap_or(0)
    }

    /// In bytes as DynamoDB counts them: the attributes' names and values, with two digits to a byte.
    pub fn size(&self) -> usize {
        let of_number = |name: &str, number: i64| {
            name.len() + 1 + (number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 2) / 2
        };
        self.size_of_keys()
            + self.revision.map_or(0, |_| "rev".len() + Revision::DIGITS)
            + self.format.map_or(0, |format| of_number("format", format.into()))
            + self.expires_at.map_or(0, |time| of_number("ttl", time))
            + self.body.as_ref().map_or(0, |(kind, text)| <&str>::from(kind).len() + text.len())
            + self.numbers.iter().map(|(name, &number)| of_number(name, number)).sum::<usize>()
    }

    /// The size of its entry in the index, if it has one.
    pub fn size_of_keys(&self) -> usize {
        let of_key = |names: &str, key: &Key| names.len() + key.partition.len() + key.sort.len();
        of_key("pksk", &self.key) + self.index_key.as_ref().map_or(0, |key| of_key("ipkisk", key))
    }
}

/// A random mark that a write leaves on its items. A counter could not tell this write from a rival's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(pub u64);

impl Revision {
    const DIGITS: usize = 16;

    pub(crate) fn random() -> Self {
        Self(fastrand::u64(..))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:01$x}", self.0, Self::DIGITS)
    }
}

impl FromStr for Revision {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}
