//! Where sellers, runs, products, the pool and the system's own records live.

use chrono::NaiveDate;
use crawler_domain::{
    AgentId, EventId, ItemNo, Pool, PriceHold, Run, RunId, Schedule, SchedulerOutbox, Seller, SellerActivity, SellerId,
    Standing, Task, TaskId, TaskStatus, Time, Usage, UserAgent,
};

use super::keys::*;
use crate::{
    DailyStats, Entity, Job, LastRefresh, ListingPageRecord, Restoration, RobotsFile, RunWarnings, SharedCheck,
    bookkeeping::FormatMarker,
    item::Key,
    product_items::{EntryItem, LineageItem, PartsItem},
};

impl Entity for FormatMarker {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "FORMAT")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for Restoration {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "RESTORED")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for Pool {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new(POOL, "STATE")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for Usage {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new(POOL, "USAGE")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for RobotsFile {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new(POOL, "ROBOTS")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for UserAgent {
    type Id = AgentId;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(POOL, format!("AGENT#{:02}", id.get()))
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }
}

impl Entity for Seller {
    type Id = SellerId;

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

    fn key_of(seller: &Self::Id) -> Key {
        Key::new(ACTIVITY, seller)
    }

    fn key(&self) -> Key {
        Self::key_of(&self.seller_id)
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

    fn expires_at(&self) -> Option<Time> {
        Some(self.day.and_time(chrono::NaiveTime::MIN).and_utc() + HISTORY_RETENTION)
    }
}

impl Entity for Run {
    type Id = RunId;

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

impl Entity for Task {
    type Id = TaskId;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(of_run(id.run()), format!("TASK#{id}"))
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }

    fn index_key(&self) -> Option<Key> {
        task_index(self)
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

impl Entity for EntryItem {
    type Id = (SellerId, ItemNo);

    fn key_of((seller, item): &Self::Id) -> Key {
        Key::new(catalogue(seller), padded(item.get()))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.seller_id.clone(), self.entry.item_no))
    }

    fn index_key(&self) -> Option<Key> {
        let partition = match (self.entry.standing, self.entry.price_hold) {
            (Standing::Held, _) => held_products(&self.seller_id),
            (_, Some(PriceHold::Held)) => held_prices(&self.seller_id),
            _ => return None,
        };
        Some(Key::new(partition, padded(self.entry.item_no.get())))
    }
}

impl Entity for PartsItem {
    type Id = (SellerId, ItemNo);

    fn key_of((seller, item): &Self::Id) -> Key {
        Key::new(of_product(*item), format!("SELLER#{seller}"))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.seller_id.clone(), self.item_no))
    }

    fn index_key(&self) -> Option<Key> {
        self.parts.is_complete().then(|| Key::new(complete_products(&self.seller_id), padded(self.item_no.get())))
    }
}

impl Entity for LineageItem {
    type Id = ItemNo;

    fn key_of(item: &Self::Id) -> Key {
        Key::new(of_product(*item), "LINEAGE")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.item_no)
    }
}

impl Entity for SharedCheck {
    type Id = ItemNo;

    fn key_of(item: &Self::Id) -> Key {
        Key::new(of_product(*item), "CHECK")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.item)
    }

    fn expires_at(&self) -> Option<Time> {
        Some(self.ends_at + TASK_RETENTION)
    }
}

impl Entity for LastRefresh {
    type Id = ItemNo;

    fn key_of(item: &Self::Id) -> Key {
        Key::new(of_product(*item), "REFRESH")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.item)
    }

    fn expires_at(&self) -> Option<Time> {
        Some(self.started_at + TASK_RETENTION)
    }
}

impl Entity for SchedulerOutbox {
    type Id = EventId;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(format!("RULE_OUTBOX#{id}"), "ENTRY")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }

    fn index_key(&self) -> Option<Key> {
        (!self.delivery.has_ended()).then(|| Key::new(OPEN_RULE_ENTRIES, sortable(self.delivery.due_at)))
    }

    fn expires_at(&self) -> Option<Time> {
        self.delivery.has_ended().then(|| self.created_at + RUN_RETENTION)
    }
}

impl Entity for Job {
    type Id = EventId;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(format!("JOB#{id}"), "JOB")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }

    fn index_key(&self) -> Option<Key> {
        (!self.done).then(|| Key::new(OPEN_JOBS, sortable(self.lease_until)))
    }

    fn expires_at(&self) -> Option<Time> {
        self.done.then(|| self.lease_until + TASK_RETENTION)
    }
}

fn task_index(task: &Task) -> Option<Key> {
    let run = task.id.run();
    match task.status {
        TaskStatus::Waiting => {
            let rank = PRIORITIES.iter().position(|&priority| priority == task.priority)?;
            Some(Key::new(waiting_tasks(run), format!("{rank}#{}", padded(task.place.unsigned_abs()))))
        }
        TaskStatus::Published | TaskStatus::InProgress => Some(Key::new(LEASED_TASKS, sortable(task.review_at))),
        TaskStatus::Retry => Some(Key::new(RETRYING_TASKS, sortable(task.review_at))),
        TaskStatus::Failed => Some(Key::new(failed_tasks(run), task.id)),
        TaskStatus::Completed => None,
    }
}
