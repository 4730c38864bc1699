//! A whole product, as an event keeps it.

use serde::{Deserialize, Serialize};

use crate::{Detail, ItemNo, Listing, ProductId, ProductOption, SellerId, UnlistedReason, Won, stored::is_default};

/// A whole product at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub item_no: ItemNo,
    pub seller_id: SellerId,
    /// Nothing, while it may be sold.
    #[serde(skip_serializing_if = "is_default")]
    pub unlisted: Option<UnlistedReason>,
    /// It is sold out whatever its stock says: by its detail, or by a response newer than that stock.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kept_sold_out: bool,
    pub listing: Listing,
    pub detail: Detail,
    /// In order of option number.
    pub options: Vec<ProductOption>,
}

impl Snapshot {
    pub fn product_id(&self) -> ProductId {
        ProductId::derive(self.item_no)
    }

    pub fn is_listed(&self) -> bool {
        self.unlisted.is_none()
    }

    pub fn sold_out(&self) -> bool {
        let by_stock = if self.options.is_empty() {
            self.detail.sold_out
        } else {
            self.options.iter().all(|option| option.stock == 0)
        };
        by_stock || self.kept_sold_out
    }

    /// With a price that is newer than the listing's.
    #[must_use]
    pub fn priced_at(mut self, price: Won) -> Self {
        self.listing.price = price;
        self
    }

    /// The options' sum, or the detail's figure if there are none.
    pub fn total_stock(&self) -> Option<u64> {
        let of_options = self.options.iter().map(|option| u64::from(option.stock)).reduce(|sum, stock| sum + stock);
        of_options.or(self.detail.stock.map(u64::from))
    }

    /// Takes from `newer` the fields that the parsers of these versions could not read, so that they are no change.
    pub(super) fn adopt_fields_new_since(&mut self, detail_parser: u32, options_parser: u32, newer: &Self) {
        self.detail.adopt_fields_new_since(detail_parser, &newer.detail);
        if options_parser < 2 {
            for old in &mut self.options {
                if let Ok(place) = newer.options.binary_search_by_key(&old.option_no, |new| new.option_no) {
                    old.size_guide.clone_from(&newer.options[place].size_guide);
                }
            }
        }
    }
}
