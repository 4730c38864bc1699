//! A task that walks a seller's listing, page by page, saving its place after each.

use chrono::TimeDelta;
use crawler_domain::{
    HoldCounts, ListingContext, ListingKind, ListingWalk, SellerActivity, Sightings, Task, Time, is_in_future,
};
use crawler_marketplace::{ListingPage, Paths, parse_listing};
use crawler_store::ListingPageRecord;

use super::{
    interruption::Interruption,
    lease::{Lease, Step},
    listing_page::{Catalogue, PageUpdate},
    planning::Planner,
    requests::TaskRequests,
};
use crate::{error::retrying, products::load_catalogue, seller_records::SellerRecords};

pub(super) struct ListingRead<'a, 'b> {
    requests: &'a TaskRequests,
    lease: &'a mut Lease<'b>,
    task: Task,
    activity: SellerActivity,
    walk: ListingWalk,
    seen: Sightings,
    /// Loaded with the first page, so that a task that gets no turn costs no read of it.
    catalogue: Option<Catalogue>,
    /// The page that ended the walk is saved with the first step of planning, which spares a transaction.
    last_page: Option<ListingPageRecord>,
}

impl<'a, 'b> ListingRead<'a, 'b> {
    pub(super) async fn resume(
        requests: &'a TaskRequests,
        lease: &'a mut Lease<'b>,
        task: Task,
    ) -> Result<Self, Interruption> {
        let mut walk = lease.work().walk.clone().unwrap_or_else(|| ListingWalk::begin(lease.run().listing_kind));
        let mut seen = Sightings::default();
        if walk.pages > 0 {
            let pages = lease.context.store.runs().listing_pages(lease.run().id).await?;
            for page in &pages {
                seen.add_page(&page.items, page.next);
            }
            if pages.len() < walk.pages as usize {
                walk.give_up("it was held up for so long that its first pages have expired");
            }
        }
        let activity = SellerRecords::load(&lease.context.store, &lease.run().seller_id).await?.activity.into_inner();
        Ok(Self { requests, lease, task, activity, walk, seen, catalogue: None, last_page: None })
    }

    pub(super) async fn run(mut self) -> Result<(), Interruption> {
        while self.walk.end.is_none() {
            if let Err(interruption) = self.read_page().await {
                let Some(cause) = self.final_failure(&interruption) else { return Err(interruption) };
                self.after_failed_page(&cause).await;
            }
        }
        let catalogue = self.take_catalogue().await?.into_values().collect();
        let listing = self.context(self.lease.context.now(), TimeDelta::zero());
        self.walk.doubt_outdated_pages(listing.previous_listing_at);
        let paths = self.paths();
        Planner::new(self.lease, self.walk, self.last_page, listing, paths).run(&self.seen, catalogue).await
    }

    /// The cause, if this was the page's last attempt.
    fn final_failure(&self, interruption: &Interruption) -> Option<String> {
        let Interruption::Setback(setback) = interruption else { return None };
        let task = self.lease.work();
        let cause = task.cause_of_spent_attempt(setback).filter(|_| !task.can_retry())?;
        Some(format!("page {}: {cause}", self.walk.pages + 1))
    }

    /// The walk ends as broken rather than failing the task, since the pages that did come are worth following up.
    async fn after_failed_page(&mut self, cause: &str) {
        if self.walk.try_from_page_one() && self.read_page().await.is_ok() {
            return;
        }
        if let Some(saved) = &self.lease.work().walk {
            self.walk = saved.clone();
        }
        self.walk.give_up(cause);
    }

    async fn take_catalogue(&mut self) -> Result<Catalogue, Interruption> {
        if let Some(catalogue) = self.catalogue.take() {
            return Ok(catalogue);
        }
        let context = self.lease.context;
        let entries = load_catalogue(&context.store, &self.lease.work().seller_id, context.now()).await?;
        Ok(entries.into_iter().map(|entry| (entry.item_no, entry)).collect())
    }

