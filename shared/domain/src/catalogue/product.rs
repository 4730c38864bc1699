//! Which event each response raises.

use derive_more::{Deref, From};

use super::{
    entry::Sighting,
    ownership::Claim,
    parts::{current, merge_part},
    sold_out::SoldOutState,
};
use crate::{
    Absence, CatalogueEntry, DataHash, Demand, Detail, DetailNotes, DetailReading, EventId, EventReason, HoldKind,
    IllegalTransition, Lineage, ListingContext, ListingKind, ListingReading, Obstacle, OptionReading, Outcome, Parts,
    Presence, PriceGuard, PriceState, ProductCounts, ProductEvent, ProductEventType, Prompt, ReadContext, ReadPurpose,
    SellerId, Snapshot, StockRead, TaskType, Time, UnlistedReason, Won, compare, time::is_in_future,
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
    /// If the data has been put back, receivers may hold versions that it no longer knows of. None is above this.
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
    settled_price: Option<Won>,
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
            unlisted: self.entry.unlisted_reason(),
            kept_sold_out: self.entry.kept_sold_out_at.is_some(),
            listing: self.parts.listing.as_ref()?.value.clone(),
            detail: self.parts.detail.as_ref()?.value.clone(),
            options: self.parts.options.as_ref()?.value.clone(),
        })
    }

    /// The settled price, given that the seller's last complete listing began at `listing_read_at`.
    pub fn settled_price(&self, listing_read_at: Option<Time>) -> Option<Won> {
        self.price_having_stood(self.entry.price_checked_at(listing_read_at)).settled_price()
    }

    /// Call it before anything else: a stored time that lies in the future would make every new response look old.
    pub fn distrust_future(&mut self, now: Time) {
        self.0.entry.distrust_future(now);
        self.0.rival.iter_mut().for_each(|rival| rival.distrust_future(now));
        self.0.parts.price.distrust_future(now);
        self.0.entry.copy_price_hold(self.parts.price.hold());
        if let Some(lineage) = self.0.lineage.as_mut().filter(|lineage| is_in_future(lineage.owned_since, now)) {
            lineage.owned_since = Time::UNIX_EPOCH;
        }
    }

    /// Applies the product's listing entry. A steep price is held at once.
    pub fn observe_listing(&mut self, reading: &ListingReading, hash: DataHash, context: &ListingContext) -> Outcome {
        let last_word = self.entry.listing_checked_at.max(self.entry.presence.unfollowed_since());
        if last_word.is_some_and(|at| context.as_of() < at)
            || self.entry.may_be_newer_than_copy(context.at, context.age)
        {
            return Outcome::default();
        }
        self.0.parts.price = self.price_before(reading, context);
        let before = self.before();
        let was_held = self.parts.price.held();
        let old = current(&self.parts.listing).cloned();
        let mut outcome = self.merge_listing(reading, hash, context);
        let is_held = self.parts.price.held().is_some();
        if !is_held && was_held.is_some_and(|held| held.selling_price.is_some()) {
            self.0.entry.want(DETAIL);
        }
        let new = current(&self.parts.listing);
        let is_repricing = old.as_ref().zip(new).is_some_and(|(old, new)| old.is_alike_but_for_prices(new));
        let is_stale = !outcome.unreadable_fields.is_empty();
        let sighting = Sighting {
            // With none, the entry is compared in full at every listing.
            digest: reading.alone().0.filter(|_| !is_stale && !is_held).map(|listing| listing.digest()),
            news: outcome.stored.then_some(if is_repricing { Prompt::Price } else { Prompt::Change }),
            is_stale,
            confirms_price: reading.price.value().is_some() && !is_held,
        };
        self.0.entry.note_listed(sighting, context);
        outcome.event = self.announce(before, context.at);
        outcome
    }

    pub fn observe_detail(&mut self, reading: &DetailReading, hash: DataHash, context: &ReadContext) -> Outcome {
        if !self.accepts_response(DETAIL, context) {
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
        self.0.entry.note_answer(DETAIL, &outcome.quality(stock), context.as_of());
        let has_other_price = reading.price.value().is_some_and(|&price| Some(price) != self.parts.market_price());
        self.0.entry.note_detail(DetailNotes { is_seller_away: reading.is_seller_away, has_other_price });
        if has_flipped && self.entry.has_options && self.entry.options.checked_at < Some(context.as_of()) {
            self.0.entry.want(OPTIONS);
        }
        outcome.event = self.announce(before, context.at);
        outcome
    }

    pub fn observe_options(&mut self, readings: &[OptionReading], hash: DataHash, context: &ReadContext) -> Outcome {
        if !self.accepts_response(OPTIONS, context) {
            return Outcome::default();
        }
        let before = self.before();
        let stocks = |parts: &Parts| -> Option<Vec<_>> {
            Some(current(&parts.options)?.iter().map(|option| (option.option_no, option.stock)).collect())
        };
        let old = stocks(&self.parts);
        let has_emptied = readings.is_empty() && old.as_ref().is_some_and(|options| !options.is_empty());
        if has_emptied && self.entry.options_emptied_in.is_none_or(|run| run == context.run) {
            self.0.entry.doubt_empty_options(context.run, context.as_of());
            let conflict = "its option list is empty; the stored options stay until a later run reads it so again";
            let event = self.announce(before, context.at);
            return Outcome { event, conflict: Some(conflict.to_owned()), is_unconfirmed: true, ..Outcome::default() };
        }
        let mut outcome = merge_part(&mut self.0.parts.options, hash, |merge, stored| merge.options(readings, stored));
        let new = stocks(&self.parts);
        let stock = StockRead::moved_if(old.is_some() && old != new);
        self.0.entry.note_answer(OPTIONS, &outcome.quality(stock), context.as_of());
        outcome.doubts_detail = old.zip(new).is_some_and(|(old, new)| has_gained_stock(&old, &new))
            && current(&self.parts.detail).is_some_and(|detail| detail.sold_out);
        self.0.entry.note_option_count(self.parts.options.as_ref().map(|part| part.value.len()));
        // With its last option gone, `soldOut` falls to the detail, which may be days old.
        if has_emptied || outcome.doubts_detail {
            self.0.entry.want(DETAIL);
        }
        outcome.event = self.announce(before, context.at);
        outcome
    }

    /// The marketplace answered 404 or 410 for a part.
    pub fn observe_gone(&mut self, part: TaskType, context: &ReadContext) -> Outcome {
        if !self.accepts_response(part, context) {
            return Outcome::default();
        }
        let is_absent = self.entry.presence.is_absent();
        let name = if part == DETAIL { "detail" } else { "options" };
        let conflict = (!is_absent).then(|| format!("it is listed, but a request for its {name} found nothing"));
        if part == DETAIL {
            return self.observe_denial(conflict, context);
        }
        self.0.entry.note_failure(part, context.as_of());
        if is_absent {
            self.0.entry.want(DETAIL);
        }
        Outcome { conflict, is_unconfirmed: true, ..Outcome::default() }
    }

    pub fn set_demand(&mut self, demand: Demand) {
        self.0.entry.set_demand(demand);
    }

    /// Every attempt at a part has failed.
    pub fn note_failed_read(&mut self, part: TaskType, now: Time) -> Option<ProductEvent> {
        if !self.accepts(part, now) {
            return None;
        }
        let before = self.before();
        self.0.entry.note_failure(part, now);
        if part == DETAIL {
            self.0.entry.set_presence(self.entry.presence.unconfirmed_by_detail(UnlistedReason::Missing, now));
        }
        self.announce_update(before, now)
    }

    /// A complete listing lacked it. The second in a row unlists it, whatever its detail answers.
    pub fn note_absence(&mut self, absence: Absence, context: &ListingContext) -> Option<ProductEvent> {
        let before = self.before();
        self.0.entry.note_absence(absence, context);
        self.announce_update(before, context.at)
    }

    /// Lets a steep fall through, for a seller whose guard allows a few.
    pub fn let_fall_through(&mut self, now: Time) -> Option<ProductEvent> {
        self.entry.open_price_hold().filter(|hold| hold.kind == HoldKind::Fall)?;
        self.accept_held_prices(now)
    }

    /// Confirms the price that was held when the admin looked, `as_of`, if it is still the one held.
    pub fn confirm_price(&mut self, as_of: Time, now: Time) -> Result<Option<ProductEvent>, IllegalTransition> {
        if self.entry.open_price_hold().is_none_or(|hold| hold.read_at > as_of) {
            return Err(IllegalTransition::new("confirm the price", Obstacle::NotHeld));
        }
        Ok(self.accept_held_prices(now))
    }

    /// Confirms a removal that was held when the admin looked, `as_of`.
    pub fn confirm_removal(&mut self, as_of: Time, now: Time) -> Result<Option<ProductEvent>, IllegalTransition> {
        if self.entry.presence.removal_held_since().is_none_or(|since| since > as_of) {
            return Err(IllegalTransition::new("confirm the removal", Obstacle::NotHeld));
        }
        Ok(self.remove(now))
    }

    /// Its seller has left.
    pub fn retire(&mut self, now: Time) -> Option<ProductEvent> {
        let event = self.entry.is_followed().then(|| self.remove(now))??;
        Some(ProductEvent { reason: EventReason::Retired, ..event })
    }

    /// For one that was removed before such times were kept.
    pub fn date_unfollowing(&mut self, now: Time) {
        let mut presence = self.entry.presence;
        if let Presence::Removed { since, .. } | Presence::Foreign { since } = &mut presence {
            since.get_or_insert(now);
            self.0.entry.set_presence(presence);
        }
    }

    /// Its stored description cannot be read. Without it, its events can go out until the detail is read again.
    pub fn drop_description(&mut self) {
        if let Some(detail) = &mut self.0.parts.detail {
            (detail.value.description, detail.is_mixed) = (None, true);
        }
        self.0.entry.want(DETAIL);
    }

    /// Announces it again as it stands, under `id` and a version above `min_version`.
    pub fn resync(&mut self, id: EventId, min_version: u64, now: Time) -> Option<ProductEvent> {
        let kind = if self.own_lineage()?.removed { ProductEventType::Removed } else { ProductEventType::Created };
        let event = self.next_event(kind, now)?;
        let version = event.version.max(min_version + 1);
        Some(self.record(ProductEvent { id, version, reason: EventReason::Resync, ..event }))
    }

    /// An update for something that receivers hold beside the product's own fields. The caller adds the changes.
    pub(crate) fn announce_outside_change(&mut self, now: Time) -> Option<ProductEvent> {
        let event = self.next_event(ProductEventType::Updated, now)?;
        Some(self.record(event))
    }

    /// The product as it stands, at its current version, for a destination that starts with the catalogue.
    pub fn introduce(&self, id: EventId, now: Time) -> Option<ProductEvent> {
        let version = self.own_lineage().filter(|lineage| !lineage.removed)?.version;
        let event = self.next_event(ProductEventType::Created, now)?;
        Some(ProductEvent { id, version, previous: None, reason: EventReason::Resync, ..event })
    }

    fn merge_listing(&mut self, reading: &ListingReading, hash: DataHash, context: &ListingContext) -> Outcome {
        let stored_prices = self.parts.stored_prices();
        // Holding a price that receivers already have would protect nobody.
        let is_announced = self.is_announced();
        let is_known = is_announced && reading.price.value().copied() == stored_prices.map(|old| old.price);
        let guard = context.price_guard.filter(|_| !is_known);
        let Parts { listing, price, .. } = &mut self.0.parts;
        // An equal hash must not end the check if the price has a hold to end, or a new settled price to meet.
        listing.iter_mut().for_each(|part| part.is_mixed |= !is_announced || price.held().is_some());
        merge_part(listing, hash, |merge, stored| {
            let mut listing = merge.listing(reading, stored)?;
            if reading.price.value().is_some()
                && let Some(kept) = price.observe(listing.prices(), stored_prices, guard, context.at)
            {
                listing.set_prices(kept);
                merge.has_withheld = true;
            }
            Some(listing)
        })
    }

    /// The selling price waits with a held price. One that moves steeply before the listing has shown any such move is
    /// not believed either.
    fn merge_detail(&mut self, reading: &DetailReading, hash: DataHash, context: &ReadContext) -> Outcome {
        let guard = context.price_guard.filter(|_| self.is_announced());
        let Parts { listing, detail, price, .. } = &mut self.0.parts;
        let references = price.settled_price().into_iter().chain(current(listing).map(|listing| listing.price));
        let references: Vec<_> = references.collect();
        merge_part(detail, hash, |merge, stored| {
            let detail = reading.merge(merge, stored)?;
            let Some((old, new)) = stored.and_then(|old| old.selling_price).zip(detail.selling_price) else {
                return Some(detail);
            };
            if let Some(held) = price.held_mut() {
                held.selling_price = Some(new).filter(|&new| new != old);
                merge.has_withheld = new != old;
            } else if guard.is_some_and(|guard| guard.doubts_selling_price(old, new, &references)) {
                merge.unreadable_fields.push(format!("sellingPrice {} is far from the listing's price", new.get()));
            } else {
                return Some(detail);
            }
            Some(Detail { selling_price: Some(old), ..detail })
        })
    }

    /// The state against which a listing's price is measured.
    fn price_before(&self, reading: &ListingReading, context: &ListingContext) -> PriceState {
        let checked_at = self.entry.price_checked_at(context.previous_listing_at);
        let is_new_price = reading.price.value().is_some_and(|&price| Some(price) != self.parts.market_price());
        // Nobody knows when between two listings a price changed. Were all of that time counted, each step of a daily
        // seller's fall would settle.
        let stood_until = match checked_at {
            Some(at) if is_new_price && self.entry.price_frozen_at.is_none() => Some(at + (context.as_of() - at) / 2),
            _ => checked_at,
        };
        let mut price = self.price_having_stood(stood_until);
        if let Some(known) = self.lineage.as_ref().and_then(|lineage| lineage.settled_price)
            && (self.own_lineage().is_none() || price.settled_price().is_none())
            && price.settled_price() != Some(known)
        {
            price = price.measured_against(known, context.at);
        }
        if !self.entry.presence.is_in_listing() {
            price.restart(context.at);
        }
        price
    }

    fn price_having_stood(&self, until: Option<Time>) -> PriceState {
        let stood = self.parts.stored_prices().zip(until).filter(|_| self.is_announced());
        stood.map_or(self.parts.price, |(stored, until)| self.parts.price.having_stood(stored.price, until))
    }

    fn accept_held_prices(&mut self, now: Time) -> Option<ProductEvent> {
        let before = self.before();
        let held = self.parts.price.held()?;
        // Nobody was shown the selling price, so it passes only if it fits the price. Else the next detail settles it.
        let fits = |&selling: &Won| !PriceGuard::default().is_steep(held.listing.price, selling);
        self.0.parts.set_prices(held.listing, held.selling_price.filter(fits));
        self.0.parts.price = PriceState::believing(held.listing.price, now);
        // A moved item's prices are measured against the lineage's until it is announced, which may take another listing.
        self.0.lineage.iter_mut().for_each(|lineage| lineage.settled_price = Some(held.listing.price));
        self.0.entry.accept_held_price();
        self.announce(before, now)
    }

    fn observe_other_owner(&mut self, owner: &str, context: &ReadContext) -> Outcome {
        if context.found_by != ListingKind::Search || self.entry.is_removal_held() || !context.is_fresh() {
            let conflict = format!("it is listed, but its detail names the seller {owner:.49}");
            return self.observe_denial((!self.entry.presence.is_absent()).then_some(conflict), context);
        }
        // A search goes on finding the item whoever has it, so its absence cannot be waited for.
        self.0.entry.note_failure(DETAIL, context.as_of());
        // One that was this seller's is asked about once more before it is ignored for weeks.
        let was_theirs = self.is_announced();
        let event = self.remove(context.at);
        if !was_theirs {
            self.0.entry.set_presence(Presence::Foreign { since: Some(context.at) });
        }
        Outcome { event, ..Outcome::default() }
    }

    /// The detail denies that this seller has the product.
    fn observe_denial(&mut self, conflict: Option<String>, context: &ReadContext) -> Outcome {
        let before = self.before();
        let presence = self.entry.presence;
        self.0.entry.note_failure(DETAIL, context.as_of());
        let presence = match context.purpose {
            ReadPurpose::ConfirmAbsence if presence.awaits_detail() && context.is_fresh() => {
                return Outcome { event: self.remove(context.at), ..Outcome::default() };
            }
            ReadPurpose::Check => presence.found_gone(context.at),
            _ => presence.unconfirmed_by_detail(UnlistedReason::Gone, context.at),
        };
        self.0.entry.set_presence(presence);
        // An earlier detail must not complete it.
        if !self.is_announced() {
            self.0.parts.detail.iter_mut().for_each(|detail| detail.hash = None);
        }
        let event = self.announce_update(before, context.at);
        Outcome { event, conflict, is_unconfirmed: true, ..Outcome::default() }
    }

    /// An older response never overwrites a newer one, and none revives a removed product: only a listing does.
    fn accepts(&self, part: TaskType, at: Time) -> bool {
        self.entry.is_followed() && self.entry.last_read_at(part).is_none_or(|last| last <= at)
    }

    fn accepts_response(&self, part: TaskType, context: &ReadContext) -> bool {
        self.accepts(part, context.as_of()) && !self.entry.may_be_newer_than_copy(context.at, context.age)
    }

    fn remove(&mut self, at: Time) -> Option<ProductEvent> {
        let event = self.next_event(ProductEventType::Removed, at).filter(|_| self.is_announced());
        self.0.parts.price = self.price_having_stood(self.entry.price_checked_at(None)).without_hold();
        self.0.entry.set_presence(Presence::Removed { since: Some(at), unlisted: self.entry.unlisted_reason() });
        self.0.entry.copy_price_hold(None);
        self.0.parts.clear_hashes();
        event.map(|event| self.record(event))
    }

    fn before(&self) -> Before {
        Before {
            snapshot: self.snapshot(),
            sold_out: SoldOutState::shown(&self.entry, &self.parts),
            detail_parser: self.parts.detail.as_ref().map(|part| part.parser_version),
            options_parser: self.parts.options.as_ref().map(|part| part.parser_version),
            settled_price: self.parts.price.settled_price(),
        }
    }

    /// For news that cannot complete a product.
    fn announce_update(&mut self, before: Before, at: Time) -> Option<ProductEvent> {
        if self.is_announced() { self.announce(before, at) } else { None }
    }

    fn announce(&mut self, before: Before, at: Time) -> Option<ProductEvent> {
        self.0.entry.copy_price_hold(self.parts.price.hold());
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
        let event = ProductEvent {
            changes,
            settled_price: before.settled_price,
            ..self.next_event(ProductEventType::Updated, at)?
        };
        Some(self.record(event))
    }

    /// Announces a complete product as created, unless its price is held or another seller has the later word on it.
    fn claim(&mut self, at: Time) -> Option<ProductEvent> {
        if !self.parts.is_complete() || self.parts.price.held().is_some() {
            return None;
        }
        if let Some(lineage) = self.lineage.as_ref().filter(|lineage| lineage.seller_id != self.seller_id) {
            match Claim::judge(&self.seller_id, &self.entry, lineage, self.rival.as_ref()) {
                Claim::Good => self.0.entry.set_demand(self.rival.as_ref().unwrap_or(&self.entry).demand),
                Claim::Refused => return None,
                Claim::Doubtful => {
                    self.0.entry.want(DETAIL);
                    return None;
                }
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
        let previous_price = self.own_lineage().and_then(|lineage| lineage.removed_at_price);
        let event = ProductEvent { previous_price, ..self.next_event(ProductEventType::Created, at)? };
        Some(self.record(event))
    }

    fn next_event(&self, kind: ProductEventType, at: Time) -> Option<ProductEvent> {
        let version = self.lineage.as_ref().map_or(0, |lineage| lineage.version).max(self.version_floor) + 1;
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
            settled_price: None,
            previous_price: None,
            product: self.snapshot()?,
            offer: None,
        })
    }

    fn record(&mut self, event: ProductEvent) -> ProductEvent {
        let owned_since = self.own_lineage().map(|lineage| lineage.owned_since).or(self.entry.detail.checked_at);
        let removed = event.kind == ProductEventType::Removed;
        self.0.lineage = Some(Lineage {
            version: event.version,
            last_event: event.id,
            seller_id: self.seller_id.clone(),
            removed,
            owned_since: owned_since.unwrap_or(event.occurred_at),
            settled_price: self.parts.price.settled_price(),
            removed_at_price: removed.then_some(event.product.listing.price),
        });
        event
    }

    pub(crate) fn own_lineage(&self) -> Option<&Lineage> {
        self.lineage.as_ref().filter(|lineage| lineage.seller_id == self.seller_id)
    }
}

/// Each list holds option numbers and their stock, in order of number.
fn has_gained_stock(old: &[(u64, u32)], new: &[(u64, u32)]) -> bool {
    let old_stock = |number| old.binary_search_by_key(&number, |option| option.0).map_or(0, |found| old[found].1);
    new.iter().any(|&(number, stock)| stock > old_stock(number))
}
