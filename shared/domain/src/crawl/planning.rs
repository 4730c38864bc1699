//! Which products a run reads once its listing is in.

use crate::{
    Allowance, CatalogueEntry, Interval, PlannedRead, Priority, Prompt, ReadPurpose, TaskType, Time,
    crawl::allowance::{DETAIL_AT_LEAST_EVERY, OPTIONS_AT_LEAST_EVERY},
    time::in_days,
};

const PARTS: [TaskType; 2] = TaskType::PRODUCT_PARTS;
/// Products that nobody wants still take turns with what is left over.
const MIN_WEIGHT: f64 = 1e-9;

/// Both parts of every product.
pub fn plan_full(catalogue: &[CatalogueEntry]) -> Vec<PlannedRead> {
    catalogue.iter().flat_map(|entry| PARTS.map(|kind| read_of(entry, kind))).collect()
}

/// Both parts of every product, but for those that are resting.
pub fn plan_scheduled(catalogue: &[CatalogueEntry], interval: Interval, now: Time) -> Vec<PlannedRead> {
    let parts = catalogue.iter().flat_map(|entry| PARTS.map(|kind| (entry, kind)));
    parts
        .filter(|&(entry, kind)| !entry.is_resting(kind, interval, now))
        .map(|(entry, kind)| read_of(entry, kind))
        .collect()
}

/// What a listing alone cannot settle: whether a new product is the seller's, and whether a missing one is gone.
pub fn plan_presence(catalogue: &[CatalogueEntry]) -> Vec<PlannedRead> {
    let parts =
        catalogue.iter().filter(|entry| entry.is_presence_in_doubt()).flat_map(|entry| PARTS.map(|kind| (entry, kind)));
    parts.filter(|&(entry, kind)| entry.wants(kind)).map(|(entry, kind)| read_of(entry, kind)).collect()
}

/// The `budget` most useful reads for one sweep, in item order: what would otherwise starve, then what is new or
/// changed, then a share of what has only a new price, then the stock whose being wrong would matter most.
pub fn plan_adaptive(catalogue: &[CatalogueEntry], allowance: Allowance, budget: u32, now: Time) -> Vec<PlannedRead> {
    let mut plan = Plan {
        catalogue,
        chosen: vec![[false; 2]; catalogue.len()],
        left: budget as usize,
        interval: allowance.interval(),
        now,
    };
    let (sweep_days, interval_days) = (in_days(allowance.sweep_every()), f64::from(allowance.interval().days()));
    plan.keep_from_starving(TaskType::ProductOption, OPTIONS_AT_LEAST_EVERY * interval_days, sweep_days);
    plan.keep_from_starving(TaskType::ProductDetail, DETAIL_AT_LEAST_EVERY * interval_days, sweep_days);
    plan.read_wanted();
    plan.follow_price_moves(allowance.price_move_reads(now));
    plan.read_stock();
    let reads = catalogue.iter().zip(plan.chosen).flat_map(|(entry, chosen)| {
        PARTS.into_iter().zip(chosen).filter(|&(_, is_chosen)| is_chosen).map(|(kind, _)| read_of(entry, kind))
    });
    reads.collect()
}

fn read_of(entry: &CatalogueEntry, kind: TaskType) -> PlannedRead {
    let priority = if entry.wants(kind) { Priority::Changed } else { Priority::Routine };
    PlannedRead { item: entry.item_no, kind, priority, purpose: ReadPurpose::Update }
}

fn weight_of(entry: &CatalogueEntry) -> f64 {
    entry.demand.weight().max(MIN_WEIGHT)
}

struct Plan<'a> {
    catalogue: &'a [CatalogueEntry],
    chosen: Vec<[bool; 2]>,
    left: usize,
    interval: Interval,
    now: Time,
}

/// A possible read: its worth, the product's place in the catalogue, and the part.
type Candidate = (f64, usize, TaskType);

