//! Each fixture is a backup that `tests/make_format_fixture.py` made. It is never made again for the same format.

use std::{fs::File, path::Path};

use crawler_domain::{
    AgentStatus, DeliveryStatus, ItemNo, Language, ProductFilter, Role, RunStatus, SearchText, SellerId, TaskStatus,
};
use crawler_engine::Environment;
use crawler_local::LocalSystem;
use crawler_store::{EventKinds, Order, PageRequest, ReplayFilter};
use tempfile::TempDir;

async fn open(format: u32) -> (TempDir, LocalSystem) {
    let folder = tempfile::tempdir().unwrap();
    let (backup, data) = (folder.path().join("backup.tar"), folder.path().join("data"));
    let packed =
        File::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}.tar.gz")))
            .unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(packed), &mut File::create(&backup).unwrap()).unwrap();
    crawler_local::restore(&backup, &data).unwrap();
    let env = Environment::default().with("CRAWLER_MARKETPLACE_URL", "http://127.0.0.1");
    let system = LocalSystem::open(&data, &env).await.unwrap();
    (folder, system)
}

#[tokio::test]
async fn a_data_folder_of_format_1_opens_whole() {
    let (_folder, system) = open(1).await;
    let (queries, store, all) = (system.queries(), system.reader(), PageRequest::first(100));
    let [shop, vanished]: [SellerId; 2] = ["shop", "vanished"].map(|id| id.parse().unwrap());

    let sellers: Vec<_> = store
        .sellers()
        .all()
        .await
        .unwrap()
        .iter()
        .map(|seller| (seller.name.to_string(), seller.total_product_count))
        .collect();
    assert_eq!(sellers, [("샘플샵".to_owned(), 3), ("vanished".to_owned(), 6)]);
    assert_eq!(store.sellers().schedules().await.unwrap()[0].interval.rate_expression(), "rate(3 days)");
    assert_eq!(store.products().held_items(&vanished, &all).await.unwrap().items.len(), 6);
    assert_eq!(
        store.sellers().daily_stats(chrono::NaiveDate::default(), Some(&shop), &all).await.unwrap().items[0].runs,
        2
    );

    let runs = store.runs().of_seller(&shop, &all).await.unwrap().items;
    assert_eq!(
        runs.iter().map(|run| run.status).collect::<Vec<_>>(),
        [RunStatus::Started, RunStatus::Completed, RunStatus::Completed]
    );
    assert_eq!(store.tasks().of_run(runs[0].id, Some(TaskStatus::Waiting), &all).await.unwrap().items.len(), 1);
    assert_eq!(
        store.tasks().of_run(runs[2].id, None, &all).await.unwrap().items.len() as i64,
        queries.runs.report(runs[2].id).await.unwrap().tally.total
    );
    assert_eq!(store.runs().listing_pages(runs[2].id).await.unwrap()[0].items.len(), 4);
    assert!(store.runs().warnings(runs[1].id, 9).await.unwrap()[0].contains("price"));

    let changed =
        queries.events.of_product(ItemNo::new(117_000_001).unwrap(), &all).await.unwrap().items.remove(0).event.data;
    assert_eq!((changed.version, changed.changes[0].field.as_str(), changed.product.price), (2, "price", 39_000));
    assert_eq!((changed.product.description.unwrap().chars().count(), changed.product.options.len()), (200_000, 3));
    assert!(queries.products.get(ItemNo::new(117_000_002).unwrap()).await.unwrap().unwrap().removed);
    for (status, count) in [(DeliveryStatus::Completed, 10), (DeliveryStatus::Failed, 2)] {
        let filter = ReplayFilter { status: Some(status), ..ReplayFilter::default() };
        assert_eq!(
            store
                .outboxes()
                .matching(&filter, &EventKinds::default(), Order::NewestFirst, &all)
                .await
                .unwrap()
                .items
                .len(),
            count
        );
    }

    let agents = queries.agents.reports().await.unwrap();
    assert!(agents[1].agent.token.is_some() && agents[49].agent.status == AgentStatus::Blocked);
    assert!(queries.status.get().await.unwrap().crawl_paused);
}

