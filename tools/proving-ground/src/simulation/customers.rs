//! Customers who race for the same units while the faults last, and the staff who buy for them. No unit may go to two.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use chrono::TimeDelta;
use crawler_contract::BasketStatus;
use crawler_domain::{Basket, OrderLine, ReservationId, Time};
use crawler_engine::Clock;
use parking_lot::Mutex;

use super::history::History;
use super::trade::Trade;
use crate::World;
use crate::faults::{happens, invocation, pick};

/// A basket may share a read that began before it, and that stalled.
const LONGEST_READ: TimeDelta = TimeDelta::minutes(10);
/// So few products take the orders that baskets meet.
const POPULAR_PRODUCTS: usize = 3;

/// A basket that was answered `HELD`.
#[derive(Clone, Debug)]
struct Hold {
    id: ReservationId,
    lines: Vec<OrderLine>,
    asked_at: Time,
    answered_at: Time,
    /// Its units were certainly its own until then.
    kept_until: Time,
}

#[derive(Default)]
struct Ledger {
    holds: Vec<Hold>,
    /// How often anyone has begun to make, replace, cancel or purchase each reservation.
    calls: BTreeMap<ReservationId, u32>,
    baskets: u32,
}

impl Ledger {
    /// Whether the call works or not, the units may be free from now on.
    fn disturb(&mut self, id: &ReservationId, now: Time) {
        *self.calls.entry(id.clone()).or_default() += 1;
        for hold in self.holds.iter_mut().filter(|hold| hold.id == *id) {
            hold.kept_until = hold.kept_until.min(now);
        }
    }
}

#[derive(Default)]
pub(super) struct Customers(Arc<Mutex<Ledger>>);

impl Customers {
    /// Several at once, each through an instance of its own.
    pub(super) fn go_to_checkout(&self, world: &World) -> Result<()> {
        for _ in 0..pick(&[1, 3, 4]) {
            let lines: Vec<_> = (0..pick(&[1, 1, 2, 3])).filter_map(|_| a_line(world)).collect();
            let minutes = pick(&[1, 5, 15]);
            let Ok(basket) = Basket::new(lines, Some(minutes)) else { continue };
            let (ledger, checkout, clock) = (self.0.clone(), world.another_checkout(), world.cloud.clock);
            let (id, asked_at) = (self.new_or_earlier_id()?, clock.now());
            ledger.lock().disturb(&id, asked_at);
            tokio::spawn(async move {
                let answer = invocation(checkout.reserve(&id, &basket, None)).await?.ok()?;
                let mut ledger = ledger.lock();
                // The same lines again keep the earlier hold's end, and other calls about an id may land at any time.
                let kept_until =
                    if ledger.calls[&id] == 1 { asked_at + TimeDelta::minutes(minutes.into()) } else { asked_at };
                let hold = Hold { id, lines: basket.lines().to_vec(), asked_at, answered_at: clock.now(), kept_until };
                ledger.holds.extend((answer.status == BasketStatus::Held).then_some(hold));
                Some(())
            });
        }
        Ok(())
    }

    /// One of the latest baskets is paid, cancelled or purchased. Those that nobody turns to lapse.
    pub(super) fn follow_up(&self, world: &World, trade: &mut Trade) {
        let Some(Hold { id, lines, .. }) = fastrand::choice(self.0.lock().holds.iter().rev().take(4)).cloned() else {
            return;
        };
        let (ledger, checkout, clock) = (self.0.clone(), world.another_checkout(), world.cloud.clock);
        if happens(0.5) {
            tokio::spawn(async move {
                invocation(checkout.pay(&id)).await?.ok()?;
                let mut ledger = ledger.lock();
                let paid_in_time =
                    ledger.holds.iter_mut().filter(|hold| hold.id == id && clock.now() < hold.kept_until);
                paid_in_time.for_each(|hold| hold.kept_until = Time::MAX_UTC);
                Some(())
            });
            return;
        }
        ledger.lock().disturb(&id, clock.now());
        if happens(0.5) {
            tokio::spawn(async move { invocation(checkout.cancel(&id)).await.map(drop) });
        } else {
            trade.sell(world, &lines);
            tokio::spawn(async move { invocation(checkout.purchase(&id, None)).await.map(drop) });
        }
    }

    /// As each basket was answered, those that were certainly held needed no more of a size than the seller had while
    /// the last of them was being reserved. Returns how many were held.
    pub(super) fn verify(&self, history: &History) -> Result<usize> {
        let holds = &self.0.lock().holds;
        for hold in holds {
            let now = hold.answered_at;
            let kept: Vec<_> =
                holds.iter().filter(|other| other.answered_at <= now && now < other.kept_until).collect();
            let racers = kept.iter().filter(|other| other.answered_at >= hold.asked_at);
            let since = racers.map(|other| other.asked_at).min().unwrap_or(hold.asked_at) - LONGEST_READ;
            for line in hold.lines.iter().filter(|_| now < hold.kept_until) {
                let is_same_size =
                    |other: &&OrderLine| (other.item_no, other.option_no) == (line.item_no, line.option_no);
                let needed: u32 =
                    kept.iter().flat_map(|other| &other.lines).filter(is_same_size).map(|line| line.quantity).sum();
                let most = most_stock(history, line, since, now);
                ensure!(
                    needed <= most,
                    "{needed} units were reserved, of {most} that the seller had: {line:?} in {kept:?}"
                );
            }
        }
        Ok(holds.len())
    }

    fn new_or_earlier_id(&self) -> Result<ReservationId> {
        let mut ledger = self.0.lock();
        ledger.baskets += 1;
        let number = if happens(0.15) {
            fastrand::u32(..ledger.baskets).max(ledger.baskets.saturating_sub(5))
        } else {
            ledger.baskets
        };
        Ok(format!("basket-{number}").parse()?)
    }
}

fn a_line(world: &World) -> Option<OrderLine> {
    let market = world.market();
    let item = fastrand::choice(market.catalogue.items.values().take(POPULAR_PRODUCTS))?;
    OrderLine::new(item.item_no, Some(*fastrand::choice(item.stock.keys().take(2))?), pick(&[1, 1, 2]), None).ok()
}

fn most_stock(history: &History, line: &OrderLine, since: Time, until: Time) -> u32 {
    let states = history.until(line.item_no.get(), until);
    let recent = &states[states.partition_point(|state| state.since <= since).saturating_sub(1)..];
    let options = recent.iter().filter_map(|state| state.product.as_ref()).flat_map(|product| &product.options);
    options.filter(|option| Some(option.option_no) == line.option_no).map(|option| option.stock).max().unwrap_or(0)
}
