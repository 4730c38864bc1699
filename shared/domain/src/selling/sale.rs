//! The shop's side of one item: what staff have set, what customers have reserved, and the offer last announced.
//!
//! It is stored with the item's lineage, which every event writes. So a reservation and a change of stock can never both
//! commit from the same state, and it follows the item from one seller to another.

use derive_more::Deref;
use serde::{Deserialize, Serialize};

use super::basket::{LineRefusal, OrderLine, ReservedLine};
use super::names::without_words;
use super::offer::{Offer, OfferOption, Withheld};
use super::overrides::Overrides;
use super::pricing::cost_of;
use super::reservation::Reservation;
use super::rules::ValidRules;
use super::terms::SellingTerms;
use super::units::{ReservedUnits, Size, Stage};
use crate::stored::is_default;
use crate::{ItemNo, Product, ProductEvent, ProductEventType, ReservationId, Snapshot, Time, Won};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SaleState {
    #[serde(skip_serializing_if = "is_default")]
    pub overrides: Overrides,
    #[serde(skip_serializing_if = "is_default")]
    pub reserved: Vec<ReservedUnits>,
    /// As receivers have it.
    #[serde(skip_serializing_if = "is_default")]
    pub offer: Option<Offer>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize)]
pub struct Sale(SaleState);

impl Sale {
    /// The offer that `terms` make of the product. Nothing, without rules.
    pub fn offer_under(&self, terms: &SellingTerms, product: &Snapshot) -> Option<Offer> {
        Some(self.offer_by(terms.rules.as_ref()?, terms, product))
    }

    /// Brings the offer up to date while the product itself has not changed. Returns the event for that, if receivers
    /// must be told; [`Self::announce`] fills it in.
    pub fn review(&mut self, product: &mut Product, terms: &SellingTerms, now: Time) -> Option<ProductEvent> {
        self.release(product, now);
        if terms.rules.is_none() && self.offer.is_none() {
            return None;
        }
        let is_removed = product.own_lineage()?.removed;
        let offer = self.offer_under(terms, &product.snapshot()?);
        if is_removed {
            self.0.offer = offer.map(Offer::removed);
            return None;
        }
        if offer == self.offer { None } else { product.announce_outside_change(now) }
    }

    /// Gives an event of the product its offer, and an update the offer's changes.
    pub fn announce(&mut self, event: &mut ProductEvent, product: &Product, terms: &SellingTerms) {
        self.release(product, event.occurred_at);
        let offer = self.offer_under(terms, &event.product);
        event.offer = if event.kind == ProductEventType::Removed { offer.map(Offer::removed) } else { offer };
        if event.kind == ProductEventType::Updated {
            event.changes.extend(Offer::changes(self.offer.as_ref(), event.offer.as_ref()));
        }
        self.0.offer.clone_from(&event.offer);
    }

    pub fn set_overrides(&mut self, overrides: Overrides) {
        self.0.overrides = overrides;
    }

    /// Gives back the units of holds that have lapsed, and of purchases that the seller's stock now shows.
    pub fn release(&mut self, product: &Product, now: Time) {
        self.0.reserved.retain(|units| units.still_count(product.entry.stock_checked_at(), now));
    }

    pub fn give_back(&mut self, reservation: &ReservationId) {
        self.0.reserved.retain(|units| units.reservation != *reservation);
    }

    /// Keeps for the reservation exactly what it now needs of this item.
    pub fn follow(&mut self, reservation: &Reservation, item: ItemNo) {
        self.give_back(&reservation.id);
        self.0.reserved.extend(reservation.units_of(item));
    }

    /// Holds a line's units, if the product as it has just been read allows.
    pub fn reserve(
        &mut self,
        reservation: &ReservationId,
        line: OrderLine,
        live: &Snapshot,
        terms: &SellingTerms,
        until: Time,
    ) -> Result<ReservedLine, LineRefusal> {
        let is_chosen = |size: &Size| line.option_no.is_none_or(|number| size.option_no == Some(number));
        let size = Size::all_of(live).into_iter().map(|(size, _)| size).find(is_chosen).ok_or(LineRefusal::Gone)?;
        let rules = terms.rules.clone().unwrap_or_else(ValidRules::at_cost);
        let offer = self.offer_by(&rules, terms, live);
        if offer.withheld.is_some_and(|why| why != Withheld::SoldOut) {
            return Err(LineRefusal::Withheld);
        }
        let available = offer.stock_of(size.option_no);
        if available < line.quantity.into() {
            return Err(LineRefusal::Short { available });
        }
        // A shop that names no price charges the one that it was last told.
        let unit_price = line.unit_price.map(Won::get).or_else(|| self.offer.as_ref()?.price);
        if unit_price.is_some_and(|price| rules.pricing().profit(price, offer.cost) < 0) {
            return Err(LineRefusal::Price);
        }
        self.0.reserved.push(ReservedUnits {
            reservation: reservation.clone(),
            size: size.clone(),
            quantity: line.quantity,
            stage: Stage::HeldUntil(until),
        });
        Ok(ReservedLine { ordered: line, size, unit_price, purchased_at: None })
    }

    /// Whether an order that is paid, or has just been purchased, needs the product to be read.
    pub fn wants_read(&self, product: &Product, now: Time) -> bool {
        let last_read_at = product.entry.last_read_at(product.entry.stock_source());
        let wanted_after = self.reserved.iter().filter_map(|units| units.read_wanted_after(now)).max();
        product.is_announced() && wanted_after.is_some() && last_read_at <= wanted_after
    }

    pub fn reserved_units(&self) -> u64 {
        self.reserved.iter().map(|units| u64::from(units.quantity)).sum()
    }

    fn offer_by(&self, rules: &ValidRules, terms: &SellingTerms, product: &Snapshot) -> Offer {
        let cost = cost_of(product);
        let price = rules.price(product, cost).map(|by_rule| self.overrides.price().map_or(by_rule, Won::get));
        let profit = price.map(|price| rules.pricing().profit(price, cost));
        let stocks: Vec<_> =
            self.unreserved(product).into_iter().map(|(size, stock)| (size.option_no, rules.stock(stock))).collect();
        let total_stock = stocks.iter().map(|&(_, stock)| u64::from(stock)).sum();
        let reasons = [
            (Withheld::Unlisted, !product.is_listed()),
            (Withheld::SellerInactive, terms.inactive_sellers.contains(&product.seller_id)),
            (Withheld::Hidden, self.overrides.is_hidden()),
            (Withheld::Excluded, rules.excludes(product, cost)),
            (Withheld::NoMargin, price.is_none()),
            (Withheld::BelowCost, profit.is_some_and(|profit| profit < 0)),
            (Withheld::SoldOut, total_stock == 0),
        ];
        let name = match (self.overrides.name(), &rules.remove_from_names) {
            (Some(name), _) => name.to_owned(),
            (None, Some(words)) => without_words(&product.listing.name, words),
            (None, None) => product.listing.name.clone(),
        };
        Offer {
            name,
            cost,
            price,
            profit,
            total_stock,
            options: stocks
                .into_iter()
                .filter_map(|(number, stock)| Some(OfferOption { option_no: number?, stock }))
                .collect(),
            withheld: reasons.into_iter().find_map(|(why, applies)| applies.then_some(why)),
        }
    }

    fn unreserved(&self, product: &Snapshot) -> Vec<(Size, u32)> {
        let mut sizes = Size::all_of(product);
        for units in &self.reserved {
            if let Some(index) = units.size.find_in(&sizes) {
                sizes[index].1 = sizes[index].1.saturating_sub(units.quantity);
            }
        }
        sizes
    }
}
