//! A request that has worked. Asking it again tells an outage from products that are broken.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{Micros, TaskType, Time};

/// It is replaced this often while requests succeed, so that it has had little time to break.
const MAX_AGE: TimeDelta = TimeDelta::minutes(10);
/// The pool's record is read before every request, so it stays small.
const MAX_PATH_BYTES: usize = 400;

/// A request that was answered lately. Asking it again tells an outage from products that are broken.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownGood {
    pub path: String,
    pub kind: TaskType,
    #[serde_as(as = "Micros")]
    pub at: Time,
}

impl KnownGood {
    /// A listing and a product replace each other, so a product that serves as the test was answered since the latest
    /// listing, and cannot be one that broke between two runs.
    pub(super) fn should_replace(&self, earlier: Option<&Self>) -> bool {
        let is_product = |request: &Self| TaskType::PRODUCT_PARTS.contains(&request.kind);
        self.path.len() <= MAX_PATH_BYTES
            && earlier.is_none_or(|earlier| is_product(earlier) != is_product(self) || self.at - earlier.at > MAX_AGE)
    }
}
