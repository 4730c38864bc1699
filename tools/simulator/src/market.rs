//! Turns a request into an answer.

use std::{collections::BTreeMap, time::Duration};

use chrono::TimeDelta;
use http::HeaderMap;
use serde::Serialize;

use crate::{Catalogue, Item, Quirks, Route, Time, bodies::Bodies, policing::Police};

const SEARCH_PAGE: usize = 40;

/// A bad answer in place of the ordinary one.
#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    Status(u16),
    RetryAfterSeconds(u32),
    RetryAfterDate(Time),
    /// A 503 with this `Retry-After`.
    Maintenance(u32),
    /// A 200 with this body.
    Body(String),
    /// The ordinary body, cut off halfway.
    Truncated,
    /// The ordinary answer, late.
    Slow(Duration),
    Redirect(String),
    /// The answer that the cache has kept, with its `Age`, if that is over a minute. It ignores `no-cache`.
    OldCopy,
}

pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    pub delay: Duration,
}

impl Answer {
    fn new(status: u16, body: impl Into<String>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), delay: Duration::ZERO }
    }

    fn refusal(status: u16) -> Self {
        Self::new(status, r#"{"message":"no"}"#)
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    fn spoiled_by(self, trouble: Trouble) -> Self {
        match trouble {
            Trouble::Status(status) => Self::refusal(status),
            Trouble::RetryAfterSeconds(seconds) => Self::refusal(429).with("retry-after", seconds),
            Trouble::RetryAfterDate(date) => {
                Self::refusal(429).with("retry-after", httpdate::fmt_http_date(date.into()))
            }
            Trouble::Maintenance(seconds) => Self::refusal(503).with("retry-after", seconds),
            Trouble::Body(body) => Self::new(200, body),
            Trouble::Truncated => {
                Self::new(self.status, &self.body[..self.body.floor_char_boundary(self.body.len() / 2)])
            }
            Trouble::Slow(delay) => Self { delay, ..self },
            Trouble::Redirect(location) => Self::refusal(302).with("location", location),
            Trouble::OldCopy => self,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    pub at: Time,
    pub agent: String,
    #[serde(flatten)]
    pub route: Route,
    pub status: u16,
    pub broken_limit: Option<&'static str>,
    /// It asked caches not to answer.
    pub no_cache: bool,
}

type Troublemaker = Box<dyn FnMut(&Route, Time) -> Option<Trouble> + Send>;

#[derive(Default)]
pub struct Market {
    pub catalogue: Catalogue,
    pub quirks: Quirks,
    pub log: Vec<Logged>,
    /// Each token's agent and end.
    tokens: BTreeMap<String, (String, Time)>,
    tokens_issued: u64,
    /// By path and query.
    cache: BTreeMap<String, (Time, String)>,
    police: Police,
    troublemaker: Option<Troublemaker>,
}

impl Market {
    /// Asks `troublemaker` about every request from now on.
    pub fn make_trouble(&mut self, troublemaker: impl FnMut(&Route, Time) -> Option<Trouble> + Send + 'static) {
        self.troublemaker = Some(Box::new(troublemaker));
    }

    pub fn calm_down(&mut self) {
        self.troublemaker = None;
    }

    pub fn expire_tokens(&mut self) {
        self.tokens.clear();
    }

    /// `target` is a path and its query.
    pub fn answer(&mut self, target: &str, headers: &HeaderMap, now: Time) -> Answer {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let (route, agent) = (Route::of(target, &self.quirks.minishop_path), header("user-agent"));
        let broken_limit = self.quirks.limits.and_then(|limits| self.police.count(limits, agent, now));
        let token = header("authorization").strip_prefix("Bearer ").and_then(|token| self.tokens.get(token));
        let is_known =
            token.is_some_and(|(owner, ends)| owner == agent && now < *ends) && header("cookie").contains("nid=");
        let mut answer = match &route {
            _ if broken_limit.is_some() => Answer::refusal(429),
            Route::Search { .. } if header("x-route-token") != "Next-Route-Token" => Answer::refusal(404),
            route if route.is_data() && !is_known => Answer::refusal(400),
            Route::Home => self.issue_token(agent, now),
            route => self.ordinary_answer(route),
        };
        if let Some(trouble) = self.troublemaker.as_mut().and_then(|troublemaker| troublemaker(&route, now)) {
            let is_old_copy = trouble == Trouble::OldCopy && answer.status != 429 && is_known;
            answer = self.old_copy(target, now).filter(|_| is_old_copy).unwrap_or_else(|| answer.spoiled_by(trouble));
        } else if self.quirks.has_cache && route.is_data() && answer.status == 200 {
            self.cache.entry(target.to_owned()).or_insert_with(|| (now, answer.body.clone()));
        }
        self.log.push(Logged {
            at: now,
            agent: agent.to_owned(),
            route,
            status: answer.status,
            broken_limit,
            no_cache: header("cache-control") == "no-cache",
        });
        answer
    }

    pub fn empty_cache(&mut self) {
        self.cache.clear();
    }

    fn old_copy(&self, target: &str, now: Time) -> Option<Answer> {
        let (kept_at, body) = self.cache.get(target).filter(|(at, _)| now - *at > TimeDelta::minutes(1))?;
        Some(Answer::new(200, body).with("age", (now - *kept_at).num_seconds()))
    }

    fn issue_token(&mut self, agent: &str, now: Time) -> Answer {
        self.tokens_issued += 1;
        let token = format!("guest-token-{:08}", self.tokens_issued);
        self.tokens.retain(|_, (_, ends)| now < *ends);
        self.tokens.insert(token.clone(), (agent.to_owned(), now + TimeDelta::hours(2)));
        (Answer::new(200, "<html></html>").with("set-cookie", format!("token={token}; Max-Age=7200; Path=/")))
            .with("set-cookie", "nid=n; Path=/")
            .with("set-cookie", "mustit_uid=u; Path=/")
    }

    fn ordinary_answer(&self, route: &Route) -> Answer {
        let bodies = Bodies { quirks: &self.quirks, noise: self.log.len() };
        let about = |item, body: fn(&Bodies<'_>, &Item) -> String| match self.catalogue.items.get(item) {
            Some(item) => Answer::new(200, body(&bodies, item)),
            None => Answer::refusal(self.quirks.gone_status).spoiled_by(
                match (&self.quirks.gone_body, &self.quirks.gone_redirect) {
                    (Some(body), _) => Trouble::Body(body.clone()),
                    (_, Some(location)) => Trouble::Redirect(location.clone()),
                    _ => Trouble::Status(self.quirks.gone_status),
                },
            ),
        };
        match route {
            Route::Robots => self.quirks.robots.as_ref().map_or(Answer::refusal(404), |text| Answer::new(200, text)),
            Route::Minishop { seller, page, size } => self.minishop_page(&bodies, seller, *page, *size),
            Route::Search { keyword, page } => self.search_page(&bodies, keyword, *page),
            Route::Detail { item } => about(item, |bodies, item| bodies.detail(item)),
            Route::Options { item } => about(item, |bodies, item| bodies.options(item)),
            Route::Home | Route::Unknown => Answer::refusal(404),
        }
    }

    fn minishop_page(&self, bodies: &Bodies, seller: &str, page: usize, size: usize) -> Answer {
        let is_theirs = |item: &Item| item.seller == seller || item.also_listed_by.as_deref() == Some(seller);
        let items = self.catalogue.newest_first(|item| self.quirks.lists(item) && is_theirs(item));
        let place = page.saturating_sub(self.quirks.first_page);
        let shown = items.chunks(size.min(self.quirks.largest_page).max(1)).nth(place);
        match self.quirks.missing_page_status {
            Some(status) if page < self.quirks.first_page || (shown.is_none() && place > 0) => Answer::refusal(status),
            _ => Answer::new(200, bodies.minishop(shown.unwrap_or_default(), items.len() + self.quirks.phantom_items)),
        }
    }

    fn search_page(&self, bodies: &Bodies, keyword: &str, page: usize) -> Answer {
        let items = self
            .catalogue
            .newest_first(|item| self.quirks.lists(item) && (item.seller == keyword || item.name.contains(keyword)));
        let is_last = page.saturating_mul(SEARCH_PAGE) >= items.len();
        let next = if is_last { self.quirks.search_loops.then_some(2) } else { Some(page + 1) };
        let next =
            next.map(|page| format!("/v1/search/items?keyword={keyword}&sort=LATEST&pageNo={page}&previousIdx=0%2C0"));
        Answer::new(200, bodies.search(items.chunks(SEARCH_PAGE).nth(page - 1).unwrap_or_default(), next))
    }
}
