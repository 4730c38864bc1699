//! Which event each response raises.

use derive_more::{Deref, From};

use super::{
    entry::Sighting,
    ownership::Claim,
    parts::{current, merge_part},
    sold_out::SoldOutState,
};
use crate::{
    Absence, CatalogueEntry, DataHash, Demand, Detail, DetailReading, EventId, EventReason, HeldPrices,
    IllegalTransition, Lineage, Listing, ListingContext, ListingKind, ListingReading, OptionReading, Outcome, Parts,
    PriceHold, PriceVerdict, Prices, ProductCounts, ProductEvent, ProductEventType, Prompt, ReadContext, ReadPurpose,
    SellerId, Snapshot, Standing, StockRead, TaskType, Time, compare,
};

const DETAIL: TaskType = TaskType::ProductDetail;
const OPTIONS: TaskType = TaskType::ProductOption;

#[derive(Clone, Debug, PartialEq)]
pub struct ProductState {
    pub seller_id: SellerId,
    pub entry: CatalogueEntry,
    pub parts: Parts,
    pub lineage: Option<Lineage>,
    /// The catalogue entry of the seller in the lineage, if that is another one.
    pub rival: Option<CatalogueEntry>,
    /// After a restore, receivers may hold versions that the data no longer knows of. They are all below this.
    pub version_floor: u64,
}

/// A seller's product, put together from three endpoints.
#[derive(Clone, Debug, PartialEq, Deref, From)]
pub struct Product(ProductState);

/// How the product stood before a response was applied.
struct Before {
    snapshot: Option<Snapshot>,
    sold_out: SoldOutState,
    detail_parser: Option<u32>,
    options_parser: Option<u32>,
}

impl Product {
    /// Whether receivers hold it as this seller's product.
    pub fn is_announced(&self) -> bool {
        self.own_lineage().is_some_and(|lineage| !lineage.removed)
    }

    pub fn counts(&self) -> ProductCounts {
        ProductCounts::of(&self.entry, self.is_announced())
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        Some(Snapshot {
            item_no: self.entry.item_no,
            seller_id: self.seller_id.clone(),
            listed: self.entry.listed,
            kept_sold_out: self.entry.kept_sold_out_at.is_some(),
            listing: self.parts.listing.as_ref()?.value.clone(),
            detail: self.parts.detail.as_ref()?.value.clone(),
            options: self.parts.options.as_ref()?.value.clone(),
        })
    }

    /// Applies the product's listing entry. A steep fall in its price is kept aside until the listing has ended.
    pub fn observe_listing(&mut self, reading: &ListingReading, hash: DataHash, context: &ListingContext) -> Outcome {
        if self.entry.listing_checked_at.is_some_and(|checked| context.at < checked) {
            return Outcome::default();
        }
        let before = self.before();
        let mut steep_fall = None;
        let mut prompt = Prompt::Change;
        let mut outcome = merge_part(&mut self.0.parts.listing, hash, |merge, stored| {
            let mut listing = merge.listing(reading, stored)?;
            let is_steep =
                |old: &&Listing| context.price_guard.is_some_and(|guard| guard.is_steep(old.price, listing.price));
            if let Some(old) = stored.filter(is_steep) {
                steep_fall = Some(listing.prices());
                listing.set_prices(old.prices());
                merge.has_withheld = true;
            }
            if stored.is_some_and(|old| old.is_alike_but_for_prices(&listing)) {
                prompt = Prompt::Price;
            }
            Some(listing)
        });
        let has_price = reading.price.value().is_some();
        let is_stale = !outcome.unreadable_fields.is_empty();
        let sighting = Sighting {
            // With none, the entry is compared in full at every listing.
            digest: reading.alone().0.filter(|_| !is_stale && steep_fall.is_none()).map(|listing| listing.digest()),
            news: outcome.stored.then_some(prompt),
            is_stale,
            confirms_price: has_price && steep_fall.is_none(),
        };
        self.0.entry.note_listed(sighting, context);
        match steep_fall {
            Some(prices) => self.keep_prices_aside(prices, context.at),
            None if has_price => self.drop_held_prices(),
            None => {}
        }
        outcome.event = self.announce(before, context.at);
        outcome
    }

