//! Destinations with their health and lag, and their deliveries.

use std::sync::Arc;

use crawler_contract::{
    self as contract, Delivery, DeliveryAttempt, DestinationFilter, DestinationLag, DestinationStatus,
};
use crawler_domain::{
    DeliveryStatus, Destination, DestinationHealth, DestinationKind, DestinationName, Destinations, Filter, LogHead,
    OutboxId, ProductOutbox, Subject, Target, Time,
};
use crawler_store::{
    EventKinds, LogPosition, Order, Page, PageRequest, Reader, Reads, ReplayFilter, StoreError, Stored,
};

use super::concurrent::in_order;
use crate::{Clock, EngineError, error::Result, seller_records::SellerRecords};

/// Counts stop here, so that asking costs the same however bad things are.
const MAX_COUNTED: usize = 1_000;

#[derive(Clone)]
pub struct DestinationQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
    /// That of the destination in the settings, if there is one.
    pub(super) default_kind: Option<DestinationKind>,
}

impl DestinationQueries {
    pub async fn all(&self) -> Result<Vec<contract::Destination>> {
        let destinations = self.load().await?;
        in_order(destinations.iter().filter(|known| has_address(known)).map(|known| self.view(known)).collect()).await
    }

    /// The cursor is the number of those already listed.
    pub async fn page(&self, request: &PageRequest) -> Result<Page<contract::Destination>> {
        let start: usize = request.cursor.as_deref().map_or(Ok(0), str::parse).map_err(|_| StoreError::BadCursor)?;
        let all = self.all().await?;
        let end = start.saturating_add(request.limit);
        let next = (end < all.len()).then(|| end.to_string());
        Ok(Page { items: all.into_iter().take(end).skip(start).collect(), next })
    }

    pub async fn get(&self, name: &DestinationName) -> Result<contract::Destination> {
        self.view(&self.find(name).await?).await
    }

    pub async fn require(&self, name: &DestinationName) -> Result<OutboxId> {
        Ok(self.find(name).await?.outbox)
    }

    pub async fn deliveries(
        &self,
        outbox: OutboxId,
        status: Option<DeliveryStatus>,
        request: &PageRequest,
    ) -> Result<Page<Delivery>> {
        let filter = ReplayFilter { outbox, status, ..ReplayFilter::default() };
        let page = self.store.outboxes().matching(&filter, &EventKinds::default(), Order::NewestFirst, request).await?;
        let health = self.store.get::<DestinationHealth>(&outbox).await?.unwrap_or_default();
        Ok(page.map(|entry| delivery(&entry, health.waits_until(self.clock.now()))))
    }

    /// How many products a destination with this filter gets if it starts with the catalogue.
    pub async fn count_catalogue(&self, filter: &Filter) -> Result<u64> {
        let sellers = self.store.sellers().all().await?;
        let ids: Vec<_> = sellers.iter().map(|seller| seller.id.clone()).filter(|id| filter.follows(id)).collect();
        Ok(SellerRecords::find_many(&self.store, &ids).await?.iter().map(|records| u64::from(records.announced)).sum())
    }

    /// `default` first, even with no address: its outbox fills all the same.
    pub(super) async fn load(&self) -> Result<Vec<Destination>> {
        Ok(self.store.get::<Destinations>(&()).await?.unwrap_or_default().with_default(self.default_kind).collect())
    }

    async fn find(&self, name: &DestinationName) -> Result<Destination> {
        let found = self.load().await?.into_iter().find(|known| known.name == *name && has_address(known));
        found.ok_or_else(|| EngineError::not_found(Subject::Destination, name))
    }

