//! A response's bytes as text. A broken character becomes U+FFFD, and costs nothing else.

use std::borrow::Cow;

const ESCAPE_BYTES: usize = r"\uD83D".len();

pub(crate) fn decode(body: &[u8]) -> Cow<'_, str> {
    let mut text = String::from_utf8_lossy(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body));
    for place in lone_surrogates(&text) {
        text.to_mut().replace_range(place..place + ESCAPE_BYTES, r"\uFFFD");
    }
    text
}

/// Where JSON escapes half of a character, as a server does that cuts a text to length in UTF-16.
fn lone_surrogates(text: &str) -> Vec<usize> {
    let unit_at = |place: usize| {
        let digits = text.get(place..place + ESCAPE_BYTES)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut lone = Vec::new();
    let mut next = 0;
    for (place, _) in text.match_indices('\\') {
        if place < next {
            continue;
        }
        // An escaped backslash starts no escape.
        next = place + 2;
        match (unit_at(place), unit_at(place + ESCAPE_BYTES)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next = place + 2 * ESCAPE_BYTES,
            (Some(0xD800..=0xDFFF), _) => lone.push(place),
            _ => {}
        }
    }
    lone
}
