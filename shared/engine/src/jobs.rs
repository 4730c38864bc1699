//! Admins' requests that touch many products. Each step commits with the job's cursor, so it happens once.

use chrono::TimeDelta;
use crawler_domain::{
    DeliveryStatus, EventId, ItemNo, Product, ProductEvent, ProductOutbox, Seller, SellerActivity, SellerId,
    SellerStatus, Time,
};
use crawler_store::{
    EventKinds, Job, JobKind, MAX_ACTIONS, Order, Page, PageRequest, ReplayFilter, Stored, StoredProduct, Transaction,
};

use crate::{
    Context, Deadline,
    error::{Result, retrying, unless_conflict},
    seller_records::SellerRecords,
};

/// The job, its seller's counts and its seller's activity.
const OVERHEAD_ACTIONS: usize = 3;
const PRODUCTS_PER_STEP: usize = (MAX_ACTIONS - OVERHEAD_ACTIONS) / StoredProduct::MAX_ACTIONS;
const REINDEXED_PER_STEP: usize = (MAX_ACTIONS - OVERHEAD_ACTIONS) / StoredProduct::MAX_ACTIONS_WITHOUT_EVENT;
const ENTRIES_PER_STEP: usize = MAX_ACTIONS - 1;
/// Well inside API Gateway's 30 seconds.
const MAX_ADMIN_WAIT: TimeDelta = TimeDelta::seconds(10);
const JOB_LEASE: TimeDelta = TimeDelta::seconds(5);

#[derive(Clone)]
pub struct JobRunner {
    context: Context,
}

impl JobRunner {
    pub fn new(context: Context) -> Self {
        Self { context }
    }

    /// Records the job and works on it for a while. The relay does the rest.
    pub(crate) async fn start(&self, kind: JobKind) -> Result<Job> {
        self.start_with(Transaction::default(), kind).await
    }

    /// As [`Self::start`], with the job recorded along with `transaction`.
    pub(crate) async fn start_with(&self, mut transaction: Transaction, kind: JobKind) -> Result<Job> {
        let now = self.context.now();
        let id = EventId::derive(format_args!("job/{}/{}", now.timestamp_micros(), fastrand::u64(..)));
        let mut job = Stored::new(Job { lease_until: now + JOB_LEASE, ..Job::new(id, kind, now) });
        transaction.put(&job);
        job.committed(self.context.store.commit(transaction).await?);
        if let Err(error) = self.advance(&mut job, &Deadline::At(now + MAX_ADMIN_WAIT)).await {
            tracing::warn!(%error, "the relay will carry on with a job");
        }
        Ok(job.into_inner())
    }

    pub async fn advance_due(&self, deadline: &Deadline) -> Result<()> {
        for mut job in self.context.store.due().jobs(self.context.now(), 10).await? {
            self.advance(&mut job, deadline).await?;
        }
        Ok(())
    }

    async fn advance(&self, job: &mut Stored<Job>, deadline: &Deadline) -> Result<()> {
        while !job.done && deadline.is_after(self.context.now() + TimeDelta::seconds(1)) {
            let mut next = job.clone();
            let mut transaction = Transaction::default();
            (next.cursor, next.count) = self.step(&mut transaction, job).await?;
            next.done = next.cursor.is_none();
            next.lease_until = self.context.now() + JOB_LEASE;
            transaction.put(&next);
            if let (true, JobKind::Resync { seller_id, .. }, Some(started_at)) = (next.done, &job.kind, job.started_at)
                && let Some(mut activity) = self.context.store.get::<SellerActivity>(seller_id).await?
            {
                activity.note_resync(started_at);
                transaction.put(&activity);
            }
            if let Some(revision) = unless_conflict(self.context.store.commit(transaction).await)? {
                next.committed(revision);
                *job = next;
            } else if !self.context.store.is_current(job).await? {
                // Someone else is working on it.
                return Ok(());
            }
        }
        if let (
            true,
            JobKind::ConfirmRemovals { seller_id, .. }
            | JobKind::ConfirmPrices { seller_id, .. }
            | JobKind::Retire { seller_id },
        ) = (job.done, &job.kind)
        {
            retrying(|| self.save_counts(seller_id)).await?;
        }
        Ok(())
    }

