//! The guest token that the marketplace gives a visitor.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use cookie::Cookie;
use crawler_domain::{Time, Token};
use http::{HeaderMap, header};

use crate::Unreadable;

pub const TOKEN_PATH: &str = "/";
const COMPANION_COOKIES: [&str; 2] = ["nid", "mustit_uid"];
const ASSUMED_LIFETIME: TimeDelta = TimeDelta::hours(2);
const MAX_LIFETIME: TimeDelta = TimeDelta::days(30);

#[derive(Debug)]
pub struct GuestToken {
    pub token: Token,
    pub expires_at: Time,
    /// Cookies that should have come with the token. The search is said to need them all.
    pub missing_cookies: Vec<&'static str>,
}

/// Reads the cookies that the home page sets.
pub fn parse_guest_token(headers: &HeaderMap, now: Time) -> Result<GuestToken, Unreadable> {
    let lines = headers.get_all(header::SET_COOKIE).iter().filter_map(|value| value.to_str().ok());
    let cookies: BTreeMap<String, Cookie> =
        lines.filter_map(|line| Cookie::parse(line).ok()).map(|cookie| (cookie.name().to_owned(), cookie)).collect();
    let bearer = cookies.get("token").ok_or_else(|| Unreadable::new("the token cookie", "is missing"))?;
    let companions: Vec<_> =
        COMPANION_COOKIES.iter().filter_map(|&name| Some(format!("{name}={}", cookies.get(name)?.value()))).collect();
    let token = Token::new(bearer.value_trimmed(), &companions.join("; "))
        .map_err(|invalid| Unreadable::new("the token cookie", invalid.rule.to_string()))?;
    let missing_cookies = COMPANION_COOKIES.into_iter().filter(|&name| !cookies.contains_key(name)).collect();
    Ok(GuestToken { token, missing_cookies, expires_at: now + lifetime(bearer, now) })
}

/// A lifetime that is already over comes from a skewed clock. The marketplace will say when the token is really bad.
fn lifetime(cookie: &Cookie, now: Time) -> TimeDelta {
    let by_age = cookie.max_age().map(|age| age.whole_seconds());
    let by_date = || cookie.expires_datetime().map(|date| date.unix_timestamp() - now.timestamp());
    let seconds = by_age.or_else(by_date).filter(|&seconds| seconds > 0);
    seconds.map_or(ASSUMED_LIFETIME, |seconds| TimeDelta::seconds(seconds.min(MAX_LIFETIME.num_seconds())))
}
