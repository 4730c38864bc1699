//! Which endpoint a request is for.

use std::collections::BTreeMap;

use serde::Serialize;
use url::form_urlencoded;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "route", rename_all = "camelCase")]
pub enum Route {
    Home,
    Robots,
    Minishop { seller: String, page: usize, size: usize },
    Search { keyword: String, page: usize },
    Detail { item: u64 },
    Options { item: u64 },
    Unknown,
}

impl Route {
    pub(crate) fn of(target: &str, minishop_path: &str) -> Self {
        Self::parse(target, minishop_path).unwrap_or(Self::Unknown)
    }

    /// Whether it needs a token.
    pub fn is_data(&self) -> bool {
        !matches!(self, Self::Home | Self::Robots | Self::Unknown)
    }

    fn parse(target: &str, minishop_path: &str) -> Option<Self> {
        let (path, mut query) = split(target);
        let item_between = |before, after| path.strip_prefix(before)?.strip_suffix(after)?.parse().ok();
        match path {
            "/" => Some(Self::Home),
            "/robots.txt" => Some(Self::Robots),
            "/v2/api/facade/searchItems" => {
                let inner = query.get("nextApiUrl")?;
                let mut query = split(inner).1;
                let page = query.get("pageNo")?.parse().ok()?;
                // The escape in the cursor survives only if the cursor was encoded exactly once.
                let is_intact = page == 1 || (page > 1 && inner.contains("previousIdx=0%2C0"));
                is_intact.then_some(Self::Search { keyword: query.remove("keyword")?, page })
            }
            _ if path == minishop_path => Some(Self::Minishop {
                seller: query.remove("sellerId")?,
                page: query.get("pageNo")?.parse().ok()?,
                size: query.get("pageSize")?.parse().ok()?,
            }),
            _ => (item_between("/mustit-api/facade-api/v1/item/", "/detail/top").map(|item| Self::Detail { item }))
                .or_else(|| {
                    item_between("/mustit-api/legacy-api/v1/auction_products/", "/options")
                        .map(|item| Self::Options { item })
                }),
        }
    }
}

fn split(target: &str) -> (&str, BTreeMap<String, String>) {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    (path, form_urlencoded::parse(query.as_bytes()).into_owned().collect())
}
