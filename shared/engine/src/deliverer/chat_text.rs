//! Events and problems as lines that a person can read in Slack.

use crawler_contract::{Change, Event, EventType, NoticeType, ProblemNotice, Product, shortened};
use crawler_domain::EventReason;
use crawler_marketplace::parse_web_url;
use num_format::{Locale, ToFormattedString};
use serde_json::Value;

use crate::ChatMessage;

/// With these, any one line fits in a message, however much of it is escaped.
const MAX_CHANGES_SHOWN: usize = 6;
const MAX_TEXT_CHARS: usize = 80;
const MAX_LINE_CHARS: usize = 500;
const MAX_LINK_BYTES: usize = 200;

pub(crate) fn of_sample() -> ChatMessage {
    let mut message = ChatMessage::default();
    message.add_line("This is a test from the MUSTIT seller crawler.");
    message
}

pub(super) fn of_event(event: &Event) -> String {
    let product = &event.data.product;
    let news = match (event.kind, event.data.reason) {
        (EventType::ProductRemoved, _) => "removed".to_owned(),
        (EventType::ProductUpdated, _) => describe_changes(&event.data.changes, product),
        (_, reason) => {
            let arrival = match reason {
                EventReason::New => "new",
                EventReason::Returned => "back",
                _ => "listed",
            };
            format!("{arrival} at {}{}", won(product.price), if product.sold_out { ", sold out" } else { "" })
        }
    };
    let line = format!("{} ({}): {news}", shortened(&product.name, MAX_TEXT_CHARS), product.seller_id);
    let link = product.url.as_deref().and_then(|url| parse_web_url(url).ok()).map(String::from);
    let link = link.filter(|link| link.len() <= MAX_LINK_BYTES).unwrap_or_else(|| format!("item {}", product.item_no));
    escaped(&format!("{} {link}", shortened(&line, MAX_LINE_CHARS)))
}

pub(super) fn of_notice(ProblemNotice { kind, data: problem, .. }: &ProblemNotice) -> String {
    let message = shortened(&problem.message, MAX_LINE_CHARS);
    escaped(&match kind {
        NoticeType::ProblemRaised => {
            format!("Problem: {message} ({}). {} Next: {}", problem.kind, problem.advice, problem.action)
        }
        NoticeType::ProblemEnded => format!("Resolved: {message} ({})", problem.kind),
    })
}

fn describe_changes(changes: &[Change], product: &Product) -> String {
    let mut parts: Vec<_> = changes.iter().take(MAX_CHANGES_SHOWN).map(|change| describe(change, product)).collect();
    if changes.len() > MAX_CHANGES_SHOWN {
        parts.push(format!("and {} more", changes.len() - MAX_CHANGES_SHOWN));
    }
    parts.join("; ")
}

fn describe(change: &Change, product: &Product) -> String {
    let Change { field, from, to } = change;
    let prices = |name: &str| {
        let [from, to] = [from, to].map(|side| side.as_u64().map_or_else(|| "none".to_owned(), won));
        format!("{name} {from} → {to}")
    };
    match field.as_str() {
        "price" => match from.as_u64().zip(to.as_u64()).filter(|(from, to)| from > to) {
            Some((from, to)) => format!("{} (-{}%)", prices("price"), (from - to) * 100 / from),
            None => prices("price"),
        },
        "sellingPrice" => prices("price before coupons"),
        "originalPrice" => prices("list price"),
        "shipping.fee" => prices("shipping fee"),
        "discountRate" => format!("discount {}% → {}%", plain(from), plain(to)),
        "soldOut" => if *to == true { "sold out" } else { "back in stock" }.to_owned(),
        "listed" => if *to == true { "listed again" } else { "no longer listed" }.to_owned(),
        "unlistedReason" => format!("still not listed ({})", plain(to)),
        "totalStock" => format!("stock {} → {}", plain(from), plain(to)),
        "description" | "images" | "categories" => format!("{field} changed"),
        field => match change.of_option(product).map(|(name, field)| (shortened(&name, MAX_TEXT_CHARS), field)) {
            Some((name, Some(field))) => format!("{name} {field} {} → {}", plain(from), plain(to)),
            Some((name, None)) => format!("{name} {}", if to.is_null() { "withdrawn" } else { "added" }),
            None => format!("{field} {} → {}", plain(from), plain(to)),
        },
    }
}

fn won(amount: u64) -> String {
    format!("₩{}", amount.to_formatted_string(&Locale::en))
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => shortened(text, MAX_TEXT_CHARS),
        other => other.to_string(),
    }
}

/// Sellers' text must not mention anyone, disguise a link, or start a line of its own.
fn escaped(text: &str) -> String {
    let breaks_the_line = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(breaks_the_line, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
