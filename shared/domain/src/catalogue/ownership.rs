//! An item belongs to the seller that its latest detail named.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{CatalogueEntry, EventId, Micros, SellerId, Time, Won};

/// Times are distrusted as a product is loaded, which is after the read that is about to be applied began.
const LONGEST_READ: TimeDelta = TimeDelta::minutes(10);

/// What receivers have been told about an item. Sellers whose listings show the same item share it, so the item has
/// one run of versions and one owner at a time.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lineage {
    pub version: u64,
    pub last_event: EventId,
    pub seller_id: SellerId,
    pub removed: bool,
    /// When a detail named that seller as the owner. Only a later one can hand the item over.
    #[serde_as(as = "Micros")]
    pub owned_since: Time,
    /// As of the last event. It follows the item to another seller, and outlasts its other records.
    pub settled_price: Option<Won>,
    /// The price at which it was removed, for a return to be compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed_at_price: Option<Won>,
}

/// Whether a seller may announce an item that was last announced as another's.
pub(super) enum Claim {
    Good,
    Refused,
    /// A clock was put back since its detail was read, so nobody knows whose detail is the later.
    Doubtful,
    /// It is this seller's, but announcing it now would replace what receivers have with something older.
    Early {
        needs_listing: bool,
        needs_options: bool,
    },
}

impl Claim {
    /// `rival` is the catalogue entry of the seller in `lineage`.
    pub(super) fn judge(
        seller: &SellerId,
        entry: &CatalogueEntry,
        lineage: &Lineage,
        rival: Option<&CatalogueEntry>,
    ) -> Self {
        let named_rival_at = rival.and_then(|rival| rival.detail.checked_at).max(Some(lineage.owned_since));
        // Two ids that differ only in case are one seller to the marketplace, so a later detail settles nothing.
        let is_same_seller = !lineage.removed && seller.is_named(lineage.seller_id.as_str());
        if is_same_seller {
            return Self::Refused;
        }
        let distrusted_at = entry.distrusted_at.max(rival.and_then(|rival| rival.distrusted_at));
        if entry.detail.checked_at < distrusted_at.map(|at| at - LONGEST_READ) {
            return Self::Doubtful;
        }
        if entry.detail.checked_at <= named_rival_at {
            return Self::Refused;
        }
        // A price that is held or unreadable is older than the listing that showed it.
        let needs_listing = rival.is_some_and(|rival| entry.price_checked_at(None) < rival.listing_checked_at);
        let needs_options = rival.is_some_and(|rival| entry.options.checked_at < rival.options.checked_at);
        if needs_listing || needs_options { Self::Early { needs_listing, needs_options } } else { Self::Good }
    }
}