    pub fn observe_detail(&mut self, reading: &DetailReading, hash: DataHash, context: &ReadContext) -> Outcome {
        if !self.accepts(DETAIL, context.at) {
            return Outcome::default();
        }
        if !self.seller_id.is_named(&reading.seller) {
            return self.observe_other_owner(&reading.seller, context);
        }
        let before = self.before();
        let old = current(&self.parts.detail).map(|detail| (detail.sold_out, detail.stock));
        let mut outcome = self.merge_detail(reading, hash, context);
        let new = current(&self.parts.detail).map(|detail| (detail.sold_out, detail.stock));
        let has_flipped = old.zip(new).is_some_and(|(old, new)| old.0 != new.0);
        let had_a_count = old.is_some_and(|(_, stock)| stock.is_some());
        outcome.is_unconfirmed |= !self.entry.has_options && had_a_count && reading.stock.value().is_none();
        let stock = StockRead::moved_if(has_flipped || (had_a_count && old != new));
        self.0.entry.note_answer(DETAIL, &outcome.quality(stock), context.at);
        if has_flipped && self.entry.has_options {
            self.0.entry.want(OPTIONS);
        }
        outcome.event = self.announce(before, context.at);
        outcome
    }

    pub fn observe_options(&mut self, readings: &[OptionReading], hash: DataHash, context: &ReadContext) -> Outcome {
        if !self.accepts(OPTIONS, context.at) {
            return Outcome::default();
        }
        let before = self.before();
        let stocks = |parts: &Parts| -> Option<Vec<_>> {
            Some(current(&parts.options)?.iter().map(|option| (option.option_no, option.stock)).collect())
        };
        let old = stocks(&self.parts);
        let has_emptied = readings.is_empty() && old.as_ref().is_some_and(|options| !options.is_empty());
        if has_emptied && self.entry.options_emptied_in.is_none_or(|run| run == context.run) {
            self.0.entry.doubt_empty_options(context.run, context.at);
            let conflict = "its option list is empty; the stored options stay until a later run reads it so again";
            let event = self.announce(before, context.at);
            return Outcome { event, conflict: Some(conflict.to_owned()), is_unconfirmed: true, ..Outcome::default() };
        }
        let mut outcome = merge_part(&mut self.0.parts.options, hash, |merge, stored| merge.options(readings, stored));
        let stock = StockRead::moved_if(old.is_some() && old != stocks(&self.parts));
        self.0.entry.note_answer(OPTIONS, &outcome.quality(stock), context.at);
        self.0.entry.note_option_count(self.parts.options.as_ref().map(|part| part.value.len()));
        // With its last option gone, `soldOut` falls to the detail, which may be days old.
        if has_emptied {
            self.0.entry.want(DETAIL);
        }
        outcome.event = self.announce(before, context.at);
        outcome
    }

    /// The marketplace answered 404 or 410 for a part.
    pub fn observe_gone(&mut self, part: TaskType, context: &ReadContext) -> Outcome {
        if !self.accepts(part, context.at) {
            return Outcome::default();
        }
        let is_missing = self.entry.absences > 0;
        if part == DETAIL && context.purpose == ReadPurpose::ConfirmAbsence && is_missing {
            return Outcome { event: self.remove(Standing::Removed, context.at), ..Outcome::default() };
        }
        self.note_contradicting_read(part, context.at);
        if is_missing {
            self.0.entry.want(DETAIL);
        }
        let name = if part == DETAIL { "detail" } else { "options" };
        let conflict = (!is_missing).then(|| format!("it is listed, but a request for its {name} found nothing"));
        Outcome { conflict, is_unconfirmed: true, ..Outcome::default() }
    }

    pub fn set_demand(&mut self, demand: Demand) {
        self.0.entry.set_demand(demand);
    }

    /// Every attempt at a part has failed.
    pub fn note_failed_read(&mut self, part: TaskType, now: Time) {
        if self.accepts(part, now) {
            self.0.entry.note_failure(part, now);
        }
    }

    /// A complete listing lacked it. The second in a row unlists it, whatever its detail answers.
    pub fn note_absence(&mut self, absence: Absence, context: &ListingContext) -> Option<ProductEvent> {
        let before = self.before();
        self.0.entry.note_absence(absence, context);
        if self.entry.price_hold.is_none() {
            self.0.parts.held_prices = None;
        }
        if self.is_announced() { self.announce(before, context.at) } else { None }
    }

    /// Settles a steep fall that this listing showed.
    pub fn judge_price(&mut self, verdict: PriceVerdict, now: Time) -> Option<ProductEvent> {
        if self.entry.price_hold != Some(PriceHold::Suspected) {
            return None;
        }
        match verdict {
            PriceVerdict::Pass => self.apply_held_prices(now),
            PriceVerdict::Hold => {
                self.0.entry.set_price_hold(PriceHold::Held, now);
                None
            }
        }
    }

