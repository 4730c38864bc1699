//! Whether a line that a customer has paid for can still be bought from the seller, and at what profit.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::basket::ReservedLine;
use super::pricing::cost_of;
use super::reservation::Reservation;
use super::rules::ValidRules;
use super::sale::Sale;
use super::terms::SellingTerms;
use super::units::{ReservedUnits, Size, Stage};
use crate::{Product, Snapshot, UnlistedReason};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Risk {
    /// The product, or its size, is no longer there.
    Gone,
    /// The seller has too few for this order and those that were paid before it.
    Short,
    /// It now costs more than the customer paid, after the fee.
    Loss,
    /// The marketplace's latest answer did not confirm it, or its seller is away.
    Unconfirmed,
}

/// Amounts are for one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PurchaseOutlook {
    /// Under the number that the seller now gives it.
    pub size: Size,
    pub cost: u64,
    /// Nothing, if the customer's price is not known.
    pub profit: Option<i64>,
    pub risk: Option<Risk>,
}

impl PurchaseOutlook {
    pub fn of(line: &ReservedLine, order: &Reservation, product: &Product, sale: &Sale, terms: &SellingTerms) -> Self {
        let Some(snapshot) = product.snapshot() else {
            return Self { size: line.size.clone(), cost: 0, profit: None, risk: Some(Risk::Gone) };
        };
        let cost = cost_of(&at_market_price(snapshot.clone(), product));
        let pricing = terms.rules.as_ref().map_or_else(|| ValidRules::at_cost().pricing(), ValidRules::pricing);
        let profit = line.unit_price.map(|price| pricing.profit(price, cost));
        let sizes = Size::all_of(&snapshot);
        let index = line.size.find_in(&sizes);
        let comes_first = |units: &&ReservedUnits| {
            matches!(units.stage, Stage::PaidAt(at) if (at, &units.reservation) <= (order.since, &order.id))
                && units.size.find_in(&sizes) == index
        };
        let needed: u32 = sale.reserved.iter().filter(comes_first).map(|units| units.quantity).sum();
        let is_off_the_market =
            !product.is_announced() || snapshot.unlisted.is_some_and(|why| why != UnlistedReason::PriceHeld);
        let entry = &product.entry;
        let risks = [
            (Risk::Gone, is_off_the_market || index.is_none()),
            (Risk::Short, index.is_some_and(|index| sizes[index].1 < needed)),
            (Risk::Loss, profit.is_some_and(|profit| profit < 0)),
            (Risk::Unconfirmed, entry.is_failing() || entry.has_stale_value() || entry.last_detail.is_seller_away),
        ];
        Self {
            size: index.map_or(&line.size, |index| &sizes[index].0).clone(),
            cost,
            profit,
            risk: risks.into_iter().find_map(|(risk, applies)| applies.then_some(risk)),
        }
    }
}

/// Staff pay a steep rise whether or not anyone has confirmed it. A steep fall may yet be taken back.
fn at_market_price(mut snapshot: Snapshot, product: &Product) -> Snapshot {
    if let Some(held) = product.parts.price.held() {
        snapshot.listing.price = snapshot.listing.price.max(held.listing.price);
        snapshot.detail.selling_price = snapshot.detail.selling_price.max(held.selling_price);
    }
    snapshot
}
