//! What a listing task does once its pages are in: note who is missing, let allowed price falls through, and
//! make the product tasks.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::{
    Absence, Absences, CatalogueEntry, HoldCounts, HoldKind, ItemNo, ListingContext, ListingEnd, ListingKind,
    ListingReport, ListingWalk, PlannedRead, Prompt, ReadPurpose, RunKind, Sightings, Tally, TaskId, Work, WorkId,
    plan_adaptive, plan_full, plan_presence, plan_scheduled,
};
use crawler_marketplace::Paths;
use crawler_store::{ListingPageRecord, MAX_ACTIONS, StoredProduct, retrying_with};

use super::{
    interruption::Interruption,
    lease::{Lease, OVERHEAD_ACTIONS, Step},
};
use crate::{error::Result, runs::load_tally, seller_records::SellerRecords};

const READS_PER_COMMIT: usize = 400;
/// The most batches that those make: of two priorities, and each of 19 tasks or more but for the last.
const BATCHES_PER_COMMIT: usize = READS_PER_COMMIT / 19 + 2;

/// What the end of a listing does to one product.
#[derive(Clone, Copy)]
enum Finding {
    Absence(Absence),
    /// Its second absence, which raises an event.
    Unlisting,
    AllowedFall,
}

/// What is to be written for one product.
#[derive(Default)]
struct ProductPlan {
    finding: Option<Finding>,
    reads: Vec<PlannedRead>,
}

impl ProductPlan {
    fn actions(&self) -> usize {
        match self.finding {
            None => 0,
            Some(Finding::Absence(_)) => StoredProduct::MAX_ACTIONS_WITHOUT_EVENT,
            Some(Finding::Unlisting | Finding::AllowedFall) => StoredProduct::MAX_ACTIONS,
        }
    }
}

/// Works in item order and saves its place with each chunk, so that another worker can carry on.
pub(super) struct Planner<'a, 'b> {
    lease: &'a mut Lease<'b>,
    walk: ListingWalk,
    unsaved_page: Option<ListingPageRecord>,
    listing: ListingContext,
    /// Where the mini-shop was read.
    paths: Paths,
    /// If an admin has retried the listing, the tasks that are in its earlier batches.
    batched_before: BTreeSet<TaskId>,
}

impl<'a, 'b> Planner<'a, 'b> {
    pub(super) fn new(
        lease: &'a mut Lease<'b>,
        walk: ListingWalk,
        unsaved_page: Option<ListingPageRecord>,
        listing: ListingContext,
        paths: Paths,
    ) -> Self {
        Self { lease, walk, unsaved_page, listing, paths, batched_before: BTreeSet::new() }
    }

    pub(super) async fn run(
        mut self,
        seen: &Sightings,
        mut catalogue: Vec<CatalogueEntry>,
    ) -> Result<(), Interruption> {
        let Some(end) = self.walk.end.clone() else { return Err(Interruption::POSTPONED) };
        let absences = Absences::judge(&catalogue, seen, &end);
        let mut plans = BTreeMap::<ItemNo, ProductPlan>::new();
        let mut missing = BTreeSet::new();
        for entry in catalogue.iter_mut().filter(|entry| self.is_unplanned(entry.item_no)) {
            let Some(absence) = absences.of(entry) else { continue };
            missing.insert(entry.item_no);
            let unlisted_before = entry.unlisted_reason();
            if entry.note_absence(absence, &self.listing) {
                let finding = if entry.unlisted_reason() == unlisted_before {
                    Finding::Absence(absence)
                } else {
                    Finding::Unlisting
                };
                plans.entry(entry.item_no).or_default().finding = Some(finding);
            }
        }
        let holds = self.let_falls_through(&mut catalogue, &mut plans);
        catalogue.retain(CatalogueEntry::is_followed);
        let tally = load_tally(&self.lease.context.store, self.lease.run().id).await?;
        for mut read in self.choose_reads(&catalogue, tally).await? {
            if missing.contains(&read.item) {
                read.purpose = ReadPurpose::ConfirmAbsence;
            }
            if self.is_unplanned(read.item) {
                plans.entry(read.item).or_default().reads.push(read);
            }
        }

        if self.walk.reopened {
            let batched = self.lease.context.store.tasks().batched(self.lease.run().id).await?;
            self.batched_before = batched.iter().map(|task| task.id).collect();
        }
        let mut next_position = tally.total;
        while !plans.is_empty() {
            next_position += self.commit_chunk(&take_chunk(&mut plans), next_position).await?;
        }
        let pages = self.walk.pages - self.walk.wasted_pages;
        let report = &ListingReport { end, pages, items: seen.count(), kind: self.walk.kind(), as_of: self.walk.as_of };
        retrying_with(&mut self, |planner| async move {
            let finished = planner.finish(report, holds).await;
            (planner, finished)
        })
        .await
    }

