//! The address that a task asks for.

use serde::{Deserialize, Serialize};

use crate::{InvalidValue, ItemNo, Rule, TaskType};

/// A path and query on the marketplace, checked against the type of task that asks for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestUrl(String);

impl RequestUrl {
    pub fn new(kind: TaskType, url: String, minishop_path: &str) -> Result<Self, InvalidValue> {
        let path = url.split('?').next().unwrap_or_default();
        let (fits, shape) = match kind {
            TaskType::Minishop => {
                (path.contains("/searchmini-shop-search") || path == minishop_path, "the mini-shop path")
            }
            TaskType::Search => (path.contains("/searchItems"), "/searchItems"),
            TaskType::ProductDetail => (has_digits_between(path, "/item/", "/detail/top"), "/item/{digits}/detail/top"),
            TaskType::ProductOption => {
                (has_digits_between(path, "/auction_products/", "/options"), "/auction_products/{digits}/options")
            }
        };
        if fits {
            Ok(Self(url))
        } else {
            Err(InvalidValue::new("requestUrl", Rule::format(format!("an address with {shape}, for a {kind} task"))))
        }
    }

    /// The request for a product's options, or else for its detail.
    pub fn of_product(item: ItemNo, part: TaskType) -> Self {
        Self(match part {
            TaskType::ProductOption => format!("/mustit-api/legacy-api/v1/auction_products/{item}/options"),
            _ => format!("/mustit-api/facade-api/v1/item/{item}/detail/top"),
        })
    }

    /// Rebuilds a URL that was checked when its task was made.
    pub fn restore(url: String) -> Self {
        Self(url)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn has_digits_between(path: &str, before: &str, after: &str) -> bool {
    let between = path.strip_suffix(after).and_then(|rest| rest.rsplit_once(before));
    between.is_some_and(|(_, digits)| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
