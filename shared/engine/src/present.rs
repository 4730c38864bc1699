//! Products and events as receivers and the API see them.

use std::collections::{BTreeMap, BTreeSet};

use crawler_contract::{Category, Change, Event, EventData, EventType, Product, ProductOption, Shipping};
use crawler_domain::{
    self as domain, DataHash, EntryContent, ItemNo, Offer, ProductEvent, ProductEventType, ProductOutbox, Snapshot, Won,
};
use crawler_marketplace::{inert_description, is_active_address};
use crawler_store::{CatalogueEvent, Reader, StoreError, Stored};
use serde_json::Value;

use crate::{error::Result, lost_events::Loss};

/// Inert. One that held nothing else, or cannot be made so, is left out.
type Texts = BTreeMap<DataHash, String>;

/// Descriptions are most of a product's size, and cleaning them most of its cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descriptions {
    Whole,
    LeftOut,
}

pub(crate) async fn products(
    store: &Reader,
    snapshots: &[(Snapshot, Option<Offer>)],
    wanted: Descriptions,
) -> Result<Vec<Product>> {
    let hashes = snapshots.iter().filter_map(|(snapshot, _)| snapshot.detail.description);
    let descriptions = descriptions(store, hashes.filter(|_| wanted == Descriptions::Whole).collect()).await?;
    Ok(snapshots.iter().map(|(snapshot, offer)| product(snapshot, offer.clone(), &descriptions)).collect())
}

/// What there is to send, or why it never can be. Such an event fails alone, and holds up no other.
pub(crate) type Payload<T> = Result<T, Loss>;

pub(crate) async fn event_of(store: &Reader, entry: &ProductOutbox) -> Result<Payload<ProductEvent>> {
    if entry.content == EntryContent::Introduction {
        return payload(
            store.get::<CatalogueEvent>(&entry.id).await.map(|event| event.map(|event| event.into_inner().0)),
        );
    }
    match stored_event(store, entry.item_no, entry.version).await? {
        Ok(event) if entry.content == EntryContent::Departure => {
            let before = store.events().before(entry.item_no, entry.version).await?;
            Ok(Ok(event.clone().into_departure(before.unwrap_or(event))))
        }
        event => Ok(event),
    }
}

pub(crate) async fn stored_event(store: &Reader, item: ItemNo, version: u64) -> Result<Payload<ProductEvent>> {
    payload(store.get::<ProductEvent>(&(item, version)).await.map(|event| event.map(Stored::into_inner)))
}

pub(crate) async fn event(store: &Reader, event: &ProductEvent) -> Result<Payload<Event>> {
    let replaced = event.changes.iter().filter_map(|change| description_hash(change, &change.from));
    let hashes: BTreeSet<_> = replaced.chain(event.product.detail.description).collect();
    payload(descriptions(store, hashes).await.map(|descriptions| Some(with_descriptions(event, &descriptions))))
}

pub(crate) fn without_descriptions(event: &ProductEvent) -> Event {
    with_descriptions(event, &Texts::new())
}

async fn descriptions(store: &Reader, hashes: BTreeSet<DataHash>) -> Result<Texts, StoreError> {
    let texts = store.texts(hashes).await?.into_iter();
    Ok(texts.filter_map(|(hash, text)| Some((hash, inert_description(&text).ok()??))).collect())
}

fn payload<T>(read: Result<Option<T>, StoreError>) -> Result<Payload<T>> {
    match read {
        Ok(value) => Ok(value.ok_or(Loss::Expired)),
        Err(damage @ StoreError::Corrupt { .. }) => Ok(Err(Loss::Damaged(damage.to_string()))),
        Err(error) => Err(error.into()),
    }
}

fn with_descriptions(event: &ProductEvent, descriptions: &Texts) -> Event {
    let shown = |change: &domain::Change, side: &Value| match description_hash(change, side) {
        Some(hash) => descriptions.get(&hash).cloned().into(),
        None => side.clone(),
    };
    let changes = event.changes.iter().map(|change| Change {
        field: change.field.clone(),
        from: shown(change, &change.from),
        to: shown(change, &change.to),
    });
    Event {
        id: event.id.to_string(),
        kind: match event.kind {
            ProductEventType::Created => EventType::ProductCreated,
            ProductEventType::Updated => EventType::ProductUpdated,
            ProductEventType::Removed => EventType::ProductRemoved,
        },
        timestamp: event.occurred_at,
        data: EventData {
            version: event.version,
            reason: event.reason,
            changes: changes.collect(),
            previous_price: event.previous_price.map(Won::get),
            product: product(&event.product, event.offer.clone(), descriptions),
        },
    }
}

fn description_hash(change: &domain::Change, side: &Value) -> Option<DataHash> {
    side.as_str().filter(|_| change.field == domain::Change::DESCRIPTION)?.parse().ok()
}

fn product(snapshot: &Snapshot, offer: Option<Offer>, descriptions: &Texts) -> Product {
    let Snapshot { listing, detail, options, .. } = snapshot.clone();
    let category = |domain::Category { code, name }| Category { code, name };
    Product {
        product_id: snapshot.product_id().to_string(),
        item_no: snapshot.item_no.get(),
        seller_id: snapshot.seller_id.to_string(),
        url: link(snapshot),
        name: listing.name,
        brand: listing.brand,
        brand_code: detail.brand_code,
        brand_name_kr: detail.brand_name_kr,
        selling_price: detail.selling_price.map(Won::get),
        total_stock: snapshot.total_stock(),
        currency: "KRW".to_owned(),
        price: listing.price.get(),
        original_price: listing.original_price.map(Won::get),
        discount_rate: listing.discount_rate,
        sold_out: snapshot.sold_out(),
        listed: snapshot.is_listed(),
        unlisted_reason: snapshot.unlisted,
        category_key: snapshot.detail.category_key(),
        catalog_id: detail.catalog_id,
        categories: detail.categories.into_iter().map(category).collect(),
        images: detail.images.into_iter().filter(|image| !is_active_address(image)).collect(),
        description: detail.description.and_then(|hash| descriptions.get(&hash).cloned()),
        origin: detail.origin,
        condition: detail.condition,
        shipping: Shipping {
            kind: detail.shipping.kind,
            fee: detail.shipping.fee,
            fee_type: detail.shipping.fee_type,
            customs_duty: detail.shipping.customs_duty,
            delivery_text: detail.shipping.delivery_text,
        },
        options: options.into_iter().map(option).collect(),
        offer,
    }
}

/// Earlier releases stored any address.
pub(crate) fn link(snapshot: &Snapshot) -> Option<String> {
    snapshot.listing.url.clone().filter(|url| !is_active_address(url))
}

pub(crate) fn option(option: domain::ProductOption) -> ProductOption {
    let domain::ProductOption { option_no, color, size, size_guide, stock } = option;
    ProductOption { option_no, color, size, size_guide, stock }
}
