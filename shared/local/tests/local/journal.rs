use std::path::Path;

use chrono::TimeDelta;
use crawler_domain::{Health, Meter, RequestClass, Reserve, Time};
use crawler_engine::{Acquired, Ask, Limiter, Limits, Receipt};
use crawler_local::LocalLimiter;

const LIMITS: Limits = Limits {
    agent_per_hour: 300,
    agent_per_second: 1e6,
    pool_per_second: 1e6,
    lease: TimeDelta::seconds(25),
    crawl_delay: TimeDelta::zero(),
    reserve: Reserve::NONE,
};

/// Starts a limiter on the journal, sends up to `max` requests, and drops it without warning.
async fn send_and_die(path: &Path, minute: i64, max: i64) -> i64 {
    let start = Time::UNIX_EPOCH + TimeDelta::minutes(minute);
    let limiter = LocalLimiter::with_journal(LIMITS, path, None, start).unwrap();
    limiter.load(&[Meter::UNUSED; 50], start, start).await.unwrap();
    let ask = Ask { class: RequestClass::Routine, only: None, crawl_delay: TimeDelta::zero() };
    for sent in 0..max {
        let now = start + TimeDelta::milliseconds(1 + sent);
        let Acquired::Granted(grant) = limiter.acquire(ask, now).await.unwrap() else {
            return sent;
        };
        limiter
            .release(grant, Receipt { sent: true, health: Health::FULL, barred_until: start, token_until: None }, now)
            .await
            .unwrap();
    }
    max
}

#[tokio::test]
async fn the_hour_survives_a_restart_a_compaction_and_a_torn_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("requests.log");
    assert_eq!(send_and_die(&path, 0, 14_000).await, 14_000);
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + "17").unwrap();
    assert_eq!(send_and_die(&path, 30, 14_000).await, 1_000);
    assert_eq!(send_and_die(&path, 61, 15_000).await, 14_000);
}
