//! No receiver ever has a product on sale at a steep price that nobody confirmed.
//!
//! The crawler's settled price cannot be seen from outside. So a price fails only if it is steep against every price
//! that could rightly have settled.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Result, ensure};
use chrono::TimeDelta;
use crawler_contract::EventType;
use parking_lot::Mutex;

use super::history::History;
use crate::Attempt;

/// The items and prices that admins were shown and confirmed.
pub(super) type Confirmed = Arc<Mutex<Vec<(u64, u64)>>>;

/// `attempts` are the default receiver's. Every other receiver is checked to have got the same events.
pub(super) fn check(attempts: &[Attempt], history: &History, confirmed: &Confirmed) -> Result<()> {
    let mut by_item = BTreeMap::<_, BTreeMap<_, _>>::new();
    for attempt in attempts.iter().filter(|attempt| history.confirmed_at.is_none_or(|all| attempt.at < all)) {
        let data = &attempt.event.data;
        by_item.entry(data.product.item_no).or_default().entry(data.version).or_insert(attempt);
    }
    for (item, versions) in by_item {
        let versions: Vec<_> = versions.into_values().collect();
        let mut settled = first_prices(item, versions[0], history);
        settled.extend(confirmed.lock().iter().filter(|(own, _)| *own == item).map(|&(_, price)| price));
        for (place, Attempt { event, at, .. }) in versions.iter().enumerate() {
            let has_stood = |earlier: &&&Attempt| *at - earlier.at >= TimeDelta::days(1);
            settled.extend(versions[..place].iter().filter(has_stood).map(|earlier| earlier.event.data.product.price));
            let product = &event.data.product;
            let is_on_sale = event.kind != EventType::ProductRemoved && product.listed && !product.sold_out;
            let is_near = |&settled: &u64| product.price * 2 >= settled && product.price <= settled * 5;
            ensure!(
                !is_on_sale || settled.iter().any(is_near),
                "item {item} went on sale at the steep price {}, which nobody confirmed; it could settle at {settled:?}",
                product.price
            );
        }
    }
    Ok(())
}

/// Any price that it had before it was first announced may be the first that was read.
fn first_prices(item: u64, first: &Attempt, history: &History) -> Vec<u64> {
    let products = history.until(item, first.at).iter().filter_map(|state| state.product.as_ref());
    let believable = products.filter(|real| real.original_price.is_none_or(|list_price| real.price * 10 >= list_price));
    believable.map(|real| real.price).collect()
}
