//! The small record of each product that sweeps, removal and planning work from.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use super::fault::{Answer, unlisted_rests_until};
use crate::{
    Absence, DataHash, Demand, HoldKind, Interval, ItemNo, Listing, ListingContext, ListingKind, Micros, Presence,
    PriceHold, ReadFault, RunId, StockRead, TaskType, Time, UnlistedReason,
    stored::is_default,
    time::{in_days, is_in_future},
};

/// How long another seller's item is ignored before its owner is checked again.
const FOREIGN_FOR: TimeDelta = TimeDelta::days(30);
/// While its removal is held, a product's detail is asked for again once it is this old.
const CONFIRMATION_LASTS: TimeDelta = TimeDelta::days(1);
/// What was read under a clock that ran ahead is of unknown age, and counts as older than any check accepts.
const UNKNOWN_AGE: TimeDelta = TimeDelta::hours(25);
/// Old evidence about a product's stock fades, so that the planner follows a product that turns busy or quiet.
const MEMORY_DAYS: f64 = 90.0;

/// Why a product's parts are wanted, least pressing first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Prompt {
    /// Only its price has moved, as every price does with a site-wide coupon.
    Price,
    #[default]
    Change,
    /// It is new, or has come back.
    Presence,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CatalogueEntryState {
    pub item_no: ItemNo,
    #[serde(default, skip_serializing_if = "is_default")]
    pub presence: Presence,
    pub listing_digest: Option<DataHash>,
    #[serde_as(as = "Option<Micros>")]
    pub listing_checked_at: Option<Time>,
    pub detail: PartState,
    pub options: PartState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub wanted_for: Prompt,
    /// The weight that the shop gives it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub demand: Demand,
    /// Without options, a product's stock is in its detail.
    pub has_options: bool,
    pub stock_moves: f32,
    pub stock_watched_days: f32,
    /// The time that its price was last confirmed, while listings no longer vouch for it.
    #[serde_as(as = "Option<Micros>")]
    #[serde(skip_serializing_if = "is_default")]
    pub price_frozen_at: Option<Time>,
    /// A copy from the product's [`crate::PriceState`].
    #[serde(skip_serializing_if = "is_default")]
    pub price_hold: Option<PriceHold>,
    /// Its listing entry holds a value that cannot be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub listing_is_stale: bool,

    /// The run that found its option list empty, until a later one settles whether it is.
    #[serde(skip_serializing_if = "is_default")]
    pub options_emptied_in: Option<RunId>,
    /// A response of this time said that it is sold out, which its stored stock does not.
    #[serde_as(as = "Option<Micros>")]
    #[serde(skip_serializing_if = "is_default")]
    pub kept_sold_out_at: Option<Time>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_detail: DetailNotes,
    /// When its times were found to come from a clock that ran ahead.
    #[serde_as(as = "Option<Micros>")]
    #[serde(skip_serializing_if = "is_default")]
    pub distrusted_at: Option<Time>,
}

/// How the reading of the detail, or of the options, stands.
#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartState {
    #[serde_as(as = "Option<Micros>")]
    pub checked_at: Option<Time>,
    /// Something suggests that the part has changed, so it goes ahead of routine reads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_wanted: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub fault: Option<ReadFault>,
}

impl PartState {
    const UNREAD: Self = Self { checked_at: None, is_wanted: true, fault: None };
}

/// What the latest detail said beside the product's own fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DetailNotes {
    pub is_seller_away: bool,
    /// Its price was not the one that the listing last showed.
    pub has_other_price: bool,
}

/// What a listing showed of a product.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub(super) digest: Option<DataHash>,
    pub(super) news: Option<Prompt>,
    pub(super) is_stale: bool,
    pub(super) confirms_price: bool,
}

/// What is known about reading one product, without its fields.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct CatalogueEntry(CatalogueEntryState);

impl CatalogueEntry {
    pub fn discovered(item_no: ItemNo) -> Self {
        Self(CatalogueEntryState {
            item_no,
            presence: Presence::SHOWN,
            listing_digest: None,
            listing_checked_at: None,
            detail: PartState::UNREAD,
            options: PartState::UNREAD,
            wanted_for: Prompt::Presence,
            demand: Demand::DEFAULT,
            has_options: true,
            stock_moves: 0.0,
            stock_watched_days: 0.0,

            price_frozen_at: None,
            price_hold: None,
            listing_is_stale: false,

            options_emptied_in: None,
            kept_sold_out_at: None,
            last_detail: DetailNotes::default(),
            distrusted_at: None,
        })
    }

