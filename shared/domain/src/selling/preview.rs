//! What new rules would do to the offers that receivers have.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::offer::Offer;
use crate::ItemNo;

const MAX_MOVES: usize = 20;

/// Each of the `products` is counted under one of `rise`, `fall`, `appear`, `withheld` and `unchanged`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OfferPreview {
    pub products: u64,
    /// How many would be on sale.
    pub on_sale: u64,
    pub rise: u64,
    pub fall: u64,
    /// Not on sale now, and would be.
    pub appear: u64,
    /// Would be withheld, and is not now.
    pub withheld: u64,
    /// On sale at the same price, or withheld either way.
    pub unchanged: u64,
    /// Up to 20 rises and falls, the largest in won first.
    pub largest_moves: Vec<PriceMove>,
    /// Unless it is null, this is one part: send the rules again with this `cursor`, and add the parts up.
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PriceMove {
    pub item_no: u64,
    pub name: String,
    pub from: u64,
    pub to: u64,
}

impl OfferPreview {
    pub fn count(&mut self, item: ItemNo, old: Option<&Offer>, new: Offer) {
        let price_on_sale = |offer: &Offer| offer.price.filter(|_| offer.is_on_sale());
        self.products += 1;
        self.on_sale += u64::from(new.is_on_sale());
        match (old.and_then(price_on_sale), price_on_sale(&new)) {
            (Some(from), Some(to)) if from != to => {
                *(if to > from { &mut self.rise } else { &mut self.fall }) += 1;
                self.note_move(PriceMove { item_no: item.get(), name: new.name, from, to });
            }
            (None, Some(_)) => self.appear += 1,
            (_, None) if old.is_none_or(Offer::is_on_sale) => self.withheld += 1,
            _ => self.unchanged += 1,
        }
    }

    /// Adds the part that follows.
    pub fn append(&mut self, part: Self) {
        let Self { products, on_sale, rise, fall, appear, withheld, unchanged, largest_moves, next_cursor } = part;
        self.products += products;
        self.on_sale += on_sale;
        self.rise += rise;
        self.fall += fall;
        self.appear += appear;
        self.withheld += withheld;
        self.unchanged += unchanged;
        self.next_cursor = next_cursor;
        largest_moves.into_iter().for_each(|price_move| self.note_move(price_move));
    }

    fn note_move(&mut self, price_move: PriceMove) {
        let rank = |one: &PriceMove| (Reverse(one.from.abs_diff(one.to)), one.item_no);
        let index = self.largest_moves.partition_point(|other| rank(other) < rank(&price_move));
        self.largest_moves.insert(index, price_move);
        self.largest_moves.truncate(MAX_MOVES);
    }
}
