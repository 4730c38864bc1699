//! Finds out whether a destination that has been failing takes anything at all.

use crawler_domain::{DeliveryStatus, ProductOutbox, Readiness, RequestRole, TestEvents};
use crawler_store::{Order, Stored};

use super::{
    entries::{Entries, Flow},
    sender::Sender,
};
use crate::error::Result;

const OLDEST_CONSIDERED: usize = 500;
const NEWEST_CONSIDERED: usize = 100;

/// Sends a waiting event, and if that is refused, one that was accepted before. Says whether the destination is up.
pub(super) async fn run(entries: &Entries<'_>, readiness: Readiness) -> Result<bool> {
    let sender = entries.sender;
    let mut undelivered = sample(sender, DeliveryStatus::Waiting, Order::OldestFirst, OLDEST_CONSIDERED).await?;
    if undelivered.len() == OLDEST_CONSIDERED {
        undelivered.extend(sample(sender, DeliveryStatus::Waiting, Order::NewestFirst, NEWEST_CONSIDERED).await?);
    }
    // An entry whose sender has died is due too.
    undelivered.extend(sample(sender, DeliveryStatus::Sending, Order::OldestFirst, 1).await?);
    undelivered.extend(sample(sender, DeliveryStatus::Failed, Order::NewestFirst, NEWEST_CONSIDERED).await?);
    let accepted = sample(sender, DeliveryStatus::Completed, Order::NewestFirst, NEWEST_CONSIDERED).await?;
    let chosen = TestEvents::choose(&undelivered, &accepted, sender.context.now());

    let Some(waiting) = chosen.waiting else { return Ok(false) };
    let flow = entries.deliver(&[waiting.id], RequestRole::Probe).await?.flow;
    let took_a_repeat = match (flow, chosen.accepted) {
        (Flow::StoppedByRefusal, Some(accepted)) => entries.repeat(accepted).await?,
        _ => false,
    };
    let (backoff, now) = (sender.context.settings.delivery_backoff, sender.context.now());
    sender
        .update_health(|health| {
            if took_a_repeat || (readiness == Readiness::InDoubt && !health.is_to_blame()) {
                health.vouch(backoff, now);
            } else if flow == Flow::StoppedByRefusal {
                health.confirm_doubt(backoff, now);
            }
            !health.is_to_blame()
        })
        .await
}

async fn sample(sender: &Sender<'_>, status: DeliveryStatus, order: Order, limit: usize) -> Result<Vec<ProductOutbox>> {
    let entries = sender.context.store.outboxes().first(sender.outbox(), status, order, limit).await?;
    Ok(entries.into_iter().map(Stored::into_inner).collect())
}
