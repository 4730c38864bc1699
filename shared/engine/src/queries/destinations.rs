use std::sync::Arc;

use crawler_contract::{
    self as contract, Delivery, DeliveryAttempt, DestinationFilter, DestinationLag, DestinationStatus,
};
use crawler_domain::{
    DeliveryStatus, Destination, DestinationHealth, DestinationKind, DestinationName, Destinations, Filter, LogHead,
    OutboxId, ProductOutbox, Target, Time,
};
use crawler_store::{EventKinds, LogPlace, Order, Page, PageRequest, Reader, Reads, ReplayFilter, StoreError};

use super::concurrent::in_order;
use crate::{Clock, EngineError, error::Result};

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
        let mut all = self.added().await?;
        if self.default_kind.is_some() {
            all.insert(0, self.default().await?);
        }
        Ok(all)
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
        match self.find(name).await? {
            Some(destination) => self.view(&destination).await,
            None => self.default().await,
        }
    }

    pub async fn require(&self, name: &DestinationName) -> Result<OutboxId> {
        Ok(self.find(name).await?.map_or(OutboxId::Default, |destination| destination.outbox))
    }

    pub async fn deliveries(
        &self,
        name: &DestinationName,
        status: Option<DeliveryStatus>,
        request: &PageRequest,
    ) -> Result<Page<Delivery>> {
        let filter = ReplayFilter { outbox: self.require(name).await?, status, ..ReplayFilter::default() };
        let page = self.store.outboxes().matching(&filter, &EventKinds::default(), Order::NewestFirst, request).await?;
        Ok(page.map(|entry| delivery(&entry)))
    }

    pub(super) async fn added(&self) -> Result<Vec<contract::Destination>> {
        let destinations = self.store.get::<Destinations>(&()).await?.unwrap_or_default();
        in_order(destinations.iter().map(|destination| self.view(destination)).collect()).await
    }

    /// Its outbox fills whether or not the settings name a destination.
    pub(super) async fn default(&self) -> Result<contract::Destination> {
        let kind = self.default_kind.unwrap_or(DestinationKind::Webhook);
        self.outbox_view(&DestinationName::of_default(), kind, OutboxId::Default).await
    }

    /// Nothing stands for the destination in the settings.
    async fn find(&self, name: &DestinationName) -> Result<Option<Destination>> {
        if name.is_default() && self.default_kind.is_some() {
            return Ok(None);
        }
        let destinations = self.store.get::<Destinations>(&()).await?.unwrap_or_default();
        destinations.named(name).cloned().map(Some).ok_or_else(|| EngineError::not_found("destination", name))
    }

    async fn view(&self, destination: &Destination) -> Result<contract::Destination> {
        let Destination { outbox, name, target, filter, created_at } = destination;
        let mut view = self.outbox_view(name, target.kind(), *outbox).await?;
        view.filter = filter_view(filter);
        view.created_at = Some(*created_at);
        match target {
            Target::Webhook { url, secrets, .. } => {
                view.url = Some(url.clone());
                view.previous_secret_until = secrets.previous_at(self.clock.now()).map(|&(_, until)| until);
            }
            Target::Bus { name } => view.bus = Some(name.clone()),
            Target::Slack { .. } => {}
        }
        let unnumbered = self.store.log().count_unnumbered(MAX_COUNTED).await?;
        let found = self.store.fetch(Reads::default().and::<LogHead>(&()).and::<LogPlace>(outbox)).await?;
        let head = found.get::<LogHead>(&())?.unwrap_or_default().last_number;
        let place = found.require::<LogPlace>(outbox)?;
        view.lag.unfiltered = head.saturating_sub(place.number) + unnumbered as u64;
        view.lag.is_reading_catalogue = place.catalogue.is_some();
        Ok(view)
    }

    async fn outbox_view(
        &self,
        name: &DestinationName,
        kind: DestinationKind,
        outbox: OutboxId,
    ) -> Result<contract::Destination> {
        let health = self.store.get::<DestinationHealth>(&outbox).await?.unwrap_or_default();
        let of_default = self.store.get::<DestinationHealth>(&OutboxId::Default).await?.unwrap_or_default();
        let outboxes = self.store.outboxes();
        let open = outboxes.open(outbox, Time::MAX_UTC, MAX_COUNTED).await?;
        let front = match open.first() {
            // An entry that cannot be decoded must not hide the status.
            Some(&(_, id)) => self.store.get::<ProductOutbox>(&(outbox, id)).await.ok().flatten(),
            None => None,
        };
        Ok(contract::Destination {
            name: name.to_string(),
            kind,
            url: None,
            bus: None,
            filter: DestinationFilter::default(),
            paused: health.is_paused(),
            health: health_view(&health, &of_default),
            lag: DestinationLag {
                waiting: open.len(),
                failed: outboxes.count_failed(outbox, MAX_COUNTED).await?,
                unfiltered: 0,
                is_reading_catalogue: false,
                waiting_since: front.map(|entry| entry.created_at),
            },
            previous_secret_until: None,
            created_at: None,
            secret: None,
        })
    }
}

fn health_view(health: &DestinationHealth, of_default: &DestinationHealth) -> contract::DestinationHealth {
    let status = match health.outage {
        _ if health.is_gone => DestinationStatus::Gone,
        _ if health.paused_by_admin || of_default.pauses_all => DestinationStatus::Paused,
        Some(_) => DestinationStatus::Down,
        None => DestinationStatus::Up,
    };
    let down_since = health.outage.map(|outage| outage.since);
    contract::DestinationHealth { status, down_since, last_error: health.last_error.clone() }
}

fn filter_view(filter: &Filter) -> DestinationFilter {
    DestinationFilter {
        sellers: filter.sellers().map(|sellers| sellers.iter().map(ToString::to_string).collect()),
        on: filter.topics().map(|topics| topics.iter().map(ToString::to_string).collect()),
        min_drop_percent: filter.min_drop_percent().map(i64::from),
    }
}

fn delivery(entry: &ProductOutbox) -> Delivery {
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
        next_attempt_at: entry.delivery.next_attempt_at(),
        sent_at: entry.delivery.sent_at,
        attempts: attempts.collect(),
        created_at: entry.created_at,
    }
}