    pub(super) async fn view(&self, destination: &Destination) -> Result<contract::Destination> {
        let Destination { outbox, name, target, filter, language, created_at, .. } = destination;
        let now = self.clock.now();
        // An event is counted at each stage in the order that it passes them, so that one on its way is not missed.
        let unnumbered = self.store.log().count_unnumbered(MAX_COUNTED).await?;
        let reads = Reads::default().and::<LogHead>(&()).and::<LogPosition>(outbox);
        let found = self
            .store
            .fetch(reads.and::<DestinationHealth>(outbox).and::<DestinationHealth>(&OutboxId::Default))
            .await?;
        let position = found.get(outbox)?.map_or(LogPosition::at(*outbox, 0), Stored::into_inner);
        let unfiltered = found.get::<LogHead>(&())?.unwrap_or_default().last_number.saturating_sub(position.number)
            + unnumbered as u64;
        let mut lag = DestinationLag {
            unfiltered,
            is_reading_catalogue: position.catalogue.is_some(),
            ..self.lag_in_outbox(*outbox).await?
        };
        if destination.takes_every_event() {
            lag.waiting = MAX_COUNTED.min(lag.waiting + std::mem::take(&mut lag.unfiltered) as usize);
        }
        let health = found.get::<DestinationHealth>(outbox)?.unwrap_or_default();
        let (url, bus, previous_secret_until) = match target {
            Target::Webhook { url, secrets, .. } => (
                Some(url.clone()),
                None,
                secrets.previous.iter().map(|&(_, until)| until).filter(|&until| now < until).max(),
            ),
            Target::Bus { name } => (None, Some(name.clone()), None),
            Target::Slack { .. } | Target::Settings(_) => (None, None, None),
        };
        Ok(contract::Destination {
            name: name.to_string(),
            kind: target.kind(),
            url,
            bus,
            filter: filter_view(filter),
            language: (target.kind() == DestinationKind::Slack).then_some(*language),
            paused: health.is_paused(),
            health: health_view(&health, &found.get::<DestinationHealth>(&OutboxId::Default)?.unwrap_or_default(), now),
            lag,
            previous_secret_until,
            created_at: *created_at,
            secret: None,
        })
    }

    async fn lag_in_outbox(&self, outbox: OutboxId) -> Result<DestinationLag> {
        let outboxes = self.store.outboxes();
        let open = outboxes.open(outbox, Time::MAX_UTC, MAX_COUNTED).await?;
        let front = match open.first() {
            // An entry that cannot be decoded must not hide the status.
            Some(&(_, id)) => self.store.get::<ProductOutbox>(&(outbox, id)).await.ok().flatten(),
            None => None,
        };
        Ok(DestinationLag {
            waiting: open.len(),
            failed: outboxes.count_failed(outbox, MAX_COUNTED).await?,
            unfiltered: 0,
            is_reading_catalogue: false,
            waiting_since: front.map(|entry| entry.created_at),
        })
    }
}

fn has_address(destination: &Destination) -> bool {
    destination.target != Target::Settings(None)
}

fn health_view(health: &DestinationHealth, of_default: &DestinationHealth, now: Time) -> contract::DestinationHealth {
    let status = match health.outage {
        _ if health.is_gone => DestinationStatus::Gone,
        _ if health.paused_by_admin || of_default.pauses_all => DestinationStatus::Paused,
        Some(_) => DestinationStatus::Down,
        None => DestinationStatus::Up,
    };
    let down_since = health.outage.map(|outage| outage.since);
    contract::DestinationHealth {
        status,
        down_since,
        waiting_until: health.waits_until(now),
        last_error: health.last_error.clone(),
    }
}

fn filter_view(filter: &Filter) -> DestinationFilter {
    DestinationFilter {
        sellers: filter.sellers().map(|sellers| sellers.iter().map(ToString::to_string).collect()),
        on: filter.topics().map(|topics| topics.iter().map(ToString::to_string).collect()),
        min_drop_percent: filter.min_drop_percent().map(i64::from),
    }
}

fn delivery(entry: &ProductOutbox, not_before: Option<Time>) -> Delivery {
    let attempts = entry.attempts.iter().map(|attempt| DeliveryAttempt {
        at: attempt.at,
        status: attempt.status,
        delivered: attempt.is_delivered,
        duration_ms: attempt.millis,
    });
    Delivery {
        event_id: entry.id.to_string(),
        item_no: entry.item_no.get(),
        seller_id: entry.seller_id.to_string(),
        version: entry.version,
        status: entry.delivery.status,
        retry_count: entry.delivery.retry_count,
        last_error: entry.delivery.error.clone(),
        next_attempt_at: entry.delivery.next_attempt_at(not_before),
        sent_at: entry.delivery.sent_at,
        attempts: attempts.collect(),
        created_at: entry.created_at,
    }
}
