use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_contract::{DestinationStatus, EventType, NoticeType, ProblemKind};
use crawler_domain::{DestinationKind, EventReason, Filter, Topic};
use crawler_engine::{DeliveryError, DestinationChanges, SellerChanges, Start};
use crawler_proving_ground::{Faults, Receiver, World, in_virtual_time};

use crate::shop::{Shop, crawled_shop, new_shop, outline};

fn on(topics: &[Topic]) -> Filter {
    Filter::new(None, Some(topics.iter().copied().collect()), None).unwrap()
}

async fn add_webhook(shop: &Shop, filter: Filter, start: Start) -> Arc<Receiver> {
    shop.add_destination("other", DestinationKind::Webhook, filter, start).await.unwrap()
}

async fn add_chat(shop: &Shop, filter: Filter, start: Start) -> Arc<Receiver> {
    shop.add_destination("other", DestinationKind::Slack, filter, start).await.unwrap()
}

async fn status(shop: &Shop) -> DestinationStatus {
    shop.crawler.queries.destinations.get(&"other".parse().unwrap()).await.unwrap().health.status
}

#[test]
fn a_start_after_the_first_crawl_is_quiet() {
    crawled_shop(5, async |shop| {
        let other = add_webhook(shop, Filter::default(), Start::Now).await;
        shop.edit(0, |item| item.price += 1);
        shop.news().await;
        assert_eq!(outline(&other.take_accepted()), [("UPDATED", shop.items[0], 2)]);
    });
}

#[test]
fn a_start_with_the_catalogue_sends_what_is_on_sale_to_that_destination_alone() {
    crawled_shop(80, async |shop| {
        shop.take_off_sale([0]);
        shop.edit(1, |item| item.price += 1);
        shop.news().await;
        let other = add_webhook(shop, Filter::default(), Start::Catalogue).await;
        shop.come_to_rest().await.unwrap();
        let events = other.take_accepted();
        assert_eq!((events.len(), shop.events()), (79, vec![]));
        assert!(
            events
                .iter()
                .all(|event| (event.kind, event.data.reason) == (EventType::ProductCreated, EventReason::Resync))
        );
        assert!(outline(&events).contains(&("CREATED", shop.items[1], 2)));
        let shown = shop.crawler.queries.events.get(events[0].id.parse().unwrap()).await.unwrap();
        assert_eq!(shown.event, events[0]);
    });
}

#[test]
fn order_is_kept_among_the_events_that_a_filter_lets_through() {
    crawled_shop(1, async |shop| {
        let other = add_webhook(shop, on(&[Topic::Price]), Start::Now).await;
        other.answer_with(
            |event| if event.data.version == 2 { Err(DeliveryError::Refused("no".into())) } else { Ok(()) },
        );
        shop.edit(0, |item| item.price += 1);
        shop.news().await;
        shop.edit(0, |item| item.description = "new".into());
        shop.news().await;
        shop.edit(0, |item| item.price += 1);
        assert_eq!((shop.news().await.len(), other.take_accepted()), (1, vec![]));
        other.accept_all();
        shop.come_to_rest().await.unwrap();
        assert_eq!(outline(&other.take_accepted()), [("UPDATED", shop.items[0], 2), ("UPDATED", shop.items[0], 4)]);
    });
}

#[test]
fn a_410_pauses_only_that_destination_until_an_admin_resumes_it() {
    new_shop(3, async |shop| {
        let other = add_webhook(shop, Filter::default(), Start::Now).await;
        other.answer_with(|_| Err(DeliveryError::Gone));
        assert_eq!(shop.news().await.len(), 3);
        other.take_attempts();
        other.accept_all();
        shop.pass_minutes(30).await;
        assert_eq!((other.attempts().len(), status(shop).await), (0, DestinationStatus::Gone));
        assert_eq!(shop.problems().await, [ProblemKind::FailingDeliveries]);

        let resume = DestinationChanges { paused: Some(false), ..DestinationChanges::default() };
        shop.crawler.admin.destinations.update(&"other".parse().unwrap(), &resume).await.unwrap();
        shop.pass_minutes(1).await;
        assert_eq!((other.take_accepted().len(), shop.problems().await), (3, vec![]));
    });
}

#[test]
fn a_chat_gets_many_changes_a_message_and_at_most_one_message_a_second() {
    crawled_shop(100, async |shop| {
        let chat = add_chat(shop, Filter::default(), Start::Catalogue).await;
        shop.invoke_relay(Duration::from_millis(3));
        shop.come_to_rest().await.unwrap();
        let messages = chat.chat();
        assert_eq!(messages.iter().map(|(_, text)| text.lines().count()).collect::<Vec<_>>(), [38, 38, 24]);
        assert!(messages.windows(2).all(|pair| pair[1].0 - pair[0].0 >= TimeDelta::seconds(1)));
    });
}

