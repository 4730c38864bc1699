//! Checks of the receiver's catalogue against the marketplace's.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use crawler_contract::{ProblemKind, Product};
use crawler_domain::{CatalogueEntry, SellerId};
use crawler_simulator::Market;

use super::{STRANGER, history::as_product};
use crate::World;

/// Every product that the receiver has on sale though the marketplace does not, or has at another price, is one that
/// a problem of its seller counts. Returns how many there are.
pub(super) async fn check_nothing_is_wrong_in_silence(world: &World, sellers: &[SellerId]) -> Result<usize> {
    let problems = world.crawler.queries.status.get().await?.problems;
    let copy = world.receiver.catalogue();
    let mut covered = 0;
    for seller in sellers {
        let catalogue = world.crawler.store().products().catalogue(seller).await?;
        let own_problems = problems.iter().filter(|problem| problem.seller_id.as_deref() == Some(seller.as_str()));
        let kinds: Vec<_> = own_problems.map(|problem| problem.kind).collect();
        let market = world.market();
        for shown in copy.values().filter(|shown| shown.seller_id == seller.as_str() && is_harmful(shown, &market)) {
            let entry = catalogue.iter().find(|entry| entry.item_no.get() == shown.item_no);
            let entry = entry.with_context(|| format!("the receiver has {shown:?}, which is not stored"))?;
            let real = market.catalogue.items.get(&shown.item_no);
            let is_covered = kinds.iter().any(|&kind| counts(kind, entry, real.is_some()));
            ensure!(is_covered, "in silence, the receiver sells {shown:?} for {real:?}; {kinds:?}; {entry:?}");
            covered += 1;
        }
    }
    Ok(covered)
}

fn is_harmful(shown: &Product, market: &Market) -> bool {
    let is_on_sale = |product: &Product| product.listed && !product.sold_out;
    let in_stock = |product: &Product| -> BTreeSet<_> {
        product.options.iter().filter(|option| option.stock > 0).map(|option| option.option_no).collect()
    };
    let is_right = |real: Product| {
        is_on_sale(&real)
            && (&real.seller_id, real.price, real.selling_price) == (&shown.seller_id, shown.price, shown.selling_price)
            && in_stock(shown).is_subset(&in_stock(&real))
    };
    let real = market.catalogue.items.get(&shown.item_no).map(|item| as_product(item, &market.quirks));
    is_on_sale(shown) && !real.is_some_and(is_right)
}

/// A deleted product must be unlisted: that its reads fail, or that its removal is held, is not enough.
fn counts(problem: ProblemKind, entry: &CatalogueEntry, exists: bool) -> bool {
    match problem {
        ProblemKind::HeldRemovals => exists && entry.is_removal_held(),
        ProblemKind::HeldPrices => entry.open_price_hold().is_some(),
        ProblemKind::FailingProducts => exists && entry.is_failing(),
        ProblemKind::UnreadableData => exists && entry.has_stale_value(),
        _ => false,
    }
}

/// The receiver has what registered sellers list, field for field, and has nothing else on sale.
pub(super) fn check_is_exact(world: &World) -> Result<()> {
    let (mut copy, market) = (world.receiver.catalogue(), world.market());
    let followed = market.catalogue.items.values().filter(|item| item.seller != STRANGER);
    for real in followed.map(|item| as_product(item, &market.quirks)).filter(|real| real.listed) {
        let shown = copy.remove(&real.item_no).with_context(|| format!("the receiver lacks {}", real.item_no))?;
        // A price before coupons that is under half of the price after them is not believed, and stays a problem.
        let is_absurd = real.selling_price.is_some_and(|before_coupons| before_coupons * 2 < real.price);
        let selling_price = if is_absurd { real.selling_price } else { shown.selling_price };
        let shown = Product { product_id: String::new(), offer: None, selling_price, ..shown };
        ensure!(shown == real, "the receiver has {shown:?} for {real:?}");
    }
    let quirks = &market.quirks;
    let admits_deletion =
        matches!(quirks.gone_status, 404 | 410) && quirks.gone_body.is_none() && quirks.gone_redirect.is_none();
    for shown in copy.values() {
        let is_deleted = !market.catalogue.items.contains_key(&shown.item_no);
        let should_be_gone = shown.listed || (is_deleted && admits_deletion);
        ensure!(!should_be_gone, "the receiver still has {shown:?}");
    }
    Ok(())
}