    /// Returns the job's next cursor and count.
    async fn step(&self, transaction: &mut Transaction, job: &Job) -> Result<(Option<String>, u64)> {
        let (request, now) = (PageRequest { limit: PRODUCTS_PER_STEP, cursor: job.cursor.clone() }, self.context.now());
        // Format 1 kept no time for a hold, nor for its confirmation.
        let as_of = |held_by: Option<Time>| held_by.unwrap_or(Time::UNIX_EPOCH);
        let (cursor, count) = match &job.kind {
            JobKind::Resync { seller_id, min_version } => {
                let items = self.context.store.products().known_items(seller_id, &request).await?;
                let id = |item| EventId::derive(format_args!("{}/{item}", job.id));
                let resync = |product: &mut Product| product.resync(id(product.entry.item_no), *min_version, now);
                self.change_products(transaction, seller_id, items, resync).await?
            }
            JobKind::ConfirmRemovals { seller_id, held_by } => {
                let items = self.context.store.products().held_items(seller_id, &request).await?;
                // One that has come back since it was listed is left alone.
                let remove = |product: &mut Product| product.confirm_removal(as_of(*held_by), now).ok()?;
                self.change_products(transaction, seller_id, items, remove).await?
            }
            JobKind::ConfirmPrices { seller_id, held_by, items } => {
                let items = match items {
                    Some(named) => page_of(named, &request),
                    None => self.context.store.products().held_price_items(seller_id, &request).await?,
                };
                let confirm = |product: &mut Product| product.confirm_price(as_of(*held_by), now).ok()?;
                self.change_products(transaction, seller_id, items, confirm).await?
            }
            JobKind::Replay(filter) => {
                self.replay_page(
                    transaction,
                    filter,
                    PageRequest { limit: ENTRIES_PER_STEP, ..request },
                    job.started_at,
                )
                .await?
            }
            JobKind::Retire { seller_id } => {
                // A seller that has been taken back keeps what is left, and its next listing brings the rest.
                if self
                    .context
                    .store
                    .get::<Seller>(seller_id)
                    .await?
                    .is_some_and(|seller| seller.status == SellerStatus::Active)
                {
                    return Ok((None, job.count));
                }
                let items = self.context.store.products().known_items(seller_id, &request).await?;
                self.change_products(transaction, seller_id, items, |product| product.retire(now)).await?
            }
            JobKind::ClearOutbox(outbox) | JobKind::KeepWaiting(outbox) => {
                let request = PageRequest { limit: ENTRIES_PER_STEP, ..request };
                let entries = self.context.store.outboxes().unended(*outbox, &request).await?;
                let write =
                    if matches!(job.kind, JobKind::ClearOutbox(_)) { Transaction::delete } else { Transaction::put };
                entries.items.iter().for_each(|entry| write(transaction, entry));
                (entries.next, 0)
            }
            JobKind::ApplyTerms { seller_id } => {
                let page = self.catalogue_page(seller_id.as_ref(), &request).await?;
                let events =
                    page.items.into_iter().map(|stored| u64::from(stored.write_sale_to(transaction, now))).sum();
                (page.next, events)
            }
            JobKind::Reindex => {
                let page = self.catalogue_page(None, &PageRequest { limit: REINDEXED_PER_STEP, ..request }).await?;
                page.items.into_iter().for_each(|stored| stored.reindex(transaction, now));
                (page.next, 0)
            }
        };
        Ok((cursor, job.count + count))
    }

    async fn change_products(
        &self,
        transaction: &mut Transaction,
        seller: &SellerId,
        items: Page<ItemNo>,
        change: impl Fn(&mut Product) -> Option<ProductEvent>,
    ) -> Result<(Option<String>, u64)> {
        let mut events = 0;
        for mut stored in self.context.store.products().load(seller, &items.items).await? {
            if stored.is_new() {
                continue;
            }
            stored.product.distrust_future(self.context.now());
            let event = change(&mut stored.product);
            events += u64::from(event.is_some());
            stored.write_to(transaction, event);
        }
        Ok((items.next, events))
    }

    async fn replay_page(
        &self,
        transaction: &mut Transaction,
        filter: &ReplayFilter,
        request: PageRequest,
        asked_at: Option<Time>,
    ) -> Result<(Option<String>, u64)> {
        let Page { items: mut entries, next } = self
            .context
            .store
            .outboxes()
            .matching(filter, &EventKinds::default(), Order::OldestFirst, &request)
            .await?;
        let now = self.context.now();
        // Those about to go out anyway are left alone. A replayed entry is one of them, so the job ends.
        let is_going = |entry: &mut Stored<ProductOutbox>| {
            entry.delivery.status == DeliveryStatus::Sending || entry.delivery.is_due(now)
        };
        let were_going =
            entries.extract_if(.., is_going).filter(|entry| Some(entry.delivery.due_at) < asked_at).count();
        for entry in &mut entries {
            entry.replay(now);
            transaction.put(entry);
        }
        Ok((next, (entries.len() + were_going) as u64))
    }

    /// The products of `only` one seller, or of all. The cursor is a seller's id, a space, and the position in that
    /// seller's catalogue.
    async fn catalogue_page(&self, only: Option<&SellerId>, request: &PageRequest) -> Result<Page<StoredProduct>> {
        let store = &self.context.store;
        let (from, position) = request.cursor.as_deref().and_then(|cursor| cursor.split_once(' ')).unwrap_or_default();
        let seller = match from.parse().ok().or_else(|| only.cloned()) {
            Some(seller) => Some(seller),
            None => store.sellers().first_after(None).await?,
        };
        let Some(seller) = seller else { return Ok(Page { items: Vec::new(), next: None }) };
        let cursor = Some(position.to_owned()).filter(|position| !position.is_empty());
        let items = store.products().known_items(&seller, &PageRequest { limit: request.limit, cursor }).await?;
        let next = match &items.next {
            Some(position) => Some(format!("{seller} {position}")),
            None if only.is_some() => None,
            None => store.sellers().first_after(Some(&seller)).await?.map(|next| format!("{next} ")),
        };
        let mut products = store.products().load(&seller, &items.items).await?;
        products.retain(|stored| !stored.is_new());
        Ok(Page { items: products, next })
    }

    async fn save_counts(&self, seller: &SellerId) -> Result<()> {
        let mut transaction = Transaction::default();
        let Some(mut records) = SellerRecords::find(&self.context.store, seller).await? else { return Ok(()) };
        records.recount(&self.context.store, &mut transaction, self.context.now()).await?;
        transaction.put(&records.activity);
        self.context.store.commit(transaction).await?;
        Ok(())
    }
}

/// A page of a list that the job itself holds. Its cursor is the number of items done.
fn page_of(items: &[ItemNo], request: &PageRequest) -> Page<ItemNo> {
    let start = request.cursor.as_deref().and_then(|done| done.parse().ok()).unwrap_or(0);
    let end = start + request.limit;
    let next = (end < items.len()).then(|| end.to_string());
    Page { items: items.iter().copied().take(end).skip(start).collect(), next }
}
