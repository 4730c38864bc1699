//! The ways in which the real marketplace may differ, since nobody has seen it. Tests turn each on.

use serde::Deserialize;

use crate::{Item, Limits};

/// What is not known about the real marketplace, and ways in which it could change.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Quirks {
    pub minishop_path: String,
    pub first_page: usize,
    pub largest_page: usize,
    /// The answer to a page that does not exist. Without one it is the first page, or an empty one.
    pub missing_page_status: Option<u16>,
    /// Added to the total that the mini-shop announces.
    pub phantom_items: usize,
    pub search_loops: bool,
    pub gone_status: u16,
    /// With one, a product that is gone answers 200 with it instead.
    pub gone_body: Option<String>,
    /// With one, a product that is gone redirects there instead.
    pub gone_redirect: Option<String>,
    pub lists_sold_out: bool,
    /// A stock of 0 is given as -1.
    pub oversells: bool,
    /// Decomposed Hangul, prices with their unit, and images without a scheme.
    pub respelt: bool,
    /// A cache keeps the first answer to each request, for [`crate::Trouble::OldCopy`].
    pub has_cache: bool,
    /// What every detail gives as its seller's status.
    pub seller_status: String,
    pub price_key: String,
    pub prices_as_numbers: bool,
    pub reordered: bool,
    pub robots: Option<String>,
    /// Bodies as large as the real ones.
    pub full_size: bool,
    /// Without them, any pace is accepted.
    pub limits: Option<Limits>,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            minishop_path: "/mustit-api/facade-api/v1/searchmini-shop-search".to_owned(),
            first_page: 0,
            largest_page: 500,
            missing_page_status: None,
            phantom_items: 0,
            search_loops: false,
            gone_status: 404,
            gone_body: None,
            gone_redirect: None,
            lists_sold_out: true,
            oversells: false,
            respelt: false,
            has_cache: false,
            seller_status: "ACTIVE".to_owned(),
            price_key: "price".to_owned(),
            prices_as_numbers: false,
            reordered: false,
            robots: None,
            full_size: true,
            limits: None,
        }
    }
}

impl Quirks {
    /// Whether its seller's listings show the item.
    pub fn lists(&self, item: &Item) -> bool {
        item.listed && (self.lists_sold_out || !item.is_sold_out())
    }
}
