//! Reads a response without being told which endpoint it came from.

use crawler_domain::{ListingKind, TaskType};

use crate::{Unreadable, body::decode, detail::read_detail, options::read_options, parse_listing};

/// Checks that a body is an answer of this kind, whichever seller or product it is about.
pub fn check_readable(kind: TaskType, body: &[u8]) -> Result<(), Unreadable> {
    match kind {
        TaskType::Minishop => parse_listing(ListingKind::Minishop, body).map(drop),
        TaskType::Search => parse_listing(ListingKind::Search, body).map(drop),
        TaskType::ProductDetail => read_detail(None, body).map(drop),
        TaskType::ProductOption => read_options(None, body).map(drop),
    }
}

/// Whether a body that could not be understood is at least the API's. A challenge or maintenance page is not.
pub fn is_json(body: &[u8]) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(&decode(body)).is_ok()
}
