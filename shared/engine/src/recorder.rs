//! Applies a read of the detail or the options to its product. Tasks and checks share it.

use bytes::Bytes;
use crawler_domain::{
    DataHash, DetailReading, ItemNo, OptionReading, Outcome, Product, ProductEvent, ReadContext, SellerId, Tally,
    TaskType, composed,
};
use crawler_marketplace::{Unreadable, parse_detail, parse_options};
use crawler_store::{Store, StoreError, StoredProduct, Transaction};

use crate::{
    error::{Result, unless_conflict},
    evidence::{Evidence, EvidenceArchive},
};

/// How often a step is read and decided again after another writer got in first.
pub(crate) const MAX_COMMIT_TRIES: u32 = 12;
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
    context: ReadContext,
    unarchived: Option<Bytes>,
}

impl ProductRead {
    pub(crate) fn new(part: TaskType, content: Option<(Observation, Bytes)>, context: ReadContext) -> Self {
        let (observation, unarchived) = content.unzip();
        Self { observation: observation.unwrap_or(Observation::Gone), part, context, unarchived }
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
    pub(crate) store: Store,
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
        let old_description = stored.product.parts.description();
        let outcome = read.apply_to(&mut stored.product);
        let description = read.observation.detail().and_then(|detail| detail.description.value()?.as_deref());
        if let Some(description) = description.filter(|_| stored.product.parts.description() != old_description) {
            self.store.put_text(&composed(description), read.context.at).await?;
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
        Ok((outcome.event, ReadNotes { tally, warnings }))
    }

    /// Applies the read to the product as it is now, and commits that alone.
    pub(crate) async fn record(&self, seller: &SellerId, item: ItemNo, read: &mut ProductRead) -> Result<ReadNotes> {
        for _ in 0..MAX_COMMIT_TRIES {
            let mut stored = self.store.products().one(seller, item).await?;
            let (event, notes) = self.apply(&mut stored, read).await?;
            let mut transaction = Transaction::default();
            stored.write_to(&mut transaction, event);
            if unless_conflict(self.store.commit(transaction).await)?.is_some() {
                return Ok(notes);
            }
        }
        Err(StoreError::Conflict.into())
    }
}

fn evidence_in(outcome: &Outcome) -> Option<Evidence> {
    if outcome.stored || outcome.event.is_some() {
        Some(Evidence::OfChange)
    } else {
        (!outcome.unreadable_fields.is_empty()).then_some(Evidence::Unreadable)
    }
}
