//! The domain's types are stored as they are, through serde. So a field's name is part of the stored format: the store's
//! golden samples fail if one changes. These are the forms that serde does not give by itself.

use chrono::TimeDelta;
use serde::{Deserialize, Deserializer, Serializer};
use serde_with::{DeserializeAs, SerializeAs};

use crate::Time;

/// A time as microseconds since 1970, or a span as microseconds.
pub struct Micros;

impl SerializeAs<Time> for Micros {
    fn serialize_as<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
        chrono::serde::ts_microseconds::serialize(time, serializer)
    }
}

impl<'de> DeserializeAs<'de, Time> for Micros {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
        chrono::serde::ts_microseconds::deserialize(deserializer)
    }
}

impl SerializeAs<TimeDelta> for Micros {
    fn serialize_as<S: Serializer>(span: &TimeDelta, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(span.num_microseconds().unwrap_or(i64::MAX))
    }
}

impl<'de> DeserializeAs<'de, TimeDelta> for Micros {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<TimeDelta, D::Error> {
        i64::deserialize(deserializer).map(TimeDelta::microseconds)
    }
}

/// For leaving the usual value out of a record that is written often.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
