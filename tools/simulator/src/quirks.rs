use serde::Deserialize;

use crate::Limits;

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
            price_key: "price".to_owned(),
            prices_as_numbers: false,
            reordered: false,
            robots: None,
            full_size: true,
            limits: None,
        }
    }
}
