use crawler_domain::{DataHash, ItemNo, ListingKind, ListingReading, PageSummary, Reading};
use serde_json::{Value, value::RawValue};

use crate::{
    Unreadable,
    json::{Object, empty_if_others_have, item_no, parse_body, text, whole, won},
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
    let page: Object = parse_body(body, "a JSON object")?;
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
    let mut named = std::collections::BTreeSet::new();
    for (raw, object) in raw.iter().zip(&objects) {
        match object.require("itemNo", item_no) {
            Ok(item) if named.insert(item) => {
                page.summary.items.push(item);
                page.entries.push(ListingEntry {
                    item,
                    hash: DataHash::of(raw.get().as_bytes()),
                    reading: read(object, &objects),
                });
            }
            Ok(_) => {}
            Err(unreadable) if page.summary.entries_without_id as usize + 1 == objects.len() => return Err(unreadable),
            Err(_) => page.summary.entries_without_id += 1,
        }
    }
    Ok(page)
}

fn read(entry: &Object, page: &[Object]) -> ListingReading {
    fn optional<T>(entry: &Object, page: &[Object], key: &str, convert: fn(Value) -> Option<T>) -> Reading<Option<T>> {
        empty_if_others_have(entry.read_optional(key, convert), key, page)
    }
    ListingReading {
        name: entry.read("name", text),
        brand: optional(entry, page, "brandName", text),
        url: optional(entry, page, "landingUrl", address),
        price: entry.read("price", won),
        original_price: optional(entry, page, "originalPrice", won),
        discount_rate: optional(entry, page, "discountRate", |value| whole(value).filter(|&rate| rate <= 100)),
    }
}

/// The product's address without the search's tracking parameters, so that both listings give the same one.
fn address(value: Value) -> Option<String> {
    let url = text(value)?;
    let Some((page, query)) = url.split_once('?') else { return Some(url) };
    let is_tracking = |pair: &&str| pair.starts_with("from_keyword=") || pair.starts_with("isNewTab=");
    let kept: Vec<_> = query.split('&').filter(|pair| !is_tracking(pair)).collect();
    Some(if kept.is_empty() { page.to_owned() } else { format!("{page}?{}", kept.join("&")) })
}
