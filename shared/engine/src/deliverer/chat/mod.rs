//! Events and problems as lines that a person can read in Slack, in the destination's language.

mod changes;
mod korean_problems;
mod words;

use crawler_contract::{Event, EventType, NoticeType, ProblemNotice, shortened};
use crawler_domain::{EventReason, Language};
use crawler_marketplace::parse_web_url;

use self::{
    changes::{MAX_TEXT_CHARS, describe_changes, fall},
    words::Words,
};
use crate::ChatMessage;

/// With these, any one line fits in a message, however much of it is escaped.
const MAX_LINE_CHARS: usize = 500;
const MAX_LINK_BYTES: usize = 200;

pub(crate) fn of_sample(language: Language) -> ChatMessage {
    let mut message = ChatMessage::default();
    message.add_line(Words::of(language).sample);
    message
}

pub(super) fn of_event(event: &Event, language: Language) -> String {
    let (product, words) = (&event.data.product, Words::of(language));
    let news = match (event.kind, event.data.reason) {
        (EventType::ProductRemoved, _) => words.removed.to_owned(),
        (EventType::ProductUpdated, _) => describe_changes(&event.data.changes, product, words),
        (_, reason) => {
            let arrival = match reason {
                EventReason::New => words.new_at,
                EventReason::Returned => words.back_at,
                _ => words.listed_at,
            };
            let fall = event.data.previous_price.map(|from| fall(from, product.price)).unwrap_or_default();
            let sold_out = if product.sold_out { format!(", {}", words.sold_out) } else { String::new() };
            format!("{arrival} {}{fall}{sold_out}", (words.won)(product.price))
        }
    };
    let line = format!("{} ({}): {news}", shortened(&product.name, MAX_TEXT_CHARS), product.seller_id);
    let link = product.url.as_deref().and_then(|url| parse_web_url(url).ok()).map(String::from);
    let link = link.filter(|link| link.len() <= MAX_LINK_BYTES);
    let link = link.unwrap_or_else(|| format!("{} {}", words.item, product.item_no));
    escaped(&format!("{} {link}", shortened(&line, MAX_LINE_CHARS)))
}

pub(super) fn of_notice(ProblemNotice { kind, data: problem, .. }: &ProblemNotice, language: Language) -> String {
    let words = Words::of(language);
    let (message, advice) = match language {
        Language::En => (problem.message.clone(), problem.advice.as_str()),
        Language::Ko => (korean_problems::message(problem), korean_problems::advice(problem.kind)),
    };
    let message = shortened(&message, MAX_LINE_CHARS);
    escaped(&match kind {
        NoticeType::ProblemRaised => {
            format!("{}: {message} ({}). {advice} {}: {}", words.problem, problem.kind, words.next, problem.action)
        }
        NoticeType::ProblemEnded => format!("{}: {message} ({})", words.resolved, problem.kind),
    })
}

/// Sellers' text must not mention anyone, disguise a link, or start a line of its own.
fn escaped(text: &str) -> String {
    let breaks_the_line = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(breaks_the_line, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