    pub fn confirm_price(&mut self, now: Time) -> Result<Option<ProductEvent>, IllegalTransition> {
        if self.entry.price_hold != Some(PriceHold::Held) {
            return Err(IllegalTransition::new("confirm the price", "it is not held"));
        }
        Ok(self.apply_held_prices(now))
    }

    pub fn confirm_removal(&mut self, now: Time) -> Result<Option<ProductEvent>, IllegalTransition> {
        if self.entry.standing != Standing::Held {
            return Err(IllegalTransition::new("confirm the removal", "it is not held"));
        }
        Ok(self.remove(Standing::Removed, now))
    }

    /// Its seller has left.
    pub fn retire(&mut self, now: Time) -> Option<ProductEvent> {
        let event = self.entry.is_counted().then(|| self.remove(Standing::Removed, now))??;
        Some(ProductEvent { reason: EventReason::Retired, ..event })
    }

    /// For one that was removed before such times were kept.
    pub fn date_unfollowing(&mut self, now: Time) {
        if !self.entry.is_counted() && self.entry.unfollowed_at.is_none() {
            self.0.entry.stop_following(self.entry.standing, now);
        }
    }

    /// Announces it again as it stands, under `id` and a version above `min_version`.
    pub fn resync(&mut self, id: EventId, min_version: u64, now: Time) -> Option<ProductEvent> {
        let lineage = self.own_lineage()?;
        let kind = if lineage.removed { ProductEventType::Removed } else { ProductEventType::Created };
        let version = lineage.version.max(min_version).max(self.version_floor) + 1;
        let event = ProductEvent { id, version, reason: EventReason::Resync, ..self.next_event(kind, now)? };
        Some(self.record(event))
    }

    /// The product as it stands, at its current version, for a destination that starts with the catalogue.
    pub fn introduce(&self, id: EventId, now: Time) -> Option<ProductEvent> {
        let version = self.own_lineage().filter(|lineage| !lineage.removed)?.version;
        let event = self.next_event(ProductEventType::Created, now)?;
        Some(ProductEvent { id, version, previous: None, reason: EventReason::Resync, ..event })
    }

    /// The selling price waits with a held price. One that falls steeply before the listing has shown any such fall is
    /// not believed either.
    fn merge_detail(&mut self, reading: &DetailReading, hash: DataHash, context: &ReadContext) -> Outcome {
        let Parts { listing, detail, held_prices, .. } = &mut self.0.parts;
        merge_part(detail, hash, |merge, stored| {
            let detail = merge.detail(reading, stored)?;
            let Some((old, new)) = stored.and_then(|old| old.selling_price).zip(detail.selling_price) else {
                return Some(detail);
            };
            let is_steep = |from| context.price_guard.is_some_and(|guard| guard.is_steep(from, new));
            if let Some(held) = held_prices {
                held.selling_price = Some(new).filter(|&new| new != old);
                merge.has_withheld = new != old;
            } else if is_steep(old) && current(listing).is_some_and(|listing| is_steep(listing.price)) {
                merge.unreadable_fields.push(format!("sellingPrice {} is far below the listing's price", new.get()));
            } else {
                return Some(detail);
            }
            Some(Detail { selling_price: Some(old), ..detail })
        })
    }

    fn keep_prices_aside(&mut self, listing: Prices, at: Time) {
        let earlier = self.parts.held_prices;
        if earlier.is_none_or(|earlier| earlier.listing != listing) {
            let selling_price = earlier.and_then(|earlier| earlier.selling_price);
            self.0.parts.held_prices = Some(HeldPrices { listing, selling_price });
            self.0.entry.set_price_hold(self.entry.price_hold.unwrap_or(PriceHold::Suspected), at);
        }
    }

    /// The marketplace has taken the fall back.
    fn drop_held_prices(&mut self) {
        if self.0.parts.held_prices.take().is_some_and(|held| held.selling_price.is_some()) {
            self.0.entry.want(DETAIL);
        }
        self.0.entry.end_price_hold();
    }

    fn apply_held_prices(&mut self, now: Time) -> Option<ProductEvent> {
        let before = self.before();
        self.0.parts.apply_held_prices();
        self.0.entry.accept_held_price();
        self.announce(before, now)
    }

