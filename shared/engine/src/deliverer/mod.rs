//! Numbers events, and sends them to every destination. Each has a lane of its own, so none holds up another.

mod alerter;
mod chat_sender;
mod chat_text;
mod courier;
mod dispatcher;
mod due_entries;
mod fan_out;
mod lanes;
mod outage_test;
mod product_sender;

use crawler_domain::{Destination, DestinationKind, Destinations, OutboxId, ProductOutbox};

use crawler_store::{MAX_ACTIONS, Transaction};

pub(crate) use self::chat_text::of_sample as chat_sample;
use self::{
    alerter::{Alerter, ProblemWatch},
    chat_sender::ChatSender,
    courier::Courier,
    dispatcher::Dispatcher,
    due_entries::DueEntries,
    fan_out::FanOut,
    lanes::{Lane, LaneEnd},
    product_sender::ProductSender,
};
use crate::{
    Context, Deadline, Outlets, Queries,
    error::{Result, unless_conflict},
    log::{Progress, Sequencer},
};

pub struct Deliverer {
    context: Context,
    outlets: Outlets,
    sequencer: Sequencer,
    problems: ProblemWatch,
}

impl Deliverer {
    /// `queries` finds the problems that destinations are told of.
    pub fn new(context: Context, outlets: Outlets, queries: Queries) -> Self {
        Self { sequencer: Sequencer::new(context.clone()), problems: ProblemWatch::new(queries), context, outlets }
    }

    /// Delivers until nothing is due or time is up. A lane that fails stops no other.
    pub async fn deliver_due(&self, deadline: &Deadline) -> Result<()> {
        lanes::run(|| deadline.is_after(self.context.now()), |lane| Box::pin(self.work(lane, deadline))).await
    }

    async fn work(&self, lane: Lane, deadline: &Deadline) -> LaneEnd {
        match lane {
            Lane::Default => self.deliver_to_default(deadline).await.into(),
            Lane::Added(destination) => self.deliver_to(&destination, deadline).await.into(),
            Lane::Log => {
                let numbered = self.sequencer.take_turn(deadline).await;
                match self.context.store.get::<Destinations>(&()).await {
                    Ok(stored) => LaneEnd { outcome: numbered, destinations: stored.unwrap_or_default().to_vec() },
                    Err(error) => Err(error.into()).into(),
                }
            }
        }
    }

    /// With none in the settings, its entries wait for as long as their events are kept.
    async fn deliver_to_default(&self, deadline: &Deadline) -> Result<Progress> {
        let Some((_, outlet)) = &self.outlets.default else { return self.delete_expired_entries().await };
        let courier = Courier::new(&self.context, OutboxId::Default, Ok(outlet.clone()), deadline);
        Dispatcher::new(DueEntries::default()).run(&ProductSender::new(&courier)).await
    }

    async fn delete_expired_entries(&self) -> Result<Progress> {
        let store = &self.context.store;
        let expired =
            store.outboxes().open(OutboxId::Default, self.context.now() - store.history(), MAX_ACTIONS).await?;
        let ids: Vec<_> = expired.iter().map(|&(_, id)| (OutboxId::Default, id)).collect();
        let mut transaction = Transaction::default();
        store.get_many::<ProductOutbox>(&ids).await?.iter().for_each(|entry| transaction.delete(entry));
        let progress = Progress::more_if(transaction.actions() == MAX_ACTIONS);
        unless_conflict(store.commit(transaction).await)?;
        Ok(progress)
    }

    async fn deliver_to(&self, destination: &Destination, deadline: &Deadline) -> Result<Progress> {
        let outlet = self.outlets.open(destination, self.context.now());
        let courier = Courier::new(&self.context, destination.outbox, outlet, deadline);
        let told = Alerter::new(&courier, destination).tell(&self.problems).await;
        let mut due = DueEntries::default();
        let lined_up = FanOut::new(&self.context, destination).take_turn(&mut due, deadline).await;
        let sent = if destination.target.kind() == DestinationKind::Slack {
            ChatSender::new(&courier).take_turn(&due).await?
        } else {
            Dispatcher::new(due).run(&ProductSender::new(&courier)).await?
        };
        told?;
        Ok(if lined_up? == Progress::MoreToDo { Progress::MoreToDo } else { sent })
    }
}
