//! Reads a page of a seller's listing.

use crawler_domain::{DataHash, ItemNo, ListingKind, ListingReading, PageSummary, Reading, Won};
use serde_json::{Value, value::RawValue};

use crate::{
    Unreadable,
    body::decode,
    json::{self, Object, SiblingKeys, amount, item_no, parse_body, percent, text, whole, won},
};

const MAX_CURSOR_BYTES: usize = 8192;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListingEntry {
    pub item: ItemNo,
    /// Of the entry's own raw JSON.
    pub hash: DataHash,
    pub reading: ListingReading,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListingPage {
    pub entries: Vec<ListingEntry>,
    pub summary: PageSummary,
}

pub fn parse_listing(kind: ListingKind, body: &[u8]) -> Result<ListingPage, Unreadable> {
    let body = decode(body);
    let page: Object = parse_body(&body, "a JSON object")?;
    match kind {
        ListingKind::Minishop => read_entries(&page.array("items")?, page.require("count", whole).ok(), None),
        ListingKind::Search => {
            let modules = page.modules("moduleList")?;
            let items: Vec<_> =
                modules.iter().filter(|(kind, _)| kind == "SearchItemV2").map(|&(_, data)| data).collect();
            let fits = |cursor: &String| cursor.len() <= MAX_CURSOR_BYTES;
            let next = match page.read_optional("nextApiUrl", |value| text(value).filter(fits)) {
                Reading::Value(next) => next,
                Reading::Missing => None,
                Reading::Unreadable(found) => {
                    return Err(Unreadable::new("nextApiUrl", format!("cannot be read from {found}")));
                }
            };
            read_entries(&items, None, next)
        }
    }
}

fn read_entries(raw: &[&RawValue], total: Option<u32>, next: Option<String>) -> Result<ListingPage, Unreadable> {
    let objects: Vec<_> = raw.iter().map(|raw| Object::parse(raw).unwrap_or_default()).collect();
    let mut page =
        ListingPage { summary: PageSummary { total, next, ..PageSummary::default() }, ..ListingPage::default() };
    let keys = SiblingKeys::of(&objects);
    let mut named = std::collections::BTreeSet::new();
    for (raw, object) in raw.iter().zip(&objects) {
        match object.require("itemNo", item_no) {
            Ok(item) if named.insert(item) => {
                page.summary.items.push(item);
                page.entries.push(ListingEntry {
                    item,
                    hash: DataHash::of(raw.get().as_bytes()),
                    reading: read(object, &keys),
                });
            }
            Ok(_) => {}
            Err(unreadable) if page.summary.entries_without_id as usize + 1 == objects.len() => return Err(unreadable),
            Err(_) => page.summary.entries_without_id += 1,
        }
    }
    Ok(page)
}

fn read(entry: &Object, page: &SiblingKeys) -> ListingReading {
    ListingReading {
        name: entry.read("name", text),
        brand: page.read(entry, "brandName", text),
        url: page.read(entry, "landingUrl", address),
        price: entry.read("price", won),
        // A list price of 0 is none.
        original_price: page.read(entry, "originalPrice", amount).map(|amount| Won::new(amount?).ok()),
        discount_rate: page.read(entry, "discountRate", percent),
    }
}

/// The product's address without the search's tracking parameters, so that both listings give the same one.
fn address(value: Value) -> Option<String> {
    let url = json::address(value)?;
    let Some((page, query)) = url.split_once('?') else { return Some(url) };
    let is_tracking = |pair: &&str| pair.starts_with("from_keyword=") || pair.starts_with("isNewTab=");
    let kept: Vec<_> = query.split('&').filter(|pair| !is_tracking(pair)).collect();
    Some(if kept.is_empty() { page.to_owned() } else { format!("{page}?{}", kept.join("&")) })
}
