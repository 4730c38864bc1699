//! A modelled shop's orders, and how many are for a size that is gone. Times are in days.

use fastrand::Rng;
use serde::Serialize;

use super::model::{Changes, Life};

const SIZES: usize = 4;
/// About 60 orders an hour from 20,000 products.
const ORDERS_A_DAY: f64 = 0.072;
/// After a stock move, the size is there this often.
const IN_STOCK: f64 = 0.7;
/// From a check's read to the order.
const CHECK_LEAD: f64 = 1.5 / 86_400.0;

#[derive(Clone, Copy, Default, Serialize, derive_more::Add)]
#[serde(rename_all = "camelCase")]
pub(super) struct OrderCounts {
    pub(super) orders: u32,
    pub(super) oversold: u32,
    /// Those whose size went after the check and before the order.
    pub(super) oversold_despite_a_check: u32,
}

/// One product's orders. A customer picks among the sizes that the shop shows.
pub(super) struct Orders {
    times: Changes,
    of_moves: Rng,
    of_customers: Rng,
    /// For each size that is gone, since when.
    gone_since: [Option<f64>; SIZES],
    shown: Vec<usize>,
}

impl Orders {
    pub(super) fn of(life: &Life) -> Self {
        let mut rng = Rng::with_seed(life.leaves.to_bits());
        let gone_since = std::array::from_fn(|_| (rng.f64() > IN_STOCK).then_some(life.arrives));
        let times = Changes::new(&mut rng, ORDERS_A_DAY * life.demand, life.arrives);
        Self { times, of_moves: rng.fork(), of_customers: rng.fork(), gone_since, shown: Vec::new() }
    }

    /// Plays the orders up to a read on `day`, between the stock's `moves`. Calls `count` with each order and its time.
    pub(super) fn until_read(&mut self, day: f64, moves: &[f64], leaves: f64, mut count: impl FnMut(f64, OrderCounts)) {
        let mut moves = moves.iter().copied().peekable();
        for time in self.times.take_until(day).collect::<Vec<_>>() {
            while let Some(moved) = moves.next_if(|&moved| moved <= time) {
                self.move_stock(moved);
            }
            if let Some(&size) = self.of_customers.choice(&self.shown) {
                let gone_since = self.gone_since[size].or((leaves <= time).then_some(leaves));
                let went_unseen = gone_since.is_some_and(|since| time - since < CHECK_LEAD);
                count(
                    time,
                    OrderCounts {
                        orders: 1,
                        oversold: gone_since.is_some().into(),
                        oversold_despite_a_check: went_unseen.into(),
                    },
                );
            }
        }
        moves.for_each(|moved| self.move_stock(moved));
        if day < leaves {
            self.shown = (0..SIZES).filter(|&size| self.gone_since[size].is_none()).collect();
        }
    }

    fn move_stock(&mut self, time: f64) {
        let gone_since = &mut self.gone_since[self.of_moves.usize(..SIZES)];
        *gone_since = (self.of_moves.f64() > IN_STOCK).then(|| gone_since.unwrap_or(time));
    }
}
