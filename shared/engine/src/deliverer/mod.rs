//! The way from an event to its receivers: the log gives it a number, each destination that wants it gets an outbox entry,
//! and one sender makes the requests.
//!
//! The destination in the settings, `default`, takes the same way as those that admins add. Destinations are served side by
//! side, so none holds up another.

mod chat;
mod dispatcher;
mod due_entries;
mod entries;
mod fan_out;
mod notices;
mod outage_test;
mod packer;
mod rounds;
mod sender;

use crawler_domain::{Destination, Destinations, OutboxId, ProductOutbox, Target};
use crawler_store::{MAX_ACTIONS, Transaction};
use futures::future::join_all;

pub(crate) use self::{chat::of_sample as chat_sample, due_entries::DueEntries, fan_out::FanOut};
use self::{dispatcher::Dispatcher, entries::Entries, notices::ProblemWatch, sender::Sender};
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

    /// Delivers until nothing is due or time is up. A destination that fails stops no other.
    pub async fn deliver_due(&self, deadline: &Deadline) -> Result<()> {
        let due = &DueEntries::default();
        rounds::run(
            || deadline.is_after(self.context.now()),
            || Box::pin(self.line_up(due, deadline)),
            |destination| Box::pin(async move { self.deliver_to(&destination, due, deadline).await }),
        )
        .await
    }

    /// Takes new events through the log into the outboxes. Whatever fails here, what already waits is still sent.
    async fn line_up(&self, due: &DueEntries, deadline: &Deadline) -> (Vec<Destination>, Result<Progress>) {
        let numbered = self.sequencer.take_turn(deadline).await;
        let added = self.context.store.get::<Destinations>(&()).await;
        let readable = added.as_ref().ok().cloned().flatten().unwrap_or_default();
        let destinations: Vec<_> = readable.with_default(self.outlets.default_kind()).collect();
        let turns: Vec<_> =
            destinations.iter().map(|to| FanOut::new(&self.context, to.outbox, due).take_turn(deadline)).collect();
        let progress: Result<Vec<_>> = join_all(turns).await.into_iter().chain([numbered]).collect();
        let progress = added.map_err(Into::into).and(progress);
        (destinations, progress.map(|all| Progress::more_if(all.contains(&Progress::MoreToDo))))
    }

    async fn deliver_to(&self, destination: &Destination, due: &DueEntries, deadline: &Deadline) -> Result<Progress> {
        if destination.target == Target::Settings(None) {
            return self.delete_expired_entries(destination.outbox).await;
        }
        let sender = Sender::new(&self.context, &self.outlets, destination, deadline);
        let told = notices::tell(&sender, &self.problems).await;
        let sent = Dispatcher::new(&Entries::new(&sender), due).run().await;
        told.and(sent)
    }

    /// With no address to send them to, entries wait for as long as their events are kept.
    async fn delete_expired_entries(&self, outbox: OutboxId) -> Result<Progress> {
        let store = &self.context.store;
        let expired = store.outboxes().open(outbox, self.context.now() - store.history(), MAX_ACTIONS).await?;
        let ids: Vec<_> = expired.iter().map(|&(_, id)| (outbox, id)).collect();
        let mut transaction = Transaction::default();
        store.get_many::<ProductOutbox>(&ids).await?.iter().for_each(|entry| transaction.delete(entry));
        let progress = Progress::more_if(transaction.actions() == MAX_ACTIONS);
        unless_conflict(store.commit(transaction).await)?;
        Ok(progress)
    }
}
