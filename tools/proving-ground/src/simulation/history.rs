//! What was true on the marketplace, and when.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use crawler_contract::{Category, Product, ProductOption, Shipping};
use crawler_domain::Time;
use crawler_simulator::{Item, Quirks};

use crate::World;

/// How far the crawler's clock runs ahead at first, in the seeds where it does.
pub(super) const CLOCK_ERROR: TimeDelta = TimeDelta::hours(9);

/// A time that the crawler gave, which was seen at the true time `seen_at`.
pub(super) fn true_time(given: Time, seen_at: Time) -> Time {
    if given > seen_at { given - CLOCK_ERROR } else { given }
}

pub(super) struct State {
    pub(super) since: Time,
    /// Nothing, while it was gone.
    pub(super) product: Option<Product>,
    /// A former seller whose mini-shop still showed it.
    pub(super) also_listed_by: Option<String>,
}

#[derive(Default)]
pub(super) struct History {
    states: BTreeMap<u64, Vec<State>>,
    /// When an admin confirmed the held removals.
    pub(super) confirmed_at: Option<Time>,
}

impl History {
    pub(super) fn record(&mut self, world: &World) {
        let (market, since) = (world.market(), world.true_time());
        for item in market.catalogue.items.keys() {
            self.states.entry(*item).or_default();
        }
        for (item, states) in &mut self.states {
            let item = market.catalogue.items.get(item);
            let product = item.map(|item| as_product(item, &market.quirks));
            let also_listed_by = item.and_then(|item| item.also_listed_by.clone());
            if states.last().is_none_or(|last| last.product != product || last.also_listed_by != also_listed_by) {
                states.push(State { since, product, also_listed_by });
            }
        }
    }

    pub(super) fn note_confirmation(&mut self, now: Time) {
        self.confirmed_at = Some(now);
    }

    /// The states that the item had had by `time`, oldest first.
    pub(super) fn until(&self, item: u64, time: Time) -> &[State] {
        let states = self.states.get(&item).map_or(&[][..], Vec::as_slice);
        &states[..states.partition_point(|state| state.since <= time)]
    }
}

/// What a perfect crawler would say of the item, but for its `productId`. It shares no code with the real one.
pub(super) fn as_product(item: &Item, quirks: &Quirks) -> Product {
    let text = |text: &str| Some(text.to_owned());
    let category = |(code, name): (&str, &str)| Category { code: code.to_owned(), name: text(name) };
    let option = |(&option_no, &stock)| ProductOption {
        option_no,
        color: None,
        size: Some(Item::size(option_no)),
        size_guide: None,
        stock,
    };
    Product {
        product_id: String::new(),
        item_no: item.item_no,
        seller_id: item.seller.clone(),
        url: Some(item.url()),
        name: item.name.clone(),
        brand: text(&item.brand),
        brand_code: Some(item.brand_code()),
        brand_name_kr: Some(item.korean_brand()),
        currency: "KRW".to_owned(),
        price: item.price,
        selling_price: Some(item.selling_price),
        original_price: Some(item.original_price).filter(|&price| price > 0),
        discount_rate: Some(50),
        sold_out: item.is_sold_out(),
        total_stock: Some(item.stock.values().copied().map(u64::from).sum()),
        listed: quirks.lists(item),
        unlisted_reason: None,
        categories: [("W", "여성"), ("16", "의류")].map(category).into(),
        category_key: text("W16"),
        catalog_id: Some(item.catalog_id()),
        images: (1..=3).map(|number| item.image(number)).collect(),
        description: text(&item.description),
        origin: text("이탈리아"),
        condition: text("새상품"),
        shipping: Shipping {
            kind: text("DOMESTIC"),
            fee: Some(0),
            fee_type: text("FREE"),
            customs_duty: Some(false),
            delivery_text: text("평균 배송 1일 소요"),
        },
        options: item.stock.iter().map(option).collect(),
        offer: None,
    }
}