    /// Plans to pass this listing's steep falls if the guard allows so many, and returns what will then be held.
    fn let_falls_through(
        &self,
        catalogue: &mut [CatalogueEntry],
        plans: &mut BTreeMap<ItemNo, ProductPlan>,
    ) -> HoldCounts {
        let mut holds = HoldCounts::of(&*catalogue);
        let fell_at = |entry: &CatalogueEntry| {
            entry.open_price_hold().filter(|hold| hold.kind == HoldKind::Fall).map(|hold| hold.since)
        };
        let (falls, earlier): (Vec<_>, Vec<_>) = catalogue
            .iter_mut()
            .filter(|entry| fell_at(entry).is_some())
            .partition(|entry| fell_at(entry) >= Some(self.lease.run().started_at));
        if self.listing.price_guard.is_some_and(|guard| guard.lets_through(falls.len(), earlier.len())) {
            for entry in falls.into_iter().filter(|entry| self.is_unplanned(entry.item_no)) {
                holds.prices -= 1;
                entry.want_both(Prompt::Price);
                plans.entry(entry.item_no).or_default().finding = Some(Finding::AllowedFall);
            }
        }
        holds
    }

    fn is_unplanned(&self, item: ItemNo) -> bool {
        Some(item) > self.walk.planned_through
    }

    async fn choose_reads(&self, catalogue: &[CatalogueEntry], tally: Tally) -> Result<Vec<PlannedRead>> {
        let run = self.lease.run();
        if run.kind == RunKind::Listing {
            return Ok(plan_presence(catalogue));
        }
        // An admin who starts a run gets everything read, resting or not.
        if run.schedule_id.is_none() {
            return Ok(plan_full(catalogue));
        }
        let SellerRecords { seller, activity, .. } =
            SellerRecords::load(&self.lease.context.store, &run.seller_id).await?;
        if run.kind != RunKind::Sweep {
            return Ok(plan_scheduled(catalogue, seller.interval, self.lease.context.now()));
        }
        let spent = u32::try_from(tally.requests + self.lease.uncounted().requests).unwrap_or(0);
        let budget = activity.credit.less(spent).whole_requests();
        Ok(plan_adaptive(catalogue, activity.allowance(&seller), budget, self.lease.context.now()))
    }

    /// Returns how many tasks it made.
    async fn commit_chunk(
        &mut self,
        chunk: &[(ItemNo, ProductPlan)],
        first_position: i64,
    ) -> Result<i64, Interruption> {
        let reads = &self.reads_without_a_task(chunk).await?;
        if let Some(&(last, _)) = chunk.last() {
            self.walk.note_planned_through(last);
        }
        retrying_with(&mut *self, |planner| async move {
            let committed = planner.try_chunk(chunk, reads, first_position).await;
            (planner, committed)
        })
        .await?;
        self.unsaved_page = None;
        Ok(reads.len() as i64)
    }

    async fn try_chunk(
        &mut self,
        chunk: &[(ItemNo, ProductPlan)],
        reads: &[PlannedRead],
        first_position: i64,
    ) -> Result<(), Interruption> {
        let store = &self.lease.context.store;
        let (items, findings): (Vec<_>, Vec<_>) =
            chunk.iter().filter_map(|(item, plan)| Some((*item, plan.finding?))).unzip();
        self.lease.renew_or_stop().await?;
        let run = self.lease.run();
        let listing = ListingContext { at: self.lease.context.now(), ..self.listing };
        let mut step = self.new_step();
        let products = store.products().load(&run.seller_id, &items).await?;
        for (mut stored, &finding) in products.into_iter().zip(&findings) {
            stored.product.distrust_future(listing.at);
            let event = match finding {
                Finding::Absence(absence) => stored.product.note_absence(absence, &listing),
                Finding::Unlisting => stored.product.note_absence(Absence::Suspected, &listing),
                Finding::AllowedFall => stored.product.let_fall_through(listing.at),
            };
            stored.write_to(&mut step.transaction, event);
        }
        Work::pack(run, reads, first_position).into_iter().for_each(|batch| step.transaction.insert(batch));
        step.transaction.check(run);
        step.tally.total = reads.len() as i64;
        let mut task = self.lease.work().clone();
        task.advance(self.walk.clone())?;
        self.lease.commit(task, step).await
    }

