use derive_more::{Deref, From};

use crate::{
    Absence, CatalogueEntry, DataHash, DetailReading, EventId, IllegalTransition, ListingKind, ListingReading,
    OptionReading, Outcome, Parts, ProductEvent, ProductEventType, ReadPurpose, SellerId, Snapshot, Standing,
    StockRead, TaskType, Time, catalogue::parts::merge_part, compare,
};

/// What receivers have been told about an item. Sellers whose listings show the same item share it, so the item has
/// one run of versions and one owner at a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lineage {
    pub version: u64,
    pub last_event: EventId,
    pub seller_id: SellerId,
    pub removed: bool,
    /// When a detail named that seller as the owner. Only a later one can hand the item over.
    pub owned_since: Time,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProductState {
    pub seller_id: SellerId,
    pub entry: CatalogueEntry,
    pub parts: Parts,
    pub lineage: Option<Lineage>,
}

/// A seller's product, put together from three endpoints.
#[derive(Clone, Debug, PartialEq, Deref, From)]
pub struct Product(ProductState);

impl Product {
    /// Whether receivers hold it as this seller's product.
    pub fn is_announced(&self) -> bool {
        self.own_lineage().is_some_and(|lineage| !lineage.removed)
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        Some(Snapshot {
            item_no: self.entry.item_no,
            seller_id: self.seller_id.clone(),
            listed: self.entry.listed,
            listing: self.parts.listing.as_ref()?.value.clone(),
            detail: self.parts.detail.as_ref()?.value.clone(),
            options: self.parts.options.as_ref()?.value.clone(),
        })
    }

    /// Applies the product's listing entry, requested at `at`.
    pub fn observe_listing(&mut self, reading: &ListingReading, hash: DataHash, at: Time) -> Outcome {
        if self.entry.listing_checked_at.is_some_and(|checked| at < checked) {
            return Outcome::default();
        }
        let before = self.snapshot();
        let mut outcome = merge_part(&mut self.0.parts.listing, hash, |merge, stored| merge.listing(reading, stored));
        let digest = self.parts.listing.as_ref().filter(|part| part.hash.is_some()).map(|part| part.value.digest());
        self.0.entry.note_listed(digest, outcome.stored, at);
        outcome.event = self.announce(before, at);
        outcome
    }

    /// Applies the detail.
    pub fn observe_detail(
        &mut self,
        reading: &DetailReading,
        hash: DataHash,
        purpose: ReadPurpose,
        found_by: ListingKind,
        at: Time,
    ) -> Outcome {
        const PART: TaskType = TaskType::ProductDetail;
        if !self.accepts(PART, at) {
            return Outcome::default();
        }
        if !self.seller_id.is_named(&reading.seller) {
            return self.observe_other_owner(&reading.seller, purpose, found_by, at);
        }
        let before = self.snapshot();
        let sold_out = |parts: &Parts| parts.detail.as_ref().map(|part| part.value.sold_out);
        let was_sold_out = sold_out(&self.parts);
        let mut outcome = merge_part(&mut self.0.parts.detail, hash, |merge, stored| merge.detail(reading, stored));
        let stock_moved = was_sold_out.is_some() && was_sold_out != sold_out(&self.parts);
        self.0.entry.note_read(PART, StockRead::moved_if(stock_moved), at);
        if stock_moved && self.entry.has_options {
            self.0.entry.want(TaskType::ProductOption);
        }
        if purpose == ReadPurpose::ConfirmAbsence {
            self.0.entry.unlist_if_missing_twice();
        }
        outcome.event = self.announce(before, at);
        outcome
    }

    pub fn observe_options(&mut self, readings: &[OptionReading], hash: DataHash, at: Time) -> Outcome {
        const PART: TaskType = TaskType::ProductOption;
        if !self.accepts(PART, at) {
            return Outcome::default();
        }
        let before = self.snapshot();
        let was_read = self.parts.options.as_ref().is_some_and(|part| part.hash.is_some());
        let mut outcome = merge_part(&mut self.0.parts.options, hash, |merge, stored| merge.options(readings, stored));
        self.0.entry.note_read(PART, StockRead::moved_if(was_read && outcome.stored), at);
        let had_options = self.entry.has_options;
        self.0.entry.note_option_count(self.parts.options.as_ref().map(|part| part.value.len()));
        // With its last option gone, `soldOut` falls to the detail, which may be days old.
        if was_read && had_options && !self.entry.has_options {
            self.0.entry.want(TaskType::ProductDetail);
        }
        outcome.event = self.announce(before, at);
        outcome
    }

    /// The marketplace answered 404 or 410 for a part.
    pub fn observe_gone(&mut self, part: TaskType, purpose: ReadPurpose, at: Time) -> Outcome {
        if !self.accepts(part, at) {
            return Outcome::default();
        }
        let is_missing = self.entry.absences > 0;
        if part == TaskType::ProductDetail && purpose == ReadPurpose::ConfirmAbsence && is_missing {
            return Outcome { event: self.remove(Standing::Removed, at), ..Outcome::default() };
        }
        self.note_unconfirmed_read(part, at);
        if is_missing {
            self.0.entry.want(TaskType::ProductDetail);
        }
        let name = if part == TaskType::ProductDetail { "detail" } else { "options" };
        Outcome {
            conflict: (!is_missing).then(|| format!("it is listed, but a request for its {name} found nothing")),
            ..Outcome::default()
        }
    }

