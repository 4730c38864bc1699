//! The settings that `serve` and the functions share. `docs/settings.md` describes each.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use chrono::TimeDelta;
use crawler_domain::{Backoff, Pool, Reserve, RuleName};
use crawler_marketplace::{DEFAULT_MINISHOP_PATH, Marketplace, Paths, Transport, parse_web_url};
use secrecy::SecretString;
use url::Url;

use crate::{Limits, time::as_duration};

const RATES: RangeInclusive<f64> = 0.001..=1e6;
const SECONDS: RangeInclusive<f64> = 0.001..=2_592_000.0;
/// A seller id of 49 characters must still fit a rule name.
const MAX_RULE_PREFIX_LENGTH: usize = 15;

/// It never quotes the value, which may be a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} {rule}")]
pub struct BadSetting {
    name: &'static str,
    rule: String,
}

impl BadSetting {
    pub fn new(name: &'static str, rule: impl Into<String>) -> Self {
        Self { name, rule: rule.into() }
    }
}

/// Settings by name. A blank one counts as not set.
#[derive(Clone, Default)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        Self(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect())
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn require(&self, name: &'static str) -> Result<&str, BadSetting> {
        self.get(name).ok_or_else(|| BadSetting::new(name, "must be set"))
    }

    pub fn flag(&self, name: &'static str, default: bool) -> Result<bool, BadSetting> {
        match self.get(name).map(str::to_ascii_lowercase).as_deref() {
            None => Ok(default),
            Some("true" | "1") => Ok(true),
            Some("false" | "0") => Ok(false),
            Some(_) => Err(BadSetting::new(name, "must be true or false")),
        }
    }

    pub fn log_level(&self) -> Result<tracing::Level, BadSetting> {
        const NAME: &str = "CRAWLER_LOG";
        self.get(NAME)
            .unwrap_or("info")
            .parse()
            .map_err(|_| BadSetting::new(NAME, "must be error, warn, info or debug"))
    }

    pub fn api_key(&self) -> Result<Option<SecretString>, BadSetting> {
        const NAME: &str = "CRAWLER_API_KEY";
        match self.get(NAME) {
            Some(key) if key.len() < 16 || !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(BadSetting::new(NAME, "must be at least 16 ASCII characters with no spaces"))
            }
            key => Ok(key.map(SecretString::from)),
        }
    }

    pub(crate) fn url(&self, name: &'static str) -> Result<Option<Url>, BadSetting> {
        self.get(name)
            .map(|text| parse_web_url(text).map_err(|rule| BadSetting::new(name, rule.to_string())))
            .transpose()
    }

    fn number(&self, name: &'static str, default: f64, range: RangeInclusive<f64>) -> Result<f64, BadSetting> {
        let number = self.get(name).map_or(Some(default), |text| text.parse().ok());
        let bad = || BadSetting::new(name, format!("must be a number from {} to {}", range.start(), range.end()));
        number.filter(|number| range.contains(number)).ok_or_else(bad)
    }

    fn span(&self, name: &'static str, default: f64, range: RangeInclusive<f64>) -> Result<TimeDelta, BadSetting> {
        Ok(TimeDelta::milliseconds((self.number(name, default, range)? * 1e3).round() as i64))
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub marketplace_url: Url,
    pub paths: Paths,
    pub obey_robots: bool,
    pub limits: Limits,
    pub(crate) request_timeout: TimeDelta,
    pub delivery_timeout: TimeDelta,
    pub(crate) first_pause: TimeDelta,
    pub(crate) agent_recovery: TimeDelta,
    pub(crate) task_backoff: Backoff,
    pub(crate) delivery_backoff: Backoff,
    pub(crate) lease: TimeDelta,
    pub history: TimeDelta,
    pub(crate) rule_prefix: String,
    pub(crate) rule_target: String,
}

