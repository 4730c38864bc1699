//! One DynamoDB item, and the attributes that every item has.

use std::{collections::HashMap, fmt, str::FromStr};

use aws_sdk_dynamodb::types::AttributeValue;
use crawler_domain::Time;

/// The version of every record that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 3;

pub(crate) type Item = HashMap<String, AttributeValue>;

/// A place in the table or in its index.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub(crate) partition: String,
    pub(crate) sort: String,
}

impl Key {
    pub(crate) fn new(partition: impl ToString, sort: impl ToString) -> Self {
        Self { partition: partition.to_string(), sort: sort.to_string() }
    }

    pub(crate) fn of_item(item: &Item) -> Self {
        Self::new(text(item, "pk").unwrap_or_default(), text(item, "sk").unwrap_or_default())
    }

    pub(crate) fn into_item(self) -> Item {
        Item::from([("pk".into(), AttributeValue::S(self.partition)), ("sk".into(), AttributeValue::S(self.sort))])
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.partition, self.sort)
    }
}

pub(crate) fn text<'a>(item: &'a Item, name: &str) -> Option<&'a str> {
    item.get(name)?.as_s().ok().map(String::as_str)
}

pub(crate) fn number<T: FromStr>(item: &Item, name: &str) -> Option<T> {
    item.get(name)?.as_n().ok()?.parse().ok()
}

pub(crate) fn number_value(number: impl ToString) -> AttributeValue {
    AttributeValue::N(number.to_string())
}

pub(crate) fn expiry(time: Time) -> (String, AttributeValue) {
    ("ttl".into(), number_value(time.timestamp()))
}

/// A random mark that a write leaves on its items. A counter could not tell this write from a rival's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn of_item(item: &Item) -> Option<Self> {
        u64::from_str_radix(text(item, "rev")?, 16).ok().map(Self)
    }

    pub(crate) fn random() -> Self {
        Self(fastrand::u64(..))
    }

    pub(crate) fn value(self) -> AttributeValue {
        AttributeValue::S(format!("{:016x}", self.0))
    }
}
