//! Applies a read of the detail or the options to its product. Tasks and checks share it.

use bytes::Bytes;
use crawler_domain::{
    DataHash, DetailReading, ItemNo, OptionReading, Outcome, Product, ProductEvent, ProductTask, ReadContext,
    ReadPurpose, Reading, Run, SellerActivity, SellerId, Tally, TaskType, composed, is_in_future,
};
use crawler_marketplace::{Unreadable, inert_description, parse_detail, parse_options};
use crawler_store::{StoreError, StoredProduct, Transaction, retrying_with};

use crate::{
    Answer, Context, RunStarter,
    error::{Result, retrying},
    evidence::{Evidence, EvidenceArchive},
};

/// The statuses that say that there is no such product.
pub(crate) const GONE: [u16; 2] = [404, 410];

pub(crate) enum Observation {
    Detail(Box<DetailReading>, DataHash),
    Options(Vec<OptionReading>, DataHash),
    Gone,
}

impl Observation {
    pub(crate) fn parse(item: ItemNo, part: TaskType, body: &[u8]) -> Result<Self, Unreadable> {
        Ok(match part {
            TaskType::ProductOption => Self::Options(parse_options(item, body)?, DataHash::of(body)),
            _ => Self::Detail(Box::new(parse_detail(item, body)?), DataHash::of(body)),
        })
    }

    pub(crate) fn detail(&self) -> Option<&DetailReading> {
        let Self::Detail(reading, _) = self else { return None };
        Some(reading)
    }
}

/// What one request showed of one product.
pub(crate) struct ProductRead {
    pub(crate) observation: Observation,
    part: TaskType,
    pub(crate) context: ReadContext,
    unarchived: Option<Bytes>,
}

impl ProductRead {
    pub(crate) fn new(part: TaskType, content: Option<(Observation, Bytes)>, context: ReadContext) -> Self {
        let (observation, unarchived) = content.unzip();
        Self { observation: observation.unwrap_or(Observation::Gone), part, context, unarchived }
    }

    pub(crate) fn of_task(task: ProductTask, run: &Run, answer: Answer<Observation>) -> Self {
        Self::new(task.kind, answer.content, run.read_context(task.purpose, answer.asked_at, answer.age))
    }

    pub(crate) fn body_bytes(&self) -> usize {
        self.unarchived.as_ref().map_or(0, Bytes::len)
    }

    pub(crate) fn says_sold_out(&self) -> bool {
        self.observation.detail().is_some_and(|detail| detail.sold_out.value() == Some(&true))
    }

    fn apply_to(&self, product: &mut Product) -> Outcome {
        match &self.observation {
            Observation::Detail(reading, hash) => product.observe_detail(reading, *hash, &self.context),
            Observation::Options(readings, hash) => product.observe_options(readings, *hash, &self.context),
            Observation::Gone => product.observe_gone(self.part, &self.context),
        }
    }
}

/// What a read adds to its run.
#[derive(Default)]
pub(crate) struct ReadNotes {
    pub(crate) tally: Tally,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(crate) context: Context,
    pub(crate) evidence: EvidenceArchive,
}