impl Settings {
    pub fn read(env: &Environment) -> Result<Self, BadSetting> {
        let request_timeout = env.span("CRAWLER_REQUEST_TIMEOUT_SECONDS", 20.0, 0.1..=30.0)?;
        Ok(Self {
            marketplace_url: marketplace_url(env)?,
            paths: Paths { minishop_path: minishop_path(env)? },
            obey_robots: env.flag("CRAWLER_OBEY_ROBOTS", true)?,
            limits: Limits {
                agent_per_hour: env.number("CRAWLER_AGENT_PER_HOUR", 80.0, 1.0..=1e9)? as u32,
                agent_per_second: env.number("CRAWLER_AGENT_PER_SECOND", 1.0, RATES)?,
                pool_per_second: env.number("CRAWLER_POOL_PER_SECOND", 2.0, RATES)?,
                lease: request_timeout + TimeDelta::seconds(5),
                crawl_delay: TimeDelta::zero(),
                reserve: Reserve::of_share(env.number("CRAWLER_RESERVE_SHARE", 0.1, 0.0..=Reserve::MAX_SHARE)?),
            },
            request_timeout,
            delivery_timeout: env.span("CRAWLER_WEBHOOK_TIMEOUT_SECONDS", 10.0, 0.1..=25.0)?,
            first_pause: env.span("CRAWLER_PAUSE_SECONDS", 60.0, SECONDS)?,
            agent_recovery: env.span("CRAWLER_AGENT_RECOVERY_SECONDS", 3600.0, SECONDS)?,
            task_backoff: Backoff::starting_at(env.span("CRAWLER_TASK_BACKOFF_SECONDS", 30.0, SECONDS)?),
            delivery_backoff: Backoff::starting_at(env.span("CRAWLER_DELIVERY_BACKOFF_SECONDS", 60.0, SECONDS)?),
            lease: env.span("CRAWLER_LEASE_SECONDS", 120.0, 0.5..=86_400.0)?,
            history: TimeDelta::days(env.number("CRAWLER_HISTORY_DAYS", 365.0, 7.0..=3_650.0)? as i64),
            rule_prefix: rule_prefix(env)?,
            rule_target: env.get("CRAWLER_TRIGGER_ARN").unwrap_or("local").to_owned(),
        })
    }

    /// The limits with the gap that robots.txt asks for, if it is obeyed.
    pub(crate) fn limits_for(&self, pool: &Pool) -> Limits {
        if self.obey_robots { self.limits.slowed_by(pool.crawl_delay) } else { self.limits }
    }

    pub fn marketplace(&self, transport: Arc<dyn Transport>) -> Marketplace {
        let timeout = as_duration(self.request_timeout);
        Marketplace::new(self.marketplace_url.clone(), timeout, transport)
    }
}

fn marketplace_url(env: &Environment) -> Result<Url, BadSetting> {
    const NAME: &str = "CRAWLER_MARKETPLACE_URL";
    match env.url(NAME)? {
        None => Err(BadSetting::new(NAME, "must be set; it has no default, so nothing is crawled by accident")),
        Some(url) if url.path() != "/" || url.query().is_some() => {
            Err(BadSetting::new(NAME, "must be a scheme and a host, with no path"))
        }
        Some(url) => Ok(url),
    }
}

fn minishop_path(env: &Environment) -> Result<String, BadSetting> {
    const NAME: &str = "CRAWLER_MINISHOP_PATH";
    let path = env.get(NAME).unwrap_or(DEFAULT_MINISHOP_PATH);
    let is_plain = path.bytes().all(|byte| byte.is_ascii_graphic() && !b"?#\\".contains(&byte));
    if path.starts_with('/') && !path.starts_with("//") && is_plain {
        Ok(path.to_owned())
    } else {
        Err(BadSetting::new(NAME, "must be a path that starts with / and has no query"))
    }
}

fn rule_prefix(env: &Environment) -> Result<String, BadSetting> {
    const NAME: &str = "CRAWLER_RULE_PREFIX";
    let prefix = env.get(NAME).unwrap_or("mustit-crawler-");
    if prefix.len() <= MAX_RULE_PREFIX_LENGTH && prefix.parse::<RuleName>().is_ok() {
        Ok(prefix.to_owned())
    } else {
        Err(BadSetting::new(NAME, format!("must be 1 to {MAX_RULE_PREFIX_LENGTH} of A-Z a-z 0-9 . _ -")))
    }
}
