//! What an event is about, in the words that filters use.

use std::collections::BTreeSet;

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{EnumString, VariantArray};

use crate::{Change, InvalidValue, Offer, ProductEvent, ProductEventType, Rule};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "camelCase", parse_err_ty = InvalidValue, parse_err_fn = unknown_topic)]
pub enum Topic {
    Created,
    Removed,
    Price,
    PriceDrop,
    Stock,
    SoldOut,
    Restocked,
    Content,
    Offer,
    /// A person is needed. No product event has this topic.
    Problem,
}

fn unknown_topic(_: &str) -> InvalidValue {
    InvalidValue::new("on", Rule::one_of(Topic::VARIANTS))
}

impl Topic {
    pub fn of_event(event: &ProductEvent) -> BTreeSet<Self> {
        let offer_comes_or_goes = event.kind != ProductEventType::Updated && event.offer.is_some();
        Self::of_kind_and_changes(event).into_iter().chain(offer_comes_or_goes.then_some(Self::Offer)).collect()
    }

    fn of_kind_and_changes(event: &ProductEvent) -> BTreeSet<Self> {
        match event.kind {
            ProductEventType::Created => match event.price_move() {
                Some((from, to)) if to < from => [Self::Created, Self::Price, Self::PriceDrop].into(),
                Some(_) => [Self::Created, Self::Price].into(),
                None => [Self::Created].into(),
            },
            ProductEventType::Removed => [Self::Removed].into(),
            ProductEventType::Updated => {
                let is_sold_out = event.product.sold_out();
                event.changes.iter().flat_map(|change| Self::of_change(change, is_sold_out)).copied().collect()
            }
        }
    }

    /// An unlisted product may be deleted and never be removed, so whoever follows either kind of going hears of it.
    fn of_change(change: &Change, is_sold_out: bool) -> &'static [Self] {
        let is_stock = |field: &str| field.ends_with(".stock") || field.matches('.').count() == 1;
        match change.field.as_str() {
            "price" if change.to.as_u64() < change.from.as_u64() => &[Self::Price, Self::PriceDrop],
            "price" | "sellingPrice" | "originalPrice" | "discountRate" => &[Self::Price],
            "soldOut" if change.to == true => &[Self::Stock, Self::SoldOut],
            "soldOut" => &[Self::Stock, Self::Restocked],
            "listed" if change.to == false => &[Self::Stock, Self::SoldOut, Self::Removed],
            "listed" if is_sold_out => &[Self::Stock, Self::Created],
            "listed" => &[Self::Stock, Self::Restocked, Self::Created],
            "totalStock" | "unlistedReason" => &[Self::Stock],
            field if field.starts_with("options.") && is_stock(field) => &[Self::Stock],
            field if field.starts_with(Offer::FIELD) => &[Self::Offer],
            _ => &[Self::Content],
        }
    }
}
