//! An event holds the whole product, so that the latest one makes up for any that were missed.

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    Change, EventId, InvalidValue, Micros, Offer, Snapshot, Time, Won, error::unknown_type, stored::is_default,
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum ProductEventType {
    #[strum(serialize = "PRODUCT_CREATED")]
    Created,
    #[strum(serialize = "PRODUCT_UPDATED")]
    Updated,
    #[strum(serialize = "PRODUCT_REMOVED")]
    Removed,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantArray, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "lowercase", parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum EventReason {
    /// New to its seller.
    New,
    Returned,
    Changed,
    Gone,
    /// Its seller has left the shop.
    Retired,
    /// Nothing happened to the product: it is announced again as it stands.
    Resync,
}

/// One version of a product: the payload of an outbox entry, and a line of the product's history.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProductEvent {
    pub id: EventId,
    pub kind: ProductEventType,
    pub reason: EventReason,
    pub version: u64,
    pub previous: Option<EventId>,
    #[serde_as(as = "Micros")]
    pub occurred_at: Time,
    pub changes: Vec<Change>,
    /// For an update, the settled price before it.
    #[serde(skip_serializing_if = "is_default")]
    pub settled_price: Option<Won>,
    /// For a return, the price at which it was removed.
    #[serde(skip_serializing_if = "is_default")]
    pub previous_price: Option<Won>,
    pub product: Snapshot,
    /// Nothing, without offer rules.
    #[serde(skip_serializing_if = "is_default")]
    pub offer: Option<Offer>,
}

impl ProductEvent {
    /// The price that receivers had and the one that it gives them, if those differ.
    pub fn price_move(&self) -> Option<(u64, u64)> {
        let (from, to) = match self.changes.iter().find(|change| change.field == "price") {
            Some(change) => (change.from.as_u64()?, change.to.as_u64()?),
            None => (self.previous_price?.get(), self.product.listing.price.get()),
        };
        (from != to).then_some((from, to))
    }

    /// This event as the removal of the product that `before` showed under its former seller.
    #[must_use]
    pub fn into_departure(self, before: Self) -> Self {
        let (product, offer) = (before.product, before.offer.map(Offer::removed));
        Self { kind: ProductEventType::Removed, reason: EventReason::Gone, product, offer, ..self }
    }
}
