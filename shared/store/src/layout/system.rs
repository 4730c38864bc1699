//! Where the pool, the relay's work and the system's own records live.

use crawler_domain::{
    AgentId, ApiKeys, CheckQueue, EventId, FeedReaders, Pool, SchedulerOutbox, Time, Usage, UserAgent,
};

use super::keys::*;
use crate::{
    DamagedEvents, Entity, HistoryTerms, Job, LogStart, Restoration, RobotsFile,
    bookkeeping::FormatMarker,
    item::Key,
    upgrade::{self, Upgrade},
};

impl Entity for HistoryTerms {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "HISTORY")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for ApiKeys {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "KEYS")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for FeedReaders {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "READERS")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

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

    const UPGRADE: Upgrade = upgrade::restoration;

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "RESTORED")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for DamagedEvents {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "DAMAGED_EVENTS")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for LogStart {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "LOG_START")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for CheckQueue {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new(POOL, "CHECKS")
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

    const UPGRADE: Upgrade = upgrade::job;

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
