//! A task that walks a seller's listing, page by page, saving its place after each.

use crawler_domain::{ListingWalk, Sightings};
use crawler_marketplace::{ListingPage, parse_listing};
use crawler_store::ListingPageRecord;

use super::{
    lease::{Commit, Interruption, Lease, Step},
    listing_page::{Catalogue, PageUpdate},
    planning::Planner,
    requests::TaskRequests,
};

pub(super) struct ListingRead<'a, 'b> {
    requests: &'a TaskRequests,
    lease: &'a mut Lease<'b>,
    walk: ListingWalk,
    seen: Sightings,
    /// Loaded with the first page, so that a task that gets no turn costs no read of it.
    catalogue: Option<Catalogue>,
    /// The page that ended the walk is saved with the first step of planning, which spares a transaction.
    last_page: Option<ListingPageRecord>,
}

impl<'a, 'b> ListingRead<'a, 'b> {
    pub(super) async fn resume(requests: &'a TaskRequests, lease: &'a mut Lease<'b>) -> Result<Self, Interruption> {
        let mut walk = lease.task().walk.clone().unwrap_or_else(|| ListingWalk::begin(lease.run().listing_kind));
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
        Ok(Self { requests, lease, walk, seen, catalogue: None, last_page: None })
    }

    pub(super) async fn run(mut self) -> Result<(), Interruption> {
        while self.walk.end.is_none() {
            if let Err(interruption) = self.read_page().await {
                let Some(cause) = self.final_failure(&interruption) else { return Err(interruption) };
                self.after_failed_page(&cause).await;
            }
        }
        let catalogue = self.take_catalogue().await?.into_values().collect();
        Planner::new(self.lease, self.walk, self.last_page).run(&self.seen, catalogue).await
    }

    /// The cause, if this was the page's last attempt.
    fn final_failure(&self, interruption: &Interruption) -> Option<String> {
        let Interruption::Setback(setback) = interruption else { return None };
        let task = self.lease.task();
        let cause = task.cause_of_spent_attempt(setback).filter(|_| !task.can_retry())?;
        Some(format!("page {}: {cause}", self.walk.pages + 1))
    }

    /// The walk ends as broken rather than failing the task, since the pages that did come are worth following up.
    async fn after_failed_page(&mut self, cause: &str) {
        if self.walk.try_from_page_one() && self.read_page().await.is_ok() {
            return;
        }
        if let Some(saved) = &self.lease.task().walk {
            self.walk = saved.clone();
        }
        self.walk.give_up(cause);
    }

    async fn take_catalogue(&mut self) -> Result<Catalogue, Interruption> {
        if let Some(catalogue) = self.catalogue.take() {
            return Ok(catalogue);
        }
        let entries = self.lease.context.store.products().catalogue(&self.lease.task().seller_id).await?;
        Ok(entries.into_iter().map(|entry| (entry.item_no, entry)).collect())
    }

    async fn read_page(&mut self) -> Result<(), Interruption> {
        let url = self.lease.context.settings.paths.listing_url(&self.lease.task().seller_id, &self.walk.cursor)?;
        let mut absent = vec![400, 404, 422];
        absent.retain(|&status| self.walk.may_be_out_of_range(status, &self.seen));
        let kind = self.lease.run().listing_kind;
        let answer = self.requests.fetch(self.lease, url.as_str(), &absent, |body| parse_listing(kind, body)).await?;
        let (page, body) = answer.content.unzip();
        let page: ListingPage = page.unwrap_or_default();
        if let Some(body) = body {
            let mut catalogue = self.take_catalogue().await?;
            PageUpdate::new(self.lease, &mut catalogue, answer.asked_at)
                .apply(self.requests, &page.entries, body)
                .await?;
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
        self.save_place(record).await
    }

    async fn save_place(&mut self, page: ListingPageRecord) -> Result<(), Interruption> {
        let mut task = self.lease.task().clone();
        task.advance(self.walk.clone())?;
        let mut step = Step::default();
        step.transaction.insert(page);
        match self.lease.commit(task, step).await? {
            Commit::Done => Ok(()),
            Commit::Conflict => Err(Interruption::POSTPONED),
        }
    }
}
