//! The migration that puts the events of format 1, which had no log, into it.
//!
//! It starts once no function of that release can still be writing, so one pass finds them all. Later events wait for it.

use crawler_domain::{DeliveryStatus, EventSummary, OutboxId, ProductEvent, ProductOutbox};
use crawler_store::{Backfill, EventPosition, MAX_ACTIONS, PageRequest, Stored, Transaction};

use super::Progress;
use crate::{
    Context,
    error::{Result, unless_conflict},
};

const EVENTS_PER_STEP: usize = (MAX_ACTIONS - 1) / 3;

/// Nothing, once it is done, or if there never were such events.
pub(super) async fn step(context: &Context) -> Result<Option<Progress>> {
    let Some(mut backfill) = context.store.get::<Backfill>(&()).await?.filter(|backfill| !backfill.is_done) else {
        return Ok(None);
    };
    if context.now() < backfill.starts_at {
        return Ok(Some(Progress::CaughtUp));
    }
    let request = PageRequest { limit: EVENTS_PER_STEP, cursor: backfill.cursor.clone() };
    let page = context.store.events().oldest_first(&request).await?;
    (backfill.is_done, backfill.cursor) = (page.next.is_none(), page.next);
    let mut transaction = Transaction::default();
    transaction.put(&backfill);
    line_up(context, &page.items, &mut transaction).await?;
    unless_conflict(context.store.commit(transaction).await)?;
    Ok(Some(Progress::MoreToDo))
}

async fn line_up(context: &Context, events: &[Stored<ProductEvent>], transaction: &mut Transaction) -> Result<()> {
    let ids: Vec<_> = events.iter().map(|event| event.id).collect();
    let placed = context.store.get_many::<EventPosition>(&ids).await?;
    let mut entries = Vec::new();
    for event in events.iter().filter(|event| placed.iter().all(|place| place.event.id != event.id)) {
        let summary = EventSummary::backfilled(event);
        transaction.insert(EventPosition { event: summary.clone(), number: None });
        transaction.insert(summary);
        entries.push((OutboxId::Default, event.id));
    }
    // Format 1 gave a completed entry no place in the index. Writing it again does.
    for entry in context.store.get_many::<ProductOutbox>(&entries).await? {
        if entry.delivery.status == DeliveryStatus::Completed {
            transaction.put(&entry);
        }
    }
    Ok(())
}