    async fn read_page(&mut self) -> Result<(), Interruption> {
        let url = self.paths().listing_url(&self.lease.work().seller_id, &self.walk.cursor)?;
        let mut absent = vec![400, 404, 410, 422];
        absent.retain(|&status| self.walk.may_be_out_of_range(status, &self.seen));
        let may_be_elsewhere = self.activity.is_first_contact() && self.walk.is_at_last_chance(&self.seen);
        if may_be_elsewhere {
            absent = vec![404, 410];
        }
        let kind = self.walk.kind();
        let answer = self
            .requests
            .fetch(self.lease, &self.task, url.as_str(), &absent, |body| parse_listing(kind, body))
            .await?;
        if may_be_elsewhere && answer.content.is_none() {
            return self.look_elsewhere().await;
        }
        let (page, body) = answer.content.unzip();
        let page: ListingPage = page.unwrap_or_default();
        // The clock has been put back since the request, so nobody can tell what the page is newer than.
        if is_in_future(answer.asked_at, self.lease.context.now()) {
            return Err(Interruption::POSTPONED);
        }
        let context = self.context(answer.asked_at, answer.age);
        if let Some(body) = body.filter(|_| self.walk.note_page_time(context.as_of(), context.previous_listing_at)) {
            let mut catalogue = self.take_catalogue().await?;
            PageUpdate::new(self.lease, &mut catalogue, kind, context)
                .apply(self.requests, &page.entries, body)
                .await?;
            self.report_held_prices(HoldCounts::of(catalogue.values())).await?;
            self.catalogue = Some(catalogue);
        }
        self.walk.record(&page.summary, &mut self.seen);
        let record = ListingPageRecord {
            run: self.lease.run().id,
            number: self.walk.pages,
            next: page.summary.next_digest(),
            items: page.summary.items,
            read_at: answer.asked_at,
        };
        if self.walk.end.is_some() {
            self.last_page = Some(record);
            return Ok(());
        }
        self.save_place(Some(record)).await
    }

    /// The listing may be held up for hours after this page, or never end. Falls that may yet be let through wait for its end.
    async fn report_held_prices(&mut self, holds: HoldCounts) -> Result<(), Interruption> {
        let allowed = self.lease.run().price_guard.map_or(0, |guard| guard.allowed_per_listing());
        if holds.prices <= allowed.max(self.activity.held_prices) {
            return Ok(());
        }
        let (store, seller) = (&self.lease.context.store, &self.activity.seller_id);
        retrying(|| async {
            let mut activity = SellerRecords::load(store, seller).await?.activity;
            activity.note_holds(holds);
            Ok(store.save(&mut activity).await?)
        })
        .await?;
        self.activity.note_holds(holds);
        Ok(())
    }

    /// The mini-shop is not at this path: on to its other spelling, and after that to the search.
    async fn look_elsewhere(&mut self) -> Result<(), Interruption> {
        let path = self.paths().minishop_path;
        let tried = [self.walk.missing_paths.as_slice(), std::slice::from_ref(&path)].concat();
        let next = Paths::minishop_among(&path, &tried).map_or(ListingKind::Search, |_| ListingKind::Minishop);
        self.walk.give_up_path(&path, next);
        self.save_place(None).await
    }

    fn paths(&self) -> Paths {
        let configured = &self.lease.context.settings.paths;
        let first = self.activity.minishop_path(&configured.minishop_path);
        Paths::minishop_among(first, &self.walk.missing_paths).unwrap_or_else(|| configured.clone())
    }

    fn context(&self, at: Time, age: TimeDelta) -> ListingContext {
        ListingContext {
            price_guard: self.lease.run().price_guard,
            previous_listing_at: self.activity.listing_read_at.filter(|&previous| !is_in_future(previous, at)),
            at,
            age,
        }
    }

    async fn save_place(&mut self, page: Option<ListingPageRecord>) -> Result<(), Interruption> {
        let mut task = self.lease.work().clone();
        task.advance(self.walk.clone())?;
        let mut step = Step::default();
        if let Some(page) = page {
            step.transaction.insert(page);
        }
        self.lease.commit(task, step).await
    }
}
