//! The API's keys, and what each may do.

use std::str::FromStr;

use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{IllegalTransition, InvalidValue, Micros, Obstacle, Rule, Time, error::unknown_role, ids::is_name_byte};

const MAX_KEYS: usize = 50;

/// Each may do all that those before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "lowercase", parse_err_ty = InvalidValue, parse_err_fn = unknown_role::<Self>)]
pub enum Role {
    /// Looks at anything but a backup.
    Read,
    /// Also checks, refreshes, sets demand, and reserves, pays and cancels baskets.
    Shop,
    Admin,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display, SerializeDisplay, DeserializeFromStr)]
pub struct KeyName(String);

impl FromStr for KeyName {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        if !(1..=40).contains(&text.len()) || !text.bytes().all(is_name_byte) || matches!(text, "." | "..") {
            return Err(InvalidValue::new("name", Rule::Name { max: 40 }));
        }
        Ok(Self(text.to_owned()))
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiKey {
    pub name: KeyName,
    pub role: Role,
    /// The key itself is never stored.
    pub digest: String,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
}

/// In order of name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deref, From, Serialize, Deserialize)]
pub struct ApiKeys {
    keys: Vec<ApiKey>,
}

impl ApiKeys {
    pub fn add(&mut self, key: ApiKey) -> Result<(), IllegalTransition> {
        let refusal = |reason| Err(IllegalTransition::new("add the key", reason));
        match self.binary_search_by_key(&&key.name, |known| &known.name) {
            // A write whose reply was lost is tried again.
            Ok(place) if self[place] == key => Ok(()),
            Ok(_) => refusal(Obstacle::NameTaken { name: key.name.to_string() }),
            Err(_) if self.len() >= MAX_KEYS => refusal(Obstacle::LimitReached { max: MAX_KEYS }),
            Err(place) => {
                self.keys.insert(place, key);
                Ok(())
            }
        }
    }

    pub fn revoke(&mut self, name: &KeyName) -> Option<ApiKey> {
        self.iter().position(|key| key.name == *name).map(|place| self.keys.remove(place))
    }
}