#[test]
fn a_chat_reads_names_and_both_values_and_a_sellers_text_stays_text() {
    new_shop(1, async |shop| {
        shop.edit(0, |item| (item.name, item.price) = ("<!channel> A&B\n코트".into(), 1_000_000));
        shop.news().await;
        let chat = add_chat(shop, Filter::default(), Start::Now).await;
        shop.edit(0, |item| item.price = 750_000);
        shop.edit(0, |item| item.stock.values_mut().take(1).for_each(|stock| *stock = 0));
        shop.news().await;
        let lines = chat.chat().into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n");
        let line = |news| {
            format!("&lt;!channel&gt; A&amp;B 코트 (shop): {news} https://marketplace.example/product_detail/117000001")
        };
        assert_eq!(lines, [line("price ₩1,000,000 → ₩750,000 (-25%)"), line("IT 38 stock 2 → 0")].join("\n"));
    });
}

#[test]
fn a_destination_that_follows_problems_hears_once_that_one_began_and_once_that_it_ended() {
    for kind in [DestinationKind::Slack, DestinationKind::Webhook] {
        crawled_shop(8, async |shop| {
            let other = shop.add_destination("other", kind, on(&[Topic::Problem]), Start::Now).await.unwrap();
            let gone = shop.take_off_sale(0..8);
            shop.news().await;
            shop.pass_minutes(10).await;
            shop.put_back(gone);
            shop.news().await;
            shop.pass_minutes(10).await;
            if kind == DestinationKind::Slack {
                let beginnings: Vec<_> = other.chat().into_iter().map(|(_, text)| text[..20].to_owned()).collect();
                assert_eq!(beginnings, ["Problem: 8 products ", "Resolved: 8 products"]);
            } else {
                let notices: Vec<_> = other.notices().iter().map(|notice| (notice.kind, notice.data.kind)).collect();
                let held = ProblemKind::HeldRemovals;
                assert_eq!(notices, [(NoticeType::ProblemRaised, held), (NoticeType::ProblemEnded, held)]);
            }
            assert!(other.attempts().is_empty());
        });
    }
}

#[test]
fn a_product_that_moves_to_a_seller_outside_the_filter_is_removed_for_that_destination() {
    crawled_shop(2, async |shop| {
        let own_sellers = Filter::new(Some([shop.id.clone()].into()), None, None).unwrap();
        let other = add_webhook(shop, own_sellers, Start::Now).await;
        let rival = shop.register("rival", &SellerChanges::default(), false).await.unwrap();
        shop.edit(0, |item| item.seller = "rival".into());
        shop.crawl(&rival).await.unwrap();
        assert_eq!(outline(&shop.news().await), [("CREATED", shop.items[0], 2)]);
        let events = other.take_accepted();
        assert_eq!(outline(&events), [("REMOVED", shop.items[0], 2)]);
        assert_eq!(events[0].data.product.seller_id, "shop");
    });
}

#[test]
fn pausing_deliveries_stops_every_destination_and_is_a_problem_after_fifteen_minutes() {
    crawled_shop(1, async |shop| {
        let everything = Filter::new(None, Some([Topic::Price, Topic::Problem].into()), None).unwrap();
        let other = shop.add_destination("other", DestinationKind::Webhook, everything, Start::Now).await.unwrap();
        let chat = shop.add_destination("chat", DestinationKind::Slack, Filter::default(), Start::Now).await.unwrap();
        shop.crawler.admin.switches.set_paused(None, Some(true)).await.unwrap();
        shop.edit(0, |item| item.price += 1);
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![]));
        shop.pass_minutes(16).await;
        assert_eq!(shop.problems().await, [ProblemKind::FailingDeliveries; 3]);
        assert_eq!((other.attempts().len(), chat.chat().len(), other.notices().len()), (0, 0, 2));

        shop.crawler.admin.switches.set_paused(None, Some(false)).await.unwrap();
        shop.come_to_rest().await.unwrap();
        assert_eq!((shop.events().len(), other.take_accepted().len(), chat.chat().len()), (1, 1, 1));
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn a_tick_sends_the_entries_that_it_has_just_made_though_the_index_lags() {
    in_virtual_time(1, async {
        let world = World::new(&[], Faults { index_lag: Duration::from_secs(20), ..Faults::default() }).await?;
        world.market().catalogue.add("shop", 3);
        world.crawl(&world.register("shop", &SellerChanges::default(), false).await?).await?;
        world.come_to_rest().await?;
        let hook = world.add_destination("hook", DestinationKind::Webhook, Filter::default(), Start::Catalogue).await?;
        let chat = world.add_destination("chat", DestinationKind::Slack, Filter::default(), Start::Catalogue).await?;
        world.invoke_relay(Duration::ZERO);
        tokio::time::sleep(Duration::from_secs(5)).await;
        assert_eq!((hook.take_accepted().len(), chat.chat().len()), (3, 1));
        Ok(())
    })
    .unwrap();
}