impl Recorder {
    /// Changes `stored`, and saves the description and the evidence that its commit will need.
    pub(crate) async fn apply(
        &self,
        stored: &mut StoredProduct,
        read: &mut ProductRead,
    ) -> Result<(Option<ProductEvent>, ReadNotes)> {
        let item = stored.product.entry.item_no;
        let now = self.context.now();
        // The clock has been put back since the request, so nobody can tell what it is newer than.
        if is_in_future(read.context.at, now) {
            return Ok((None, ReadNotes::default()));
        }
        stored.product.distrust_future(now);
        let old_description = stored.product.parts.description();
        self.screen_description(read, old_description).await?;
        let was_away = stored.product.entry.last_detail.is_seller_away;
        let entry = &stored.product.entry;
        let is_outdated = entry.last_read_at(read.part) > Some(read.context.as_of())
            || entry.may_be_newer_than_copy(read.context.at, read.context.age);
        let mut outcome = read.apply_to(&mut stored.product);
        if is_outdated && !read.context.age.is_zero() {
            outcome.conflict = Some("a cache answered with a copy older than the stored values".to_owned());
            outcome.is_unconfirmed = true;
        }
        // Each product's first word on a change will do. A check is told at once, so its word always counts.
        let is_check = read.context.purpose == ReadPurpose::Check;
        if let Some(detail) = read.observation.detail().filter(|_| !is_outdated)
            && stored.product.seller_id.is_named(&detail.seller)
            && (is_check || detail.is_seller_away != was_away)
        {
            retrying(|| self.note_away(&stored.product.seller_id, detail.is_seller_away)).await?;
        }
        if outcome.doubts_detail && !is_check {
            let starter = RunStarter::new(self.context.clone());
            starter.refresh_if_active(&stored.product.seller_id, item, &[TaskType::ProductDetail]).await?;
        }
        let description = read.observation.detail().and_then(|detail| detail.description.value()?.as_deref());
        if let Some(description) = description.filter(|_| stored.product.parts.description() != old_description) {
            self.context.store.put_text(&composed(description), read.context.at).await?;
        }

        let concerns = outcome.unreadable_fields.iter().chain(&outcome.conflict);
        let mut warnings: Vec<_> = concerns.map(|text| format!("item {item}: {text}")).collect();
        if let Some(evidence) = evidence_in(&outcome)
            && let Some(body) = read.unarchived.take()
        {
            warnings.extend(self.evidence.keep(evidence, item, read.part, body).await);
        }
        let tally = Tally {
            unreadable: (!outcome.unreadable_fields.is_empty()).into(),
            unconfirmed: outcome.is_unconfirmed.into(),
            ..Tally::default()
        };
        // A read that changes nothing in the product may still end the wait of a purchased unit.
        let event = outcome.event.or_else(|| stored.review_offer(now));
        Ok((event, ReadNotes { tally, warnings }))
    }

    /// Applies the read to the product as it is now, and commits that alone.
    pub(crate) async fn record(&self, seller: &SellerId, item: ItemNo, read: &mut ProductRead) -> Result<ReadNotes> {
        retrying_with(read, |read| async move {
            let recorded = self.try_to_record(seller, item, read).await;
            (read, recorded)
        })
        .await
    }

    async fn try_to_record(&self, seller: &SellerId, item: ItemNo, read: &mut ProductRead) -> Result<ReadNotes> {
        let mut stored = self.context.store.products().one(seller, item).await?;
        let (event, notes) = self.apply(&mut stored, read).await?;
        let mut transaction = Transaction::default();
        stored.write_to(&mut transaction, event);
        self.context.store.commit(transaction).await?;
        Ok(notes)
    }

    /// A new description that receivers would get just as they have the old one is no change. One that cannot be made
    /// inert is unreadable.
    async fn screen_description(&self, read: &mut ProductRead, stored: Option<DataHash>) -> Result<()> {
        let Observation::Detail(reading, _) = &mut read.observation else { return Ok(()) };
        let Reading::Value(Some(text)) = &reading.description else { return Ok(()) };
        let text = composed(text);
        if stored == Some(DataHash::of(text.as_bytes())) {
            return Ok(());
        }
        let shown = match inert_description(&text) {
            Ok(shown) => shown,
            Err(cause) => {
                reading.description = Reading::Unreadable(cause.to_string());
                return Ok(());
            }
        };
        let old = match self.context.store.texts(stored.into_iter().collect()).await {
            Err(StoreError::Corrupt { .. }) => return Ok(()),
            texts => texts?.into_values().next(),
        };
        if old.as_deref().map_or(Ok(None), |old| inert_description(&composed(old))) == Ok(shown) {
            reading.description = Reading::Value(old);
        }
        Ok(())
    }

    async fn note_away(&self, seller: &SellerId, is_away: bool) -> Result<()> {
        let activity = self.context.store.get::<SellerActivity>(seller).await?;
        if let Some(mut activity) = activity.filter(|activity| activity.is_away != is_away) {
            activity.note_away(is_away);
            self.context.store.save(&mut activity).await?;
        }
        Ok(())
    }
}

fn evidence_in(outcome: &Outcome) -> Option<Evidence> {
    if outcome.stored || outcome.event.is_some() {
        Some(Evidence::OfChange)
    } else {
        (!outcome.unreadable_fields.is_empty()).then_some(Evidence::Unreadable)
    }
}
