//! How long a page of each list takes as the catalogue grows.

use std::time::Instant;

use anyhow::{Result, ensure};
use axum::{Router, body::Body, http::Request};
use crawler_domain::{
    DataHash, DetailReading, ItemNo, ListingContext, ListingKind, ListingReading, ReadContext, ReadPurpose, Reading,
    RunId, SellerId, Won,
};
use crawler_engine::SellerChanges;
use crawler_store::{MAX_ACTIONS, StoredProduct, Transaction};
use serde_json::{Map, Value, json};
use tower::ServiceExt;

use crate::{Faults, World, in_virtual_time};

const KEY: &str = "a-key-for-the-benchmark";
const TRIES: usize = 21;
const LISTS: [&str; 10] = [
    "/v1/sellers",
    "/v1/sellers/shop/products",
    "/v1/sellers/shop/runs",
    "/v1/sellers/shop/removals",
    "/v1/products",
    "/v1/products/1/events",
    "/v1/events",
    "/v1/events?status=WAITING",
    "/v1/events?status=FAILED",
    "/v1/status",
];

/// Median milliseconds for a first page, for each size of catalogue.
pub fn lists(sizes: &[u64]) -> Result<Value> {
    let by_size = sizes.iter().map(|&size| Ok((size.to_string(), in_virtual_time(1, measure(size))?)));
    by_size.collect::<Result<Map<_, _>>>().map(Value::Object)
}

async fn measure(products: u64) -> Result<Value> {
    let world = World::new(&[], Faults::default()).await?;
    let seller = world.register("shop", &SellerChanges::default(), true).await?;
    let items = (1..=products).map(ItemNo::new).collect::<Result<Vec<_>, _>>()?;
    for chunk in items.chunks((MAX_ACTIONS - 1) / StoredProduct::MAX_ACTIONS) {
        store_products(&world, &seller, chunk).await?;
    }
    let (router, mut times) = (crawler_api::router(world.api_state().into(), KEY.into(), Router::new()), Map::new());
    for path in LISTS {
        let mut millis = Vec::new();
        for _ in 0..TRIES {
            let request = Request::get(path).header("authorization", format!("Bearer {KEY}")).body(Body::empty())?;
            let began = Instant::now();
            ensure!(router.clone().oneshot(request).await?.status().is_success(), "{path} failed");
            millis.push(began.elapsed().as_secs_f64() * 1e3);
        }
        millis.sort_by(f64::total_cmp);
        times.insert(path.to_owned(), json!((millis[TRIES / 2] * 10.0).round() / 10.0));
    }
    Ok(times.into())
}

/// Stores each product and its event as a crawl would, without the requests.
async fn store_products(world: &World, seller: &SellerId, items: &[ItemNo]) -> Result<()> {
    use Reading::{Missing, Value};

    let listing = ListingReading {
        name: Value("울 코트".to_owned()),
        price: Value(Won::new(39_000)?),
        brand: Missing,
        url: Missing,
        original_price: Missing,
        discount_rate: Missing,
    };
    let detail = DetailReading {
        is_seller_away: false,
        seller: seller.to_string(),
        sold_out: Value(false),
        categories: Missing,
        images: Missing,
        description: Missing,
        origin: Missing,
        condition: Missing,
        shipping_type: Missing,
        shipping_fee: Missing,
        shipping_fee_type: Missing,
        delivery_text: Missing,
        catalog_id: Missing,
        customs_duty: Missing,
        brand_code: Missing,
        brand_name_kr: Missing,
        selling_price: Missing,
        price: Missing,
        stock: Missing,
    };
    let (store, hash, now, mut transaction) =
        (world.crawler.store(), DataHash::of(b""), world.crawler.now(), Transaction::default());
    let read = ReadContext {
        age: chrono::TimeDelta::zero(),
        run: RunId::derive("run"),
        found_by: ListingKind::Minishop,
        purpose: ReadPurpose::Update,
        price_guard: None,
        at: now,
    };
    for mut stored in store.products().load(seller, items).await? {
        stored.product.observe_listing(&listing, hash, &ListingContext::unguarded(now));
        stored.product.observe_detail(&detail, hash, &read);
        let event = stored.product.observe_options(&[], hash, &read).event;
        stored.write_to(&mut transaction, event);
    }
    Ok(store.commit(transaction).await.map(drop)?)
}
