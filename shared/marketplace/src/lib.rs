//! The MUSTIT protocol: builds requests, classifies replies, and turns bodies into domain readings.
//!
//! One call is one request. Limits, retries and redirects are the caller's, because each needs a grant.

mod any_endpoint;
mod body;
mod client;
mod description;
mod detail;
mod guest_token;
mod json;
mod listing;
mod options;
mod paths;
mod resolver;
mod robots;
mod transport;

pub use any_endpoint::{check_readable, is_json};
pub use client::{Freshness, MAX_ROBOTS_REDIRECTS, Marketplace, Reply, RetryAfter, RobotsReply};
pub use description::inert_description;
pub use detail::parse_detail;
pub use guest_token::{GuestToken, TOKEN_PATH, parse_guest_token};
pub use json::{Unreadable, is_active_address};
pub use listing::{ListingEntry, ListingPage, parse_listing};
pub use options::parse_options;
pub use paths::{DEFAULT_MINISHOP_PATH, OTHER_MINISHOP_PATH, Paths};
pub use resolver::GuardedResolver;
pub use robots::{ROBOTS_PATH, Robots};
pub use transport::{
    HttpTransport, MAX_BODY_BYTES, Request, Response, Transport, TransportError, describe, http_client,
    install_tls_provider, parse_web_url,
};
