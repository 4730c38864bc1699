//! What a listing task does once its pages are in: note who is missing, and make the product tasks.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::{
    Absence, Absences, CatalogueEntry, ItemNo, ListingEnd, ListingReport, ListingWalk, PlannedRead, ReadPurpose,
    RunKind, Sightings, Standing, Tally, Task, TaskId, plan_adaptive, plan_full,
};
use crawler_store::{ListingPageRecord, MAX_ACTIONS};

use super::lease::{Commit, Interruption, Lease, MAX_COMMIT_TRIES, OVERHEAD_ACTIONS, Step};
use crate::{Context, error::Result, runs::load_tally, seller_records::SellerRecords};

/// What is to be written for one product.
#[derive(Default)]
struct ProductPlan {
    absence: Option<Absence>,
    reads: Vec<PlannedRead>,
}

impl ProductPlan {
    fn actions(&self) -> usize {
        usize::from(self.absence.is_some()) + self.reads.len()
    }
}

/// Works in item order and saves its place with each chunk, so that another worker can carry on.
pub(super) struct Planner<'a, 'b> {
    lease: &'a mut Lease<'b>,
    walk: ListingWalk,
    unsaved_page: Option<ListingPageRecord>,
}

impl<'a, 'b> Planner<'a, 'b> {
    pub(super) fn new(lease: &'a mut Lease<'b>, walk: ListingWalk, unsaved_page: Option<ListingPageRecord>) -> Self {
        Self { lease, walk, unsaved_page }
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
            if entry.note_absence(absence) {
                plans.entry(entry.item_no).or_default().absence = Some(absence);
            }
        }
        let held = catalogue.iter().filter(|entry| entry.standing == Standing::Held).count() as u32;

        catalogue.retain(|entry| absences.is_readable(entry));
        let tally = load_tally(&self.lease.context.store, self.lease.run().id).await?;
        for mut read in self.choose_reads(&catalogue, tally).await? {
            if missing.contains(&read.item) {
                read.purpose = ReadPurpose::ConfirmAbsence;
            }
            if self.is_unplanned(read.item) {
                plans.entry(read.item).or_default().reads.push(read);
            }
        }

        let mut next_place = tally.total;
        while !plans.is_empty() {
            next_place += self.commit_chunk(&take_chunk(&mut plans), next_place).await?;
        }
        let report = ListingReport { end, pages: self.walk.pages, items: seen.count() };
        self.finish(report, held).await
    }

    fn is_unplanned(&self, item: ItemNo) -> bool {
        Some(item) > self.walk.planned_through
    }

    async fn choose_reads(&self, catalogue: &[CatalogueEntry], tally: Tally) -> Result<Vec<PlannedRead>> {
        let run = self.lease.run();
        if run.kind != RunKind::Sweep {
            return Ok(plan_full(catalogue));
        }
        let SellerRecords { seller, activity, .. } =
            SellerRecords::load(&self.lease.context.store, &run.seller_id).await?;
        let spent = u32::try_from(tally.requests + self.lease.uncounted().requests).unwrap_or(0);
        let budget = activity.credit.less(spent).whole_requests();
        Ok(plan_adaptive(catalogue, activity.allowance(&seller), budget, self.lease.context.now()))
    }

    /// Returns how many tasks it made.
    async fn commit_chunk(&mut self, chunk: &[(ItemNo, ProductPlan)], first_place: i64) -> Result<i64, Interruption> {
        let Context { store, settings, .. } = self.lease.context;
        let (absent_items, absences): (Vec<_>, Vec<_>) =
            chunk.iter().filter_map(|(item, plan)| Some((*item, plan.absence?))).unzip();
        let reads = self.reads_without_a_task(chunk).await?;
        if let Some(&(last, _)) = chunk.last() {
            self.walk.note_planned_through(last);
        }
        for _ in 0..MAX_COMMIT_TRIES {
            self.lease.renew_or_stop().await?;
            let run = self.lease.run();
            let mut step = self.new_step();
            let products = store.products().load(&run.seller_id, &absent_items).await?;
            for (mut stored, &absence) in products.into_iter().zip(&absences) {
                stored.product.note_absence(absence);
                stored.write_to(&mut step.transaction, None);
            }
            for (place, read) in (first_place..).zip(&reads) {
                let url = settings.paths.product_url(read.item, read.kind)?;
                step.transaction.insert(Task::for_product(run, read, place, url));
            }
            step.transaction.check(run);
            step.tally.total = reads.len() as i64;
            let mut task = self.lease.task().clone();
            task.advance(self.walk.clone())?;
            if self.lease.commit(task, step).await? == Commit::Done {
                self.unsaved_page = None;
                return Ok(reads.len() as i64);
            }
            self.lease.reload_run().await?;
        }
        Err(Interruption::POSTPONED)
    }

    async fn reads_without_a_task(&self, chunk: &[(ItemNo, ProductPlan)]) -> Result<Vec<PlannedRead>> {
        let mut reads: Vec<_> = chunk.iter().flat_map(|(_, plan)| plan.reads.clone()).collect();
        // Details go first: one may show that the options need not be read, and the two do not race for the product.
        reads.sort_by_key(|read| read.kind);
        if self.walk.reopened {
            let id_of = |read: &PlannedRead| TaskId::product(self.lease.run().id, read);
            let ids: Vec<_> = reads.iter().map(id_of).collect();
            let existing = self.lease.context.store.get_many::<Task>(&ids).await?;
            reads.retain(|read| existing.iter().all(|task| task.id != id_of(read)));
        }
        Ok(reads)
    }

    async fn finish(self, report: ListingReport, held: u32) -> Result<(), Interruption> {
        let mut task = self.lease.task().clone();
        task.advance(self.walk.clone())?;
        match &report.end {
            ListingEnd::Broken(cause) => task.abandon(cause)?,
            _ => task.complete()?,
        }
        for _ in 0..MAX_COMMIT_TRIES {
            let mut run = self.lease.run().clone();
            let mut activity = SellerRecords::load(&self.lease.context.store, &run.seller_id).await?.activity;
            run.report_listing(report.clone());
            activity.note_listing(&run, held);
            let mut step = Step { warnings: warnings_about(&report, held), ..self.new_step() };
            step.transaction.put(&run);
            step.transaction.put(&activity);
            if self.lease.commit(task.clone(), step).await? == Commit::Done {
                return Ok(());
            }
            self.lease.reload_run().await?;
        }
        Err(Interruption::POSTPONED)
    }

    fn new_step(&self) -> Step {
        let mut step = Step::default();
        if let Some(page) = &self.unsaved_page {
            step.transaction.insert(page.clone());
        }
        step
    }
}

fn warnings_about(report: &ListingReport, held: u32) -> Vec<String> {
    let mut warnings = Vec::new();
    if let ListingEnd::Short(cause) = &report.end {
        warnings.push(format!("the listing is incomplete, so nothing is removed: {cause}"));
    }
    if held > 0 {
        warnings.push(format!("{held} products are missing at once, so their removal is held"));
    }
    warnings
}

/// As many of the first products as fit in one transaction.
fn take_chunk(plans: &mut BTreeMap<ItemNo, ProductPlan>) -> Vec<(ItemNo, ProductPlan)> {
    let mut chunk = Vec::new();
    let mut actions = OVERHEAD_ACTIONS;
    while let Some(first) = plans.first_entry().filter(|first| actions + first.get().actions() <= MAX_ACTIONS) {
        actions += first.get().actions();
        chunk.push(first.remove_entry());
    }
    chunk
}
