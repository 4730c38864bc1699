//! Finds out whether a destination that has been failing takes anything at all.

use crawler_domain::{DeliveryStatus, ProductOutbox, Readiness, RequestRole, Witnesses};
use crawler_store::{Order, Stored};

use super::{
    courier::Courier,
    product_sender::{Flow, ProductSender},
};
use crate::error::Result;

const OLDEST_CONSIDERED: usize = 500;
const NEWEST_CONSIDERED: usize = 100;

/// Sends a waiting event, and if that is refused, one that was accepted before. Says whether the destination is up.
pub(super) async fn run(sender: &ProductSender<'_>, readiness: Readiness) -> Result<bool> {
    let courier = sender.courier;
    let mut undelivered = sample(courier, DeliveryStatus::Waiting, Order::OldestFirst, OLDEST_CONSIDERED).await?;
    if undelivered.len() == OLDEST_CONSIDERED {
        undelivered.extend(sample(courier, DeliveryStatus::Waiting, Order::NewestFirst, NEWEST_CONSIDERED).await?);
    }
    // An entry whose sender has died is due too.
    undelivered.extend(sample(courier, DeliveryStatus::Sending, Order::OldestFirst, 1).await?);
    undelivered.extend(sample(courier, DeliveryStatus::Failed, Order::NewestFirst, NEWEST_CONSIDERED).await?);
    let accepted = sample(courier, DeliveryStatus::Completed, Order::NewestFirst, NEWEST_CONSIDERED).await?;
    let witnesses = Witnesses::choose(&undelivered, &accepted, courier.context.now());

    let Some(witness) = witnesses.waiting else { return Ok(false) };
    let flow = sender.deliver_through(witness.id, RequestRole::Probe).await?;
    let took_a_repeat = match (flow, witnesses.accepted) {
        (Flow::StoppedByRefusal, Some(accepted)) => sender.repeat(accepted).await?,
        _ => false,
    };
    let (backoff, now) = (courier.context.settings.delivery_backoff, courier.context.now());
    courier
        .update_health(|health| {
            if took_a_repeat || (readiness == Readiness::InDoubt && !health.is_to_blame()) {
                health.vouch(backoff, now);
            } else if flow == Flow::StoppedByRefusal {
                health.confirm_doubt(backoff, now);
            }
            health.readiness(now) == Readiness::Open
        })
        .await
}

async fn sample(
    courier: &Courier<'_>,
    status: DeliveryStatus,
    order: Order,
    limit: usize,
) -> Result<Vec<ProductOutbox>> {
    let entries = courier.context.store.outboxes().first(courier.outbox, status, order, limit).await?;
    Ok(entries.into_iter().map(Stored::into_inner).collect())
}
