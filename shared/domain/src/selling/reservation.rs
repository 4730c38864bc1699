//! A basket whose units are kept from other customers, from checkout until staff have bought them from the seller.

use derive_more::Deref;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use super::basket::{Basket, ReservedLine, distinct};
use super::units::{ReservedUnits, Stage};
use crate::error::{require_status, unknown_status};
use crate::{IllegalTransition, InvalidValue, ItemNo, Micros, Obstacle, ReservationId, Rule, Time};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantArray, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum ReservationStatus {
    Held,
    Paid,
    Purchased,
    Expired,
    Cancelled,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReservationState {
    pub id: ReservationId,
    pub status: ReservationStatus,
    pub lines: Vec<ReservedLine>,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
    #[serde_as(as = "Micros")]
    pub held_until: Time,
    /// When it took its present status.
    #[serde_as(as = "Micros")]
    pub since: Time,
    /// Products of the basket that this one replaced, whose units have yet to be given back. Two baskets' products do
    /// not fit in one transaction.
    pub dropped: Vec<ItemNo>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize)]
pub struct Reservation(ReservationState);

impl Reservation {
    pub fn hold(
        id: ReservationId,
        lines: Vec<ReservedLine>,
        held_until: Time,
        replaced: Option<&Self>,
        now: Time,
    ) -> Self {
        let mut dropped = replaced.map(Self::items).unwrap_or_default();
        dropped.retain(|&item| lines.iter().all(|line| line.ordered.item_no != item));
        let status = ReservationStatus::Held;
        Self(ReservationState { id, status, lines, created_at: now, held_until, since: now, dropped })
    }

    /// Whether it is the answer to `basket` already. If not, and there is no error, the basket may take its place.
    pub fn stands_for(&self, basket: &Basket, now: Time) -> Result<bool, IllegalTransition> {
        use ReservationStatus::{Cancelled, Expired, Held, Paid, Purchased};
        let (mut own, mut asked): (Vec<_>, _) =
            (self.lines.iter().map(|line| line.ordered).collect(), basket.lines().to_vec());
        own.sort_unstable();
        asked.sort_unstable();
        let status = self.status_at(now);
        if own == asked && matches!(status, Held | Paid | Purchased) {
            return Ok(true);
        }
        let is_partly_purchased = self.lines.iter().any(|line| line.purchased_at.is_some());
        let status = if is_partly_purchased && status == Cancelled { Purchased } else { status };
        require_status("replace the reservation's lines", status, &[Held, Expired, Cancelled]).map(|()| false)
    }

    /// A hold ends on time, whether or not that has been recorded.
    pub fn status_at(&self, now: Time) -> ReservationStatus {
        let has_lapsed = self.status == ReservationStatus::Held && self.held_until <= now;
        if has_lapsed { ReservationStatus::Expired } else { self.status }
    }

    pub fn lapse_if_due(&mut self, now: Time) {
        self.set_status(self.status_at(now), now);
    }

    /// One that has lapsed is paid all the same, since the money has been taken.
    pub fn pay(&mut self, now: Time) -> Result<(), IllegalTransition> {
        match self.status {
            ReservationStatus::Held | ReservationStatus::Expired => self.set_status(ReservationStatus::Paid, now),
            ReservationStatus::Paid | ReservationStatus::Purchased => {}
            ReservationStatus::Cancelled => {
                return Err(IllegalTransition::new("pay for the reservation", Obstacle::status(self.status)));
            }
        }
        Ok(())
    }

    pub fn cancel(&mut self, now: Time) -> Result<(), IllegalTransition> {
        if self.status == ReservationStatus::Purchased {
            return Err(IllegalTransition::new("cancel the reservation", Obstacle::status(self.status)));
        }
        self.set_status(ReservationStatus::Cancelled, now);
        Ok(())
    }

    /// Refuses items that are none of its own, which is more likely a slip than meant.
    pub fn require_items(&self, items: &[ItemNo]) -> Result<(), InvalidValue> {
        let own = self.items();
        match items {
            [] => Err(InvalidValue::new("itemNos", Rule::NotEmpty)),
            _ if items.iter().all(|item| own.contains(item)) => Ok(()),
            _ => Err(InvalidValue::new("itemNos", Rule::one_of(own))),
        }
    }

    /// Staff have bought the lines of these `items` from the seller.
    pub fn purchase(&mut self, items: &[ItemNo], now: Time) -> Result<(), IllegalTransition> {
        let allowed = [ReservationStatus::Paid, ReservationStatus::Purchased];
        require_status("purchase the reservation", self.status_at(now), &allowed)?;
        for line in self.0.lines.iter_mut().filter(|line| items.contains(&line.ordered.item_no)) {
            line.purchased_at.get_or_insert(now);
        }
        if self.lines.iter().all(|line| line.purchased_at.is_some()) {
            self.set_status(ReservationStatus::Purchased, now);
        }
        Ok(())
    }

    pub fn take_dropped(&mut self) -> Vec<ItemNo> {
        std::mem::take(&mut self.0.dropped)
    }

    /// Each once, in order of number.
    pub fn items(&self) -> Vec<ItemNo> {
        distinct(self.lines.iter().map(|line| line.ordered.item_no))
    }

    pub fn lines_to_purchase(&self) -> impl Iterator<Item = &ReservedLine> {
        self.lines.iter().filter(|line| self.status == ReservationStatus::Paid && line.purchased_at.is_none())
    }

    /// What it keeps of one product.
    pub(super) fn units_of(&self, item: ItemNo) -> impl Iterator<Item = ReservedUnits> {
        self.lines.iter().filter(move |line| line.ordered.item_no == item).filter_map(|line| {
            let stage = match (line.purchased_at, self.status) {
                (Some(at), _) => Stage::PurchasedAt(at),
                (None, ReservationStatus::Held) => Stage::HeldUntil(self.held_until),
                (None, ReservationStatus::Paid) => Stage::PaidAt(self.since),
                (None, _) => return None,
            };
            Some(ReservedUnits {
                reservation: self.id.clone(),
                size: line.size.clone(),
                quantity: line.ordered.quantity,
                stage,
            })
        })
    }

    fn set_status(&mut self, status: ReservationStatus, now: Time) {
        if status != self.status {
            (self.0.status, self.0.since) = (status, now);
        }
    }
}
