//! Gathers a chat's events into messages, and sends at most one a second.

use chrono::TimeDelta;
use crawler_domain::{DeliveryAttempt, ProductOutbox, Readiness};
use crawler_store::{Stored, Transaction};

use super::{
    chat_text,
    courier::{Blame, Courier},
    due_entries::DueEntries,
};
use crate::{
    ChatMessage, DeliveryError, Message,
    error::{Result, unless_conflict},
    log::Progress,
    present,
    time::as_duration,
};

const EVENTS_PER_MESSAGE: usize = 40;
const GAP: TimeDelta = TimeDelta::seconds(1);

pub(super) struct ChatSender<'a> {
    courier: &'a Courier<'a>,
}

impl<'a> ChatSender<'a> {
    pub(super) fn new(courier: &'a Courier<'a>) -> Self {
        Self { courier }
    }

    /// Sends one message, so that word of a problem need not wait behind a backlog.
    pub(super) async fn take_turn(&self, due: &DueEntries) -> Result<Progress> {
        let context = self.courier.context;
        if due.first(1, self.courier).await?.is_empty() || self.courier.are_events_paused().await? {
            return Ok(Progress::CaughtUp);
        }
        let Some(mut claim) = self.wait_for_turn().await? else { return Ok(Progress::CaughtUp) };
        let (mut entries, mut message) = (Vec::new(), ChatMessage::default());
        for mut entry in self.next_entries(due).await? {
            let line = present::event_of(&context.store, &entry)
                .await?
                .map(|event| chat_text::of_event(&present::without_descriptions(&event)));
            if line.as_ref().is_ok_and(|line| !message.add_line(line)) {
                break;
            }
            entry.send(self.courier.lease(), context.now())?;
            if let Err(loss) = line {
                self.courier.give_up(&mut entry, loss).await?;
            }
            claim.put(&entry);
            entries.push(entry);
        }
        let Some(lease_ends) = entries.iter().map(|entry| entry.delivery.due_at).max() else {
            return Ok(Progress::CaughtUp);
        };
        let Some(revision) = unless_conflict(context.store.commit(claim).await)? else { return Ok(Progress::CaughtUp) };
        entries.retain(|entry| !entry.delivery.has_ended());
        entries.iter_mut().for_each(|entry| entry.committed(revision));
        if !entries.is_empty() && self.courier.sent_by() <= lease_ends {
            self.send_and_record(&mut entries, &message).await?;
        }
        Ok(Progress::MoreToDo)
    }

    /// A transaction that claims the chat's next message, against other relays too. Nothing, if none may go.
    pub(super) async fn wait_for_turn(&self) -> Result<Option<Transaction>> {
        let context = self.courier.context;
        let mut health = self.courier.health().await?;
        if let Some(wait) = health.quiet_until.map(|until| until - context.now()).filter(|&wait| wait <= GAP) {
            tokio::time::sleep(as_duration(wait)).await;
        }
        let may_go = match health.readiness(context.now()) {
            Readiness::Open | Readiness::InDoubt => true,
            Readiness::ProbeDue => health.take_probe(context.settings.delivery_backoff, context.now()),
            Readiness::Closed => false,
        };
        health.keep_quiet(self.courier.sent_by());
        let mut claim = Transaction::default();
        claim.put(&health);
        Ok((may_go && self.courier.has_time()).then_some(claim))
    }

    /// Follows a claim. A chat takes any text, so whatever goes wrong is its own fault.
    pub(super) async fn send(
        &self,
        message: &ChatMessage,
    ) -> Result<(DeliveryAttempt, Option<(Blame, DeliveryError)>)> {
        let (attempt, outcome) = self.courier.send(Message::Chat(message)).await?;
        let quiet_until = self.courier.context.now() + GAP;
        self.courier.update_health(|health| health.keep_quiet(quiet_until)).await?;
        let Err(error) = outcome else { return Ok((attempt, None)) };
        Ok((attempt, Some((self.courier.note_failure(None, &error).await?, error))))
    }

    async fn send_and_record(&self, entries: &mut [Stored<ProductOutbox>], message: &ChatMessage) -> Result<()> {
        let context = self.courier.context;
        let (attempt, failure) = self.send(message).await?;
        let mut record = Transaction::default();
        for entry in entries {
            entry.note_attempt(attempt);
            match &failure {
                None => entry.complete(context.now())?,
                Some((blame, error)) => self.courier.charge(entry, blame, error)?,
            }
            record.put(entry);
        }
        unless_conflict(context.store.commit(record).await)?;
        Ok(())
    }

    /// The due entries, each product's in order. One whose earlier version cannot go with it steps aside.
    async fn next_entries(&self, due: &DueEntries) -> Result<Vec<Stored<ProductOutbox>>> {
        let Courier { context, outbox, .. } = *self.courier;
        let now = context.now();
        let due = due.first(EVENTS_PER_MESSAGE, self.courier).await?;
        let ids: Vec<_> = due.into_iter().map(|(_, id)| (outbox, id)).collect();
        let mut due = context.store.get_many::<ProductOutbox>(&ids).await?;
        due.retain(|entry| entry.delivery.is_due(now));
        due.sort_by_key(|entry| (entry.item_no, entry.version));
        let ids: Vec<_> = due.iter().filter_map(|entry| Some((outbox, entry.previous?))).collect();
        let earlier = context.store.get_many::<ProductOutbox>(&ids).await?;
        let mut chosen = Vec::<Stored<ProductOutbox>>::new();
        for mut entry in due {
            let blocks = |earlier: &&Stored<ProductOutbox>| {
                Some(earlier.id) == entry.previous
                    && !earlier.delivery.has_ended()
                    && chosen.last().is_none_or(|last| last.id != earlier.id)
            };
            if let Some(blocker) = earlier.iter().find(blocks) {
                entry.wait_behind(blocker, now)?;
                unless_conflict(context.store.save(&mut entry).await)?;
            } else {
                chosen.push(entry);
            }
        }
        Ok(chosen)
    }
}
