//! A seller called `shop`, in a world of its own.

use std::ops::Deref;

use crawler_contract::{Check, Event, HeldList, HeldPrice, ProblemKind};
use crawler_domain::{ItemNo, ListingKind, RunStatus, SellerId, Task, TaskStatus};
use crawler_engine::{CheckTerms, RunReport, SellerChanges};
use crawler_proving_ground::{Faults, World, in_virtual_time};
use crawler_simulator::{Item, Route, Trouble};
use crawler_store::PageRequest;
use serde_json::Value;

pub(crate) struct Shop {
    world: World,
    pub(crate) id: SellerId,
    pub(crate) items: Vec<u64>,
}

impl Deref for Shop {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

/// Tells a story about a shop that has not been crawled yet. No story may exceed a limit.
pub(crate) fn new_shop(products: usize, story: impl AsyncFnOnce(&Shop)) {
    shop_with(&[], products, story);
}

pub(crate) fn shop_with(settings: &[(&str, &str)], products: usize, story: impl AsyncFnOnce(&Shop)) {
    in_virtual_time(1, async {
        let world = World::new(settings, Faults::default()).await?;
        let items = world.market().catalogue.add("shop", products);
        let shop = Shop { id: world.register("shop", &SellerChanges::default(), false).await?, world, items };
        story(&shop).await;
        assert_eq!(shop.market().log.iter().find_map(|request| request.broken_limit), None);
        Ok(())
    })
    .unwrap();
}

/// Tells a story that begins after a first crawl.
pub(crate) fn crawled_shop(products: usize, story: impl AsyncFnOnce(&Shop)) {
    new_shop(products, async |shop| {
        assert_eq!(shop.news().await.len(), products);
        shop.market().log.clear();
        story(shop).await;
    });
}

impl Shop {
    pub(crate) async fn run(&self) -> RunReport {
        Box::pin(self.crawl(&self.id)).await.unwrap()
    }

    /// Crawls to completion, and returns what the receiver got.
    pub(crate) async fn news(&self) -> Vec<Event> {
        let run = self.run().await.run;
        assert_eq!(run.status, RunStatus::Completed, "{:?}", run.error);
        self.events()
    }

    /// The events accepted since the last call.
    pub(crate) fn events(&self) -> Vec<Event> {
        self.receiver.take_accepted()
    }

    pub(crate) fn edit(&self, place: usize, change: impl FnOnce(&mut Item)) {
        change(self.market().catalogue.items.get_mut(&self.items[place]).unwrap());
    }

    /// Before and after coupons alike.
    pub(crate) fn set_price(&self, place: usize, price: u64) {
        self.edit(place, |item| (item.price, item.selling_price) = (price, price));
    }

    pub(crate) async fn held_prices(&self) -> HeldList<HeldPrice> {
        self.crawler.queries.holds.prices(&self.id, &PageRequest::first(1_000)).await.unwrap()
    }

    pub(crate) async fn check(&self, place: usize, max_age: f64) -> Check {
        self.crawler.checker.check(self.item(place), CheckTerms::new(Some(max_age), None).unwrap()).await.unwrap()
    }

    pub(crate) fn sell_out(&self, place: usize) {
        self.edit(place, |item| item.stock.values_mut().for_each(|stock| *stock = 0));
    }

    pub(crate) fn take_off_sale(&self, places: impl IntoIterator<Item = usize>) -> Vec<Item> {
        places.into_iter().map(|place| self.market().catalogue.items.remove(&self.items[place]).unwrap()).collect()
    }

    pub(crate) fn put_back(&self, items: Vec<Item>) {
        self.market().catalogue.items.extend(items.into_iter().map(|item| (item.item_no, item)));
    }

    pub(crate) fn item(&self, place: usize) -> ItemNo {
        ItemNo::new(self.items[place]).unwrap()
    }

    /// The first `times` requests that `applies` accepts meet `trouble`.
    pub(crate) fn trouble(
        &self,
        mut times: usize,
        trouble: Trouble,
        applies: impl Fn(&Route) -> bool + Send + 'static,
    ) {
        self.market().make_trouble(move |route, _| {
            let strikes = times > 0 && applies(route);
            times -= usize::from(strikes);
            strikes.then(|| trouble.clone())
        });
    }

    pub(crate) fn requests(&self, counts: impl Fn(&Route) -> bool) -> usize {
        self.market().log.iter().filter(|request| counts(&request.route)).count()
    }

    pub(crate) async fn change(&self, changes: SellerChanges) {
        self.crawler.admin.sellers.update(&self.id, &changes).await.unwrap();
    }

    pub(crate) async fn use_search(&self) {
        self.change(SellerChanges { listing: Some(ListingKind::Search), ..SellerChanges::default() }).await;
    }

    pub(crate) async fn problems(&self) -> Vec<ProblemKind> {
        self.crawler.queries.status.get().await.unwrap().problems.iter().map(|problem| problem.kind).collect()
    }

    pub(crate) async fn tasks(&self, report: &RunReport, status: Option<TaskStatus>) -> Vec<Task> {
        let page =
            self.crawler.store().tasks().of_run(report.run.id, status, &PageRequest::first(1_000)).await.unwrap();
        page.items
    }

    pub(crate) async fn attempts_spent(&self, report: &RunReport) -> u32 {
        self.tasks(report, None).await.iter().map(|task| task.retry_count).sum()
    }

    pub(crate) async fn warnings(&self, report: &RunReport) -> String {
        self.crawler.store().runs().warnings(report.run.id, 100).await.unwrap().join("\n")
    }
}

pub(crate) fn is_listing(route: &Route) -> bool {
    matches!(route, Route::Minishop { .. } | Route::Search { .. })
}

pub(crate) fn is_detail(route: &Route) -> bool {
    matches!(route, Route::Detail { .. })
}

pub(crate) fn is_options(route: &Route) -> bool {
    matches!(route, Route::Options { .. })
}

/// Each event's type without `PRODUCT_`, its item and its version.
pub(crate) fn outline(events: &[Event]) -> Vec<(&str, u64, u64)> {
    events
        .iter()
        .map(|event| (&event.kind.as_ref()["PRODUCT_".len()..], event.data.product.item_no, event.data.version))
        .collect()
}

pub(crate) fn changes(events: &[Event]) -> Vec<(&str, Value, Value)> {
    let changes = events.iter().flat_map(|event| &event.data.changes);
    changes.map(|change| (change.field.as_str(), change.from.clone(), change.to.clone())).collect()
}
