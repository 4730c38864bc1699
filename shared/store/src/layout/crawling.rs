//! Where sellers, their runs and their tasks live.

use chrono::NaiveDate;
use crawler_domain::{Review, Run, RunId, Schedule, Seller, SellerActivity, SellerId, TaskStatus, Time, Work, WorkId};

use super::keys::*;
use crate::{
    DailyStats, Entity, ListingPageRecord, ReviewTotals, RunWarnings,
    item::Key,
    upgrade::{self, Upgrade},
};

impl Entity for Seller {
    type Id = SellerId;

    const UPGRADE: Upgrade = upgrade::seller;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(SELLERS, id)
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }
}

impl Entity for Schedule {
    type Id = SellerId;

    fn key_of(seller: &Self::Id) -> Key {
        Key::new(SCHEDULES, seller)
    }

    fn key(&self) -> Key {
        Self::key_of(&self.seller_id)
    }
}

impl Entity for SellerActivity {
    type Id = SellerId;

    const UPGRADE: Upgrade = upgrade::activity;

    fn key_of(seller: &Self::Id) -> Key {
        Key::new(ACTIVITY, seller)
    }

    fn key(&self) -> Key {
        Self::key_of(&self.seller_id)
    }

    /// By the time that it next needs looking at, followed by the time of its sweep.
    fn index_key(&self) -> Option<Key> {
        let Review { sweep_at, problem_at } =
            self.review.unwrap_or(Review { sweep_at: Some(Time::UNIX_EPOCH), problem_at: None });
        let first = sweep_at.into_iter().chain(problem_at).min()?;
        Some(Key::new(SELLER_REVIEWS, format!("{}#{}", sortable(first), sortable(sweep_at.unwrap_or(Time::MAX_UTC)))))
    }
}

impl Entity for ReviewTotals {
    type Id = ();

    const UPGRADE: Upgrade = upgrade::review_totals;

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "REVIEWS")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for DailyStats {
    type Id = (NaiveDate, SellerId);

    fn key_of((day, seller): &Self::Id) -> Key {
        Key::new(DAILY, format!("{day}#{seller}"))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.day, self.seller_id.clone()))
    }

    fn history_from(&self) -> Option<Time> {
        Some(self.day.and_time(chrono::NaiveTime::MIN).and_utc())
    }
}

impl Entity for Run {
    type Id = RunId;

    const UPGRADE: Upgrade = upgrade::run;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(of_run(*id), "RUN")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }

    fn index_key(&self) -> Option<Key> {
        Some(Key::new(runs(&self.seller_id), sortable(self.started_at)))
    }

    fn expires_at(&self) -> Option<Time> {
        self.completed_at.map(|ended| ended + RUN_RETENTION)
    }
}

impl Entity for Work {
    type Id = WorkId;

    const UPGRADE: Upgrade = upgrade::work;

    fn key_of(id: &Self::Id) -> Key {
        let sort = match id {
            WorkId::Task(task) => format!("TASK#{task}"),
            WorkId::Batch(batch) => format!("BATCH#{}", padded(batch.position.unsigned_abs())),
        };
        Key::new(of_run(id.run()), sort)
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }

    fn index_key(&self) -> Option<Key> {
        if self.id.of_task().is_some() { task_index(self) } else { batch_index(self) }
    }

    fn expires_at(&self) -> Option<Time> {
        self.has_ended().then(|| self.lease_until + TASK_RETENTION)
    }
}

impl Entity for ListingPageRecord {
    type Id = (RunId, u32);

    fn key_of((run, number): &Self::Id) -> Key {
        Key::new(of_run(*run), format!("PAGE#{number:05}"))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.run, self.number))
    }

    fn expires_at(&self) -> Option<Time> {
        Some(self.read_at + TASK_RETENTION)
    }
}

impl Entity for RunWarnings {
    type Id = (RunId, String);

    fn key_of((run, source): &Self::Id) -> Key {
        Key::new(of_run(*run), format!("WARNINGS#{source}"))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.run, self.source.clone()))
    }

    fn expires_at(&self) -> Option<Time> {
        Some(self.noted_at + RUN_RETENTION)
    }
}

fn task_index(task: &Work) -> Option<Key> {
    let run = task.id.run();
    match task.status {
        TaskStatus::Waiting => Some(Key::new(waiting_tasks(run), in_backlog(task.priority, task.position))),
        TaskStatus::Published | TaskStatus::InProgress => Some(Key::new(LEASED_TASKS, sortable(task.review_at))),
        TaskStatus::Retry => Some(Key::new(RETRYING_TASKS, sortable(task.review_at))),
        TaskStatus::Failed => Some(Key::new(failed_tasks(run), task.id)),
        TaskStatus::Completed => None,
    }
}

/// The sort key ends in the number of unfinished tasks, so that the scheduler need not read the item for it.
fn batch_index(batch: &Work) -> Option<Key> {
    let (partition, order) = match batch.status {
        TaskStatus::Waiting => (waiting_batches(batch.id.run()), in_backlog(batch.priority, batch.position)),
        TaskStatus::Published | TaskStatus::InProgress => (LEASED_BATCHES.to_owned(), sortable(batch.review_at)),
        TaskStatus::Failed => (cancelled_batches(batch.id.run()), in_backlog(batch.priority, batch.position)),
        TaskStatus::Completed | TaskStatus::Retry => return None,
    };
    Some(Key::new(partition, format!("{order}#{}", batch.count_unfinished())))
}
