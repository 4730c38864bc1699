//! Offer rules that change while the faults last, and checks of the offers that receivers are left with.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use crawler_contract::{OverridesPatch, Product};
use crawler_domain::{ItemNo, Margin, OfferRules, ReservationStatus, SellingTerms};
use crawler_engine::EngineError;

use crate::faults::pick;
use crate::{Attempt, Crawler, World};

const FEE_PERCENT: u64 = 4;

/// One thing that staff do about offers.
pub(super) async fn act_as_staff(crawler: &Crawler, item: u64) -> Result<(), EngineError> {
    let offers = &crawler.admin.offers;
    match fastrand::u8(..10) {
        0 => offers.delete_rules().await.map(drop),
        1..4 => {
            let patch = OverridesPatch { price: Some(pick(&[None, Some(500_000)])), ..OverridesPatch::default() };
            offers.set_overrides(ItemNo::new(item)?, &patch).await
        }
        _ => {
            let margins = vec![Margin { percent: Some(pick(&[0.0, 10.0, 25.0])), ..Margin::default() }];
            let rules = OfferRules { fee_percent: Some(FEE_PERCENT as f64), margins, ..OfferRules::default() };
            offers.set_rules(rules.try_into()?).await.map(drop)
        }
    }
}

/// No receiver was ever told to sell at a loss, or more than the seller had.
pub(super) fn check_events(attempts: &[Attempt]) -> Result<()> {
    for product in attempts.iter().map(|attempt| &attempt.event.data.product) {
        if let Some(offer) = product.offer.as_ref().filter(|offer| offer.is_on_sale()) {
            let covers_cost = offer.price.is_some_and(|price| price * (100 - FEE_PERCENT) >= cost(product) * 100);
            let is_there = product.listed && !product.sold_out && Some(offer.total_stock) <= product.total_stock;
            ensure!(covers_cost && is_there, "{offer:?} is on sale for {product:?}");
        }
    }
    Ok(())
}

/// Once all is at rest, every offer follows the last rules, and only paid orders keep any stock back.
pub(super) async fn check_at_rest(world: &World) -> Result<()> {
    let store = world.crawler.store();
    ensure!(store.reservations().all(ReservationStatus::Held, None).await?.is_empty(), "a hold has not lapsed");
    let mut paid = BTreeMap::<_, u32>::new();
    for purchase in world.crawler.queries.orders.purchases().await? {
        *paid.entry((purchase.item_no, purchase.option_no)).or_default() += purchase.quantity;
    }
    let terms = store.get::<SellingTerms>(&()).await?.unwrap_or_default();
    let percent = terms.rules.as_ref().and_then(|rules| rules.margins[0].percent).map(|percent| percent as u64);
    for product in world.receiver.catalogue().values().filter(|product| product.listed) {
        let Some((offer, percent)) = product.offer.as_ref().zip(percent) else {
            ensure!(product.offer.is_none() && percent.is_none(), "the last rules have not reached {product:?}");
            continue;
        };
        let by_rule = (cost(product) * (100 + percent)).div_ceil(100 - FEE_PERCENT);
        ensure!([Some(by_rule), Some(500_000)].contains(&offer.price), "{offer:?} follows older rules than {percent}%");
        for option in product.options.iter().filter(|_| !product.sold_out) {
            let left = option.stock.saturating_sub(*paid.get(&(product.item_no, Some(option.option_no))).unwrap_or(&0));
            ensure!(
                offer.stock_of(Some(option.option_no)) == u64::from(left),
                "{offer:?} should have {left} of {option:?}"
            );
        }
    }
    Ok(())
}

fn cost(product: &Product) -> u64 {
    product.price.max(product.selling_price.unwrap_or(0)) + product.shipping.fee.unwrap_or(0)
}
