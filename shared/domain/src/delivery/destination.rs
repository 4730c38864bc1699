//! Where events go. Admins add destinations, which are stored. One more, `default`, comes from the settings.

use std::str::FromStr;

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::stored::is_default;
use crate::{
    EntryContent, EventSummary, Filter, IllegalTransition, InvalidValue, Language, Micros, Obstacle, OutboxId, Rule,
    Time, error::unknown_type, ids::checked_name,
};

const MAX_DESTINATIONS: usize = 10;
const MAX_OVERLAP_HOURS: i64 = 30 * 24;
/// Each adds a signature to every request.
const MAX_PREVIOUS_SECRETS: usize = 8;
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
        let name = checked_name("name", text, 64)?;
        if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
            return Err(InvalidValue::new("name", Rule::StartsPlainly));
        }
        Ok(Self(name))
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
    /// Whatever the settings name, if anything. It is never stored.
    #[serde(skip)]
    Settings(Option<DestinationKind>),
}

impl Target {
    pub fn kind(&self) -> DestinationKind {
        match self {
            Self::Settings(Some(kind)) => *kind,
            Self::Webhook { .. } | Self::Settings(None) => DestinationKind::Webhook,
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
    /// Each signs too, until its time.
    #[serde_as(as = "Vec<(_, Micros)>")]
    pub previous: Vec<(Sealed, Time)>,
}

impl SigningSecrets {
    pub fn drop_expired(&mut self, now: Time) {
        self.previous.retain(|&(_, until)| now < until);
    }

    /// The reply to an earlier rotation may have been lost, so the secret before that one may be the one in use. It keeps
    /// its own overlap, unless this one is shorter.
    pub fn rotate(&mut self, secret: Sealed, overlap_hours: i64, now: Time) -> Result<(), InvalidValue> {
        if !(0..=MAX_OVERLAP_HOURS).contains(&overlap_hours) {
            let rule = Rule::WholeNumber { min: 0, max: MAX_OVERLAP_HOURS.unsigned_abs() };
            return Err(InvalidValue::new("overlapHours", rule));
        }
        self.drop_expired(now);
        if overlap_hours > 0 && self.previous.len() >= MAX_PREVIOUS_SECRETS {
            let rule = Rule::NoMoreSecrets { count: MAX_PREVIOUS_SECRETS };
            return Err(InvalidValue::new("overlapHours", rule));
        }
        let end = now + TimeDelta::hours(overlap_hours);
        self.previous.iter_mut().for_each(|(_, until)| *until = end.min(*until));
        self.previous.push((std::mem::replace(&mut self.current, secret), end));
        Ok(())
    }
}

/// How a destination takes its messages.
#[derive(Clone, Copy, Debug)]
pub struct MessagePace {
    pub events_per_message: usize,
    pub messages_in_flight: usize,
    /// From the answer to one message to the next message.
    pub gap: TimeDelta,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Destination {
    pub outbox: OutboxId,
    pub name: DestinationName,
    pub target: Target,
    pub filter: Filter,
    /// Of a chat's messages.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Language,
    /// Oldest first, each with the number of the last event that it applies to.
    #[serde(default)]
    pub earlier_filters: Vec<(u64, Filter)>,
    /// `default` has none: it has been there from the first event on.
    #[serde_as(as = "Option<Micros>")]
    pub created_at: Option<Time>,
}

impl Destination {
    pub fn pace(&self) -> MessagePace {
        match self.target.kind() {
            DestinationKind::Slack => {
                MessagePace { events_per_message: 40, messages_in_flight: 1, gap: TimeDelta::seconds(1) }
            }
            DestinationKind::Webhook | DestinationKind::Bus => {
                MessagePace { events_per_message: 1, messages_in_flight: 32, gap: TimeDelta::zero() }
            }
        }
    }

    /// Whether it has had, and will have, an entry for every event.
    pub fn takes_every_event(&self) -> bool {
        matches!(self.target, Target::Settings(_))
    }

    /// The new filter applies after the event numbered `end_of_log`. Those up to `lined_up` need no filter any more.
    pub fn change_filter(&mut self, filter: Filter, end_of_log: u64, lined_up: u64) {
        let old = std::mem::replace(&mut self.filter, filter);
        if self.earlier_filters.last().is_none_or(|&(last, _)| last < end_of_log) {
            self.earlier_filters.push((end_of_log, old));
        }
        self.earlier_filters.retain(|&(last, _)| last > lined_up);
    }

    /// What it should be sent for the event of the log that has this `number`, if anything.
    pub fn wants(&self, number: u64, event: &EventSummary) -> Option<EntryContent> {
        let filter =
            self.earlier_filters.iter().find(|&&(last, _)| number <= last).map_or(&self.filter, |(_, filter)| filter);
        // History that reaches the log late is not news to a destination that was made after it, and `default` has had it.
        if event.is_backfilled && self.created_at.is_none_or(|created_at| event.occurred_at < created_at) {
            None
        } else if filter.loses(event) {
            Some(EntryContent::Departure)
        } else {
            filter.accepts(event).then_some(EntryContent::Event)
        }
    }
}

/// Every destination that an admin has added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deref, From, Serialize, Deserialize)]
pub struct Destinations {
    destinations: Vec<Destination>,
}

impl Destinations {
    /// `default` first. `kind` is that of the destination in the settings, if there is one.
    pub fn with_default(&self, kind: Option<DestinationKind>) -> impl Iterator<Item = Destination> {
        let default = Destination {
            outbox: OutboxId::Default,
            name: DestinationName::of_default(),
            target: Target::Settings(kind),
            filter: Filter::default(),
            language: Language::default(),
            earlier_filters: Vec::new(),
            created_at: None,
        };
        [default].into_iter().chain(self.iter().cloned())
    }

    pub fn named(&self, name: &DestinationName) -> Option<&Destination> {
        self.destinations.iter().find(|destination| destination.name == *name)
    }

    pub fn named_mut(&mut self, name: &DestinationName) -> Option<&mut Destination> {
        self.destinations.iter_mut().find(|destination| destination.name == *name)
    }

    pub fn add(&mut self, destination: Destination) -> Result<(), IllegalTransition> {
        let refusal = if destination.name.is_default() {
            Obstacle::DefaultDestination
        } else if self.named(&destination.name).is_some() {
            Obstacle::NameTaken { name: destination.name.to_string() }
        } else if self.destinations.len() >= MAX_DESTINATIONS {
            Obstacle::LimitReached { max: MAX_DESTINATIONS }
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