    fn observe_other_owner(&mut self, owner: &str, context: &ReadContext) -> Outcome {
        self.note_contradicting_read(DETAIL, context.at);
        let standing = if context.found_by == ListingKind::Search {
            // One that was this seller's is asked about once more before it is ignored for weeks.
            if self.is_announced() { Standing::Removed } else { Standing::Foreign }
        } else if context.purpose == ReadPurpose::ConfirmAbsence && self.entry.absences > 0 {
            Standing::Removed
        } else {
            let conflict = Some(format!("it is listed, but its detail names the seller {owner:.49}"));
            return Outcome { conflict, is_unconfirmed: true, ..Outcome::default() };
        };
        Outcome { event: self.remove(standing, context.at), ..Outcome::default() }
    }

    /// The marketplace denies that this seller has the product, so an earlier detail must not complete it.
    fn note_contradicting_read(&mut self, part: TaskType, at: Time) {
        self.0.entry.note_failure(part, at);
        if part == DETAIL && !self.is_announced() {
            self.0.parts.detail.iter_mut().for_each(|detail| detail.hash = None);
        }
    }

    /// An older response never overwrites a newer one, and none revives a removed product: only a listing does.
    fn accepts(&self, part: TaskType, at: Time) -> bool {
        self.entry.is_counted() && self.entry.last_read_at(part).is_none_or(|last| last <= at)
    }

    fn remove(&mut self, standing: Standing, at: Time) -> Option<ProductEvent> {
        let event = self.next_event(ProductEventType::Removed, at).filter(|_| self.is_announced());
        self.0.entry.stop_following(standing, at);
        self.0.parts.clear_hashes();
        self.0.parts.held_prices = None;
        event.map(|event| self.record(event))
    }

    fn before(&self) -> Before {
        Before {
            snapshot: self.snapshot(),
            sold_out: SoldOutState::shown(&self.entry, &self.parts),
            detail_parser: self.parts.detail.as_ref().map(|part| part.parser_version),
            options_parser: self.parts.options.as_ref().map(|part| part.parser_version),
        }
    }

    fn announce(&mut self, before: Before, at: Time) -> Option<ProductEvent> {
        let kept_sold_out_at = before.sold_out.kept_sold_out_at(&self.entry, &self.parts);
        self.0.entry.keep_sold_out(kept_sold_out_at.filter(|_| self.parts.is_complete()));
        if !self.is_announced() {
            return self.claim(at);
        }
        let after = self.snapshot()?;
        let mut old = before.snapshot?;
        old.adopt_fields_new_since(before.detail_parser?, before.options_parser?, &after);
        let changes = compare(&old, &after);
        if changes.is_empty() {
            return None;
        }
        let event = ProductEvent { changes, ..self.next_event(ProductEventType::Updated, at)? };
        Some(self.record(event))
    }

    /// Announces a complete product as created, unless another seller has the later word on it.
    fn claim(&mut self, at: Time) -> Option<ProductEvent> {
        if !self.parts.is_complete() {
            return None;
        }
        if let Some(lineage) = self.lineage.as_ref().filter(|lineage| lineage.seller_id != self.seller_id) {
            match Claim::judge(&self.seller_id, &self.entry, lineage, self.rival.as_ref()) {
                Claim::Good => {}
                Claim::Refused => return None,
                Claim::Early { needs_listing, needs_options } => {
                    if needs_listing {
                        self.0.entry.want(TaskType::Minishop);
                    }
                    if needs_options {
                        self.0.entry.want(OPTIONS);
                    }
                    return None;
                }
            }
        }
        let event = self.next_event(ProductEventType::Created, at)?;
        Some(self.record(event))
    }

    fn next_event(&self, kind: ProductEventType, at: Time) -> Option<ProductEvent> {
        let version = self.lineage.as_ref().map_or(self.version_floor, |lineage| lineage.version) + 1;
        // The time sets this id apart from one issued for the same version before a backup was restored.
        let id = EventId::derive(format_args!("{}/{version}/{}", self.entry.item_no, at.timestamp_micros()));
        let previous = self.lineage.as_ref().map(|lineage| lineage.last_event);
        let reason = match kind {
            ProductEventType::Created if self.own_lineage().is_some() => EventReason::Returned,
            ProductEventType::Created => EventReason::New,
            ProductEventType::Updated => EventReason::Changed,
            ProductEventType::Removed => EventReason::Gone,
        };
        Some(ProductEvent {
            id,
            kind,
            reason,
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

    pub(super) fn own_lineage(&self) -> Option<&Lineage> {
        self.lineage.as_ref().filter(|lineage| lineage.seller_id == self.seller_id)
    }
}
