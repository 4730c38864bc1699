//! Makes a destination's outbox entries: from the catalogue if it starts with that, then from the log.

use std::collections::BTreeMap;

use crawler_domain::{Destination, EntryContent, EventId, EventSummary, ItemNo, ProductOutbox, SellerId};
use crawler_store::{
    CatalogueEvent, CataloguePlace, LastEntry, LogPlace, MAX_ACTIONS, PageRequest, Stored, Transaction,
};
use parking_lot::Mutex;

use super::due_entries::DueEntries;
use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
    log::Progress,
};

/// Each takes its entry and its product's last entry, and the place takes one more.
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

pub(super) struct FanOut<'a> {
    context: &'a Context,
    destination: &'a Destination,
}

impl<'a> FanOut<'a> {
    pub(super) fn new(context: &'a Context, destination: &'a Destination) -> Self {
        Self { context, destination }
    }

    pub(super) async fn take_turn(&self, due: &mut DueEntries, deadline: &Deadline) -> Result<Progress> {
        let due = Mutex::new(due);
        Progress::of_turn(self.context, deadline, || self.step(&due)).await
    }

    /// The entries commit with the place, so each is made once.
    async fn step(&self, due: &Mutex<&mut DueEntries>) -> Result<Progress> {
        let store = &self.context.store;
        let Some(mut place) = store.get::<LogPlace>(&self.destination.outbox).await? else {
            return Ok(Progress::CaughtUp);
        };
        let mut step = Step::default();
        let mut progress = Progress::MoreToDo;
        if let Some(catalogue) = place.catalogue.take() {
            place.catalogue = self.read_catalogue(catalogue, &mut step).await?;
        } else {
            let events = store.log().after(place.number, EVENTS_PER_READ, self.context.now()).await?;
            let Some(&(last_read, _)) = events.last() else { return Ok(Progress::CaughtUp) };
            let may_have_more = events.len() == EVENTS_PER_READ;
            let wanted = events
                .into_iter()
                .filter_map(|(number, event)| Some((number, (self.destination.wants(&event)?, event))));
            let (numbers, wanted): (Vec<_>, Vec<_>) = wanted.take(ENTRIES_PER_STEP).unzip();
            place.number = numbers.get(ENTRIES_PER_STEP - 1).copied().unwrap_or(last_read);
            progress = Progress::more_if(may_have_more || place.number < last_read);
            self.line_up(&wanted, &mut step).await?;
        }
        step.transaction.put(&place);
        if unless_conflict(store.commit(step.transaction).await)?.is_none() {
            return Ok(Progress::MoreToDo);
        }
        due.lock().remember(step.entries);
        Ok(progress)
    }

    /// Puts each event behind its product's last entry. A version that the catalogue has already brought gets none.
    async fn line_up(&self, events: &[(EntryContent, EventSummary)], step: &mut Step) -> Result<()> {
        let outbox = self.destination.outbox;
        let ids: Vec<_> = events.iter().map(|(_, event)| (outbox, event.item_no)).collect();
        let stored = self.context.store.get_many::<LastEntry>(&ids).await?;
        let mut last_entries: BTreeMap<ItemNo, _> = stored.into_iter().map(|last| (last.item_no, last)).collect();

        for (content, event) in events {
            let last = last_entries.get(&event.item_no);
            if last.is_some_and(|last| last.version >= event.version) {
                continue;
            }
            step.transaction
                .insert(ProductOutbox::announcing(outbox, event, last.map(|last| last.id)).carrying(*content));
            let EventSummary { item_no, id, version, occurred_at, .. } = *event;
            let latest = LastEntry { outbox, item_no, id, version, created_at: occurred_at };
            let stored = last_entries.entry(item_no).or_insert_with(|| Stored::new(latest.clone()));
            **stored = latest;
            step.entries.push((item_no, id));
        }
        last_entries.values().for_each(|last| step.transaction.put(last));
        Ok(())
    }

    /// Returns the next place, or nothing once every seller is done.
    async fn read_catalogue(&self, place: CataloguePlace, step: &mut Step) -> Result<Option<CataloguePlace>> {
        let (seller, cursor) = match place.within {
            Some((seller, cursor)) => (Some(seller), Some(cursor)),
            None => (self.next_seller(place.after_seller.as_ref()).await?, None),
        };
        let Some(seller) = seller else { return Ok(None) };
        let products = self.context.store.products();
        let page = products.known_items(&seller, &PageRequest { limit: PRODUCTS_PER_STEP, cursor }).await?;
        let Destination { name, created_at, .. } = self.destination;
        let mut events = Vec::new();
        for stored in products.load(&seller, &page.items).await? {
            let id = EventId::derive(format_args!("{name}/{created_at}/{seller}/{}", stored.product.entry.item_no));
            events.extend(stored.product.introduce(id, self.context.now()));
        }
        let summaries: Vec<_> =
            events.iter().map(|event| (EntryContent::Introduction, EventSummary::of(event))).collect();
        self.line_up(&summaries, step).await?;
        for event in events.into_iter().filter(|event| step.entries.iter().any(|&(_, id)| id == event.id)) {
            step.transaction.insert(CatalogueEvent(event));
        }
        Ok(Some(match page.next {
            Some(cursor) => CataloguePlace { within: Some((seller, cursor)), ..place },
            None => CataloguePlace { after_seller: Some(seller), within: None },
        }))
    }

    async fn next_seller(&self, after: Option<&SellerId>) -> Result<Option<SellerId>> {
        let sellers = self.context.store.sellers().all().await?.into_iter().map(|seller| seller.id.clone());
        Ok(sellers.filter(|seller| Some(seller) > after && self.destination.filter.follows(seller)).min())
    }
}
