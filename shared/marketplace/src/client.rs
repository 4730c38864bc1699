//! Makes one request, and sorts its reply by what the crawler must do about it.

use std::{fmt, sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_domain::{AgentId, Time, Token};
use http::{HeaderMap, HeaderName, HeaderValue, header};
use url::{Position, Url};

use crate::{ROBOTS_PATH, Request, Response, Robots, Transport, TransportError, parse_web_url, paths::SEARCH_PATH};

const MAX_RETRY_AFTER: TimeDelta = TimeDelta::days(365);

/// RFC 9309 asks that at least this many be followed. Past them, the file counts as missing.
pub const MAX_ROBOTS_REDIRECTS: u32 = 5;

/// Whether a cache on the way may answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Any,
    Live,
}

/// What became of one request for `robots.txt`.
pub enum RobotsReply {
    /// A file that is missing allows everything.
    Rules(Robots),
    /// Perhaps to another host.
    Moved(Url),
    Failed(Reply),
}

/// What became of one request.
pub enum Reply {
    Ok(Response),
    /// To `path` on the same host.
    Redirected {
        path: String,
        response: Response,
    },
    /// 404 or 410, and how long a cache had kept that.
    Gone(u16, TimeDelta),
    /// 400 or 401: how the marketplace answers a bad token.
    Unauthorized(u16),
    Forbidden(RetryAfter),
    TooManyRequests(RetryAfter),
    /// A 503 that says when to come back.
    Maintenance(RetryAfter),
    /// Any other 5xx.
    ServerTrouble(String),
    TimedOut(Duration),
    /// Any other status.
    Rejected(u16),
    TooLarge,
    /// No answer came, or it led to another host.
    Failed(String),
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok(response) => write!(f, "HTTP {}", response.status),
            Self::Redirected { response, .. } => write!(f, "HTTP {}, one redirect too many", response.status),
            Self::Gone(status, _) | Self::Unauthorized(status) | Self::Rejected(status) => write!(f, "HTTP {status}"),
            Self::Forbidden(_) => f.write_str("HTTP 403"),
            Self::TooManyRequests(_) => f.write_str("HTTP 429"),
            Self::Maintenance(_) => f.write_str("HTTP 503"),
            Self::TimedOut(limit) => write!(f, "no whole answer came within {limit:?}"),
            Self::TooLarge => TransportError::TooLarge.fmt(f),
            Self::ServerTrouble(cause) | Self::Failed(cause) => f.write_str(cause),
        }
    }
}

/// A `Retry-After` header, as a delay, a date, both (a date seen from the server's own clock) or neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RetryAfter {
    delay: Option<TimeDelta>,
    date: Option<Time>,
}

impl RetryAfter {
    pub fn from_headers(headers: &HeaderMap) -> Self {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let date_in = |name| text(name).and_then(|text| httpdate::parse_http_date(text).ok()).map(Time::from);
        let seconds =
            text(header::RETRY_AFTER).and_then(|text| text.parse::<f64>().ok()).filter(|seconds| *seconds > 0.0);
        let date = date_in(header::RETRY_AFTER);
        let delay = match seconds {
            Some(seconds) => Some(TimeDelta::seconds(seconds.ceil().min(MAX_RETRY_AFTER.as_seconds_f64()) as i64)),
            None => date.zip(date_in(header::DATE)).map(|(date, server_now)| date - server_now),
        };
        Self { delay, date }
    }

    /// How long to wait after the answer to a request sent at `now`.
    pub fn delay(self, now: Time) -> Option<TimeDelta> {
        self.resolve(now).map(|until| until - now)
    }

    /// The later of its readings, so that a skewed clock never shortens it. A time already past says nothing.
    pub fn resolve(self, now: Time) -> Option<Time> {
        let latest = self.date.max(self.delay.map(|delay| now + delay));
        latest.filter(|&time| time > now).map(|time| time.min(now + MAX_RETRY_AFTER))
    }
}

#[derive(Clone)]
pub struct Marketplace {
    base: Url,
    timeout: Duration,
    transport: Arc<dyn Transport>,
}

impl Marketplace {
    /// `timeout` covers the whole exchange, body included.
    pub fn new(base: Url, timeout: Duration, transport: Arc<dyn Transport>) -> Self {
        Self { base, timeout, transport }
    }

