//! Starts runs. A seller's activity names its open run, which is what keeps a second from starting.

use crawler_domain::{
    ItemNo, ListingWalk, PlannedRead, Run, RunId, RunKind, Schedule, Seller, SellerActivity, SellerId, SellerStatus,
    TaskType, Time, Work,
};
use crawler_marketplace::Paths;
use crawler_store::{LastRefresh, Stored, Transaction};

use super::reports::{RunReport, load_run};
use crate::{
    Context,
    error::{Result, retrying},
    seller_records::SellerRecords,
};

/// What became of a rule's firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Firing {
    Started(RunId),
    /// This run was still open.
    Skipped(RunId),
    Repeated,
    /// The schedule is not active, or has only just started a run of its own.
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StartedRun {
    pub id: RunId,
    /// False if the run was open already.
    pub is_new: bool,
}

/// Starts runs. It needs nothing but the table, and it is all that the trigger function builds.
#[derive(Clone)]
pub struct RunStarter {
    context: Context,
}

impl RunStarter {
    pub fn new(context: Context) -> Self {
        Self { context }
    }

    /// Handles a rule's firing. `fired_at` is its scheduled time, which a repeat shares.
    pub async fn fire(&self, seller: &SellerId, fired_at: Time) -> Result<Firing> {
        let store = &self.context.store;
        retrying(|| async {
            let Some(SellerRecords { seller, schedule, mut activity, .. }) = SellerRecords::find(store, seller).await?
            else {
                return Ok(Firing::Ignored);
            };
            let Some(schedule) = schedule.filter(|schedule| schedule.accepts_firing(fired_at)) else {
                return Ok(Firing::Ignored);
            };
            if !activity.note_firing(fired_at) {
                return Ok(Firing::Repeated);
            }
            let mut transaction = Transaction::default();
            let firing = if let Some(open) = activity.open_run {
                let mut run = load_run(store, open).await?;
                run.skip_firing();
                transaction.put(&activity);
                transaction.put(&run);
                Firing::Skipped(open)
            } else {
                Firing::Started(self.open_scheduled(&mut transaction, &seller, &mut activity, &schedule)?)
            };
            store.commit(transaction).await?;
            Ok(firing)
        })
        .await
    }

    /// Starts an admin's run, unless one is open.
    pub(crate) async fn start_unscheduled(&self, seller: &SellerId, kind: RunKind) -> Result<StartedRun> {
        retrying(|| async {
            let SellerRecords { seller, mut activity, .. } = SellerRecords::load(&self.context.store, seller).await?;
            if let Some(id) = activity.open_run {
                return Ok(StartedRun { id, is_new: false });
            }
            let mut transaction = Transaction::default();
            let id = self.open(&mut transaction, &seller, &mut activity, kind, None)?;
            self.context.store.commit(transaction).await?;
            Ok(StartedRun { id, is_new: true })
        })
        .await
    }

    /// Reads `parts` of one product ahead of the backlog, as a run of its own. One that is under way is returned.
    pub(crate) async fn refresh(&self, seller: &Seller, item: ItemNo, parts: &[TaskType]) -> Result<RunId> {
        let store = &self.context.store;
        retrying(|| async {
            let last = store.get::<LastRefresh>(&item).await?;
            if let Some(last) = &last
                && let Some(RunReport { run, tally }) = RunReport::load_many(store, &[last.run]).await?.pop()
                && run.is_open()
                && tally.unfinished() > 0
                && tally.total >= parts.len() as i64
            {
                return Ok(run.id);
            }
            let now = self.context.now();
            let id = RunId::derive(format_args!("refresh/{item}/{}", now.timestamp_micros()));
            let run = Run::start(id, seller, RunKind::Refresh, None, now)?;
            let mut transaction = Transaction::default();
            transaction.open_run(&run, parts.len() as i64);
            // Together, so that a sell-out that shows in both parts makes one event.
            let reads: Vec<_> = parts.iter().map(|&part| PlannedRead::refresh(item, part)).collect();
            Work::pack(&run, &reads, 0).into_iter().for_each(|batch| transaction.insert(batch));
            transaction.put(&Stored::replacing(last, LastRefresh { item, run: id, started_at: now }));
            store.commit(transaction).await?;
            Ok(id)
        })
        .await
    }

    /// As [`Self::refresh`], for a read that the crawler itself wants. An inactive seller's products are not read.
    pub(crate) async fn refresh_if_active(&self, seller: &SellerId, item: ItemNo, parts: &[TaskType]) -> Result<()> {
        match self.context.store.get::<Seller>(seller).await?.filter(|seller| seller.status == SellerStatus::Active) {
            Some(seller) => self.refresh(&seller, item, parts).await.map(drop),
            None => Ok(()),
        }
    }

    pub(crate) fn open_scheduled(
        &self,
        transaction: &mut Transaction,
        seller: &Seller,
        activity: &mut Stored<SellerActivity>,
        schedule: &Schedule,
    ) -> Result<RunId> {
        let kind = activity.scheduled_kind(seller);
        self.open(transaction, seller, activity, kind, Some(schedule))
    }

    /// Adds a run, its listing task and the seller's activity to `transaction`.
    fn open(
        &self,
        transaction: &mut Transaction,
        seller: &Seller,
        activity: &mut Stored<SellerActivity>,
        kind: RunKind,
        schedule: Option<&Schedule>,
    ) -> Result<RunId> {
        let run = activity.start_run(seller, kind, schedule, self.context.now())?;
        let minishop_path = activity.minishop_path(&self.context.settings.paths.minishop_path).to_owned();
        let url = Paths { minishop_path }.listing_url(&seller.id, &ListingWalk::begin(run.listing_kind).cursor)?;
        transaction.insert(Work::for_listing(&run, url));
        transaction.open_run(&run, 1);
        transaction.put(activity);
        Ok(run.id)
    }
}
