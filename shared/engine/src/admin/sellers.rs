//! Sellers and their schedules.

use crawler_domain::{
    CrawlMode, CrawlTerms, IllegalTransition, Interval, InvalidValue, ListingKind, Obstacle, PriceGuard, Rule,
    RuleName, Schedule, ScheduleEvent, ScheduleStatus, SchedulerOutbox, Seller, SellerActivity, SellerId, SellerName,
    SellerStatus, Subject, SweepInterval, Time,
};
use crawler_store::{JobKind, MayConflict, Stored, Transaction};

use super::offers::note_seller_status;
use crate::jobs::JobRunner;
use crate::{
    Context, EngineError, RunStarter,
    error::{Result, retrying},
    runs::stop_crawling,
    seller_records::SellerRecords,
};

/// What is not given stays as it is.
#[derive(Clone, Debug, Default)]
pub struct SellerChanges {
    pub name: Option<SellerName>,
    pub interval: Option<Interval>,
    pub listing: Option<ListingKind>,
    pub mode: Option<CrawlMode>,
    /// `Some(None)` returns to the default allowance.
    pub daily_requests: Option<Option<u32>>,
    pub sweep: Option<SweepInterval>,
    /// `Some(None)` turns the guard off.
    pub price_guard: Option<Option<GuardChanges>>,
    pub status: Option<SellerStatus>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GuardChanges {
    pub drop_percent: Option<i64>,
    pub allowed_per_listing: Option<i64>,
}

impl GuardChanges {
    fn applied_to(self, guard: PriceGuard) -> Result<PriceGuard, InvalidValue> {
        PriceGuard::new(
            self.drop_percent.unwrap_or(guard.drop_percent().into()),
            self.allowed_per_listing.unwrap_or(guard.allowed_per_listing().into()),
        )
    }
}

impl SellerChanges {
    fn configure(&self, seller: &mut Seller, now: Time) -> Result<(), InvalidValue> {
        if let Some(name) = &self.name {
            seller.rename(name.clone(), now);
        }
        if let Some(changes) = self.price_guard {
            let guard = changes.map(|changes| changes.applied_to(seller.last_price_guard())).transpose()?;
            seller.guard_prices(guard, now);
        }
        let terms = CrawlTerms {
            interval: self.interval.unwrap_or(seller.interval),
            listing: self.listing.unwrap_or(seller.listing),
            mode: self.mode.unwrap_or(seller.mode),
            daily_requests: self.daily_requests.unwrap_or(seller.daily_requests),
            sweep: self.sweep.unwrap_or(seller.sweep),
        };
        // A seller that has outgrown its allowance can still be renamed or deactivated.
        if terms == seller.terms() && self.daily_requests.is_none() { Ok(()) } else { seller.configure(terms, now) }
    }
}

pub struct SellerCommands {
    pub(super) context: Context,
    pub(super) starter: RunStarter,
    pub(super) jobs: JobRunner,
}

impl SellerCommands {
    pub async fn register(
        &self,
        id: &SellerId,
        name: SellerName,
        choices: &SellerChanges,
        scheduled: bool,
    ) -> Result<()> {
        let now = self.context.now();
        let mut seller = Seller::register(id.clone(), name, now);
        choices.configure(&mut seller, now)?;
        let mut activity = Stored::new(SellerActivity::idle(id.clone(), now));
        let mut transaction = Transaction::default();
        transaction.insert(seller.clone());
        // A deleted seller of this id has left its counts, which its last products may still be changing.
        let left = self.context.store.products().counts(id).await?;
        transaction.set_product_counts(id, left.counts, left);
        if scheduled {
            self.add_schedule(&mut transaction, &seller, &mut activity)?;
        } else {
            transaction.put(&activity);
        }
        match self.context.store.commit(transaction).await.map_err(EngineError::from) {
            Err(error) if error.is_conflict() => {
                Err(IllegalTransition::new("register the seller", Obstacle::SellerRegistered { id: id.to_string() })
                    .into())
            }
            written => written.map(drop),
        }
    }

