//! How long changes took to be noticed.

use serde::Serialize;

use super::{model::Life, orders::OrderCounts};

/// The kinds of change whose delays are measured.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Price,
    Stock,
    LongTailStock,
    Detail,
    Arrival,
    Removal,
}

/// Collects the delay of each change that is noticed within a span of days.
pub(super) struct Delays {
    measured: std::ops::Range<f64>,
    /// For each kind, the changes and the sum of their delays in days.
    sums: [(f64, f64); 6],
    requests: f64,
    /// The same for stock, with each change weighted by its product's demand.
    weighted_stock: (f64, f64),
    pub(super) orders: OrderCounts,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Figures {
    pub(super) requests_per_day: f64,
    pub(super) price_delay_hours: f64,
    pub(super) stock_delay_hours: f64,
    pub(super) weighted_stock_delay_hours: f64,
    /// For the half of the products that has less than the median demand.
    pub(super) long_tail_stock_delay_hours: f64,
    pub(super) removal_delay_hours: f64,
    pub(super) detail_delay_hours: f64,
    pub(super) new_delay_hours: f64,
}

impl Delays {
    /// Measures the second half of `days`.
    pub(super) fn over(days: u32) -> Self {
        Self {
            measured: f64::from(days) / 2.0..f64::from(days),
            sums: [(0.0, 0.0); 6],
            requests: 0.0,
            weighted_stock: (0.0, 0.0),
            orders: OrderCounts::default(),
        }
    }

    pub(super) fn notice(&mut self, kind: Kind, happened: f64, noticed: f64) {
        if self.measured.contains(&noticed) {
            let (changes, days) = &mut self.sums[kind as usize];
            (*changes, *days) = (*changes + 1.0, *days + noticed - happened);
        }
    }

    pub(super) fn notice_stock(&mut self, life: &Life, happened: f64, noticed: f64) {
        self.notice(Kind::Stock, happened, noticed);
        if life.is_in_long_tail {
            self.notice(Kind::LongTailStock, happened, noticed);
        }
        if self.measured.contains(&noticed) {
            self.weighted_stock.0 += life.demand;
            self.weighted_stock.1 += life.demand * (noticed - happened);
        }
    }

    pub(super) fn count_order(&mut self, day: f64, order: OrderCounts) {
        if self.measured.contains(&day) {
            self.orders = self.orders + order;
        }
    }

    pub(super) fn spend(&mut self, requests: f64, day: f64) {
        if self.measured.contains(&day) {
            self.requests += requests;
        }
    }

    pub(super) fn figures(&self) -> Figures {
        let mean = |(changes, days): (f64, f64)| (days * 24_000.0 / changes.max(f64::EPSILON)).round() / 1_000.0;
        let hours = |kind: Kind| mean(self.sums[kind as usize]);
        Figures {
            requests_per_day: (self.requests / (self.measured.end - self.measured.start)).round(),
            price_delay_hours: hours(Kind::Price),
            stock_delay_hours: hours(Kind::Stock),
            weighted_stock_delay_hours: mean(self.weighted_stock),
            long_tail_stock_delay_hours: hours(Kind::LongTailStock),
            removal_delay_hours: hours(Kind::Removal),
            detail_delay_hours: hours(Kind::Detail),
            new_delay_hours: hours(Kind::Arrival),
        }
    }
}
