//! `robots.txt`: read once a day by one process, shared through the table, and cached in each.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_domain::{RequestOutcome, Setback, Time};
use crawler_marketplace::{ROBOTS_PATH, Reply, Robots};
use crawler_store::{RobotsFile, Stored};
use parking_lot::Mutex;

use super::{
    call::FetchError,
    session::{MAX_REDIRECTS, Session},
    turns::MAX_WAIT,
};
use crate::{Context, error::unless_conflict};

const MAX_AGE: TimeDelta = TimeDelta::days(1);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct RobotsPolicy {
    context: Context,
    /// With the time that it was read.
    cached: Mutex<Option<(Time, Arc<Robots>)>>,
}

impl RobotsPolicy {
    pub(super) fn new(context: Context) -> Self {
        Self { context, cached: Mutex::default() }
    }

    pub(super) async fn require_allowed(&self, session: &mut Session<'_>, path: &str) -> Result<(), FetchError> {
        if !self.context.settings.obey_robots || self.current(session).await?.allows(path) {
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
            match file.read_at {
                Some(read_at) if now - read_at < MAX_AGE || is_being_read => return Ok(self.cache(read_at, &file.text)),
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
        let downloaded = download(session).await;
        let now = self.context.now();
        file.reading_until = None;
        if let Ok(robots) = &downloaded {
            file.text = robots.text().to_owned();
            file.read_at = Some(now);
        }
        unless_conflict(self.context.store.save(&mut file).await)?;
        Ok(self.cache(now, downloaded?.text()))
    }

    fn cached_if_fresh(&self) -> Option<Arc<Robots>> {
        let (read_at, robots) = self.cached.lock().clone()?;
        (self.context.now() - read_at < MAX_AGE).then_some(robots)
    }

    fn cache(&self, read_at: Time, text: &str) -> Arc<Robots> {
        let robots = Arc::new(Robots::parse(text.as_bytes()));
        *self.cached.lock() = Some((read_at, robots.clone()));
        robots
    }
}

async fn download(session: &mut Session<'_>) -> Result<Robots, FetchError> {
    let mut path = ROBOTS_PATH.to_owned();
    let mut redirects = 0;
    loop {
        let turn = session.take_turn(None).await?;
        let robots = match session.send(&turn, &path, None).await {
            Reply::Ok(response) => Some(Robots::parse(&response.body)),
            Reply::Gone(_) | Reply::Unauthorized(_) | Reply::Rejected(_) => Some(Robots::parse(b"")),
            Reply::Redirected { path: next, .. } if redirects < MAX_REDIRECTS => {
                path = next;
                redirects += 1;
                None
            }
            reply => return Err(session.reject(turn, &reply, "robots.txt").await),
        };
        session.record(turn, RequestOutcome::Intermediate).await?;
        if let Some(robots) = robots {
            return Ok(robots);
        }
    }
}
