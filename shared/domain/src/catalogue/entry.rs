//! The small record of each product that sweeps, removal and planning work from.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use strum::{EnumString, VariantArray};

use crate::{
    DataHash, InvalidValue, ItemNo, Listing, ListingKind, TaskType, Time, error::unknown_status, time::in_days,
};

/// How long another seller's item is ignored before its owner is checked again.
const FOREIGN_FOR: TimeDelta = TimeDelta::days(30);
const ABSENCES_THAT_UNLIST: u8 = 2;
/// Old evidence about a product's stock fades, so that the planner follows a product that turns busy or quiet.
const MEMORY_DAYS: f64 = 90.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, EnumString, VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum Standing {
    Followed,

    /// Missing along with most of the catalogue; nothing happens to it until an admin decides.
    Held,
    Removed,

    /// A search found it, but it is another seller's.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    /// Its detail will be asked to confirm that it is gone.
    Suspected,
    /// Too many went at once to act without an admin.
    Held,
}

/// Whether a read found the stock different from the read before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StockRead {
    Moved,
    Unchanged,
}

impl StockRead {
    pub fn moved_if(has_moved: bool) -> Self {
        if has_moved { Self::Moved } else { Self::Unchanged }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CatalogueEntryState {
    pub item_no: ItemNo,
    pub standing: Standing,
    /// False once two complete listings have lacked it while its detail still answers.
    pub listed: bool,
    /// Complete listings in a row that lacked it, counted up to two.
    pub absences: u8,
    pub listing_digest: Option<DataHash>,
    pub listing_checked_at: Option<Time>,
    pub detail_checked_at: Option<Time>,
    pub options_checked_at: Option<Time>,
    /// Something suggests that the part has changed, so it goes ahead of routine reads.
    pub detail_wanted: bool,
    pub options_wanted: bool,
    /// Without options, a product's stock is in its detail.
    pub has_options: bool,
    pub stock_moves: f32,
    pub stock_watched_days: f32,
}

/// What is known about reading one product, without its fields.
#[derive(Clone, Debug, PartialEq, Deref, From)]
pub struct CatalogueEntry(CatalogueEntryState);

impl CatalogueEntry {
    pub fn discovered(item_no: ItemNo) -> Self {
        Self(CatalogueEntryState {
            item_no,
            standing: Standing::Followed,
            listed: true,
            absences: 0,
            listing_digest: None,
            listing_checked_at: None,
            detail_checked_at: None,
            options_checked_at: None,
            detail_wanted: true,
            options_wanted: true,
            has_options: true,
            stock_moves: 0.0,
            stock_watched_days: 0.0,
        })
    }

    /// Whether runs read it.
    pub fn is_read(&self) -> bool {
        self.standing == Standing::Followed
    }

    /// Whether it counts among the seller's products.
    pub fn is_counted(&self) -> bool {
        matches!(self.standing, Standing::Followed | Standing::Held)
    }

    /// Whether a listing entry with these fields says nothing new, so that the product need not even be loaded.
    pub fn already_knows(&self, listing: Option<&Listing>, found_by: ListingKind, now: Time) -> bool {
        match self.standing {
            Standing::Followed => {
                self.absences == 0 && listing.is_some_and(|listing| Some(listing.digest()) == self.listing_digest)
            }
            // A search finds other sellers' items. A mini-shop that shows one says that it is this seller's after all.
            Standing::Foreign => {
                found_by == ListingKind::Search
                    && self.detail_checked_at.is_some_and(|checked| now - checked < FOREIGN_FOR)
            }
            Standing::Held | Standing::Removed => false,
        }
    }

    /// The read that shows its stock.
    pub fn stock_source(&self) -> TaskType {
        if self.has_options { TaskType::ProductOption } else { TaskType::ProductDetail }
    }

    /// An unchanged listing entry is not written, so the seller's last complete listing vouches for the price of each
    /// product that it showed.
    pub fn price_checked_at(&self, listing_read_at: Option<Time>) -> Option<Time> {
        let was_shown = self.standing == Standing::Followed && self.absences == 0;
        self.listing_checked_at.max(listing_read_at.filter(|_| was_shown))
    }

    pub fn stock_checked_at(&self) -> Option<Time> {
        self.checked_at(self.stock_source())
    }

    pub fn checked_at(&self, part: TaskType) -> Option<Time> {
        match part {
            TaskType::ProductDetail => self.detail_checked_at,
            TaskType::ProductOption => self.options_checked_at,
            TaskType::Minishop | TaskType::Search => self.listing_checked_at,
        }
    }

    pub(crate) fn wants(&self, part: TaskType) -> bool {
        if part == TaskType::ProductDetail { self.detail_wanted } else { self.options_wanted }
    }

    /// Its listing entry changed, so the rest may have too.
    pub fn want_both(&mut self) {
        self.0.detail_wanted = true;
        self.0.options_wanted = true;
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
        if part == TaskType::ProductDetail {
            self.0.detail_checked_at = Some(at);
            self.0.detail_wanted = false;
        } else {
            self.0.options_checked_at = Some(at);
            self.0.options_wanted = false;
        }
    }

    /// Records an absence, and says whether that changed anything.
    pub fn note_absence(&mut self, absence: Absence) -> bool {
        let before = self.clone();
        match absence {
            Absence::Held if self.is_read() => self.0.standing = Standing::Held,
            Absence::Suspected if self.is_read() => {
                self.0.absences = (self.absences + 1).min(ABSENCES_THAT_UNLIST);
                self.0.detail_wanted |= self.listed;
            }
            _ => {}
        }
        *self != before
    }

    /// A listing showed it. The time moves only along with something else, so that an unchanged entry is not written.
    pub(super) fn note_listed(&mut self, digest: Option<DataHash>, is_news: bool, at: Time) {
        let before = self.clone();
        if is_news || !self.is_read() || !self.listed {
            self.want_both();
        }
        self.0.standing = Standing::Followed;
        self.0.listed = true;
        self.0.absences = 0;
        self.0.listing_digest = digest;
        if *self != before {
            self.0.listing_checked_at = Some(at);
        }
    }

    pub(super) fn want(&mut self, part: TaskType) {
        if part == TaskType::ProductDetail {
            self.0.detail_wanted = true;
        } else {
            self.0.options_wanted = true;
        }
    }

    pub(super) fn note_option_count(&mut self, count: Option<usize>) {
        self.0.has_options = count != Some(0);
    }

    pub(super) fn unlist_if_missing_twice(&mut self) {
        self.0.listed &= self.absences < ABSENCES_THAT_UNLIST;
    }

    /// The time from which another seller's item is ignored.
    pub(super) fn note_owner_checked(&mut self, at: Time) {
        self.0.detail_checked_at = Some(at);
    }

    pub(super) fn stop_following(&mut self, standing: Standing) {
        self.0.standing = standing;
        self.0.listing_digest = None;
    }
}
