//! The modelled catalogue: what changes, and when. Times are in days.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use clap::Parser;
use fastrand::Rng;

const PRICE_RATE: f64 = 0.05;
const DESCRIPTION_RATE: f64 = 0.002;
const TURNOVER: f64 = 0.01;
const SELLER_SHARES: [f64; 6] = [0.35, 0.25, 0.175, 0.125, 0.075, 0.025];

#[derive(Clone, Parser)]
pub struct Model {
    /// σ of the log-normal from which each product's stock rate is drawn
    #[arg(long, default_value_t = 1.5)]
    pub(super) spread: f64,
    /// Mean stock moves a product a day
    #[arg(long, default_value_t = 0.1)]
    pub(super) stock_rate: f64,
    /// Requests a day [default: what a full daily read takes]. Full mode takes the nearest whole interval
    #[arg(long)]
    pub(super) requests: Option<u32>,
    #[arg(long, default_value_t = 1)]
    pub(super) seed: u64,
    #[arg(long, default_value_t = 20_000)]
    pub(super) products: u32,
    /// 1 to 6, of unequal sizes
    #[arg(long, default_value_t = 6)]
    pub(super) sellers: usize,
    /// The second half is measured
    #[arg(long, default_value_t = 56)]
    pub(super) days: u32,
    /// σ of the log-normal from which each product's demand is drawn, whatever its rates
    #[arg(long, default_value_t = 0.0)]
    pub(super) demand_spread: f64,
    /// Keep the demand from the planner
    #[arg(long)]
    pub(super) no_weights: bool,
    /// Each week every price moves, and moves back two days later
    #[arg(long)]
    pub(super) price_waves: bool,
    /// Products on a page of the listing
    #[arg(long, default_value_t = 500)]
    pub(super) page_size: u32,
    #[arg(long, default_value_t = 30)]
    pub(super) sweep_minutes: i64,
}

impl Default for Model {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

/// A Poisson process, drawn as it is needed.
pub(super) struct Changes {
    rng: Rng,
    rate: f64,
    next: f64,
}

impl Changes {
    pub(super) fn new(rng: &mut Rng, rate: f64, from: f64) -> Self {
        let mut rng = rng.fork();
        Self { next: from + gap(&mut rng, rate), rng, rate }
    }

    /// The times of the changes up to `day` that have not been taken yet.
    pub(super) fn take_until(&mut self, day: f64) -> impl Iterator<Item = f64> {
        std::iter::from_fn(move || {
            let time = self.next;
            (time <= day).then(|| {
                self.next += gap(&mut self.rng, self.rate);
                time
            })
        })
    }
}

/// One product's whole life. The planner sees none of it.
pub(super) struct Life {
    pub(super) arrives: f64,
    pub(super) leaves: f64,
    pub(super) price: Changes,
    pub(super) stock: Changes,
    pub(super) description: Changes,
    /// Its mean is 1.
    pub(super) demand: f64,
    pub(super) is_in_long_tail: bool,
}

impl Model {
    pub(super) fn validate(&self) -> Result<()> {
        ensure!((0.0..=3.0).contains(&self.spread), "--spread must be from 0 to 3");
        ensure!((0.0..=20.0).contains(&self.stock_rate), "--stock-rate must be from 0 to 20");
        ensure!((1..=6).contains(&self.sellers), "--sellers must be from 1 to 6");
        ensure!((100..=1_000_000).contains(&self.products), "--products must be from 100 to 1000000");
        ensure!((2..=365).contains(&self.days), "--days must be from 2 to 365");
        ensure!((0.0..=3.0).contains(&self.demand_spread), "--demand-spread must be from 0 to 3");
        ensure!((1..=10_000).contains(&self.page_size), "--page-size must be from 1 to 10000");
        ensure!((5..=1440).contains(&self.sweep_minutes), "--sweep-minutes must be from 5 to 1440");
        Ok(())
    }

    /// Each seller's share of the catalogue.
    pub(super) fn shares(&self) -> Vec<f64> {
        let shares = &SELLER_SHARES[..self.sellers];
        shares.iter().map(|share| share / shares.iter().sum::<f64>()).collect()
    }

    /// A seller's products in order of arrival. The same seed gives both modes the same ones.
    pub(super) fn lives(&self, seller: usize, products: u32) -> Vec<Life> {
        let mut rng = Rng::with_seed(self.seed.wrapping_mul(31).wrapping_add(seller as u64));
        let mut arrivals = vec![0.0; products as usize];
        arrivals.extend(Changes::new(&mut rng, TURNOVER * f64::from(products), 0.0).take_until(self.days.into()));
        // Demand has its own stream, so that a seed gives the same changes with it and without.
        let mut of_demand = Rng::with_seed(!rng.get_seed());
        arrivals
            .into_iter()
            .map(|arrives| self.life(&mut rng, arrives, log_normal(&mut of_demand, self.demand_spread)))
            .collect()
    }

    /// The days on which every price moves, in order.
    pub(super) fn waves(&self) -> Vec<f64> {
        let mut rng = Rng::with_seed(self.seed);
        let weeks = (0..self.days.div_ceil(7)).filter(|_| self.price_waves).map(|week| f64::from(week * 7));
        weeks.flat_map(|monday| [monday + 3.0, monday + 5.0].map(|day| day + rng.f64() / 24.0)).collect()
    }

    fn life(&self, rng: &mut Rng, arrives: f64, demand: f64) -> Life {
        let stock_rate = self.stock_rate * log_normal(rng, self.spread);
        Life {
            arrives,
            leaves: arrives + gap(rng, TURNOVER),
            price: Changes::new(rng, PRICE_RATE, arrives),
            stock: Changes::new(rng, stock_rate, arrives),
            description: Changes::new(rng, DESCRIPTION_RATE, arrives),
            demand,
            is_in_long_tail: demand <= (-self.demand_spread.powi(2) / 2.0).exp(),
        }
    }
}

/// Its mean is 1.
fn log_normal(rng: &mut Rng, spread: f64) -> f64 {
    let normal = (2.0 * gap(rng, 1.0)).sqrt() * (TAU * rng.f64()).cos();
    (spread * normal - spread.powi(2) / 2.0).exp()
}

pub(super) fn gap(rng: &mut Rng, rate: f64) -> f64 {
    -(1.0 - rng.f64()).ln() / rate
}