    async fn reads_without_a_task(&self, chunk: &[(ItemNo, ProductPlan)]) -> Result<Vec<PlannedRead>> {
        let mut reads: Vec<_> = chunk.iter().flat_map(|(_, plan)| plan.reads.clone()).collect();
        // A detail goes first, since it may show that the options need not be read.
        reads.sort_by_key(|read| (read.item, read.kind));
        if self.walk.reopened {
            let id_of = |read: &PlannedRead| TaskId::product(self.lease.run().id, read.kind, read.item);
            let ids: Vec<_> = reads.iter().map(id_of).map(WorkId::from).collect();
            let existing = self.lease.context.store.get_many::<Work>(&ids).await?;
            reads.retain(|read| {
                !self.batched_before.contains(&id_of(read))
                    && existing.iter().all(|task| task.id.of_task() != Some(id_of(read)))
            });
        }
        Ok(reads)
    }

    async fn finish(&mut self, report: &ListingReport, holds: HoldCounts) -> Result<(), Interruption> {
        let mut task = self.lease.work().clone();
        task.advance(self.walk.clone())?;
        match &report.end {
            ListingEnd::Broken(cause) => task.abandon(cause)?,
            _ => task.complete()?,
        }
        self.lease.require_open_run()?;
        let mut run = self.lease.run().clone();
        let SellerRecords { mut seller, mut activity, .. } =
            SellerRecords::load(&self.lease.context.store, &run.seller_id).await?;
        run.report_listing(report.clone());
        activity.note_listing(&run, holds, self.lease.context.now());
        let mut step = Step { warnings: warnings_about(report, holds), ..self.new_step() };
        if let Some(missing) = self.walk.missing_paths.first() {
            let has_worked = report.items > 0;
            let instead = if report.kind == ListingKind::Search {
                if has_worked {
                    seller.switch_to_search(self.lease.context.now());
                    step.transaction.put(&seller);
                }
                "the search listing"
            } else {
                activity.remember_path(&self.lease.context.settings.paths.minishop_path, &self.paths.minishop_path);
                &self.paths.minishop_path
            };
            step.warnings.push(format!("the mini-shop at {missing} was not found, so {instead} was read instead"));
        }
        step.transaction.put(&run);
        step.transaction.put(&activity);
        self.lease.commit(task, step).await
    }

    fn new_step(&self) -> Step {
        let mut step = Step::default();
        if let Some(page) = &self.unsaved_page {
            step.transaction.insert(page.clone());
        }
        step
    }
}

fn warnings_about(report: &ListingReport, holds: HoldCounts) -> Vec<String> {
    let mut warnings = Vec::new();
    if let ListingEnd::Short(cause) = &report.end {
        warnings.push(format!("the listing is incomplete, so nothing is removed: {cause}"));
    }
    if holds.removals > 0 {
        warnings.push(format!("{} products are missing at once, so their removal is held", holds.removals));
    }
    if holds.prices > 0 {
        warnings.push(format!("{} prices have moved steeply, so they are held", holds.prices));
    }
    warnings
}

/// As many of the first products as fit in one transaction.
fn take_chunk(plans: &mut BTreeMap<ItemNo, ProductPlan>) -> Vec<(ItemNo, ProductPlan)> {
    let mut chunk = Vec::new();
    let mut actions = OVERHEAD_ACTIONS + BATCHES_PER_COMMIT;
    let mut reads = 0;
    while let Some(first) = plans.first_entry() {
        actions += first.get().actions();
        reads += first.get().reads.len();
        if actions > MAX_ACTIONS || reads > READS_PER_COMMIT {
            break;
        }
        chunk.push(first.remove_entry());
    }
    chunk
}
