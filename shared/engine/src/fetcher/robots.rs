//! `robots.txt`: read once a day by one process, shared through the table, and cached in each.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_domain::{Pool, RequestOutcome, Setback, Time};
use crawler_marketplace::{MAX_ROBOTS_REDIRECTS, Reply, Robots, RobotsReply};
use crawler_store::{RobotsFile, Stored};
use parking_lot::Mutex;

use super::{call::FetchError, session::Session, turns::MAX_WAIT};
use crate::{Context, error::unless_conflict};

const MAX_AGE: TimeDelta = TimeDelta::days(1);
/// How long a stored copy stands in for one that could not be fetched, before it is asked for again.
const RETRY_INTERVAL: TimeDelta = TimeDelta::hours(1);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct RobotsPolicy {
    context: Context,
    /// With the time until which it is good.
    cached: Mutex<Option<(Time, Arc<Robots>)>>,
}

impl RobotsPolicy {
    pub(super) fn new(context: Context) -> Self {
        Self { context, cached: Mutex::default() }
    }

    pub(super) async fn require_allowed(&self, session: &mut Session<'_>, path: &str) -> Result<(), FetchError> {
        if !self.context.settings.obey_robots {
            return Ok(());
        }
        let robots = self.current(session).await?;
        session.set_crawl_delay(robots.crawl_delay());
        if robots.allows(path) {
            return Ok(());
        }
        let route = path.split('?').next().unwrap_or(path);
        Err(FetchError::Disallowed(format!(
            "robots.txt disallows {route:.150}; if you have permission, set CRAWLER_OBEY_ROBOTS=false"
        )))
    }

    async fn current(&self, session: &mut Session<'_>) -> Result<Arc<Robots>, FetchError> {
        let Context { store, settings, .. } = &self.context;
        let wait_ends = self.context.now() + MAX_WAIT;
        while self.context.now() < wait_ends {
            if let Some(robots) = self.cached_if_fresh() {
                return Ok(robots);
            }
            let mut file = store.get::<RobotsFile>(&()).await?.unwrap_or_default();
            let now = self.context.now();
            let is_being_read = file.reading_until.is_some_and(|until| now < until);
            match good_until(&file) {
                Some(until) if now < until || is_being_read => return Ok(self.cache(until, &file.text)),
                None if is_being_read => tokio::time::sleep(POLL_INTERVAL).await,
                _ => {
                    file.reading_until = Some(now + settings.lease.min(settings.limits.lease));
                    if unless_conflict(store.save(&mut file).await)?.is_some() {
                        return Box::pin(self.renew(session, file)).await;
                    }
                }
            }
        }
        Err(Setback::Postponed.into())
    }

    async fn renew(&self, session: &mut Session<'_>, mut file: Stored<RobotsFile>) -> Result<Arc<Robots>, FetchError> {
        let downloaded = download(session, &file).await;
        let now = self.context.now();
        file.reading_until = None;
        match &downloaded {
            Ok(Some(robots)) => {
                file.text = robots.text().to_owned();
                file.read_at = Some(now);
            }
            Ok(None) => file.failed_at = Some(now),
            Err(_) => {}
        }
        let store = &self.context.store;
        unless_conflict(store.save(&mut file).await)?;
        downloaded?;
        let robots = self.cache(good_until(&file).unwrap_or(now), &file.text);
        // The scheduler and `status` go by the pool's record.
        store.update(&(), |pool: &mut Pool| pool.set_crawl_delay(robots.crawl_delay())).await?;
        Ok(robots)
    }

    fn cached_if_fresh(&self) -> Option<Arc<Robots>> {
        let (until, robots) = self.cached.lock().clone()?;
        (self.context.now() < until).then_some(robots)
    }

    fn cache(&self, until: Time, text: &str) -> Arc<Robots> {
        let robots = Arc::new(Robots::parse(text.as_bytes()));
        *self.cached.lock() = Some((until, robots.clone()));
        robots
    }
}

/// Nothing, if it has never been read.
fn good_until(file: &RobotsFile) -> Option<Time> {
    Some(file.read_at? + MAX_AGE).max(file.failed_at.map(|failed_at| failed_at + RETRY_INTERVAL))
}

/// Follows RFC 9309, except that being told to stop pauses the pool as anywhere else. Returns nothing if it cannot be
/// fetched and the stored copy stands in.
async fn download(session: &mut Session<'_>, stored: &RobotsFile) -> Result<Option<Robots>, FetchError> {
    let mut moved_to = None;
    for _ in 0..=MAX_ROBOTS_REDIRECTS {
        let turn = session.take_turn(None).await?;
        let (turn, reply) = session.send_for_robots(turn, moved_to.take()).await?;
        let robots =
            match reply {
                RobotsReply::Rules(robots) => Some(robots),
                RobotsReply::Moved(url) => {
                    moved_to = Some(url);
                    None
                }
                RobotsReply::Failed(
                    Reply::ServerTrouble(_) | Reply::TimedOut(_) | Reply::Failed(_) | Reply::TooLarge,
                ) if stored.read_at.is_some() => None,
                RobotsReply::Failed(reply) => return Err(session.reject(turn, &reply, "robots.txt").await),
            };
        session.record(turn, RequestOutcome::Intermediate).await?;
        if moved_to.is_none() {
            return Ok(robots);
        }
    }
    Ok(Some(Robots::parse(b"")))
}
