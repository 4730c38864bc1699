//! Lines up for the log the events that were stored in format 1, which had none.

use chrono::TimeDelta;
use crawler_domain::{DeliveryStatus, EventSummary, OutboxId, ProductEvent, ProductOutbox, Time};
use crawler_store::{Backfill, BackfillStage, EventPlace, MAX_ACTIONS, PageRequest, Stored, Transaction};

use super::Progress;
use crate::{
    Context,
    error::{Result, unless_conflict},
};

const EVENTS_PER_STEP: usize = (MAX_ACTIONS - 1) / 3;
/// Far longer than functions of two releases run side by side.
const DEPLOYMENT: TimeDelta = TimeDelta::hours(1);

/// Returns the stage that it has reached.
pub(super) async fn step(context: &Context) -> Result<(BackfillStage, Progress)> {
    let now = context.now();
    let stored = context.store.get::<Backfill>(&()).await?;
    let mut backfill = stored.unwrap_or_else(|| Stored::new(Backfill { started_at: now, ..Backfill::default() }));
    let stage = backfill.stage;
    let (from, next_stage) = match stage {
        BackfillStage::History => (Time::MIN_UTC, BackfillStage::Stragglers),
        BackfillStage::Stragglers if now >= backfill.started_at + DEPLOYMENT => {
            (backfill.started_at - DEPLOYMENT, BackfillStage::Done)
        }
        BackfillStage::Stragglers | BackfillStage::Done => return Ok((stage, Progress::CaughtUp)),
    };
    let request = PageRequest { limit: EVENTS_PER_STEP, cursor: backfill.cursor.clone() };
    let page = context.store.events().since(from, &request).await?;
    if page.next.is_none() {
        backfill.stage = next_stage;
    }
    backfill.cursor = page.next;
    let mut transaction = Transaction::default();
    transaction.put(&backfill);
    line_up(context, &page.items, &mut transaction).await?;
    Ok(match unless_conflict(context.store.commit(transaction).await)? {
        Some(_) => (backfill.stage, Progress::more_if(backfill.cursor.is_some())),
        None => (stage, Progress::MoreToDo),
    })
}

async fn line_up(context: &Context, events: &[Stored<ProductEvent>], transaction: &mut Transaction) -> Result<()> {
    let ids: Vec<_> = events.iter().map(|event| event.id).collect();
    let placed = context.store.get_many::<EventPlace>(&ids).await?;
    let mut entries = Vec::new();
    for event in events.iter().filter(|event| placed.iter().all(|place| place.event.id != event.id)) {
        let summary = EventSummary::backfilled(event);
        transaction.insert(EventPlace { event: summary.clone(), number: None });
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
