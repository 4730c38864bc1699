//! Adds, changes, tests and removes destinations.

use chrono::TimeDelta;
use crawler_contract as contract;
use crawler_domain::{
    Destination, DestinationHealth, DestinationKind, DestinationName, Destinations, EventId, EventReason, Filter,
    IllegalTransition, InvalidValue, Language, LogHead, Obstacle, OutboxId, Rule, Subject, Target, Time,
};
use crawler_store::{CataloguePosition, JobKind, LogPosition, Stored, Transaction};

use crate::{
    Context, Deadline, DeliveryError, EngineError, JobRunner, Message, Outlets,
    deliverer::chat_sample,
    error::{Result, retrying},
    log::Sequencer,
};

/// Well inside API Gateway's 30 seconds.
pub(super) const MAX_WAIT_FOR_LOG: TimeDelta = TimeDelta::seconds(10);

/// Where a destination is.
pub enum Address {
    Url(String),
    Bus(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Now,
    Catalogue,
}

pub struct NewDestination {
    pub name: DestinationName,
    pub kind: DestinationKind,
    pub address: Address,
    pub filter: Filter,
    pub language: Option<Language>,
    pub start: Start,
}

/// What is not given stays as it is.
#[derive(Default)]
pub struct DestinationChanges {
    pub address: Option<Address>,
    pub filter: Option<Filter>,
    pub language: Option<Language>,
    pub paused: Option<bool>,
}

pub struct DestinationCommands {
    pub(super) context: Context,
    pub(super) outlets: Outlets,
    pub(super) jobs: JobRunner,
}

impl DestinationCommands {
    /// Returns a webhook's secret, which is never shown again.
    pub async fn add(&self, new: NewDestination) -> Result<Option<String>> {
        let NewDestination { name, kind, address, filter, language, start } = new;
        let language = language.map(|language| for_chat(language, kind)).transpose()?.unwrap_or_default();
        let now = self.context.now();
        let id = EventId::derive(format_args!("destination/{}/{}", now.timestamp_micros(), fastrand::u64(..)));
        let outbox = OutboxId::Added(id);
        let (target, secret) = self.outlets.new_target(outbox, kind, address.of_kind(kind)?)?;
        let destination =
            Destination { outbox, name, target, filter, language, earlier_filters: Vec::new(), created_at: Some(now) };
        let number = self.end_of_log().await?;
        let catalogue = (start == Start::Catalogue).then(CataloguePosition::default);
        retrying(|| async {
            let mut destinations = self.load().await?;
            // A try whose reply was lost may have worked.
            if destinations.iter().any(|added| added.outbox == outbox) {
                return Ok(());
            }
            destinations.add(destination.clone())?;
            let mut transaction = Transaction::default();
            transaction.put(&destinations);
            transaction.insert(LogPosition { outbox, number, catalogue: catalogue.clone() });
            self.context.store.commit(transaction).await?;
            Ok(())
        })
        .await?;
        Ok(secret)
    }

    pub async fn update(&self, name: &DestinationName, changes: &DestinationChanges) -> Result<()> {
        let outbox = self.require(name).await?.outbox;
        if changes.address.is_some() || changes.filter.is_some() || changes.language.is_some() {
            let end_of_log = if changes.filter.is_some() { self.end_of_log().await? } else { 0 };
            let lined_up = self.context.store.get::<LogPosition>(&outbox).await?.map_or(0, |position| position.number);
            self.change(name, "change its address or filter", |destination| {
                if let Some(address) = &changes.address {
                    self.outlets.change_address(destination, address.of_kind(destination.target.kind())?)?;
                }
                if let Some(language) = changes.language {
                    destination.language = for_chat(language, destination.target.kind())?;
                }
                if let Some(filter) = &changes.filter {
                    destination.change_filter(filter.clone(), end_of_log, lined_up);
                }
                Ok(())
            })
            .await?;
        }
        let now = self.context.now();
        self.update_health(outbox, |health| {
            if changes.address.is_some() {
                health.mend(now);
            }
            match changes.paused {
                Some(true) => health.pause(),
                Some(false) => health.resume(now),
                None => {}
            }
        })
        .await
    }

    /// Returns the new secret.
    pub async fn rotate_secret(&self, name: &DestinationName, overlap_hours: i64) -> Result<String> {
        const ACTION: &str = "rotate its secret";
        self.change(name, ACTION, |destination| {
            let Target::Webhook { secrets, .. } = &mut destination.target else {
                return Err(IllegalTransition::new(ACTION, Obstacle::NotAWebhook).into());
            };
            let (secret, sealed) = self.outlets.new_secret(destination.outbox)?;
            secrets.rotate(sealed, overlap_hours, self.context.now())?;
            Ok(secret)
        })
        .await
    }

