//! Where the marketplace's endpoints are.

use crawler_domain::{InvalidValue, ItemNo, PageCursor, RequestUrl, SellerId, TaskType};
use url::form_urlencoded;

pub const DEFAULT_MINISHOP_PATH: &str = "/mustit-api/facade-api/v1/searchmini-shop-search";
/// The other spelling that the mini-shop path may have.
pub const OTHER_MINISHOP_PATH: &str = "/mustit-api/facade-api/v1/search/mini-shop-search";
pub(crate) const SEARCH_PATH: &str = "/v2/api/facade/searchItems";

#[derive(Clone, Debug)]
pub struct Paths {
    pub minishop_path: String,
}

impl Paths {
    /// The path to ask for a mini-shop: `first`, or else a known spelling that has not been found missing.
    pub fn minishop_among(first: &str, missing: &[String]) -> Option<Self> {
        let mut candidates = [first, DEFAULT_MINISHOP_PATH, OTHER_MINISHOP_PATH].into_iter();
        let path = candidates.find(|&path| missing.iter().all(|tried| tried != path))?;
        Some(Self { minishop_path: path.to_owned() })
    }

    pub fn listing_url(&self, seller: &SellerId, cursor: &PageCursor) -> Result<RequestUrl, InvalidValue> {
        let path = &self.minishop_path;
        match cursor {
            PageCursor::Minishop(page) => {
                let url = format!("{path}?sellerId={seller}&pageNo={page}&pageSize=500&order=LATEST");
                RequestUrl::new(TaskType::Minishop, url, path)
            }
            PageCursor::Search(next) => {
                let first = format!("/v1/search/items?keyword={seller}&sort=LATEST&pageNo=1");
                let inner: String =
                    form_urlencoded::byte_serialize(next.as_ref().unwrap_or(&first).as_bytes()).collect();
                RequestUrl::new(
                    TaskType::Search,
                    format!("{SEARCH_PATH}?keyword=&sort=POPULAR2&nextApiUrl={inner}"),
                    path,
                )
            }
        }
    }

    pub fn product_url(&self, item: ItemNo, part: TaskType) -> Result<RequestUrl, InvalidValue> {
        RequestUrl::new(part, RequestUrl::of_product(item, part).as_str().to_owned(), &self.minishop_path)
    }
}