    pub async fn update(&self, id: &SellerId, changes: &SellerChanges) -> Result<()> {
        retrying(|| async {
            let SellerRecords { mut seller, schedule, mut activity, .. } =
                SellerRecords::load(&self.context.store, id).await?;
            let mut transaction = Transaction::default();
            let now = self.context.now();
            changes.configure(&mut seller, now)?;
            match changes.status {
                Some(SellerStatus::Active) => seller.activate(now)?,
                Some(SellerStatus::Inactive) => {
                    seller.deactivate(schedule.as_ref().map(|schedule| schedule.status), now)?;
                    stop_crawling(&self.context, &mut transaction, &mut activity).await?;
                }
                None => {}
            }
            activity.ask_for_review();
            transaction.put(&activity);
            transaction.put(&seller);
            if let Some(mut schedule) = schedule {
                match schedule.change_interval(seller.interval, now) {
                    Some(event) => self.announce(&mut transaction, &schedule, event),
                    None => transaction.check(&schedule),
                }
            }
            let store = &self.context.store;
            if changes.status.is_some() && note_seller_status(store, &mut transaction, id, changes.status).await? {
                self.jobs.start_with(transaction, JobKind::ApplyTerms { seller_id: Some(id.clone()) }).await?;
            } else {
                store.commit(transaction).await?;
            }
            Ok(())
        })
        .await
    }

    /// Creates the seller's schedule, which starts a first run at once.
    pub async fn create_schedule(&self, id: &SellerId) -> Result<Schedule> {
        retrying(|| async {
            let SellerRecords { seller, schedule, mut activity, .. } =
                SellerRecords::load(&self.context.store, id).await?;
            if schedule.is_some() {
                let reason = Obstacle::HasSchedule;
                return Err(IllegalTransition::new("create a schedule", reason).into());
            }
            let mut transaction = Transaction::default();
            let schedule = self.add_schedule(&mut transaction, &seller, &mut activity)?;
            // Written rather than checked, so that a change of the seller that saw no schedule cannot commit.
            transaction.put(&seller);
            self.context.store.commit(transaction).await?;
            Ok(schedule)
        })
        .await
    }

    pub async fn set_schedule_status(&self, id: &SellerId, status: ScheduleStatus) -> Result<Schedule> {
        retrying(|| async {
            let SellerRecords { seller, schedule, mut activity, .. } =
                SellerRecords::load(&self.context.store, id).await?;
            let mut schedule = schedule.ok_or_else(|| EngineError::not_found(Subject::Schedule, id))?;
            let event = match status {
                ScheduleStatus::Active => schedule.activate(&seller, self.context.now())?,
                ScheduleStatus::Inactive => schedule.deactivate(self.context.now())?,
                ScheduleStatus::Failed => {
                    Err(InvalidValue::new("status", Rule::one_of([ScheduleStatus::Active, ScheduleStatus::Inactive])))?
                }
            };
            let mut transaction = Transaction::default();
            self.announce(&mut transaction, &schedule, event);
            self.start_first_run(&mut transaction, &seller, &schedule, &mut activity)?;
            transaction.check(&seller);
            self.context.store.commit(transaction).await?;
            Ok(schedule.into_inner())
        })
        .await
    }

    fn add_schedule(
        &self,
        transaction: &mut Transaction,
        seller: &Seller,
        activity: &mut Stored<SellerActivity>,
    ) -> Result<Schedule> {
        let rule_name = RuleName::for_seller(&self.context.settings.rule_prefix, &seller.id)?;
        let (schedule, event) = Schedule::register(seller, rule_name, self.context.now())?;
        self.announce(transaction, &Stored::new(schedule.clone()), event);
        self.start_first_run(transaction, seller, &schedule, activity)?;
        Ok(schedule)
    }

    /// For a schedule that is new, or whose status has changed.
    fn start_first_run(
        &self,
        transaction: &mut Transaction,
        seller: &Seller,
        schedule: &Schedule,
        activity: &mut Stored<SellerActivity>,
    ) -> Result<()> {
        activity.ask_for_review();
        transaction.put(activity);
        if schedule.is_active() && activity.open_run.is_none() {
            self.starter.open_scheduled(transaction, seller, activity, schedule)?;
        }
        Ok(())
    }

    fn announce(&self, transaction: &mut Transaction, schedule: &Stored<Schedule>, event: ScheduleEvent) {
        transaction.insert(SchedulerOutbox::announcing(event, schedule, &self.context.settings.rule_target));
        transaction.put(schedule);
    }
}