    /// Whether it counts among the seller's products, and is read.
    pub fn is_followed(&self) -> bool {
        self.presence.is_followed()
    }

    pub fn is_removal_held(&self) -> bool {
        self.presence.removal_held_since().is_some()
    }

    /// The hold that an admin is asked about. One on a product that has left the listing waits for its return.
    pub fn open_price_hold(&self) -> Option<PriceHold> {
        self.price_hold.filter(|_| self.presence.is_in_listing())
    }

    /// At its stored price the shop would sell it at a loss.
    pub fn is_rise_held(&self) -> bool {
        self.price_hold.is_some_and(|hold| hold.kind == HoldKind::Rise)
    }

    /// Nothing, while it may be sold.
    pub fn unlisted_reason(&self) -> Option<UnlistedReason> {
        self.presence.unlisted_reason().or(self.is_rise_held().then_some(UnlistedReason::PriceHeld))
    }

    /// Whether a listing entry with these fields says nothing new, so that the product need not even be loaded.
    pub fn already_knows(&self, listing: Option<&Listing>, found_by: ListingKind, now: Time) -> bool {
        match self.presence {
            Presence::Shown { .. } => listing.is_some_and(|listing| Some(listing.digest()) == self.listing_digest),
            // A search finds other sellers' items. A mini-shop that shows one says that it is this seller's after all.
            Presence::Foreign { .. } => {
                found_by == ListingKind::Search
                    && self.last_read_at(TaskType::ProductDetail).is_some_and(|read| now - read < FOREIGN_FOR)
            }
            _ => false,
        }
    }

    /// The read that shows its stock.
    pub fn stock_source(&self) -> TaskType {
        if self.has_options { TaskType::ProductOption } else { TaskType::ProductDetail }
    }

    /// An unchanged listing entry is not written, so the seller's last complete listing vouches for the price of each
    /// product that it showed.
    pub fn price_checked_at(&self, listing_read_at: Option<Time>) -> Option<Time> {
        let was_shown = matches!(self.presence, Presence::Shown { .. });
        self.price_frozen_at.or(self.listing_checked_at.max(listing_read_at.filter(|_| was_shown)))
    }

    /// When its price or its stock was last confirmed, whichever is longer ago.
    pub fn values_checked_at(&self, listing_read_at: Option<Time>) -> Option<Time> {
        self.price_checked_at(listing_read_at).min(self.stock_checked_at())
    }

    pub fn stock_checked_at(&self) -> Option<Time> {
        self.checked_at(self.stock_source())
    }

    /// When a response last confirmed the part.
    pub fn checked_at(&self, part: TaskType) -> Option<Time> {
        match part {
            TaskType::ProductDetail => self.detail.checked_at,
            TaskType::ProductOption => self.options.checked_at,
            TaskType::Minishop | TaskType::Search => self.listing_checked_at,
        }
    }

    /// When the part was last asked for, whatever came of it.
    pub fn last_read_at(&self, part: TaskType) -> Option<Time> {
        self.checked_at(part).max(self.part(part).fault.map(|fault| fault.at))
    }

    /// Whether it may be on sale while the latest read of one of its parts has brought nothing.
    pub fn is_failing(&self) -> bool {
        self.may_be_on_sale() && self.faults().any(|fault| fault.failures > 0)
    }

    /// Whether it may be on sale with a stored value that the marketplace's latest answer did not confirm.
    pub fn has_stale_value(&self) -> bool {
        self.may_be_on_sale() && (self.listing_is_stale || self.faults().any(|fault| fault.failures == 0))
    }

    /// A product that keeps failing, or is unlisted, is asked for less and less often.
    pub fn is_resting(&self, part: TaskType, interval: Interval, now: Time) -> bool {
        let after_failure = self.part(part).fault.map(|fault| fault.rests_until(interval));
        let unlisted = self.presence.unlisting().map(|unlisting| unlisting.since).zip(self.last_read_at(part));
        let while_unlisted = unlisted.map(|(since, read_at)| unlisted_rests_until(since, read_at, interval));
        after_failure.max(while_unlisted).is_some_and(|until| now < until)
    }

