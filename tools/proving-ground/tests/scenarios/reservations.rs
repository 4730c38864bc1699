//! Baskets, from checkout to purchase.

use crawler_contract::{BasketStatus, ProblemKind, Reservation, Risk};
use crawler_domain::{Basket, DestinationKind, Filter, OrderLine, Pool, ReservationId, Topic};
use crawler_engine::{EngineError, SellerChanges, Start};
use crawler_simulator::{Route, Trouble};
use futures::future::join_all;

use crate::offers::{offer, set_margin};
use crate::shop::{Shop, crawled_shop, is_options};

fn id(text: &str) -> ReservationId {
    text.parse().unwrap()
}

/// One unit of the product's first size, of which the seller is left with `stock`.
fn line(shop: &Shop, index: usize, stock: u32) -> OrderLine {
    let option_no = shop.items[index] * 40;
    shop.edit(index, |item| *item.stock.entry(option_no).or_default() = stock);
    OrderLine::new(shop.items[index], Some(option_no), 1, None).unwrap()
}

async fn try_to_reserve(shop: &Shop, name: &str, lines: &[OrderLine]) -> Result<Reservation, EngineError> {
    shop.another_checkout().reserve(&id(name), &Basket::new(lines.to_vec(), None).unwrap(), None).await
}

async fn reserve(shop: &Shop, name: &str, lines: &[OrderLine]) -> Reservation {
    try_to_reserve(shop, name, lines).await.unwrap()
}

async fn order(shop: &Shop, name: &str, lines: &[OrderLine]) {
    assert_eq!(reserve(shop, name, lines).await.status, BasketStatus::Held);
    shop.crawler.checkout.pay(&id(name)).await.unwrap();
}

fn reasons(answer: &Reservation) -> (BasketStatus, Vec<Option<&str>>) {
    (answer.status, answer.lines.iter().map(|line| line.reason.as_deref()).collect())
}

async fn reserved(shop: &Shop, index: usize) -> u64 {
    shop.crawler.queries.products.get(shop.item(index)).await.unwrap().unwrap().reserved
}

async fn risks(shop: &Shop) -> Vec<Option<Risk>> {
    shop.crawler.queries.orders.purchases().await.unwrap().iter().map(|purchase| purchase.risk).collect()
}

#[test]
fn baskets_on_different_instances_never_get_the_same_unit() {
    crawled_shop(2, async |shop| {
        let lines = [line(shop, 0, 3), line(shop, 1, 9)];
        let names: Vec<_> = (0..30).map(|number| format!("cart-{number}")).collect();
        let answers = join_all(names.iter().map(|name| reserve(shop, name, &lines))).await;
        let count = |status| answers.iter().filter(|answer| answer.status == status).count();
        assert_eq!((count(BasketStatus::Held), count(BasketStatus::Refused)), (3, 27));
        assert_eq!((reserved(shop, 0).await, reserved(shop, 1).await, shop.requests(Route::is_data)), (3, 3, 4));
    });
}

#[test]
fn a_basket_is_refused_whole_with_a_reason_for_each_line() {
    crawled_shop(4, async |shop| {
        let lines = [line(shop, 0, 1), line(shop, 0, 1), line(shop, 1, 1), line(shop, 2, 1), line(shop, 3, 1)];
        let unknown_item = OrderLine::new(5, None, 1, None).unwrap();
        shop.take_off_sale([1]);
        let slow = shop.items[2];
        shop.trouble(9, Trouble::Status(500), move |route| *route == Route::Options { item: slow });

        let answer = reserve(shop, "cart", &[&lines[..], &[unknown_item]].concat()).await;
        let expected = vec![None, Some("SHORT"), Some("GONE"), Some("MARKETPLACE_ERROR"), None, Some("GONE")];
        assert_eq!(reasons(&answer), (BasketStatus::Refused, expected));
        assert_eq!(reserve(shop, "cart", &lines[3..]).await.status, BasketStatus::Unknown);
        assert_eq!((reserved(shop, 0).await, reserved(shop, 3).await), (0, 0));
        assert!(matches!(shop.crawler.queries.orders.get(&id("cart")).await, Err(EngineError::NotFound { .. })));
    });
}

#[test]
fn other_lines_replace_a_hold_and_a_refusal_leaves_it_as_it_was() {
    crawled_shop(20, async |shop| {
        set_margin(shop, 10).await;
        let lines: Vec<_> = (0..20).map(|index| line(shop, index, 1)).collect();
        let first = reserve(shop, "cart", &lines[..10]).await;
        let requests = shop.requests(Route::is_data);
        let reversed: Vec<_> = lines[..10].iter().rev().copied().collect();
        assert_eq!(reserve(shop, "cart", &reversed).await.expires_at, first.expires_at);
        assert_eq!(shop.requests(Route::is_data), requests);

        assert_eq!(reserve(shop, "cart", &[OrderLine { quantity: 2, ..lines[0] }]).await.status, BasketStatus::Refused);
        assert_eq!(reserved(shop, 0).await, 1);
        assert_eq!(reserve(shop, "cart", &lines[10..]).await.status, BasketStatus::Held);
        assert_eq!((reserved(shop, 0).await, reserved(shop, 9).await, reserved(shop, 19).await), (0, 0, 1));

        shop.crawler.checkout.pay(&id("cart")).await.unwrap();
        assert!(matches!(try_to_reserve(shop, "cart", &lines[..1]).await, Err(EngineError::Illegal(_))));
    });
}