    /// Sends exactly one request for `path`, which may hold a query.
    pub async fn get(&self, path: &str, agent: AgentId, token: Option<&Token>, freshness: Freshness) -> Reply {
        let Some(url) = self.on_own_host(&self.base, path) else {
            return Reply::Failed(format!("{path:.100} is not a path on the marketplace"));
        };
        let mut headers = headers_for(&url, agent, token);
        if freshness == Freshness::Live {
            headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        }
        match self.exchange(&url, headers).await {
            Ok(response) => self.classify(&url, response),
            Err(reply) => reply,
        }
    }

    /// Sends exactly one request for `robots.txt`, or for where it has moved to. It never carries a token.
    pub async fn get_robots(&self, moved_to: Option<Url>, agent: AgentId) -> RobotsReply {
        let url = moved_to.unwrap_or_else(|| {
            let mut url = self.base.clone();
            url.set_path(ROBOTS_PATH);
            url
        });
        let response = match self.exchange(&url, headers_for(&url, agent, None)).await {
            Ok(response) => response,
            Err(reply) => return RobotsReply::Failed(reply),
        };
        match response.status {
            200..=299 => RobotsReply::Rules(Robots::parse(&response.body)),
            300..=399 => {
                let target =
                    location(&response).and_then(|location| parse_web_url(url.join(location).ok()?.as_str()).ok());
                target.map_or_else(|| RobotsReply::Rules(Robots::parse(b"")), RobotsReply::Moved)
            }
            403 | 429 | 500.. => RobotsReply::Failed(self.classify(&url, response)),
            _ => RobotsReply::Rules(Robots::parse(b"")),
        }
    }

    async fn exchange(&self, url: &Url, headers: HeaderMap) -> Result<Response, Reply> {
        let request = Request { headers, url: url.clone() };
        match tokio::time::timeout(self.timeout, self.transport.get(request)).await {
            Ok(Ok(response)) => Ok(response),
            Ok(Err(TransportError::TooLarge)) => Err(Reply::TooLarge),
            Ok(Err(TransportError::Broken(cause))) => Err(Reply::Failed(cause)),
            Err(_) => Err(Reply::TimedOut(self.timeout)),
        }
    }

    fn classify(&self, url: &Url, response: Response) -> Reply {
        match response.status {
            200..=299 => Reply::Ok(response),
            301 | 302 | 303 | 307 | 308 => {
                match location(&response).and_then(|location| self.on_own_host(url, location)) {
                    Some(target) => Reply::Redirected {
                        path: target[Position::BeforePath..Position::AfterQuery].to_owned(),
                        response,
                    },
                    None => Reply::Failed(format!("HTTP {} redirects away from the marketplace", response.status)),
                }
            }
            400 | 401 => Reply::Unauthorized(response.status),
            403 => Reply::Forbidden(RetryAfter::from_headers(&response.headers)),
            404 | 410 => Reply::Gone(response.status, response.age()),
            429 => Reply::TooManyRequests(RetryAfter::from_headers(&response.headers)),
            503 if RetryAfter::from_headers(&response.headers) != RetryAfter::default() => {
                Reply::Maintenance(RetryAfter::from_headers(&response.headers))
            }
            500..=599 => Reply::ServerTrouble(format!("HTTP {}", response.status)),
            status => Reply::Rejected(status),
        }
    }

    fn on_own_host(&self, from: &Url, reference: &str) -> Option<Url> {
        from.join(reference).ok().filter(|url| url.origin() == self.base.origin())
    }
}

fn location(response: &Response) -> Option<&str> {
    response.headers.get(header::LOCATION)?.to_str().ok()
}

fn headers_for(url: &Url, agent: AgentId, token: Option<&Token>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let mut set = |name: HeaderName, text: &str| {
        // A `Token` is printable ASCII by construction, so no header is ever dropped here.
        if let Some(value) = HeaderValue::from_str(text).ok().filter(|value| !value.is_empty()) {
            headers.insert(name, value);
        }
    };
    set(header::USER_AGENT, &agent.user_agent());
    if let Some(token) = token {
        set(header::AUTHORIZATION, &format!("Bearer {}", token.expose_bearer()));
        set(header::COOKIE, token.expose_cookies());
    } else {
        // The token comes with the home page, which is asked for as a browser would.
        set(header::ACCEPT, "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8");
        set(header::ACCEPT_LANGUAGE, "ko-KR,ko;q=0.9,en-US;q=0.8,en;q=0.7");
    }
    if url.path() == SEARCH_PATH {
        set(HeaderName::from_static("x-route-token"), "Next-Route-Token");
    }
    headers
}
