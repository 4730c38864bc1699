//! Where events go. The destination in the settings is not among these: it has an outbox and a health, and no more.

use std::str::FromStr;

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    EntryContent, EventSummary, Filter, IllegalTransition, InvalidValue, Micros, OutboxId, Time, error::unknown_type,
    ids::is_name_byte,
};

const MAX_DESTINATIONS: usize = 10;
const MAX_OVERLAP_HOURS: i64 = 30 * 24;
const DEFAULT_NAME: &str = "default";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display, SerializeDisplay, DeserializeFromStr)]
pub struct DestinationName(String);

impl DestinationName {
    /// The name of the destination in the settings.
    pub fn of_default() -> Self {
        Self(DEFAULT_NAME.to_owned())
    }

    pub fn is_default(&self) -> bool {
        self.0 == DEFAULT_NAME
    }
}

impl FromStr for DestinationName {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let starts_well = text.starts_with(|first: char| first.is_ascii_alphanumeric());
        if starts_well && text.len() <= 64 && text.bytes().all(is_name_byte) {
            Ok(Self(text.to_owned()))
        } else {
            Err(InvalidValue::new("name", "must be 1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or a digit"))
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantArray, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "lowercase", parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum DestinationKind {
    Webhook,
    Slack,
    Bus,
}

/// Encrypted text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sealed(pub String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    /// The URL's password is kept apart from it.
    Webhook {
        url: String,
        password: Option<Sealed>,
        #[serde(flatten)]
        secrets: SigningSecrets,
    },
    /// Whoever knows a chat's URL can post to it.
    Slack {
        url: Sealed,
    },
    Bus {
        name: String,
    },
}

impl Target {
    pub fn kind(&self) -> DestinationKind {
        match self {
            Self::Webhook { .. } => DestinationKind::Webhook,
            Self::Slack { .. } => DestinationKind::Slack,
            Self::Bus { .. } => DestinationKind::Bus,
        }
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SigningSecrets {
    #[serde(rename = "secret")]
    pub current: Sealed,
    /// It signs too, until that time.
    #[serde_as(as = "Option<(_, Micros)>")]
    pub previous: Option<(Sealed, Time)>,
}

impl SigningSecrets {
    pub fn previous_at(&self, now: Time) -> Option<&(Sealed, Time)> {
        self.previous.as_ref().filter(|&&(_, until)| now < until)
    }

    pub fn rotate(&mut self, secret: Sealed, overlap_hours: i64, now: Time) -> Result<(), InvalidValue> {
        if !(0..=MAX_OVERLAP_HOURS).contains(&overlap_hours) {
            let rule = format!("must be a whole number from 0 to {MAX_OVERLAP_HOURS}");
            return Err(InvalidValue::new("overlapHours", rule));
        }
        self.previous = Some((std::mem::replace(&mut self.current, secret), now + TimeDelta::hours(overlap_hours)));
        Ok(())
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Destination {
    pub outbox: OutboxId,
    pub name: DestinationName,
    pub target: Target,
    pub filter: Filter,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
}

impl Destination {
    /// What it should be sent for an event of the log, if anything.
    pub fn wants(&self, event: &EventSummary) -> Option<EntryContent> {
        // History that reaches the log late is not news to a destination that was made after it.
        if event.is_backfilled && event.occurred_at < self.created_at {
            None
        } else if self.filter.loses(event) {
            Some(EntryContent::Departure)
        } else {
            self.filter.accepts(event).then_some(EntryContent::Event)
        }
    }
}

/// Every destination that an admin has added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deref, From, Serialize, Deserialize)]
pub struct Destinations {
    destinations: Vec<Destination>,
}

impl Destinations {
    pub fn named(&self, name: &DestinationName) -> Option<&Destination> {
        self.destinations.iter().find(|destination| destination.name == *name)
    }

    pub fn named_mut(&mut self, name: &DestinationName) -> Option<&mut Destination> {
        self.destinations.iter_mut().find(|destination| destination.name == *name)
    }

    pub fn add(&mut self, destination: Destination) -> Result<(), IllegalTransition> {
        let refusal = if destination.name.is_default() {
            "that name belongs to the destination in the settings".to_owned()
        } else if self.named(&destination.name).is_some() {
            format!("there is one called {} already", destination.name)
        } else if self.destinations.len() >= MAX_DESTINATIONS {
            format!("there are {MAX_DESTINATIONS} already, which is the limit")
        } else {
            self.destinations.push(destination);
            self.destinations.sort_by(|a, b| a.name.cmp(&b.name));
            return Ok(());
        };
        Err(IllegalTransition::new("add the destination", refusal))
    }

    pub fn remove(&mut self, name: &DestinationName) -> Option<Destination> {
        self.destinations.extract_if(.., |destination| destination.name == *name).next()
    }
}