#[test]
fn a_hold_lapses_and_paying_for_it_late_puts_the_order_at_risk() {
    crawled_shop(1, async |shop| {
        set_margin(shop, 10).await;
        let last_unit = [line(shop, 0, 1)];
        reserve(shop, "slow", &last_unit).await;
        shop.pass_minutes(14).await;
        assert_eq!(offer(shop, 0).await.options[0].stock, 0);
        shop.pass_minutes(4).await;
        assert_eq!(offer(shop, 0).await.options[0].stock, 1);

        order(shop, "quick", &last_unit).await;
        shop.pass_minutes(1).await;
        assert_eq!(shop.crawler.checkout.pay(&id("slow")).await.unwrap().status, BasketStatus::Paid);
        assert_eq!(
            (risks(shop).await, shop.problems().await),
            (vec![None, Some(Risk::Short)], vec![ProblemKind::OrderAtRisk])
        );
        shop.crawler.checkout.cancel(&id("slow")).await.unwrap();
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn a_paid_orders_stock_is_read_every_15_minutes_and_each_new_risk_is_told() {
    crawled_shop(3, async |shop| {
        set_margin(shop, 10).await;
        let filter = Filter::new(None, Some([Topic::Problem].into()), None).unwrap();
        let chat = shop.add_destination("alerts", DestinationKind::Slack, filter, Start::Now).await.unwrap();
        order(shop, "order", &[line(shop, 0, 1), line(shop, 1, 1)]).await;
        shop.pass_minutes(60).await;
        let reads: Vec<_> = (shop.market().log.iter())
            .filter(|request| request.route == Route::Options { item: shop.items[0] })
            .map(|request| request.at)
            .collect();
        assert!(
            reads.len() >= 5 && reads.windows(2).all(|pair| (12..15).contains(&(pair[1] - pair[0]).num_minutes())),
            "{reads:?}"
        );

        line(shop, 0, 0);
        shop.pass_minutes(17).await;
        shop.set_price(1, offer(shop, 1).await.price.unwrap() + 1);
        shop.pass_minutes(17).await;
        assert_eq!(risks(shop).await, [Some(Risk::Short), Some(Risk::Loss)]);
        assert_eq!(chat.chat().iter().filter(|(_, text)| text.contains("ORDER_AT_RISK")).count(), 2);
    });
}

#[test]
fn a_purchased_unit_counts_until_a_read_shows_that_it_has_gone() {
    crawled_shop(2, async |shop| {
        set_margin(shop, 10).await;
        order(shop, "order", &[line(shop, 0, 2), line(shop, 1, 1)]).await;
        shop.pass_minutes(2).await;
        shop.events();
        shop.market().log.clear();

        line(shop, 0, 1);
        let answer = shop.crawler.checkout.purchase(&id("order"), Some(&[shop.item(0)])).await.unwrap();
        assert_eq!((answer.status, risks(shop).await.len(), reserved(shop, 0).await), (BasketStatus::Paid, 1, 1));
        shop.pass_minutes(3).await;
        assert_eq!((reserved(shop, 0).await, shop.requests(is_options)), (0, 1));
        assert!(shop.events().iter().all(|event| event.data.product.offer.as_ref().unwrap().options[0].stock == 1));

        // The seller has restocked meanwhile, so the read changes nothing in the product.
        assert_eq!(shop.crawler.checkout.purchase(&id("order"), None).await.unwrap().status, BasketStatus::Purchased);
        shop.pass_minutes(3).await;
        assert_eq!(offer(shop, 1).await.options[0].stock, 1);
    });
}

#[test]
fn reserved_units_follow_an_item_to_another_seller() {
    crawled_shop(1, async |shop| {
        let last_unit = [line(shop, 0, 1)];
        order(shop, "first", &last_unit).await;
        shop.edit(0, |item| item.seller = "other".to_owned());
        let other = shop.register("other", &SellerChanges::default(), false).await.unwrap();
        shop.crawl(&other).await.unwrap();

        assert_eq!(reasons(&reserve(shop, "second", &last_unit).await), (BasketStatus::Refused, vec![Some("SHORT")]));
        assert_eq!(shop.crawler.queries.orders.purchases().await.unwrap()[0].seller_id, "other");
    });
}

#[test]
fn a_paid_order_for_a_broken_product_does_not_keep_the_pool_paused() {
    crawled_shop(100, async |shop| {
        let pool = async || shop.crawler.store().get::<Pool>(&()).await.unwrap().unwrap();
        order(shop, "order", &[line(shop, 99, 1)]).await;
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        shop.pass_minutes(2).await;
        shop.trouble(usize::MAX, Trouble::Status(500), Route::is_data);
        shop.wait_until("the pool is paused", async || Ok(pool().await.pause.is_some())).await.unwrap();
        shop.pass_minutes(20).await;

        // The marketplace mends, but for that product and the one that would have vouched for it.
        let (ordered, known_good) = (shop.items[99], pool().await.known_good.clone().unwrap().path);
        shop.trouble(usize::MAX, Trouble::Status(500), move |route| {
            matches!(*route, Route::Detail { item } | Route::Options { item }
                if item == ordered || known_good.contains(&item.to_string()))
        });
        shop.wait_until("the pause has ended", async || Ok(pool().await.pause.is_none())).await.unwrap();
    });
}