impl Plan<'_> {
    /// Reads each part as late as its deadline allows, and early only where a crowd of deadlines, such as a first
    /// crawl leaves, could not be met at an even pace.
    fn keep_from_starving(&mut self, part: TaskType, max_days: f64, sweep_days: f64) {
        let sweeps = ((max_days / sweep_days) as usize).max(1);
        let mut due_in = vec![0usize; sweeps];
        let mut candidates = Vec::new();
        for (place, entry) in self.catalogue.iter().enumerate() {
            let Some(age) = self.age(entry, part) else { continue };
            // One sweep is kept in reserve, since a planned read takes a while to happen.
            let sweeps_left = (((max_days - age) / sweep_days) as usize).saturating_sub(1);
            due_in[sweeps_left.min(sweeps - 1)] += 1;
            candidates.push((age, place, part));
        }
        let pace = self.catalogue.len() as f64 / sweeps.saturating_sub(2).max(1) as f64;
        let (mut due, mut needed) = (0, 0.0f64);
        for (sweeps_left, count) in due_in.into_iter().enumerate() {
            due += count;
            needed = needed.max(due as f64 - pace * sweeps_left as f64);
        }
        self.take_best(candidates, needed.ceil() as usize);
    }

    fn read_wanted(&mut self) {
        let worth = |entry: &CatalogueEntry| {
            if entry.is_presence_in_doubt() { f64::INFINITY } else { entry.demand.weight() }
        };
        let candidates = self.wanted(|entry| entry.wanted_for != Prompt::Price, worth);
        self.take_best(candidates, usize::MAX);
    }

    /// The stalest go first, so that a wave of new prices is worked off in turn.
    fn follow_price_moves(&mut self, max: usize) {
        let worth = |entry: &CatalogueEntry| {
            self.age(entry, TaskType::ProductDetail).unwrap_or_default() * weight_of(entry).sqrt()
        };
        let candidates = self.wanted(|entry| entry.wanted_for == Prompt::Price, worth);
        self.take_best(candidates, max);
    }

    /// Both parts of a product rank together, so that a short budget completes products.
    fn wanted(&self, keep: fn(&CatalogueEntry) -> bool, worth: impl Fn(&CatalogueEntry) -> f64) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (place, entry) in self.catalogue.iter().enumerate().filter(|(_, entry)| keep(entry)) {
            let parts = PARTS.into_iter().filter(|&part| entry.wants(part) && !self.is_resting(entry, part));
            candidates.extend(parts.map(|part| (worth(entry), place, part)));
        }
        candidates
    }

    /// Always taking the highest `age × √(demand × rate)` visits each product in proportion to that square root, which
    /// minimises the mean delay that the shop's customers meet.
    fn read_stock(&mut self) {
        let prior = Prior::fitted_to(self.catalogue);
        let candidates = self.catalogue.iter().enumerate().filter_map(|(place, entry)| {
            let part = entry.stock_source();
            Some((self.age(entry, part)? * (weight_of(entry) * prior.rate_of(entry)).sqrt(), place, part))
        });
        self.take_best(candidates.collect(), usize::MAX);
    }

    fn is_resting(&self, entry: &CatalogueEntry, part: TaskType) -> bool {
        entry.is_resting(part, self.interval, self.now)
    }

    /// Days since the last read, unless there was none or the part is resting.
    fn age(&self, entry: &CatalogueEntry, part: TaskType) -> Option<f64> {
        entry.last_read_at(part).filter(|_| !self.is_resting(entry, part)).map(|read_at| in_days(self.now - read_at))
    }

    fn take_best(&mut self, mut candidates: Vec<Candidate>, max: usize) {
        let slot = |part| usize::from(part == TaskType::ProductOption);
        candidates.retain(|&(_, place, part)| !self.chosen[place][slot(part)]);
        let count = max.min(self.left).min(candidates.len());
        if count > 0 && count < candidates.len() {
            candidates.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        }
        for &(_, place, part) in &candidates[..count] {
            self.chosen[place][slot(part)] = true;
        }
        self.left -= count;
    }
}

/// A gamma prior for stock moves a day, fitted to the seller's whole catalogue. Where products behave alike it is
/// strong, and one chance move does not make a product look busy.
struct Prior {
    moves: f64,
    days: f64,
}

impl Prior {
    /// Below this, a product that has been quiet so far would too soon be read only rarely.
    const MIN_MOVES: f64 = 0.5;
    const MAX_MOVES: f64 = 50.0;

    fn fitted_to(catalogue: &[CatalogueEntry]) -> Self {
        let (mut moves, mut days, mut pairs, mut squared_days) = (1.0, 10.0, 0.0, 0.0);
        for entry in catalogue {
            let (seen, watched) = (f64::from(entry.stock_moves), f64::from(entry.stock_watched_days));
            moves += seen;
            days += watched;
            pairs += (seen * (seen - 1.0)).max(0.0);
            squared_days += watched * watched;
        }
        // For Poisson counts E[n(n−1)] = (rate × time)², which separates real spread from chance.
        let mean = moves / days;
        let relative_variance = pairs / (squared_days.max(f64::EPSILON) * mean * mean) - 1.0;
        let shape = (1.0 / relative_variance.max(1.0 / Self::MAX_MOVES)).max(Self::MIN_MOVES);
        Self { moves: shape, days: shape / mean }
    }

    fn rate_of(&self, entry: &CatalogueEntry) -> f64 {
        (self.moves + f64::from(entry.stock_moves)) / (self.days + f64::from(entry.stock_watched_days))
    }
}