    pub(crate) fn wants(&self, part: TaskType) -> bool {
        self.part(part).is_wanted
    }

    /// Its listing entry changed, so the rest may have too.
    pub fn want_both(&mut self, prompt: Prompt) {
        self.note_prompt(prompt);
        self.0.detail.is_wanted = true;
        self.0.options.is_wanted = true;
    }

    /// Whether a read would show that it has come or gone.
    pub(crate) fn is_presence_in_doubt(&self) -> bool {
        self.detail.checked_at.is_none()
            || self.options.checked_at.is_none()
            || self.presence != Presence::SHOWN
            || self.wanted_for == Prompt::Presence
    }

    pub(super) fn set_demand(&mut self, demand: Demand) {
        self.0.demand = demand;
    }

    /// Records a read of the detail or the options, and learns from it how often the stock moves.
    pub fn note_read(&mut self, part: TaskType, stock: StockRead, at: Time) {
        if let Some(last) = self.stock_checked_at().filter(|_| part == self.stock_source()) {
            let days = in_days(at - last).max(0.0);
            let fade = (-days / MEMORY_DAYS).exp();
            // A read shows one move at most, which on average came halfway through the gap.
            let (moves, watched) = if stock == StockRead::Moved { (1.0, days / 2.0) } else { (0.0, days) };
            self.0.stock_moves = (f64::from(self.stock_moves) * fade + moves) as f32;
            self.0.stock_watched_days = (f64::from(self.stock_watched_days) * fade + watched) as f32;
        }
        self.part_mut(part).checked_at = Some(at);
        self.note_latest_read(part, None);
    }

    /// Records an absence, and says whether that changed anything.
    pub fn note_absence(&mut self, absence: Absence, context: &ListingContext) -> bool {
        if !self.is_followed() {
            return false;
        }
        let before = self.clone();
        self.freeze_price(context);
        self.0.presence = self.presence.lacked(absence, context.at);
        let needs_detail = match before.presence {
            Presence::RemovalHeld { unlisting, .. } => {
                unlisting.is_none() && self.detail.checked_at.is_none_or(|at| context.at - at > CONFIRMATION_LASTS)
            }
            presence => presence.is_in_listing(),
        };
        if needs_detail {
            self.want(TaskType::ProductDetail);
        }
        *self != before
    }

    /// A time in the future proves nothing. All of them move back together, which keeps what was newer than what.
    pub fn distrust_future(&mut self, now: Time) {
        let latest = self.times_mut().map(|time| *time).max();
        if let Some(latest) = latest.filter(|&latest| is_in_future(latest, now)) {
            self.times_mut().for_each(|time| *time -= latest - now + UNKNOWN_AGE);
            self.0.distrusted_at = Some(now);
        }
    }

    /// Whether a cache's copy of this `age` may be older than values whose own age is unknown.
    pub fn may_be_newer_than_copy(&self, at: Time, age: TimeDelta) -> bool {
        !age.is_zero() && Some(at - age) < self.distrusted_at
    }

    fn times_mut(&mut self) -> impl Iterator<Item = &mut Time> {
        let state = &mut self.0;
        let times = [
            state.listing_checked_at.as_mut(),
            state.detail.checked_at.as_mut(),
            state.options.checked_at.as_mut(),
            state.price_frozen_at.as_mut(),
            state.kept_sold_out_at.as_mut(),
            state.distrusted_at.as_mut(),
            state.detail.fault.as_mut().map(|fault| &mut fault.at),
            state.options.fault.as_mut().map(|fault| &mut fault.at),
        ];
        times.into_iter().chain(state.presence.times_mut()).flatten()
    }

