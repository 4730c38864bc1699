use crawler_contract::ProblemKind;
use crawler_engine::{GuardChanges, Seen, SellerChanges};

use serde_json::json;

use crate::shop::{Shop, changes, crawled_shop};

fn scale_prices(shop: &Shop, places: impl IntoIterator<Item = usize>, scale: fn(u64) -> u64) {
    for place in places {
        shop.edit(place, |item| (item.price, item.selling_price) = (scale(item.price), scale(item.selling_price)));
    }
}

async fn held(shop: &Shop) -> usize {
    shop.held_prices().await.items.len()
}

async fn confirm(shop: &Shop, expected: u32) -> bool {
    let is_accepted = shop
        .crawler
        .admin
        .holds
        .confirm_prices(&shop.id, Seen { count: Some(expected), as_of: None }, None)
        .await
        .is_ok();
    shop.come_to_rest().await.unwrap();
    is_accepted
}

#[test]
fn three_hundred_prices_divided_by_ten_are_held_while_a_sell_out_passes() {
    crawled_shop(300, async |shop| {
        shop.market().quirks.largest_page = 4;
        scale_prices(shop, 0..300, |price| price / 10);
        shop.sell_out(0);
        let news = shop.news().await;
        assert_eq!(news.len(), 1);
        assert!(news[0].data.product.sold_out && news[0].data.product.price > 100_000);
        assert!(changes(&news).iter().all(|(field, ..)| !field.to_lowercase().contains("price")));
        assert_eq!((held(shop).await, shop.problems().await), (300, vec![ProblemKind::HeldPrices]));

        assert!(confirm(shop, 300).await);
        let news = shop.events();
        assert_eq!((news.len(), held(shop).await, shop.problems().await), (300, 0, vec![]));
        assert!(news.iter().all(|event| event.data.product.selling_price < Some(110_000)));
    });
}

#[test]
fn the_falls_that_a_guard_allows_pass_and_so_does_any_number_of_halvings() {
    crawled_shop(12, async |shop| {
        let guard = GuardChanges { drop_percent: None, allowed_per_listing: Some(5) };
        shop.change(SellerChanges { price_guard: Some(Some(guard)), ..SellerChanges::default() }).await;
        scale_prices(shop, 0..5, |price| price / 10);
        scale_prices(shop, 5..12, |price| price / 2);
        let falls = changes(&shop.news().await).iter().filter(|(field, ..)| *field == "price").count();
        assert_eq!((falls, shop.problems().await), (12, vec![]));
        scale_prices(shop, 6..12, |price| price / 10);
        assert_eq!((shop.news().await, held(shop).await), (vec![], 6));
    });
}

#[test]
fn a_slip_that_the_seller_takes_back_is_never_announced() {
    crawled_shop(8, async |shop| {
        scale_prices(shop, 0..8, |price| price / 10);
        assert_eq!((shop.news().await, held(shop).await), (vec![], 8));
        scale_prices(shop, 0..8, |price| price * 10);
        assert_eq!((shop.news().await, held(shop).await, shop.problems().await), (vec![], 0, vec![]));
    });
}

#[test]
fn a_further_steep_fall_joins_an_open_hold_and_spoils_an_older_confirmation() {
    crawled_shop(8, async |shop| {
        scale_prices(shop, 0..6, |price| price / 10);
        shop.news().await;
        scale_prices(shop, [6], |price| price / 10);
        shop.edit(7, |item| item.price = 500_000);
        let news = shop.news().await;
        assert_eq!((news.len(), &changes(&news)[0].2, held(shop).await), (1, &json!(500_000), 7));
        assert!(!confirm(shop, 6).await);
        assert_eq!((shop.events(), held(shop).await), (vec![], 7));
    });
}

#[test]
fn without_a_guard_every_fall_passes() {
    crawled_shop(8, async |shop| {
        shop.change(SellerChanges { price_guard: Some(None), ..SellerChanges::default() }).await;
        (0..8).for_each(|place| shop.edit(place, |item| item.price /= 10));
        assert_eq!((shop.news().await.len(), shop.problems().await), (8, vec![]));
    });
}