    /// Its waiting entries are deleted, and the others are left to expire.
    pub async fn remove(&self, name: &DestinationName) -> Result<()> {
        require_added(name, "remove it")?;
        let removed = self.context.store.update(&(), |destinations: &mut Destinations| destinations.remove(name));
        let removed = removed.await?.ok_or_else(|| EngineError::not_found(Subject::Destination, name))?;

        self.jobs.start(JobKind::ClearOutbox(removed.outbox)).await.map(drop)
    }

    /// Sends one sample, and returns the answer. A destination that takes it is no longer down.
    pub async fn test(&self, name: &DestinationName) -> Result<Result<String, DeliveryError>> {
        let now = self.context.now();
        let destination = self.require(name).await?;
        if destination.target == Target::Settings(None) {
            let reason = Obstacle::NoDestination;
            return Err(IllegalTransition::new("send a sample", reason).into());
        }
        let (chat, event) = (chat_sample(destination.language), sample_event(now));
        let message = if destination.target.kind() == DestinationKind::Slack {
            Message::Chat(&chat)
        } else {
            Message::Event(&event)
        };
        let outcome = self.outlets.send(&destination, message, now).await.outcome;
        if outcome.is_ok() {
            self.update_health(destination.outbox, |health| health.recover(now)).await?;
        }
        Ok(outcome)
    }

    /// Numbers what is waiting first, or a crawl that has just ended would count as later than the admin's change.
    async fn end_of_log(&self) -> Result<u64> {
        Sequencer::new(self.context.clone()).catch_up(&Deadline::At(self.context.now() + MAX_WAIT_FOR_LOG)).await?;
        Ok(self.context.store.get::<LogHead>(&()).await?.unwrap_or_default().last_number)
    }

    async fn load(&self) -> Result<Stored<Destinations>> {
        Ok(self.context.store.get(&()).await?.unwrap_or_default())
    }

    async fn require(&self, name: &DestinationName) -> Result<Destination> {
        let found = self.load().await?.with_default(self.outlets.default_kind()).find(|known| known.name == *name);
        found.ok_or_else(|| EngineError::not_found(Subject::Destination, name))
    }

    async fn change<T>(
        &self,
        name: &DestinationName,
        action: &'static str,
        change: impl Fn(&mut Destination) -> Result<T>,
    ) -> Result<T> {
        require_added(name, action)?;
        retrying(|| async {
            let mut destinations = self.load().await?;
            let result = change(
                destinations.named_mut(name).ok_or_else(|| EngineError::not_found(Subject::Destination, name))?,
            )?;
            self.context.store.save(&mut destinations).await?;
            Ok(result)
        })
        .await
    }

    async fn update_health(&self, outbox: OutboxId, change: impl Fn(&mut DestinationHealth) + Sync) -> Result<()> {
        Ok(self.context.store.update_or(&outbox, || DestinationHealth::of(outbox), change).await?)
    }
}

impl Address {
    fn of_kind(&self, kind: DestinationKind) -> Result<&str, InvalidValue> {
        match (self, kind) {
            (Self::Url(_), DestinationKind::Bus) => {
                Err(InvalidValue::new("url", Rule::NotForKind { destination: kind.to_string() }))
            }
            (Self::Url(address), _) | (Self::Bus(address), DestinationKind::Bus) => Ok(address.trim()),
            (Self::Bus(_), _) => Err(InvalidValue::new("bus", Rule::NotForKind { destination: kind.to_string() })),
        }
    }
}

fn for_chat(language: Language, kind: DestinationKind) -> Result<Language, InvalidValue> {
    let refusal = || InvalidValue::new("language", Rule::NotForKind { destination: kind.to_string() });
    (kind == DestinationKind::Slack).then_some(language).ok_or_else(refusal)
}

fn require_added(name: &DestinationName, action: &'static str) -> Result<(), IllegalTransition> {
    if name.is_default() { Err(IllegalTransition::new(action, Obstacle::DefaultDestination)) } else { Ok(()) }
}

/// Of a type that no real event has.
fn sample_event(now: Time) -> contract::Event {
    let product = contract::Product {
        name: "샘플 상품 (sample product)".to_owned(),
        seller_id: "sample".to_owned(),
        currency: "KRW".to_owned(),
        price: 39_000,
        ..contract::Product::default()
    };
    contract::Event {
        id: EventId::derive(format_args!("sample/{}", now.timestamp_micros())).to_string(),
        kind: contract::EventType::WebhookTest,
        timestamp: now,
        data: contract::EventData {
            version: 0,
            reason: EventReason::New,
            changes: Vec::new(),
            previous_price: None,
            product,
        },
    }
}