    pub fn note_absence(&mut self, absence: Absence) {
        self.0.entry.note_absence(absence);
    }

    pub fn confirm_removal(&mut self, now: Time) -> Result<Option<ProductEvent>, IllegalTransition> {
        if self.entry.standing != Standing::Held {
            return Err(IllegalTransition::new("confirm the removal", "it is not held"));
        }
        Ok(self.remove(Standing::Removed, now))
    }

    /// Announces it again as it stands, under `id` and a version above `min_version`.
    pub fn resync(&mut self, id: EventId, min_version: u64, now: Time) -> Option<ProductEvent> {
        let lineage = self.own_lineage()?;
        let kind = if lineage.removed { ProductEventType::Removed } else { ProductEventType::Created };
        let version = lineage.version.max(min_version) + 1;
        let event = ProductEvent { id, version, ..self.next_event(kind, now)? };
        Some(self.record(event))
    }

    fn observe_other_owner(&mut self, owner: &str, purpose: ReadPurpose, found_by: ListingKind, at: Time) -> Outcome {
        let event = if found_by == ListingKind::Search {
            self.0.entry.note_owner_checked(at);
            // One that was this seller's is asked about once more before it is ignored for weeks.
            self.remove(if self.is_announced() { Standing::Removed } else { Standing::Foreign }, at)
        } else if purpose == ReadPurpose::ConfirmAbsence && self.entry.absences > 0 {
            self.remove(Standing::Removed, at)
        } else {
            self.note_unconfirmed_read(TaskType::ProductDetail, at);
            let conflict = Some(format!("it is listed, but its detail names the seller {owner:.49}"));
            return Outcome { conflict, ..Outcome::default() };
        };
        Outcome { event, ..Outcome::default() }
    }

    /// The read counts as made, but must not pass for a confirmation of the detail that an unannounced product holds.
    fn note_unconfirmed_read(&mut self, part: TaskType, at: Time) {
        self.0.entry.note_read(part, StockRead::Unchanged, at);
        if part == TaskType::ProductDetail && !self.is_announced() {
            self.0.parts.detail.iter_mut().for_each(|detail| detail.hash = None);
        }
    }

    /// An older response never overwrites a newer one, and none revives a removed product: only a listing does.
    fn accepts(&self, part: TaskType, at: Time) -> bool {
        self.entry.is_counted() && self.entry.checked_at(part).is_none_or(|checked| checked <= at)
    }

    fn remove(&mut self, standing: Standing, at: Time) -> Option<ProductEvent> {
        let event = self.next_event(ProductEventType::Removed, at).filter(|_| self.is_announced());
        self.0.entry.stop_following(standing);
        self.0.parts.clear_hashes();
        event.map(|event| self.record(event))
    }

    fn announce(&mut self, before: Option<Snapshot>, at: Time) -> Option<ProductEvent> {
        if !self.is_announced() {
            return self.claim(at);
        }
        let changes = compare(&before?, &self.snapshot()?);
        if changes.is_empty() {
            return None;
        }
        let event = ProductEvent { changes, ..self.next_event(ProductEventType::Updated, at)? };
        Some(self.record(event))
    }

    /// Announces a complete product as created, unless another seller has the later word on who owns it.
    fn claim(&mut self, at: Time) -> Option<ProductEvent> {
        let rival = self.lineage.as_ref().filter(|lineage| lineage.seller_id != self.seller_id);
        // Two ids that differ only in case are one seller to the marketplace, so a later detail settles nothing.
        let is_outranked = rival.is_some_and(|rival| {
            self.entry.detail_checked_at <= Some(rival.owned_since)
                || (!rival.removed && self.seller_id.is_named(rival.seller_id.as_str()))
        });
        if is_outranked || !self.parts.is_complete() {
            return None;
        }
        let event = self.next_event(ProductEventType::Created, at)?;
        Some(self.record(event))
    }

    fn next_event(&self, kind: ProductEventType, at: Time) -> Option<ProductEvent> {
        let version = self.lineage.as_ref().map_or(0, |lineage| lineage.version) + 1;
        // The time sets this id apart from one issued for the same version before a backup was restored.
        let id = EventId::derive(format_args!("{}/{version}/{}", self.entry.item_no, at.timestamp_micros()));
        let previous = self.lineage.as_ref().map(|lineage| lineage.last_event);
        Some(ProductEvent {
            id,
            kind,
            version,
            previous,
            occurred_at: at,
            changes: Vec::new(),
            product: self.snapshot()?,
        })
    }

    fn record(&mut self, event: ProductEvent) -> ProductEvent {
        let owned_since = self.own_lineage().map(|lineage| lineage.owned_since).or(self.entry.detail_checked_at);
        self.0.lineage = Some(Lineage {
            version: event.version,
            last_event: event.id,
            seller_id: self.seller_id.clone(),
            removed: event.kind == ProductEventType::Removed,
            owned_since: owned_since.unwrap_or(event.occurred_at),
        });
        event
    }

    fn own_lineage(&self) -> Option<&Lineage> {
        self.lineage.as_ref().filter(|lineage| lineage.seller_id == self.seller_id)
    }
}