    /// The time moves only along with something else, so that an unchanged entry is not written.
    pub(super) fn note_listed(&mut self, sighting: Sighting, context: &ListingContext) {
        let before = self.clone();
        if sighting.confirms_price {
            self.0.price_frozen_at = None;
        } else {
            self.freeze_price(context);
        }
        if let Some(prompt) = sighting.news {
            self.want_both(prompt);
        }
        if !self.presence.is_in_listing() {
            self.want_both(Prompt::Presence);
            // What failed while it was away says nothing about it now.
            self.0.detail.fault = None;
            self.0.options.fault = None;
        }
        self.0.presence = self.presence.shown();
        self.0.listing_digest = sighting.digest;
        self.0.listing_is_stale = sighting.is_stale;
        if *self != before {
            self.0.listing_checked_at = Some(context.as_of());
        }
    }

    /// The checked time moves only if the stock could be read.
    pub(super) fn note_answer(&mut self, part: TaskType, answer: &Answer, at: Time) {
        if let Some(stock) = answer.stock {
            self.note_read(part, stock, at);
        }
        self.note_latest_read(part, answer.left_stale_value.then_some(ReadFault { failures: 0, at }));
        if part == TaskType::ProductOption {
            self.0.options_emptied_in = None;
        }
    }

    /// The part is still wanted, once it has rested.
    pub(super) fn note_failure(&mut self, part: TaskType, at: Time) {
        let failures = self.part(part).fault.map_or(0, |fault| fault.failures).saturating_add(1);
        self.note_latest_read(part, Some(ReadFault { failures, at }));
        self.want(part);
    }

    pub(super) fn doubt_empty_options(&mut self, run: RunId, at: Time) {
        self.0.options_emptied_in = Some(run);
        self.0.options.fault = Some(ReadFault { failures: 0, at });
        self.want_both(Prompt::Change);
    }

    pub(super) fn want(&mut self, part: TaskType) {
        self.note_prompt(Prompt::Change);
        match part {
            TaskType::ProductDetail => self.0.detail.is_wanted = true,
            TaskType::ProductOption => self.0.options.is_wanted = true,
            TaskType::Minishop | TaskType::Search => self.0.listing_digest = None,
        }
    }

    pub(super) fn note_option_count(&mut self, count: Option<usize>) {
        self.0.has_options = count != Some(0);
    }

    pub(super) fn keep_sold_out(&mut self, as_of: Option<Time>) {
        self.0.kept_sold_out_at = as_of;
    }

    pub(super) fn copy_price_hold(&mut self, hold: Option<PriceHold>) {
        self.0.price_hold = hold;
    }

    pub(super) fn note_detail(&mut self, notes: DetailNotes) {
        self.0.last_detail = notes;
        self.0.presence = self.presence.confirmed_by_detail();
    }

    pub(super) fn set_presence(&mut self, presence: Presence) {
        self.0.presence = presence;
        if !presence.is_followed() {
            self.0.listing_digest = None;
            self.0.options_emptied_in = None;
        }
    }

    /// The held price is now the stored one, as of the listing that showed it.
    pub(super) fn accept_held_price(&mut self) {
        if !self.listing_is_stale && !self.presence.is_absent() {
            self.0.price_frozen_at = None;
        }
        self.want_both(Prompt::Price);
    }

    /// The most pressing prompt stands until both parts have been read.
    fn note_prompt(&mut self, prompt: Prompt) {
        let is_wanted = self.detail.is_wanted || self.options.is_wanted;
        self.0.wanted_for = if is_wanted { self.wanted_for.max(prompt) } else { prompt };
    }

    pub(super) fn may_be_on_sale(&self) -> bool {
        self.is_followed() && self.unlisted_reason().is_none()
    }

    fn part(&self, part: TaskType) -> PartState {
        if part == TaskType::ProductDetail { self.detail } else { self.options }
    }

    fn part_mut(&mut self, part: TaskType) -> &mut PartState {
        if part == TaskType::ProductDetail { &mut self.0.detail } else { &mut self.0.options }
    }

    fn faults(&self) -> impl Iterator<Item = ReadFault> {
        self.detail.fault.into_iter().chain(self.options.fault)
    }

    fn note_latest_read(&mut self, part: TaskType, fault: Option<ReadFault>) {
        *self.part_mut(part) = PartState { fault, is_wanted: false, ..self.part(part) };
        if !self.detail.is_wanted && !self.options.is_wanted {
            self.0.wanted_for = Prompt::Change;
        }
    }

    fn freeze_price(&mut self, context: &ListingContext) {
        self.0.price_frozen_at = self.price_checked_at(context.previous_listing_at);
    }
}
