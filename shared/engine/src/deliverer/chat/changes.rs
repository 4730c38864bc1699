//! What changed in a product, in a few words for each field.

use crawler_contract::{Change, Product, shortened};
use serde_json::Value;

use super::words::Words;

pub(super) const MAX_TEXT_CHARS: usize = 80;
const MAX_CHANGES_SHOWN: usize = 6;

pub(super) fn describe_changes(changes: &[Change], product: &Product, words: &Words) -> String {
    // Most of an offer's changes follow from one that is shown already.
    let is_implied = |change: &&Change| {
        change.field.starts_with("offer.") && !["offer.price", "offer.withheld"].contains(&change.field.as_str())
    };
    let (implied, telling): (Vec<_>, Vec<_>) = changes.iter().partition(is_implied);
    let changes = if telling.is_empty() { implied } else { telling };
    let shown = changes.iter().take(MAX_CHANGES_SHOWN).map(|change| describe(change, product, words));
    let rest = (changes.len() > MAX_CHANGES_SHOWN).then(|| (words.and_more)(changes.len() - MAX_CHANGES_SHOWN));
    shown.chain(rest).collect::<Vec<_>>().join("; ")
}

/// Such as ` (-20%)`. Nothing for a rise, or for a fall of less than 1%.
pub(super) fn fall(from: u64, to: u64) -> String {
    let percent = (from.saturating_sub(to) * 100).checked_div(from).filter(|&percent| percent > 0);
    percent.map(|percent| format!(" (-{percent}%)")).unwrap_or_default()
}

fn describe(change: &Change, product: &Product, words: &Words) -> String {
    let Change { field, from, to } = change;
    let name = (words.field)(field);
    let plain = |value: &Value| match value {
        Value::Null => words.none.to_owned(),
        Value::String(text) => shortened(text, MAX_TEXT_CHARS),
        other => other.to_string(),
    };
    let won = |value: &Value| value.as_u64().map_or_else(|| plain(value), words.won);
    let either = |if_true: &str, if_false: &str| if *to == true { if_true } else { if_false }.to_owned();
    let withheld = |why: &Value| format!("{} ({})", words.withheld, (words.reason)(&plain(why)));
    match field.as_str() {
        "price" => {
            let fall = from.as_u64().zip(to.as_u64()).map(|(from, to)| fall(from, to)).unwrap_or_default();
            format!("{name} {} → {}{fall}", won(from), won(to))
        }
        "offer" if to.is_null() => format!("{name} {}", words.withdrawn),
        "offer" if to["withheld"].is_null() => format!("{} {}", (words.field)("offer.price"), won(&to["price"])),
        "offer" => withheld(&to["withheld"]),
        "offer.withheld" if to.is_null() => words.on_sale.to_owned(),
        "offer.withheld" => withheld(to),
        "sellingPrice" | "originalPrice" | "shipping.fee" | "offer.price" | "offer.cost" | "offer.profit" => {
            format!("{name} {} → {}", won(from), won(to))
        }
        "discountRate" => format!("{name} {}% → {}%", plain(from), plain(to)),
        "soldOut" => either(words.sold_out, words.back_in_stock),
        "listed" => either(words.listed_again, words.no_longer_listed),
        "unlistedReason" => format!("{} ({})", words.still_not_listed, (words.reason)(&plain(to))),
        "description" | "images" | "categories" => format!("{name} {}", words.changed),
        _ => {
            let Some((label, field)) = change.of_option(product) else {
                return format!("{name} {} → {}", plain(from), plain(to));
            };
            let label = shortened(label.as_deref().unwrap_or(words.one_size), MAX_TEXT_CHARS);
            match field {
                Some(_) if change.field.starts_with("offer.") => {
                    format!("{label} {} {} → {}", (words.field)("offer.totalStock"), plain(from), plain(to))
                }
                Some(field) => format!("{label} {} {} → {}", (words.field)(field), plain(from), plain(to)),
                None => format!("{label} {}", if to.is_null() { words.withdrawn } else { words.added }),
            }
        }
    }
}
