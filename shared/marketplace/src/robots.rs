//! What `robots.txt` allows.

use chrono::TimeDelta;
use texting_robots::Robot;

pub const ROBOTS_PATH: &str = "/robots.txt";
const PRODUCT_TOKEN: &str = "mustit-seller-crawler";
const MAX_CRAWL_DELAY_SECONDS: f32 = 86_400.0;
/// RFC 9309 asks that at least this much be parsed.
const MAX_BYTES: usize = 500 * 1024;

/// The rules of a `robots.txt` for this crawler, or else for `*`.
pub struct Robots {
    text: String,
    rules: Option<Robot>,
}

impl Robots {
    /// A file that is empty or cannot be parsed allows everything.
    pub fn parse(body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(&body[..body.len().min(MAX_BYTES)]).into_owned();
        Self { rules: Robot::new(PRODUCT_TOKEN, text.as_bytes()).ok(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The gap that it asks for between requests, which is 0 if it names none.
    pub fn crawl_delay(&self) -> TimeDelta {
        let seconds = self.rules.as_ref().and_then(|rules| rules.delay).unwrap_or(0.0);
        TimeDelta::milliseconds((seconds.clamp(0.0, MAX_CRAWL_DELAY_SECONDS) * 1e3).round() as i64)
    }

    pub fn allows(&self, path: &str) -> bool {
        self.rules.as_ref().is_none_or(|rules| rules.allowed(path))
    }
}
