//! What follows for a crawl from the first page of a listing.

use std::time::Duration;

use crawler_domain::{AgentId, Allowance, Interval, ListingKind, SweepInterval, Workload};
use crawler_engine::Limits;
use crawler_marketplace::ListingPage;
use indicatif::HumanDuration;
use serde::Serialize;

/// The size of catalogue that the price delay is given for, when the listing gives no total.
const ASSUMED_PRODUCTS: u32 = 2_000;

#[derive(Clone, Copy, Serialize)]
pub(super) struct FirstCrawl {
    /// Tokens included.
    requests: u64,
    seconds: u64,
}

pub(super) struct Outlook {
    /// What the first page really held, whatever was asked for.
    pub(super) page_size: u32,
    /// The mean, in adaptive mode on the default allowance.
    pub(super) price_delay_minutes: i64,
    pub(super) first_crawl: Option<FirstCrawl>,
    products: Option<u32>,
}

impl Outlook {
    pub(super) fn of(kind: ListingKind, page: &ListingPage, limits: Limits) -> Self {
        let page_size = (page.entries.len() as u32).max(1);
        let is_only_page = kind == ListingKind::Search && page.summary.next.is_none();
        let products = page.summary.total.or(is_only_page.then_some(page_size));
        let workload = |products: u32| Workload {
            products,
            pages: products.div_ceil(page_size).max(1),
            interval: Interval::DAILY,
            sweep: SweepInterval::DEFAULT,
        };
        let sweep_every = Allowance::new(workload(products.unwrap_or(ASSUMED_PRODUCTS)), None).sweep_every();
        Self {
            page_size,
            price_delay_minutes: (sweep_every / 2).num_minutes(),
            first_crawl: products.map(|products| FirstCrawl::of(workload(products), limits)),
            products,
        }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let Self { page_size, price_delay_minutes, .. } = self;
        let pages = match self.products {
            Some(products) if products <= *page_size => format!("One page holds all {page_size} products, so"),
            Some(_) => format!("A page holds {page_size} products, so"),
            None => format!("A page holds {page_size} products, so with {ASSUMED_PRODUCTS} products"),
        };
        let mut lines =
            vec![format!("{pages} adaptive mode notices a price after about {price_delay_minutes} minutes.")];
        if let Some(FirstCrawl { requests, seconds }) = self.first_crawl {
            let time = HumanDuration(Duration::from_secs(seconds));
            lines.push(format!("A first crawl takes about {requests} requests and {time} at these limits."));
        }
        lines
    }
}

impl FirstCrawl {
    fn of(workload: Workload, limits: Limits) -> Self {
        let agents = u64::from(AgentId::POOL_SIZE);
        let reads = u64::from(workload.full_read());
        let per_hour = limits.reserve.routine_part(limits.hourly_budget(AgentId::POOL_SIZE.into())).max(1);
        let per_second = limits.pool_per_second.min(limits.agent_per_second * agents as f64);
        // Agents that hold a token go first, so only as many are used as the pace and the hour call for.
        let for_pace = (per_second / limits.agent_per_second).ceil() as u64 + limits.lanes_in_a_batch() as u64;
        let used = for_pace.max(reads.div_ceil(limits.routine_per_agent().max(1).into())).min(agents).min(reads);
        // Each needs a token, and a new one every two hours.
        let requests = reads + used * (1 + reads / per_hour / 2);
        let whole_hours = (requests - 1) / per_hour;
        let seconds = whole_hours as f64 * 3600.0 + (requests - whole_hours * per_hour) as f64 / per_second;
        Self { requests, seconds: seconds.ceil() as u64 }
    }
}
