//! Makes a destination's outbox entries: from the catalogue if it starts with that, then from the log.

use std::collections::BTreeMap;

use crawler_domain::{
    Destination, Destinations, EntryContent, EventId, EventSummary, ItemNo, OutboxId, ProductEvent, ProductOutbox,
    SellerId,
};
use crawler_store::{
    CatalogueEvent, CataloguePosition, LastEntry, LogPosition, MAX_ACTIONS, PageRequest, Stored, Transaction,
};

use super::due_entries::DueEntries;
use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
    log::Progress,
};

/// Each takes its entry and its product's last entry, and the position takes one more.
const ENTRIES_PER_STEP: usize = (MAX_ACTIONS - 1) / 2;
/// Each takes its event as well.
const PRODUCTS_PER_STEP: usize = (MAX_ACTIONS - 1) / 3;
/// More than fit in a step, since a filter may pass few of them.
const EVENTS_PER_READ: usize = 200;

/// One transaction, and the entries that it makes.
#[derive(Default)]
struct Step {
    transaction: Transaction,
    entries: Vec<(ItemNo, EventId)>,
}

impl Step {
    fn add(&mut self, entry: ProductOutbox) {
        self.entries.push((entry.item_no, entry.id));
        self.transaction.insert(entry);
    }
}

pub(crate) struct FanOut<'a> {
    context: &'a Context,
    outbox: OutboxId,
    due: &'a DueEntries,
}

impl<'a> FanOut<'a> {
    pub(crate) fn new(context: &'a Context, outbox: OutboxId, due: &'a DueEntries) -> Self {
        Self { context, outbox, due }
    }

    pub(crate) async fn take_turn(self, deadline: &Deadline) -> Result<Progress> {
        Progress::of_turn(self.context, deadline, || self.step()).await
    }

    /// The entries commit with the position, so each is made once.
    async fn step(&self) -> Result<Progress> {
        let store = &self.context.store;
        let mut position =
            store.get(&self.outbox).await?.unwrap_or_else(|| Stored::new(LogPosition::at(self.outbox, 0)));
        let mut step = Step::default();
        let mut progress = Progress::MoreToDo;
        if let Some(catalogue) = position.catalogue.take() {
            let Some(destination) = self.destination().await? else { return Ok(Progress::CaughtUp) };
            position.catalogue = self.read_catalogue(&destination, catalogue, &mut step).await?;
        } else {
            let events = store.log().after(position.number, EVENTS_PER_READ, self.context.now()).await?;
            let Some(&(last_read, _)) = events.last() else { return Ok(Progress::CaughtUp) };
            // Read after the events, so that it has every filter that was set before them.
            let Some(destination) = self.destination().await? else { return Ok(Progress::CaughtUp) };
            let may_have_more = events.len() == EVENTS_PER_READ;
            let wanted = events
                .into_iter()
                .filter_map(|(number, event)| Some((number, (destination.wants(number, &event)?, event))));
            let (numbers, wanted): (Vec<_>, Vec<_>) = wanted.take(ENTRIES_PER_STEP).unzip();
            position.number = numbers.get(ENTRIES_PER_STEP - 1).copied().unwrap_or(last_read);
            progress = Progress::more_if(may_have_more || position.number < last_read);
            if destination.takes_every_event() {
                self.line_up_all(&wanted, &mut step).await?;
            } else {
                self.line_up(&wanted, &mut step).await?;
            }
        }
        step.transaction.put(&position);
        if unless_conflict(store.commit(step.transaction).await)?.is_none() {
            return Ok(Progress::MoreToDo);
        }
        self.due.remember(self.outbox, step.entries);
        Ok(progress)
    }

    async fn destination(&self) -> Result<Option<Destination>> {
        let added = self.context.store.get::<Destinations>(&()).await?.unwrap_or_default();
        Ok(added.with_default(None).find(|destination| destination.outbox == self.outbox))
    }

    /// With no gaps between its entries, each goes behind that of the product's previous event. An event of format 2
    /// came with its entry.
    async fn line_up_all(&self, events: &[(EntryContent, EventSummary)], step: &mut Step) -> Result<()> {
        let ids: Vec<_> = events.iter().map(|(_, event)| (self.outbox, event.id)).collect();
        let existing = self.context.store.outboxes().existing(&ids).await?;
        for (_, event) in events.iter().filter(|(_, event)| !existing.contains(&event.id)) {
            step.add(ProductOutbox::announcing(self.outbox, event, event.previous));
        }
        Ok(())
    }

    /// Puts each event behind its product's last entry. A version that the catalogue has already brought gets none.
    async fn line_up(&self, events: &[(EntryContent, EventSummary)], step: &mut Step) -> Result<()> {
        let outbox = self.outbox;
        let ids: Vec<_> = events.iter().map(|(_, event)| (outbox, event.item_no)).collect();
        let stored = self.context.store.get_many::<LastEntry>(&ids).await?;
        let mut last_entries: BTreeMap<ItemNo, _> = stored.into_iter().map(|last| (last.item_no, last)).collect();
        for (content, event) in events {
            let last = last_entries.get(&event.item_no);
            if last.is_some_and(|last| last.version >= event.version) {
                continue;
            }
            step.add(ProductOutbox::announcing(outbox, event, last.map(|last| last.id)).carrying(*content));
            let EventSummary { item_no, id, version, occurred_at, .. } = *event;
            let latest = LastEntry { outbox, item_no, id, version, created_at: occurred_at };
            let stored = last_entries.entry(item_no).or_insert_with(|| Stored::new(latest.clone()));
            **stored = latest;
        }
        last_entries.values().for_each(|last| step.transaction.put(last));
        Ok(())
    }

    /// Returns the next position, or nothing once every seller is done.
    async fn read_catalogue(
        &self,
        destination: &Destination,
        position: CataloguePosition,
        step: &mut Step,
    ) -> Result<Option<CataloguePosition>> {
        let (seller, cursor) = match position.within {
            Some((seller, cursor)) => (Some(seller), Some(cursor)),
            None => (self.next_seller(destination, position.after_seller.as_ref()).await?, None),
        };
        let Some(seller) = seller else { return Ok(None) };
        let products = self.context.store.products();
        let page = products.known_items(&seller, &PageRequest { limit: PRODUCTS_PER_STEP, cursor }).await?;

        let mut events = Vec::new();
        for stored in products.load(&seller, &page.items).await? {
            let id = EventId::derive(format_args!("{:?}/{seller}/{}", self.outbox, stored.product.entry.item_no));
            let event = stored.product.introduce(id, self.context.now());
            events.extend(event.map(|event| ProductEvent { offer: stored.sale.offer.clone(), ..event }));
        }
        let summaries: Vec<_> =
            events.iter().map(|event| (EntryContent::Introduction, EventSummary::of(event))).collect();
        self.line_up(&summaries, step).await?;
        for event in events.into_iter().filter(|event| step.entries.iter().any(|&(_, id)| id == event.id)) {
            step.transaction.insert(CatalogueEvent(event));
        }
        Ok(Some(match page.next {
            Some(cursor) => CataloguePosition { within: Some((seller, cursor)), ..position },
            None => CataloguePosition { after_seller: Some(seller), within: None },
        }))
    }

    async fn next_seller(&self, destination: &Destination, after: Option<&SellerId>) -> Result<Option<SellerId>> {
        let sellers = self.context.store.sellers().all().await?.into_iter().map(|seller| seller.id.clone());
        Ok(sellers.filter(|seller| Some(seller) > after && destination.filter.follows(seller)).min())
    }
}