#[tokio::test]
async fn a_data_folder_of_format_2_opens_whole() {
    let (_folder, system) = open(2).await;
    let (queries, store, all) = (system.queries(), system.reader(), PageRequest::first(100));
    let [shop, busy]: [SellerId; 2] = ["shop", "busy"].map(|id| id.parse().unwrap());
    let product = async |item| queries.products.get(ItemNo::new(item).unwrap()).await.unwrap().unwrap();

    let sellers = queries.sellers.all().await.unwrap();
    let counts: Vec<_> = sellers
        .iter()
        .map(|seller| (seller.total_product_count, seller.held_prices, seller.held_removals, seller.sweep_minutes))
        .collect();
    assert_eq!(counts, [(40, 0, 0, 30), (3, 1, 0, 10), (6, 0, 6, 30)]);
    assert_eq!(store.runs().of_seller(&shop, &all).await.unwrap().items[0].status, RunStatus::Started);

    let open_run = store.runs().of_seller(&busy, &all).await.unwrap().items[0].id;
    let tasks = store.tasks().of_run(open_run, None, &all).await.unwrap().items;
    let count = |status| tasks.iter().filter(|task| task.status == status).count();
    assert_eq!((tasks.len(), count(TaskStatus::Retry)), (81, 1));
    assert!(count(TaskStatus::Waiting) >= 60);
    assert_eq!(queries.runs.report(open_run).await.unwrap().tally.completed, count(TaskStatus::Completed) as i64);

    let changed = product(117_000_001).await;
    assert_eq!((changed.version, changed.product.price, changed.demand), (2, 39_000, 2.5));
    assert_eq!(changed.product.description.unwrap().chars().count(), 200_000);
    assert!(product(117_000_002).await.removed && product(117_000_003).await.stale);
    assert_eq!(product(117_000_004).await.held_price, Some(1_000));
    let text = SearchText::parse("").unwrap();
    let on_sale =
        ProductFilter { text, seller_id: None, brand: None, sold_out: None, prices: 0..=u64::MAX, removed: false };
    assert_eq!(queries.products.search(&on_sale, &all).await.unwrap().items.len(), 49);

    let destinations = queries.destinations.all().await.unwrap();
    let lags: Vec<_> = destinations.iter().map(|to| (to.name.as_str(), to.lag.waiting, to.lag.failed)).collect();
    assert_eq!(lags, [("mirror", 3, 0)]);
    assert_eq!(queries.status.get().await.unwrap().deliveries.failed, 2);
    let key = "mck_7aebf4e12a793bab4221b22bf2e668becb5a439b80b0cc3354ccbd694a9f5b71";
    assert_eq!(queries.keys.identify(key).await.unwrap().unwrap().role, Role::Shop);
    assert!(queries.status.get().await.unwrap().crawl_paused);
}

#[tokio::test]
async fn a_data_folder_of_format_3_opens_whole() {
    let (_folder, system) = open(3).await;
    let (queries, store, all) = (system.queries(), system.reader(), PageRequest::first(100));
    let product = async |item| queries.products.get(ItemNo::new(item).unwrap()).await.unwrap().unwrap();

    let sellers = queries.sellers.all().await.unwrap();
    let counts: Vec<_> =
        sellers.iter().map(|seller| (seller.total_product_count, seller.held_prices, seller.held_removals)).collect();
    assert_eq!(counts, [(1, 0, 0), (40, 0, 0), (3, 1, 0), (6, 0, 6)]);
    let open_run = store.runs().of_seller(&"busy".parse().unwrap(), &all).await.unwrap().items[0].id;
    let tasks = store.tasks().of_run(open_run, None, &all).await.unwrap().items;
    assert_eq!((tasks.len(), tasks.iter().filter(|task| task.status == TaskStatus::Retry).count()), (81, 1));
    assert_eq!(product(117_000_001).await.product.description.unwrap().chars().count(), 200_000);
    assert_eq!(product(117_000_004).await.held_price, Some(1_000));

    assert_eq!(queries.offers.rules().await.unwrap().fee_percent, Some(3.5));
    let offer = product(117_000_011).await.product.offer.unwrap();
    assert_eq!((offer.name.as_str(), offer.cost, offer.price), ("고친 이름", 1_000_000, Some(1_290_000)));
    let reservations = queries.orders.list(None, &all).await.unwrap().items;
    let ids: Vec<_> = reservations.iter().map(|reservation| reservation.id.as_str()).collect();
    // The cancelled one expires.
    assert!(ids.ends_with(&["held", "paid"]));
    let purchases = queries.orders.purchases().await.unwrap();
    let lines: Vec<_> = purchases.iter().map(|line| (line.reservation_id.as_str(), line.profit)).collect();
    assert_eq!(lines, [("paid", Some(244_850))]);
    assert_eq!(queries.readers.all().await.unwrap()[0].name, "storefront");

    let destinations = queries.destinations.all().await.unwrap();
    let lags: Vec<_> = destinations.iter().map(|to| (to.name.as_str(), to.lag.waiting, to.language)).collect();
    assert_eq!(lags, [("mirror", 6, None), ("staff", 0, Some(Language::Ko))]);
    let key = "mck_ba9b527171e081ca8fc2d8d3b7d3474b09fe133de81fd94795a905792445e1d5";
    assert_eq!(queries.keys.identify(key).await.unwrap().unwrap().role, Role::Shop);
    assert!(queries.status.get().await.unwrap().crawl_paused);
}
